"""The door for Python functions: `wardkeep.guard`."""

import functools
import inspect
import math
from collections.abc import Callable, Collection
from typing import Any, TypeVar, overload

from wardkeep.doors.declarations import Names, check_parameters, declaration
from wardkeep.doors.invocation import GuardedFunction, Invocation
from wardkeep.doors.questions import OnAsk
from wardkeep.errors import RefusedError
from wardkeep.ipc.multiplexer import DEFAULT_DEADLINE

Function = TypeVar("Function", bound=Callable[..., Any])

_MARK = "_wardkeep_guarded"


@overload
def guard(function: Function, /) -> Function: ...
@overload
def guard(
    *,
    name: str = ...,
    server: str = ...,
    ignore: Collection[str] = ...,
    deadline: float = ...,
    on_refusal: Callable[[RefusedError], Any] | None = ...,
    effect: str | None = ...,
    target: Names = ...,
    amount: str = ...,
    recipients: Names = ...,
    on_ask: OnAsk | None = ...,
) -> Callable[[Function], Function]: ...
def guard(
    function: Any = None,
    /,
    *,
    name: str = "",
    server: str = "",
    ignore: Collection[str] = (),
    deadline: float = DEFAULT_DEADLINE,
    on_refusal: Callable[[RefusedError], Any] | None = None,
    effect: str | None = None,
    target: Names = (),
    amount: str = "",
    recipients: Names = (),
    on_ask: OnAsk | None = None,
) -> Any:
    """Put every call of a function through the gate. It keeps its name, signature and docstring.

    `name` and `server` are what rules and the record call it. Parameters in `ignore` are neither judged nor recorded.
    A call waits at most `deadline` seconds for its verdict. A refusal raises RefusedError; with `on_refusal`, the call
    returns what that makes of the error instead, so `on_refusal=str` hands the text to the model.

    `effect` says what the function does: a kind such as "money.spend", or "nothing". `target`, `amount` and
    `recipients` name the parameters that hold those. With no `effect`, it is guessed from the function's name.

    `on_ask(question)` lets the app ask its own user. It returns "once", "session" or "deny", or None to refuse for now
    and keep the question open for `wardkeep.answer`. What it raises passes through, and also keeps the question open.
    """

    def decorate(function: Any) -> Any:
        if isinstance(function, staticmethod | classmethod):
            return type(function)(decorate(function.__func__))
        signature = _signature(function)
        ignored = _ignored(function, signature, ignore)
        called = name or function.__name__
        if declared and not _takes_any_name(signature):
            check_parameters(declared, called, [one for one in signature.parameters if one not in ignored])
        return _wrapper(
            GuardedFunction(function, signature, called, server, ignored, deadline, declared, on_ask, on_refusal)
        )

    if not (isinstance(deadline, int | float) and 0 < deadline < math.inf):
        raise ValueError(f"guard: deadline must be a finite number of seconds above 0, not {deadline!r}")
    if not (isinstance(name, str) and isinstance(server, str)):
        raise TypeError("guard: name and server must be strings")
    if not (on_refusal is None or callable(on_refusal)):
        raise TypeError("guard: on_refusal must be a function that takes the error, such as str")
    if not (on_ask is None or callable(on_ask)):
        raise TypeError('guard: on_ask must be a function that takes the question, and returns "once" or the like')
    declared = declaration(effect, target, amount, recipients)
    return decorate if function is None else decorate(function)


def guarding_of(function: object) -> GuardedFunction | None:
    """How a function is guarded, if it is."""
    return getattr(function, _MARK, None)


def _takes_any_name(signature: inspect.Signature) -> bool:
    return any(parameter.kind is parameter.VAR_KEYWORD for parameter in signature.parameters.values())


def _signature(function: Any) -> inspect.Signature:
    if not inspect.isroutine(function):
        raise TypeError(
            f"guard takes a function, not a {type(function).__name__}; put it below the framework's decorator, "
            "and give options by name"
        )
    if inspect.isgeneratorfunction(function) or inspect.isasyncgenfunction(function):
        raise TypeError(f"guard: {function.__name__} yields, so its result cannot be checked; return a list instead")
    return inspect.signature(function)


def _ignored(function: Any, signature: inspect.Signature, ignore: Collection[str]) -> set[str]:
    ignored = {ignore} if isinstance(ignore, str) else set(ignore)
    if unknown := ignored - signature.parameters.keys():
        raise TypeError(f"guard: {function.__name__} has no parameter {min(unknown)!r} to ignore")
    first = next(iter(signature.parameters), "")
    if first in ("self", "cls"):
        ignored.add(first)
    return ignored


def _wrapper(tool: GuardedFunction) -> Callable[..., Any]:
    def refused(error: RefusedError) -> Any:
        if not tool.on_refusal:
            raise error
        return tool.on_refusal(error)

    @functools.wraps(tool.function)
    def guarded(*args: Any, **kwargs: Any) -> Any:
        try:
            return Invocation(tool, args, kwargs).run()
        except RefusedError as error:
            return refused(error)

    @functools.wraps(tool.function)
    async def guarded_async(*args: Any, **kwargs: Any) -> Any:
        try:
            return await Invocation(tool, args, kwargs).run_async()
        except RefusedError as error:
            instead = refused(error)
            return await instead if inspect.isawaitable(instead) else instead

    wrapper = guarded_async if inspect.iscoroutinefunction(tool.function) else guarded
    setattr(wrapper, _MARK, tool)
    return wrapper
