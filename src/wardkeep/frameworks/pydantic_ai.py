"""Pydantic AI's tools, and its deferred tool calls."""

import copy
import dataclasses
import inspect
from collections.abc import Callable
from typing import Any

from pydantic_ai import ApprovalRequired, DeferredToolRequests, Tool

from wardkeep.doors.functions import guard
from wardkeep.doors.questions import Question
from wardkeep.doors.steps import TOOL_CALL_ID, in_tool_call
from wardkeep.frameworks.adapter import Described, Options, cannot_guard

_KEY = "wardkeep"


def as_tool(tool: Any) -> Any:
    if isinstance(tool, Tool):
        return tool
    if not inspect.isroutine(tool):
        raise cannot_guard(tool, "Pydantic AI")
    return Tool(tool)


def described(tool: Any) -> Described:
    return Described(tool.name, list(tool.function_schema.json_schema.get("properties", ())), tool.function)


def guarded(tool: Any, options: Options, *, pauses: bool) -> Any:
    if pauses:
        options = options | {"on_ask": _defer}
    function = _in_its_step(guard(**options)(tool.function), takes_context=tool.takes_ctx)
    twin = copy.copy(tool)
    twin.function, twin.takes_ctx = function, True
    twin.function_schema = dataclasses.replace(tool.function_schema, function=function, takes_ctx=True)
    return twin


def questions_in(result: Any) -> list[Question]:
    """Takes the result of a run, or its `DeferredToolRequests`."""
    requests = getattr(result, "output", result)
    if not isinstance(requests, DeferredToolRequests):
        return []
    notes = [requests.metadata.get(call.tool_call_id, {}) for call in requests.approvals]
    return [Question.from_dict(note[_KEY]) for note in notes if _KEY in note]


def _in_its_step(function: Callable[..., Any], *, takes_context: bool) -> Callable[..., Any]:
    """What is returned always takes the run's context, which is where the call's id is."""

    def call(context: Any, /, *args: Any, **kwargs: Any) -> Any:
        with in_tool_call(context.tool_call_id):
            return function(context, *args, **kwargs) if takes_context else function(*args, **kwargs)

    async def call_async(context: Any, /, *args: Any, **kwargs: Any) -> Any:
        with in_tool_call(context.tool_call_id):
            return await call(context, *args, **kwargs)

    return call_async if inspect.iscoroutinefunction(function) else call


def _defer(question: Question) -> None:
    question = dataclasses.replace(question, tool_call_id=TOOL_CALL_ID.get())
    raise ApprovalRequired(metadata={_KEY: dataclasses.asdict(question)})
