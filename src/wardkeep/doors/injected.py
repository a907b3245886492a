"""Tells what a framework passes to a tool from what the model chose. Only the model's choice is the call."""

import inspect
import os
import re
import typing
from collections.abc import Callable
from functools import lru_cache
from typing import Any

# Known by name, since no framework need be installed. A subclass of one counts too.
_CONTEXTS = {
    "RunContextWrapper",
    "RunContext",
    "ToolRuntime",
    "RunnableConfig",
    "BaseRunManager",
    "BaseCallbackManager",
}
# LangChain and LangGraph mark a parameter with one of these, as in `Annotated[dict, InjectedState]`.
_MARKS = {"InjectedToolArg", "InjectedToolCallId", "InjectedState", "InjectedStore"}
_PAUSES = {"GraphBubbleUp", "ApprovalRequired", "CallDeferred"}
# A graph's state is often written by a model, so what says where a tool acts is judged, whoever fills it in.
_TARGET = re.compile(r"(?i)(path|file|filename|dir|directory|folder|url|uri|host|command|cmd|sql)s?$")


def names_target(name: str, value: object) -> bool:
    values = value if isinstance(value, list | tuple) else [value]
    return bool(_TARGET.search(name)) and all(isinstance(one, str | os.PathLike) for one in values)


def is_pause(error: Exception) -> bool:
    """Whether it is how a framework pauses a run. No model reads it, and it must reach the framework as it is."""
    return not _PAUSES.isdisjoint(_class_names(error))


def is_context(value: object) -> bool:
    return not _CONTEXTS.isdisjoint(_class_names(value))


@lru_cache(maxsize=1024)
def injected_parameters(function: Callable[..., Any]) -> frozenset[str]:
    """The parameters whose annotations say that the framework fills them in."""
    namespace = getattr(inspect.unwrap(function), "__globals__", {})
    parameters = inspect.signature(function).parameters.values()
    return frozenset(parameter.name for parameter in parameters if _is_injected(parameter.annotation, namespace))


def _is_injected(annotation: object, namespace: dict[str, Any]) -> bool:
    if isinstance(annotation, str):
        try:
            annotation = eval(annotation, namespace)  # As `typing` would. It is the app's own source.
        except Exception:  # noqa: BLE001 (a name that only a type checker imports, say)
            return not (_CONTEXTS | _MARKS).isdisjoint(re.findall(r"\w+", str(annotation)))
    if not (_CONTEXTS | _MARKS).isdisjoint(_class_names(typing.get_origin(annotation) or annotation)):
        return True
    parts = (part for part in typing.get_args(annotation) if not isinstance(part, str))
    return any(_is_injected(part, namespace) for part in parts)


def _class_names(value: object) -> list[str]:
    kind = value if isinstance(value, type) else type(value)
    return [base.__name__ for base in kind.__mro__]
