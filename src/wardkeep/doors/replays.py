"""Gives a call its first result back when LangGraph runs its node again.

The gate refuses to make such a call twice (`gate/steps.py`), but it stores no results. So a node's results are held in
memory while it runs. If it pauses, they go to the graph's own checkpointer, as writes of tasks that the graph does not
have and so never reads. If that fails, nothing is lost but the result: the repeat is still refused.
"""

import asyncio
import contextlib
import logging
import threading
import uuid
import weakref
from collections.abc import Awaitable, Callable, Iterator, Mapping
from concurrent.futures import Future, wait
from contextvars import ContextVar
from typing import Any, NamedTuple

from wardkeep.doors.admission import Admission
from wardkeep.doors.injected import is_pause
from wardkeep.errors import RefusedError
from wardkeep.ipc.gate_client import Proposal

_CHANNEL = "wardkeep_result"
_SIBLING_SECONDS = 30

log = logging.getLogger("wardkeep")
_lock = threading.Lock()
_is_inside_call: ContextVar[bool] = ContextVar("wardkeep_is_inside_call", default=False)


class _Result(NamedTuple):
    value: Any


class _NodeRun:
    """One attempt at a node. Its calls may be made in several threads."""

    def __init__(self, settings: Mapping[str, Any]) -> None:
        self.step: str = settings["checkpoint_ns"]
        self.has_paused = False
        self.taken: set[str] = set()
        """The ids of the calls that are under way or have succeeded."""
        self.under_way: set[Future[None]] = set()
        self._unsaved: list[tuple[str, list[Any]]] = []
        self._saver = settings.get("__pregel_checkpointer")
        self._thread_id = str(settings.get("thread_id"))
        self._checkpoints = dict(settings.get("checkpoint_map", {}))

    @property
    def has_unsaved_results(self) -> bool:
        return bool(self._unsaved)

    def hold(self, call_id: str, result: Any) -> None:
        """It is encoded at once, since the node may go on to change it."""
        if not self._saver:
            return
        try:
            encoding, data = self._saver.serde.dumps_typed(result)
        except Exception:  # noqa: BLE001 (a graph's state could not hold it either)
            return
        with _lock:
            # A tuple would come back as a list, and a LangChain tool with an artifact must return a tuple.
            self._unsaved.append((call_id, [encoding, data, type(result) is tuple]))

    def save(self) -> None:
        with _lock:
            results, self._unsaved = self._unsaved, []
        try:
            for call_id, encoded in results:
                self._usable_saver().put_writes(self._checkpoint(), [(_CHANNEL, encoded)], call_id)
        except Exception as error:  # noqa: BLE001 (the call has run, so it must not seem to fail)
            log.warning("wardkeep: the checkpointer did not keep a call's result for the resumed node: %s", error)

    def saved_result(self, call_id: str) -> _Result | None:
        if not self._saver:
            return None
        try:
            checkpoint = self._usable_saver().get_tuple(self._checkpoint())
            for task_id, _, value in checkpoint.pending_writes:
                if task_id == call_id:
                    encoding, data, is_tuple = value
                    result = self._saver.serde.loads_typed((encoding, data))
                    return _Result(tuple(result) if is_tuple else result)
        except Exception as error:  # noqa: BLE001 (the refusal stands)
            log.warning("wardkeep: the checkpointer did not give a call's earlier result: %s", error)
        return None

    def _checkpoint(self) -> dict[str, Any]:
        """That of the innermost graph, which comes last. A `@task` lists its graph's again, under a name of its own."""
        checkpoint_id = list(self._checkpoints.values())[-1]
        namespace = next(name for name, listed in self._checkpoints.items() if listed == checkpoint_id)
        settings = {"thread_id": self._thread_id, "checkpoint_ns": namespace, "checkpoint_id": checkpoint_id}
        return {"configurable": settings}

    def _usable_saver(self) -> Any:
        """An async checkpointer's plain methods wait for its loop, so on that loop's thread they would never return."""
        if _is_on_a_loop() and hasattr(self._saver, "loop"):
            raise RuntimeError("an async node called a guarded function that is not async")
        return self._saver


# By an object that LangGraph makes for each run of a node and then drops, and by the number of the attempt.
_runs: weakref.WeakKeyDictionary[Any, dict[int, _NodeRun]] = weakref.WeakKeyDictionary()


