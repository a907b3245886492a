"""Has each call that can write observed by the snapshots. The work is done in threads, so the loop never waits."""

import asyncio
import contextlib
import logging
import threading
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, TypeVar

from wardkeep.approvals.questions import Notice
from wardkeep.bounded import BoundedDict
from wardkeep.errors import UnavailableError
from wardkeep.gate import writing
from wardkeep.gate.checks import why_no_undo
from wardkeep.gate.examination import Examination
from wardkeep.gate.open_calls import OpenCall
from wardkeep.gate.recorder import Recorder
from wardkeep.home import Home, near_home
from wardkeep.model import OutcomeStatus
from wardkeep.policy.schema import Undo
from wardkeep.privacy.secrets import mask
from wardkeep.snapshots.ahead import Wanted
from wardkeep.snapshots.journal import ObservedCall
from wardkeep.snapshots.keeper import Keeper, Observation, UnsavedOutputError
from wardkeep.store import PersistentDict, Store
from wardkeep.threads import run_detached

T = TypeVar("T")

_MAX_REMEMBERED = 1000

log = logging.getLogger(__name__)


class Saving(NamedTuple):
    is_saved: bool = False
    """Whether what the call was predicted to lose has a copy."""
    why_not: str = ""
    is_about_outputs: bool = False


class _Begun(NamedTuple):
    ended: Sequence[Observation]
    problem: str
    """Why the workspace could not be brought up to date."""
    why_unsaved: str
    is_about_outputs: bool = False


def snapshot_problems(store: Store) -> PersistentDict[str]:
    """Why each workspace's last look failed, for `status`. The snapshots' own store may be what is wrong."""
    return store.mapping("snapshot problems", str, _MAX_REMEMBERED)


