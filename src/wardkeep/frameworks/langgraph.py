"""LangChain's tools, and LangGraph's interrupts."""

import dataclasses
import inspect
from collections.abc import Callable
from typing import Any

from langchain_core.tools import BaseTool
from langchain_core.tools import tool as make_tool

from wardkeep.doors.functions import guard
from wardkeep.doors.questions import Question
from wardkeep.doors.steps import interrupt_graph, is_in_graph
from wardkeep.frameworks.adapter import Described, Options, cannot_guard

_KEY = "wardkeep"


def as_tool(tool: Any) -> BaseTool:
    if isinstance(tool, BaseTool):
        return tool
    if not inspect.isroutine(tool):
        raise cannot_guard(tool, "LangChain")
    return make_tool(tool)


def described(tool: BaseTool) -> Described:
    function = getattr(tool, _entry_points(tool)[0])
    return Described(tool.name, list(tool.args), function)


def guarded(tool: BaseTool, options: Options, *, pauses: bool) -> BaseTool:
    if pauses:
        options = options | {"on_ask": _interrupt}
    on_refusal = options["on_refusal"]
    if on_refusal and tool.response_format == "content_and_artifact":
        options = options | {"on_refusal": lambda error: (on_refusal(error), None)}
    copy = tool.model_copy()
    for name in _entry_points(copy):
        function = getattr(copy, name)
        ignored = {*options.get("ignore", ()), *_filled_in_by_langchain(tool, function)}
        own: Options = {**options, "ignore": ignored}
        # Pydantic lets only fields be assigned, and `_run` is none.
        object.__setattr__(copy, name, guard(**own)(function))
    return copy


def questions_in(result: Any) -> list[Question]:
    """Takes what `invoke` returns, an update of `stream`, or the snapshot of `get_state`."""
    interrupts = result.get("__interrupt__", ()) if isinstance(result, dict) else result.interrupts
    values = [interrupt.value for interrupt in interrupts]
    return [Question.from_dict(value[_KEY]) for value in values if isinstance(value, dict) and _KEY in value]


def _entry_points(tool: BaseTool) -> list[str]:
    """The attributes that hold the tool's own code."""
    if functions := [name for name in ("func", "coroutine") if getattr(tool, name, None)]:
        return functions
    # The inherited `_arun` only calls `_run` in a thread.
    return ["_run"] if type(tool)._arun is BaseTool._arun else ["_run", "_arun"]


def _filled_in_by_langchain(tool: BaseTool, function: Callable[..., Any]) -> list[str]:
    """LangChain fills these in by name, with or without an annotation."""
    parameters = inspect.signature(function).parameters
    return [name for name in ("run_manager", "callbacks") if name in parameters and name not in tool.args]


def _interrupt(question: Question) -> None:
    """In a graph this always raises. Only `wardkeep.answer` closes a question, so a resume value is no answer to it."""
    while is_in_graph():
        interrupt_graph({_KEY: dataclasses.asdict(question)})
