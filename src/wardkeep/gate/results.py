"""Inspects results as they come back, and redacts those that the policy wants redacted."""

import asyncio
from collections.abc import Callable
from functools import partial
from weakref import WeakValueDictionary

from msgspec import Struct
from msgspec.structs import replace

from wardkeep.gate.examination import Examination
from wardkeep.gate.sessions import Sessions
from wardkeep.message_limits import Buffer
from wardkeep.privacy.rule import Category
from wardkeep.sessions.dataflow import name_of
from wardkeep.sessions.redacting import Redactor
from wardkeep.sessions.results import Inspection, Provider, inspect_result
from wardkeep.sessions.state import Session
from wardkeep.store import Store
from wardkeep.workers import in_worker

_INLINE_BYTES = 4096
_THREAD_BYTES = 2 * 1024 * 1024
"""Past this, one step of a thread would hold the interpreter for long enough to be felt."""
_MAX_REVIEWS = 10_000


class AwaitedResult(Struct, frozen=True):
    call: str
    provider: Callable[[], Provider] = Provider
    """Worked out when the result has come, so that the call does not wait for it."""
    redacts: frozenset[Category] | None = None
    """None where only the store can still say."""
    step: int = 0
    """The call's place in its session's trail, if what it reads there counts as private."""


def awaited_result(examination: Examination) -> AwaitedResult:
    step = examination.flow.step
    number = step.number if step and (step.reach or step.destination) else 0
    return AwaitedResult(examination.call.id, provider_of(examination), examination.redaction.in_result, number)


def provider_of(examination: Examination) -> Callable[[], Provider]:
    # What is returned may be kept for long, and arguments can be huge.
    call = replace(examination.call, arguments={})
    effects, step = examination.effects, examination.flow.step
    if step:
        return partial(Provider, step.name, call.server, call.tool, effects, step.carries)
    number, places = examination.arrival.number, examination.context.places
    return lambda: Provider(name_of(call, number, effects[0], places), call.server, call.tool, effects)


class Results:
    def __init__(self, store: Store, sessions: Sessions) -> None:
        self._sessions = sessions
        self._reviews = store.mapping("reviews", frozenset[Category], _MAX_REVIEWS)
        """What to redact, by call. Stored, since a result may outlive the daemon or come after a cancellation."""
        self._turns: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()

    def turn(self, session: Session) -> asyncio.Lock:
        """Whoever adds to what a session knows waits here, in order. Other sessions go on meanwhile."""
        return self._turns.setdefault(session.id, asyncio.Lock())

    async def settled(self, session: Session) -> None:
        """Wait until the results that have come in for this session have been inspected."""
        if self._turns and session.id in self._turns:  # A miss is slow, and most often there are none.
            async with self.turn(session):
                pass

    def expect(self, call: str, redacts: frozenset[Category]) -> None:
        if call and redacts:
            self._reviews[call] = redacts

    async def take(self, session: Session, awaited: AwaitedResult, result: Buffer) -> bytes:
        """Returns what the model is to see in place of `result`, or nothing if it may see it as it is."""
        kinds = self._reviews.get(awaited.call) if awaited.redacts is None else awaited.redacts
        provider = awaited.provider()
        async with self.turn(session):
            redactor = Redactor(session.view(), kinds) if kinds else None
            inspection = await _inspect(result, provider, session.id, redactor)
            self._absorb(session, provider.server, awaited.step, inspection)
        return inspection.replacement

    def _absorb(self, session: Session, server: str, step: int, inspection: Inspection) -> None:
        has_changed = session.add_taint(inspection.taint)
        has_changed |= session.visit(server, inspection.page)
        if inspection.values:
            session.trail.learn(inspection.values)
        if inspection.is_sensitive and step:
            session.trail.amend(step, sensitive=True)
        if has_changed:
            self._sessions.save(session)


async def _inspect(result: Buffer, provider: Provider, salt: str, redactor: Redactor | None) -> Inspection:
    work = partial(inspect_result, result, provider, salt, redactor)
    if len(result) > _THREAD_BYTES or (redactor and redactor.needs_model):
        return await asyncio.wrap_future(in_worker(work))
    if len(result) > _INLINE_BYTES or redactor:
        return await asyncio.to_thread(work)
    return work()