class Observer:
    def __init__(self, home: Home, store: Store, recorder: Recorder, tell: Callable[[Notice], None]) -> None:
        self._home = home
        self._recorder = recorder
        self._tell = tell
        self._problems = snapshot_problems(store)
        self._keeper: Keeper | None = None
        self._opening = threading.Lock()
        self._is_closed = False
        self._started = BoundedDict[str, None](_MAX_REMEMBERED)
        """The sessions for which a baseline has been begun."""
        self._ending: dict[str, asyncio.Task[Observation | None]] = {}
        self._tasks: set[asyncio.Task[Any]] = set()

    async def using(self, work: Callable[[Keeper], T]) -> T:
        """Raises UnavailableError."""
        return await run_detached(self._use, work)

    def prepare(self, examination: Examination) -> None:
        """Begin a new session's baseline with its first read, which does not wait for it. Most apps never need one."""
        if examination.session.id in self._started or examination.session.is_named or examination.call.declared:
            return
        self._started[examination.session.id] = None
        if roots := writing.roots_of(examination):
            self._in_background(lambda keeper: keeper.follow(roots, examination.policy.settings.undo))

    async def before(self, examination: Examination) -> Saving:
        """Bring the workspace up to date, and copy what the call would lose that it does not hold."""
        call, settings = writing.observed(examination), examination.policy.settings.undo
        # The person has been told if no copy can be kept.
        wanted = Wanted() if why_no_undo(examination) else writing.wanted(examination)
        self._started[call.session] = None
        goes_on = examination.arrival.first_crossing is not None
        if ending := self._ending.get(call.session):
            await asyncio.wait([ending])  # A proxy does not wait for its outcome to be taken in.
        try:
            begun = await self.using(lambda keeper: _begin(keeper, call, wanted, settings, goes_on))
        except UnavailableError as error:
            begun = _Begun((), str(error), str(error))
        self._note_problem(call.roots, begun.problem, examination.call.origin.pid)
        self.note_ended(begun.ended)
        is_saved = examination.loses and not (begun.why_unsaved or why_no_undo(examination))
        return Saving(is_saved, begun.why_unsaved, begun.is_about_outputs)

    def withdraw(self, call: str) -> None:
        """It was refused after all."""
        self._in_background(lambda keeper: keeper.storage.journal.forget_call(call))

    def after(self, call: OpenCall, status: OutcomeStatus) -> asyncio.Task[Observation | None] | None:
        """It starts at once, so that the session's next call finds it under way."""
        if not call.is_observed or status == "paused":
            return None
        ending = asyncio.create_task(self._end(call, was_seen=status in ("ok", "error")))
        self._ending[call.session.id] = ending
        return ending

    async def settled(self) -> None:
        """Wait until the outcomes that have come in have been observed."""
        if self._ending:
            await asyncio.wait(list(self._ending.values()))

    async def end_turn(self, session: str, pid: int) -> None:
        with contextlib.suppress(UnavailableError):  # The next call that writes says so.
            ended = await self.using(lambda keeper: keeper.end_turn(session))
            self.note_ended(ended, pid)

    def note_ended(self, observations: Sequence[Observation], pid: int = 0) -> None:
        """Of calls that are taken to have ended, with no outcome to carry what changed."""
        for observation in observations:
            if observation.changes and not observation.call.gets_outcomes:
                self._recorder.record_changes(observation)
                if observation.surprise:
                    self._tell(Notice(surprise_text(observation), pid))

    def close(self) -> None:
        with self._opening:
            self._is_closed = True
            if self._keeper:
                self._keeper.close()

    async def _end(self, call: OpenCall, *, was_seen: bool) -> Observation | None:
        try:
            observation = await self.using(lambda keeper: keeper.end(call.id, was_seen=was_seen))
        except Exception:  # The outcome goes on record all the same, as one that was not observed.
            log.exception("what call %s changed could not be seen", call.id)
            return None
        finally:
            if self._ending.get(call.session.id) is asyncio.current_task():
                del self._ending[call.session.id]
        if observation and observation.surprise:
            self._tell(Notice(surprise_text(observation), call.origin.pid))
        return observation

    def _use(self, work: Callable[[Keeper], T]) -> T:
        try:
            return work(self._open())
        except OSError as error:
            raise UnavailableError(_explained(error)) from error

    def _open(self) -> Keeper:
        with self._opening:
            if self._is_closed:
                raise UnavailableError("the daemon is stopping; try again")
            if self._keeper and not self._keeper.storage.store.in_place:
                self._keeper.close()  # Someone has deleted the store, perhaps to free the space.
                self._keeper = None
            if not self._keeper:
                self._keeper = Keeper(self._home)
            return self._keeper

    def _in_background(self, work: Callable[[Keeper], object]) -> None:
        async def run() -> None:
            with contextlib.suppress(UnavailableError):  # The next call that writes says so.
                await self.using(work)

        task = asyncio.create_task(run())
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)

    def _note_problem(self, roots: Sequence[str], problem: str, pid: int) -> None:
        for root in roots:
            if problem and root not in self._problems:
                self._tell(Notice(f"Changes to {near_home(root)} cannot be taken back for now: {problem}.", pid))
            with contextlib.suppress(UnavailableError):  # On a full disk, say.
                if not problem:
                    self._problems.pop(root, None)
                elif self._problems.get(root) != problem:
                    self._problems[root] = problem


def surprise_text(observation: Observation) -> str:
    call = observation.call
    line = f"`wardkeep undo {call.id}`"
    is_saved = not any(net.before.gap for net in observation.changes if not net.after.size)
    remedy = f"{line} restores it." if is_saved else f"{line} restores what had a copy, which is not all of it."
    return mask(f"A call that looked harmless ({call.summary}) {observation.surprise}. {remedy}")


def _begin(keeper: Keeper, call: ObservedCall, wanted: Wanted, settings: Undo, goes_on: bool) -> _Begun:
    """What the call would lose is copied even if the workspace as a whole cannot be."""
    ended: Sequence[Observation] = ()
    problem = ""
    try:
        ended = keeper.begin(call, settings, goes_on=goes_on)
    except (UnavailableError, OSError) as error:
        problem = _explained(error)
    try:
        keeper.save_ahead(call, wanted, settings, has_begun=not problem)
    except (UnavailableError, OSError) as error:
        return _Begun(ended, problem, _explained(error), isinstance(error, UnsavedOutputError))
    return _Begun(ended, problem, "")


def _explained(error: Exception) -> str:
    if isinstance(error, OSError) and error.strerror:
        return f"{near_home(str(error.filename or 'the store'))}: {error.strerror}"
    return str(error)