class CallInNode:
    """A node may make the very same call several times. `repeat` counts those before this one that did not fail.

    An async graph ends at a node's first pause, and leaves the node's other calls half done. So a call that pauses
    first waits for those.
    """

    def __init__(self, settings: Mapping[str, Any], proposal: Proposal) -> None:
        info = getattr(settings.get("__pregel_runtime"), "execution_info", None)
        attempt = getattr(info, "node_attempt", 1)
        call = (settings["checkpoint_ns"], proposal.session, proposal.server, proposal.tool, proposal.arguments)
        with _lock:
            self._node = _runs.setdefault(settings["__pregel_read"], {}).setdefault(attempt, _NodeRun(settings))
            self.repeat = 0
            while _id_of(call, self.repeat) in self._node.taken:
                self.repeat += 1
            self._id = _id_of(call, self.repeat)
            self._node.taken.add(self._id)

    def run(self, make_call: Callable[[], Any], admission: Admission) -> Any:
        try:
            with self._under_way():
                return self._make(make_call, admission)
        except Exception as error:
            if is_pause(error) and not _is_on_a_loop():
                wait(self._siblings(), _SIBLING_SECONDS)
            raise

    async def run_async(self, make_call: Callable[[], Awaitable[Any]], admission: Admission) -> Any:
        try:
            with self._under_way():
                return await self._make_async(make_call, admission)
        except Exception as error:
            if is_pause(error) and (siblings := self._siblings()):
                await asyncio.wait([asyncio.wrap_future(one) for one in siblings], timeout=_SIBLING_SECONDS)
            raise

    def _make(self, make_call: Callable[[], Any], admission: Admission) -> Any:
        try:
            with self._keeping_place(admission):
                return self._held(make_call(), admission)
        except RefusedError:
            if admission.has_run_before and (saved := self._node.saved_result(self._id)):
                return saved.value
            raise
        finally:
            for node in self._nodes_to_save():
                node.save()

    async def _make_async(self, make_call: Callable[[], Awaitable[Any]], admission: Admission) -> Any:
        try:
            with self._keeping_place(admission):
                return self._held(await make_call(), admission)
        except RefusedError:
            if admission.has_run_before and (saved := await asyncio.to_thread(self._node.saved_result, self._id)):
                return saved.value
            raise
        finally:
            for node in self._nodes_to_save():
                await asyncio.to_thread(node.save)

    def _nodes_to_save(self) -> list[_NodeRun]:
        """If this node has paused, then so has each that it is inside of, as a subgraph's node or as a task."""
        if not self._node.has_paused:
            return []
        with _lock:
            running = [node for attempts in _runs.values() for node in attempts.values()]
        outer = [node for node in running if self._node.step.startswith(f"{node.step}|")]
        return [node for node in (self._node, *outer) if node.has_unsaved_results]

    def _held(self, result: Any, admission: Admission) -> Any:
        if admission.runs_once:
            self._node.hold(self._id, result)
        return result

    @contextlib.contextmanager
    def _keeping_place(self, admission: Admission) -> Iterator[None]:
        """If this call fails, the node's next such call is its retry."""
        try:
            yield
        except BaseException:
            if not admission.has_run_before:
                self._node.taken.discard(self._id)
            raise
        finally:
            if admission.was_paused or admission.has_run_before:
                self._node.has_paused = True

    @contextlib.contextmanager
    def _under_way(self) -> Iterator[None]:
        done = Future[None]()
        done.set_running_or_notify_cancel()
        self._node.under_way.add(done)
        token = _is_inside_call.set(True)
        try:
            yield
        finally:
            _is_inside_call.reset(token)
            self._node.under_way.discard(done)
            done.set_result(None)

    def _siblings(self) -> set[Future[None]]:
        """None inside another guarded call, which cannot end before this one does."""
        return set() if _is_inside_call.get() else self._node.under_way.copy()


def _id_of(call: tuple[Any, ...], repeat: int) -> str:
    """In the form of a task's id."""
    return str(uuid.uuid5(uuid.NAMESPACE_OID, repr((call, repeat))))


def _is_on_a_loop() -> bool:
    try:
        asyncio.get_running_loop()
    except RuntimeError:
        return False
    return True
