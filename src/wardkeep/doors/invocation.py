"""One call of a guarded function: its arguments to the daemon, and its result or exception after."""

import inspect
import json
import os
from collections.abc import Awaitable, Callable
from typing import Any, NamedTuple

from wardkeep.doors.admission import Admission
from wardkeep.doors.declarations import parameters_named
from wardkeep.doors.injected import injected_parameters, is_context, is_pause, names_target
from wardkeep.doors.questions import OnAsk, Question
from wardkeep.doors.replays import CallInNode
from wardkeep.doors.sessions import current_session, session_fault
from wardkeep.doors.steps import node_settings
from wardkeep.doors.values import LazyError, amended, plain
from wardkeep.errors import RefusedError, WardkeepError
from wardkeep.home import Home
from wardkeep.ipc.gate_client import GateClient, Permit, Proposal
from wardkeep.ipc.messages import DeclarationFields, Status
from wardkeep.ipc.origin import own_origin

_gates: dict[tuple[int, str], GateClient] = {}


class GuardedFunction(NamedTuple):
    function: Callable[..., Any]
    signature: inspect.Signature
    name: str
    server: str
    ignored: set[str]
    deadline: float
    declared: DeclarationFields | None
    on_ask: OnAsk | None
    on_refusal: Callable[[RefusedError], Any] | None


class Failed(NamedTuple):
    """What a function returns if it has failed, and a framework has already turned the exception into a result."""

    result: Any


class Invocation:
    def __init__(self, tool: GuardedFunction, args: tuple[Any, ...], kwargs: dict[str, Any]) -> None:
        self._tool = tool
        self._gate = _gate()
        self._args, self._kwargs = args, kwargs
        self._bound = tool.signature.bind(*args, **kwargs)
        self._bound.apply_defaults()
        self._places = self._find_arguments()
        self._arguments = _Snapshot({name: place[name] for name, place in self._places.items()})
        fault = session_fault()
        if not self._arguments.json:
            fault = f"Its arguments cannot be written as JSON{self._arguments.why_not}."
        proposal = Proposal(
            tool.name,
            self._arguments.json or b"{}",
            tool.deadline,
            tool.server,
            fault=fault,
            session=current_session(),
            declared=tool.declared,
        )
        settings = node_settings()
        self._in_node = CallInNode(settings, proposal) if settings else None
        repeat = self._in_node.repeat if self._in_node else 0
        self._admission = Admission(self._gate, proposal, tool.on_ask, repeat)

    async def open_question(self) -> Question | None:
        return await self._admission.open_question()

    def run(self) -> Any:
        if self._in_node:
            return self._in_node.run(self._run, self._admission)
        return self._run()

    async def run_async(self) -> Any:
        if self._in_node:
            return await self._in_node.run_async(self._run_async, self._admission)
        return await self._run_async()

    def _run(self) -> Any:
        permit = self._admission.admit()
        try:
            result = self._call(permit)
        except Exception as error:
            _raise_instead(self._gate.finish(permit, "error", _described(error)))
            raise
        except BaseException:
            self._gate.abandon(permit, "cancelled")
            raise
        if inspect.iscoroutine(result):  # An async function under a decorator that is not.
            return self._await(permit, lambda: result)
        snapshot = _Snapshot(result)
        return snapshot.with_changes(self._gate.finish(permit, "ok", snapshot.json))

    async def _run_async(self) -> Any:
        permit = await self._admission.admit_async()
        return await self._await(permit, lambda: self._call(permit))

    async def _await(self, permit: Permit, start: Callable[[], Awaitable[Any]]) -> Any:
        try:
            result = await start()
        except Exception as error:
            _raise_instead(await self._gate.finish_async(permit, "error", _described(error)))
            raise
        except BaseException:
            self._gate.abandon(permit, "cancelled")
            raise
        status: Status = "ok"
        if isinstance(result, Failed):
            status, result = "error", result.result
        snapshot = _Snapshot(result)
        return snapshot.with_changes(await self._gate.finish_async(permit, status, snapshot.json))

    def _call(self, permit: Permit) -> Any:
        if not permit.arguments:
            return self._tool.function(*self._args, **self._kwargs)
        changed = self._arguments.with_changes(permit.arguments)
        for name, place in self._places.items():
            place[name] = changed[name]
        return self._tool.function(*self._bound.args, **self._bound.kwargs)

    def _find_arguments(self) -> dict[str, dict[str, Any]]:
        """Each argument to judge, with the dictionary that holds it. Those in `**kwargs` go by their own names."""
        places: dict[str, dict[str, Any]] = {}
        values = self._bound.arguments
        injected = injected_parameters(self._tool.function) - parameters_named(self._tool.declared)
        left_out = self._tool.ignored | {name for name in injected if not names_target(name, values[name])}
        for name, parameter in self._tool.signature.parameters.items():
            if name in left_out or is_context(values[name]):
                continue
            if parameter.kind is parameter.VAR_KEYWORD and places.keys().isdisjoint(values[name]):
                places |= {key: values[name] for key, value in values[name].items() if not is_context(value)}
            else:
                places[name] = values
        return places


class _Snapshot:
    def __init__(self, value: Any) -> None:
        self._value = value
        self.json: bytes | None = None
        self.why_not = ""
        try:
            self._plain = plain(value)
            self.json = json.dumps(self._plain).encode()
        except LazyError as error:
            self.why_not = f": {error}"
        except Exception:  # noqa: BLE001 (any object's `__str__` can raise anything)
            pass

    def with_changes(self, replacement: bytes) -> Any:
        return amended(self._value, self._plain, json.loads(replacement)) if replacement else self._value


def _gate() -> GateClient:
    """One for each process: a forked child must not speak on its parent's socket."""
    home = Home()
    key = os.getpid(), home.path
    if key not in _gates:
        # Of two threads that get here at once, both must end up with the same one.
        _gates.setdefault(key, GateClient(home, "function", "python", os.getpid(), app=_app_name()))
    return _gates[key]


def _app_name() -> str:
    """Taken once, so that a tool which changes the folder does not thereby start a fresh session."""
    return os.environ.get("WARDKEEP_APP") or own_origin("function")["cwd"]


def homes_in_use() -> list[Home]:
    """The state folders whose daemons this process has called."""
    return [Home(path) for pid, path in list(_gates) if pid == os.getpid()]


def hang_up(home: Home) -> None:
    """Close the line to that folder's daemon, and end its threads. A later call opens another."""
    if gate := _gates.pop((os.getpid(), home.path), None):
        gate.close()


def _described(error: Exception) -> bytes:
    text = "paused" if is_pause(error) else f"{type(error).__name__}: {error}"
    return json.dumps(text).encode()


def _raise_instead(replacement: bytes) -> None:
    """Frameworks show an exception's text to the model, so one that needed redacting must not go on."""
    if replacement:
        raise WardkeepError(json.loads(replacement)) from None
