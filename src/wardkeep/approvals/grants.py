"""Remembered consent. A grant answers questions, never lifts a deny, and covers no more than was shown."""

import os
import time
from collections.abc import Callable, Iterable, Iterator
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from wardkeep.approvals.questions import Answer, Asker, Question, Width
from wardkeep.approvals.widths import is_write_outside
from wardkeep.bounded import sweep
from wardkeep.clock import age
from wardkeep.errors import InputError
from wardkeep.globs import is_within
from wardkeep.home import Home, near_home
from wardkeep.model import Call, Effect, Loss, Ruling
from wardkeep.store import Store, read_only_store

ONCE_SECONDS = 86400
_BOUND_TO_TOOL = ("money.spend", "message.send", "unknown")


class Grant(Struct, frozen=True, kw_only=True):
    id: str
    scope: Literal["once", "session", "always"]
    width: Width
    shown: tuple[Ruling, ...]
    reason: str
    session: str
    fingerprint: str
    client: str = ""
    project: str | None = None
    """None is every project: the person widened it, or the first release stored it."""
    asker: Asker | None = None
    """The first release stored none, and its Once is for that call from anyone."""
    folders: tuple[str, ...] = ()
    """Those to which it was widened."""
    server: str
    tool: str
    channel: str
    granted_at: float
    granted_steady: float | None = None

    @classmethod
    def answering(cls, question: Question, answer: Answer) -> "Grant":
        assert answer.choice != "deny"
        asks = [ask for ask in question.asks if answer.choice == "once" or ask.about != "cap"]
        return cls(
            id=os.urandom(6 if question.asker and question.asker.is_customer else 3).hex(),  # An app has many.
            scope=answer.choice,
            width=answer.width,
            shown=tuple(map(_consented, asks)),
            reason=question.reason,
            session=question.session,
            fingerprint=question.fingerprint,
            client=question.client,
            project=question.project if question.asker and not answer.everywhere else None,
            asker=question.asker,
            folders=question.folders if answer.width == "folder" else (),
            server=question.server,
            tool=question.tool,
            channel=answer.channel,
            granted_at=time.time(),
            granted_steady=time.monotonic(),
        )

    @property
    def is_customers(self) -> bool:
        """Whether it belongs to one session that an app has named."""
        return self.scope != "always" and bool(self.asker and self.asker.is_customer)

    @property
    def has_lapsed(self) -> bool:
        return self.scope == "once" and age(self.granted_at, self.granted_steady) > ONCE_SECONDS

    @property
    def covers(self) -> str:
        """What it allows, in words."""
        if self.width == "tool":
            return f"Every call to {self.server}/{self.tool}."
        if self.width == "server":
            return f"Every call to {self.server}."
        if self.width == "folder":
            return f"Writing files in {' and '.join(map(near_home, self.folders))}. {self.reason}"
        return self.reason

    @property
    def where(self) -> str:
        """The project in which it holds, in words."""
        if self.project is None:
            return "every project"
        return near_home(self.project) or "no project"

    def reads_like(self, other: "Grant") -> bool:
        """Whether a person could not tell the two apart in the list of grants."""
        if self.scope != "always" and self.session != other.session:
            return False
        return self._as_read == other._as_read

    @property
    def _as_read(self) -> object:
        return self.scope, self.project, self.covers, self.server, self.tool

    def applies_to(self, asker: Asker) -> bool:
        if self.scope != "always" and self.asker and self.asker.asks_app and not asker.asks_app:
            return False
        if self.scope == "session":
            return self.session == asker.session
        if self.project not in (None, asker.project):
            return False
        return self.scope == "always" or self._is_for_retry_by(asker)

    def _is_for_retry_by(self, asker: Asker) -> bool:
        """A coding agent may retry in a new conversation, since the one that asked has often ended by then."""
        asked = self.asker
        if not asked:
            return self.fingerprint == asker.fingerprint
        if (asked.is_customer or asker.is_customer) and asked.session != asker.session:
            return False
        return (asked.client, asked.gist) == (asker.client, asker.gist)

    def uncovered(self, call: Call, asks: Iterable[Ruling]) -> list[Ruling]:
        """Those of a call's asks that this grant does not answer."""
        shown: dict[object, list[Effect]] = {}
        for ruling in self.shown:
            shown.setdefault(_key(ruling), []).append(_effect(ruling))
        return [ask for ask in asks if not self._answers(call, ask, shown.get(_key(ask), []))]

    def _answers(self, call: Call, ask: Ruling, shown_alike: list[Effect]) -> bool:
        effect = _effect(ask)
        if self._is_widened_to(call, ask) and not (ask.needs_own_consent or _is_grave(effect)):
            return True
        if effect.kind in _BOUND_TO_TOOL and (call.server, call.tool) != (self.server, self.tool):
            return False
        return any(_is_no_more_than(effect, shown, is_same_call=self.scope == "once") for shown in shown_alike)

    def _is_widened_to(self, call: Call, ask: Ruling) -> bool:
        was_rule_shown = any(ask.rule == shown.rule for shown in self.shown)
        if ask.binding and not was_rule_shown:
            return False  # Trust in a server or a folder says nothing about what the team wants asked.
        if self.width == "folder":
            effect = _effect(ask)
            is_there = is_write_outside(effect) and any(is_within(effect.path, folder) for folder in self.folders)
            return is_there and (ask.author == "profile" or was_rule_shown)
        if self.width == "shown" or call.server != self.server:
            return False
        return self.width == "server" or call.tool == self.tool


