"""Plain functions, for a framework that takes them as they are."""

import inspect
from collections.abc import Callable
from typing import Any

from wardkeep.doors.functions import guard
from wardkeep.doors.injected import injected_parameters
from wardkeep.doors.questions import Question
from wardkeep.frameworks.adapter import Described, Options, cannot_guard


def as_tool(tool: Any) -> Any:
    if not inspect.isroutine(tool):
        raise cannot_guard(tool, "LangChain, Pydantic AI or the OpenAI Agents SDK")
    return tool


def described(tool: Callable[..., Any]) -> Described:
    injected = injected_parameters(tool)
    return Described(tool.__name__, [name for name in inspect.signature(tool).parameters if name not in injected], tool)


def guarded(tool: Callable[..., Any], options: Options, *, pauses: bool) -> Any:
    return guard(**options)(tool)


def questions_in(result: Any) -> list[Question]:
    raise TypeError(f"questions_in takes the result of a framework's run, not a {type(result).__name__}")
