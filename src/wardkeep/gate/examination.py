"""The values that a call's way is made of. None of them changes: each stage takes some, and returns another."""

import hashlib
import re
from functools import lru_cache
from typing import Any

from msgspec import Struct

from wardkeep.gate.context import CallContext
from wardkeep.model import Call, Effect, Finding, Kind, Ruling
from wardkeep.policy.evaluate import Policy
from wardkeep.policy.matching import Subject
from wardkeep.privacy.rule import Category
from wardkeep.record.events import canonical
from wardkeep.sessions.dataflow import Flow
from wardkeep.sessions.limits import Charge
from wardkeep.sessions.state import Session


class FirstCrossing(Struct, frozen=True):
    """What was settled when this same call came before: at a hook, or in an earlier round."""

    answered: tuple[Ruling, ...]
    """What it was asked about, by Wardkeep or by its client."""
    saved: bool


class Arrival(Struct, frozen=True):
    """A call, placed in its session."""

    call: Call
    fingerprint: str
    session: Session
    number: int = 0
    """Its place in the session."""
    first_crossing: FirstCrossing | None = None


class Redaction(Struct, frozen=True):
    findings: tuple[Finding, ...] = ()
    arguments: dict[str, Any] | None = None
    """What the tool is to get, where that differs from what the agent sent."""
    in_result: frozenset[Category] = frozenset()
    placeholders: dict[str, str] = {}
    """The session's, with those that the arguments needed."""


class Examination(Struct, frozen=True):
    """All that is known of a call that took time to find out. The checks read it, and are quick."""

    arrival: Arrival
    context: CallContext
    effects: tuple[Effect, ...]
    charges: tuple[Charge, ...] = ()
    redaction: Redaction = Redaction()
    flow: Flow = Flow()
    modules_say: tuple[Finding, ...] = ()
    judge_says: tuple[Finding, ...] = ()
    exports: dict[str, str] | None = None
    """The session's, as the call would leave them. None if it does not touch them."""
    why_unsaved: str = ""
    """Why saving its losses for undo failed, if that was tried."""
    has_unsaved_outputs: bool = False
    """Whether that was over a file which looked like a build's output, and so was not counted as a loss."""

    @property
    def call(self) -> Call:
        return self.arrival.call

    @property
    def session(self) -> Session:
        return self.arrival.session

    @property
    def policy(self) -> Policy:
        return self.context.policy

    @property
    def subjects(self) -> list[Subject]:
        return subjects_of(self.arrival.call, self.effects, self.context)

    @property
    def arguments(self) -> dict[str, Any]:
        """As the tool is to get them."""
        return self.redaction.arguments or self.call.arguments

    @property
    def kinds(self) -> set[Kind]:
        return {effect.kind for effect in self.effects}

    @property
    def loses(self) -> bool:
        return any(effect.loss for effect in self.effects)


def subjects_of(call: Call, effects: tuple[Effect, ...], context: CallContext) -> list[Subject]:
    return [Subject(call, effect, context.resolvers) for effect in effects]


def fingerprint(call: Call) -> str:
    """Equal for identical calls. It has no salt, so it never leaves the device."""
    identity = {"server": plain_server(call.server), "tool": call.tool, "arguments": call.arguments}
    return hashlib.sha256(canonical(identity)).hexdigest()


@lru_cache(maxsize=256)
def plain_server(name: str) -> str:
    """Clients spell a server's name with _ where its configuration has other punctuation."""
    return re.sub(r"\W", "_", name)
