"""Keeps a list of the paid resources that were started and not seen stopped.

A released start is listed at once, as not seen to start. The call's outcome then confirms it or takes it off. A stop
takes a resource off only if it names that very one and is seen to succeed. The provider's own console is the authority.
"""

import re
import time
from collections.abc import Iterator
from typing import Literal

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from wardkeep.effects.identifiers import words_of
from wardkeep.errors import InputError
from wardkeep.gate.examination import Examination
from wardkeep.gate.masking import masked_arguments, masked_effect
from wardkeep.gate.paid_commands import Operation, read_command, read_tool_call
from wardkeep.ipc.status import PaidResource
from wardkeep.message_limits import Buffer
from wardkeep.model import Effect, Outcome, Ruling
from wardkeep.privacy.fields import texts_in
from wardkeep.store import Store

Success = Literal["yes", "no", "unknown"]

_MAX_AWAITED = 1000
_MAX_READ_BYTES = 2**20
# In a shell's text: what may keep a failure out of sight, what joins commands, and what changes the account in use.
_HIDES_FAILURE = re.compile(r"\|\||/dev/null.*[;|\n]|\b(?:if|case)\s|(?<![&>|])&(?![&>])", re.DOTALL)
_JOINS = re.compile(r"&&|;|(?<!\\)\n")
_LEADING_CD = re.compile(r"\A\s*cd \S+ *&&")
_CHANGES_ACCOUNT = re.compile(r"\b(?:AWS|CLOUDSDK|AZURE|GOOGLE)_\w+=|_(?:TOKEN|KEY)=|\b(?:config|account|auth) [a-z]")
_LISTS = re.compile(r" (?:describe|list|get|show|ls)\b")
# In the output: a provider's own refusal, and anything else that looks like trouble.
_REFUSAL = re.compile(r"""(?m)^ERROR: \(\w|^An error occurred \(|["']success["']: ?[Ff]alse""")
_TROUBLE = re.compile(
    r'(?im)^\W*(?:error|fatal|failed|aborted)\b(?!": ?(?:false|null))|exit(?:ed with)? code:? [1-9]|already exists'
)
_CUT_SHORT = re.compile(r'(?i)(?:timed? ?out|interrupted)(?!": ?(?:false|null))')
_PLACE_IN_ADDRESS = re.compile(r"\b(project|zone|region)s/([\w-]+)")


class _Resource(PaidResource, frozen=True):
    """The first release stored none of these."""

    start: Operation | None = None
    names: tuple[str, ...] = ()
    """Its name and its id, as far as they are known."""
    found_in: dict[str, str] = {}
    """Where the provider said that it is, by the options that would say so."""
    is_sessions_own: bool = False
    """Whether it is beyond doubt that the session started this very one."""

    def is_named_by(self, stop: Operation) -> bool:
        start = self.start or read_command(self.what.partition(" (in ")[0])
        if (start.provider, start.kind) != (stop.provider, stop.kind):
            return False
        is_elsewhere = any(stop.place.get(option, value) != value for option, value in start.place.items())
        return not is_elsewhere and not set(stop.names).isdisjoint(self.names if self.start else start.names)


class _Awaited(Struct, frozen=True):
    """A released call that starts or stops something. It is stored, since the outcome may come to the next daemon."""

    starts: list[_Resource]
    stops: list[Operation]
    text: str
    """The whole shell command, masked. Empty for a tool's call."""
    lists_others: bool
    """Whether its output may also name resources that it did not make."""


class PaidResources:
    def __init__(self, store: Store) -> None:
        self._running = store.mapping("paid resources", _Resource)
        self._awaited = store.mapping("paid calls", _Awaited, _MAX_AWAITED)

    def running(self) -> list[PaidResource]:
        """Oldest first. It can be read with the daemon stopped."""
        return [msgspec.convert(one, PaidResource, from_attributes=True) for one in self._running.values()]

    def note_release(self, examination: Examination, *, is_left_to_client: bool) -> None:
        """A start that the client is to ask about is not listed until it is seen to run."""
        effects = examination.effects
        starts = [one for effect in effects if "starts-resource" in effect.traits for one in _made(effect, examination)]
        may_stop = (effect for effect in effects if effect.kind == "cloud.destroy" and (starts or self._running))
        stops = [_operation(effect, examination) for effect in may_stop]
        if not (starts or stops):
            return
        programs = {one.start.provider for one in starts if one.start}
        others = (effect for effect in effects if "starts-resource" not in effect.traits)
        lists_others = any(effect.program in programs and _LISTS.search(effect.command) for effect in others)
        self._awaited[examination.call.id] = _Awaited(starts, stops, _text_of(examination), lists_others)
        if not is_left_to_client:
            self._list(examination.call.id, starts)

    def note_outcome(self, call: str, outcome: Outcome, result: Buffer) -> None:
        if call not in self._awaited or outcome.status == "paused":
            return
        awaited, output = self._awaited.pop(call), _output_in(result)
        success = _success(awaited, outcome, output)
        self._running.discard_where(lambda resource: resource.call == call)
        if success == "no":
            return
        if success == "yes":
            self._running.discard_where(lambda resource: any(map(resource.is_named_by, awaited.stops)))
        started = list(_as_started(awaited, output, is_seen=success == "yes"))
        # One that is started twice is listed once.
        again = [replace(one.start, names=one.names) for one in started if one.start and one.is_seen]
        self._running.discard_where(lambda resource: any(map(resource.is_named_by, again)))
        self._list(call, started)

    def note_refusal(self, call: str) -> None:
        """It was released at its hook, and then refused at its proxy."""
        if self._awaited.pop(call, None):
            self._running.discard_where(lambda resource: resource.call == call)

    def is_own_stop(self, ask: Ruling, examination: Examination) -> bool:
        """Whether the profile asks only about stopping what this session started, or deleting what it made."""
        effect = ask.effect
        if ask.author != "profile" or not (self._running and effect and effect.kind == "cloud.destroy"):
            return False
        stop = _operation(effect, examination)
        if not (stop.is_plain and stop.names and effect.traits <= {"stops-resource"}):
            return False
        if _CHANGES_ACCOUNT.search(_text_of(examination)):
            return False
        own = [one for one in self._running.values() if one.session == examination.session.id and one.is_sessions_own]
        return all(any(_may_stop(one, stop, name) for one in own) for name in stop.names)

    def forget(self, call: str) -> None:
        if not any(resource.call == call for resource in self._running.values()):
            raise InputError(f"call {call} started no resource that is still listed; see `wardkeep status`")
        self._running.discard_where(lambda resource: resource.call == call)

    def _list(self, call: str, resources: list[_Resource]) -> None:
        for index, resource in enumerate(resources):
            self._running[f"{call} {index}"] = resource