def _effect(ruling: Ruling) -> Effect:
    return ruling.effect or Effect("unknown", "")


def _consented(ask: Ruling) -> Ruling:
    """A yes to making a file covers writing it again. A yes to adding to one does not cover replacing it."""
    effect = _effect(ask)
    if ask.about == "widening":
        return ask
    if effect.kind == "file.write" and effect.path and not effect.loss and not os.path.lexists(effect.path):
        return replace(ask, effect=replace(effect, loss=Loss(only_copies=(effect.path,))))
    return ask


def _is_grave(effect: Effect) -> bool:
    """Whether it is too grave for a widened grant to cover: a final loss, a secret or a start-up file."""
    loses = effect.loss and effect.loss.may_be_final
    return bool(loses or effect.kind == "secret.read" or effect.traits & {"only-copy", "startup"})


def _key(ruling: Ruling) -> object:
    effect = _effect(ruling)
    return ruling.rule, ruling.about, effect.kind, effect.path or effect.target, effect.host


def _is_no_more_than(effect: Effect, shown: Effect, *, is_same_call: bool) -> bool:
    return (
        _costs_no_more(effect.amount, shown.amount)
        and effect.traits - {"overwrite"} <= shown.traits
        and set(effect.recipients) <= set(shown.recipients)
        and loses_no_more(effect.loss or Loss(), shown.loss or Loss(), is_same_call=is_same_call)
    )


def _costs_no_more(amount: float | None, shown: float | None) -> bool:
    if amount is None or shown is None:
        return amount == shown
    return amount <= shown


def loses_no_more(loss: Loss, shown: Loss, *, is_same_call: bool) -> bool:
    """A loss that could not be counted is covered only for the very call that was shown as such."""
    if not loss.complete and (shown.complete or not is_same_call):
        return False
    return loss.irreplaceable <= shown.irreplaceable


class Grants:
    def __init__(self, store: Store) -> None:
        self._grants = store.mapping("grants", Grant)
        self._of_customers = store.on_disk("customers' grants", list[Grant])
        """By session. An app may have too many customers to keep theirs in memory, or to go through for each call."""

    def all(self) -> list[Grant]:
        of_customers = [grant for grants in self._of_customers.values() for grant in grants]
        return _live([*self._grants.values(), *of_customers])

    def add(self, grant: Grant) -> None:
        """One that reads like an earlier grant joins it: otherwise revoking either would change nothing."""
        twin = next(filter(grant.reads_like, self._within_reach_of(grant.session)), None)
        if twin and grant.scope != "once":
            more = [ask for ask in grant.shown if ask not in twin.shown]
            grant = replace(twin, shown=(*twin.shown, *more))
        if grant.is_customers:
            self._of_customers[grant.session] = [*self._customers_others(grant), grant]
        else:
            self._grants[grant.id] = grant

    def widen_to_every_project(self) -> None:
        """For a rehearsal, whose store is not written."""
        for grant in list(self._grants.values()):
            self._grants[grant.id] = replace(grant, project=None)

    def revoke(self, grant_id: str) -> Grant:
        grant = self._grants.get(grant_id) or next((one for one in self.all() if one.id == grant_id), None)
        if not grant:
            raise InputError(f'no grant "{grant_id}"; `wardkeep grants` lists them')
        self._remove(grant)
        return grant

    def applying_to(self, asker: Asker) -> list[Grant]:
        """The session's own come first, so that it spends no Once that another is counting on."""
        grants = [grant for grant in self._within_reach_of(asker.session) if grant.applies_to(asker)]
        return sorted(grants, key=lambda grant: grant.session != asker.session)

    def spend(self, used: Iterable[Grant]) -> None:
        for grant in used:
            if grant.scope == "once":
                self._remove(grant)

    def forget_expired(self, is_live: Callable[[str], bool]) -> None:
        self._grants.discard_where(
            lambda grant: grant.has_lapsed or (grant.scope == "session" and not is_live(grant.session))
        )

    def sweep_customers(self, is_live: Callable[[str], bool]) -> Iterator[None]:
        return sweep(self._of_customers, lambda grants: not (_live(grants) and is_live(grants[0].session)))

    def _within_reach_of(self, session: str) -> list[Grant]:
        return _live([*self._grants.values(), *self._of_customers.get(session, ())])

    def _customers_others(self, grant: Grant) -> list[Grant]:
        return [other for other in _live(self._of_customers.get(grant.session, ())) if other.id != grant.id]

    def _remove(self, grant: Grant) -> None:
        if not grant.is_customers:
            self._grants.pop(grant.id, None)
        elif others := self._customers_others(grant):
            self._of_customers[grant.session] = others
        else:
            self._of_customers.pop(grant.session, None)


def stored_grants(home: Home) -> list[Grant]:
    """Read from the store, so it needs no daemon."""
    with read_only_store(home) as store:
        return Grants(store).all()


def _live(grants: Iterable[Grant]) -> list[Grant]:
    return [grant for grant in grants if not grant.has_lapsed]
