"""Keeps a call from running twice when a framework runs a step again.

To resume a paused run, LangGraph runs the whole node again, with the calls that had already gone through. An app may
also resume the same run twice. So once a step has paused, each of its calls that changes something is settled for good.
"""

import time
from collections.abc import Iterator

from msgspec import Struct

from wardkeep.bounded import BoundedDict, sweep
from wardkeep.gate.askers import asker_of
from wardkeep.gate.examination import Arrival, Examination
from wardkeep.gate.verdicts import refusal
from wardkeep.model import READING, Verdict
from wardkeep.store import Store

_KEPT_SECONDS = {True: 14 * 86400, False: 86400}
"""By whether the step has paused. Most never do, and a busy app makes many."""
_MAX_UNDER_WAY = 10_000
ALREADY_RAN = refusal(
    "already-ran",
    "This very call has already been made, before the run was resumed, so it is not made a second time.",
    "Go on, and do not repeat it.",
)
_ALREADY_DENIED = refusal(
    "already-denied", "The user has said no to this very call.", "Do not try another way to do it."
)


class _Step(Struct):
    asked: set[str] = set()
    ran: set[str] = set()
    denied: set[str] = set()
    """All three hold calls, by `_name`."""
    has_paused: bool = False
    """By a call of its own, or by one in a step inside it."""
    changed_at: float = 0.0


class Steps:
    def __init__(self, store: Store) -> None:
        self._steps = store.on_disk("steps", _Step)
        self._under_way = BoundedDict[str, tuple[str, str]](_MAX_UNDER_WAY)
        """For each released call, its step's key and its name there."""

    def objection(self, arrival: Arrival) -> Verdict | None:
        step = self._step_of(arrival)
        if not (step and step.has_paused):
            return None
        if _name(arrival) in step.denied:
            return _ALREADY_DENIED
        return ALREADY_RAN if _name(arrival) in step.ran else None

    def was_paused(self, arrival: Arrival) -> bool:
        """Whether this very call has paused its step."""
        step = self._step_of(arrival)
        return bool(step and _name(arrival) in step.asked)

    def has_run(self, arrival: Arrival) -> bool:
        step = self._step_of(arrival)
        return bool(step and _name(arrival) in step.ran)

    def note_pause(self, arrival: Arrival) -> None:
        if step := self._step_of(arrival):
            step.asked.add(_name(arrival))
            step.has_paused = True
            self._save(_key(arrival), step)
        # A subgraph's step is named "outer|inner", and the outer one is run again too.
        key = _key(arrival)
        while key := key.rpartition("|")[0]:
            outer = self._steps.get(key, _Step())
            outer.has_paused = True
            self._save(key, outer)

    def note_denial(self, arrival: Arrival) -> None:
        if step := self._step_of(arrival):
            step.denied.add(_name(arrival))
            self._save(_key(arrival), step)

    def note_release(self, examination: Examination, *, was_asked: bool) -> None:
        """A read may run again, and so give its result again, unless it took a yes."""
        arrival = examination.arrival
        if not _key(arrival) or (_only_reads(examination) and not was_asked):
            return
        if step := self._step_of(arrival):
            step.ran.add(_name(arrival))
            self._save(_key(arrival), step)
            self._under_way[arrival.call.id] = _key(arrival), _name(arrival)

    def note_outcome(self, call: str, *, has_failed: bool) -> None:
        """A call that raised an error may be tried again. So may one that paused from within, which looks the same."""
        key, name = self._under_way.pop(call, ("", ""))
        if key and has_failed and (step := self._steps.get(key)):
            step.ran.discard(name)
            self._save(key, step)

    def sweep(self, now: float) -> Iterator[None]:
        return sweep(self._steps, lambda step: now - step.changed_at > _KEPT_SECONDS[step.has_paused])

    def _step_of(self, arrival: Arrival) -> _Step | None:
        """None for a call that is made in no framework's step."""
        key = _key(arrival)
        return self._steps.get(key, _Step()) if key else None

    def _save(self, key: str, step: _Step) -> None:
        step.changed_at = time.time()
        self._steps[key] = step


def _key(arrival: Arrival) -> str:
    pausing = arrival.call.pausing
    return f"{asker_of(arrival).owner} {pausing.step}" if pausing and pausing.step else ""


def _name(arrival: Arrival) -> str:
    """A step that means to make the same call twice may do so."""
    assert arrival.call.pausing
    return f"{arrival.fingerprint} {arrival.call.pausing.repeat}"


def _only_reads(examination: Examination) -> bool:
    declared = examination.call.declared
    if declared and declared.effect == "nothing":
        return True
    return examination.kinds <= READING