def _text_of(examination: Examination) -> str:
    command = masked_arguments(examination.arguments, examination.flow.fragments).get("command")
    return command if isinstance(command, str) else ""


def _operation(effect: Effect, examination: Examination) -> Operation:
    call, fragments = examination.call, examination.flow.fragments
    if effect.command:
        return read_command(masked_effect(effect, fragments).command)
    return read_tool_call(call.server, words_of(call.tool), masked_arguments(call.arguments, fragments))


def _made(effect: Effect, examination: Examination) -> Iterator[_Resource]:
    """One for each name, or one with none."""
    call, start = examination.call, _operation(effect, examination)
    for name in start.names or ("",):
        resource = _Resource(
            what=masked_effect(effect, examination.flow.fragments).target,
            since=time.time(),
            session=examination.session.id,
            call=call.id,
            project=examination.session.project,
            client=call.origin.client,
            start=start,
        )
        yield _named(resource, name, "")


def _named(resource: _Resource, name: str, given_id: str) -> _Resource:
    start = resource.start
    assert start
    stop = start.line_that_stops(name, given_id)
    return replace(resource, name=name or given_id, names=tuple(filter(None, (name, given_id))), stop=stop)


def _as_started(awaited: _Awaited, output: str, *, is_seen: bool) -> Iterator[_Resource]:
    """With the ids that the output gives, where it is clear whose they are."""
    for resource in awaited.starts:
        start = resource.start
        assert start
        has_ids = start.verb == "creates" and not awaited.lists_others
        ids = start.ids_in(output) if has_ids else []
        # An id that the call itself holds was there before it.
        is_in_doubt = start.habits.redeploys or any(one in awaited.text for one in ids)
        is_own = is_seen and not (is_in_doubt or _CHANGES_ACCOUNT.search(awaited.text))
        alike = [one for one in awaited.starts if one.start and one.start.provider == start.provider]
        if len(alike) > 1:
            at = next(index for index, one in enumerate(alike) if (one.start, one.name) == (start, resource.name))
            ids = [ids[at]] if len(ids) == len(alike) else []
        places = {f"--{what}": where for what, where in _PLACE_IN_ADDRESS.findall(output)}
        found_in = places if has_ids and len(alike) == 1 else {}
        for given_id in ids or [""]:
            named = _named(resource, resource.name, given_id)
            yield replace(named, is_seen=is_seen, is_sessions_own=is_own, found_in=found_in)


def _may_stop(resource: _Resource, stop: Operation, name: str) -> bool:
    """What was only woken was there before, and so are its disks. A name can mean another one in another place."""
    start = resource.start
    if not (start and resource.is_named_by(replace(stop, names=(name,)))):
        return False
    is_given_id = name not in start.names
    may_end_so = stop.verb == "halts" or (stop.verb == "deletes" and start.verb == "creates")
    is_same_place = start.place.items() <= stop.place.items() <= (resource.found_in | start.place).items()
    return may_end_so and (is_given_id or is_same_place)


def _success(awaited: _Awaited, outcome: Outcome, output: str) -> Success:
    if outcome.status not in ("ok", "error") or outcome.in_background:
        return "unknown"
    if outcome.status == "ok" and not (_REFUSAL.search(output) or _TROUBLE.search(output)):
        return "unknown" if _HIDES_FAILURE.search(awaited.text) else "yes"
    has_failed = outcome.status == "error" or _REFUSAL.search(output)
    is_one_command = not _JOINS.search(_LEADING_CD.sub("", awaited.text).strip()) and len(awaited.starts) <= 1
    may_linger = any(one.start and one.start.habits.outlives_failure for one in awaited.starts)
    return "no" if has_failed and is_one_command and not (may_linger or _CUT_SHORT.search(output)) else "unknown"


def _output_in(result: Buffer) -> str:
    """Its texts, and then its JSON, in which a tool's own fields keep their names."""
    start = bytes(result[:_MAX_READ_BYTES])
    try:
        texts = list(texts_in(msgspec.json.decode(start), labelled=False))
    except (msgspec.DecodeError, RecursionError):
        texts = []
    return "\n".join([*texts, start.decode(errors="replace")])
