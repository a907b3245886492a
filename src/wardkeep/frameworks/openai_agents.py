"""The OpenAI Agents SDK's function tools, and its tool approvals.

The SDK decides whether to pause before it calls a tool, through `needs_approval`. So a call meets the gate twice: once
to see whether it raises a question, and then to run.
"""

import copy
import dataclasses
import inspect
import json
import weakref
from collections.abc import Awaitable, Callable
from contextvars import ContextVar
from typing import Any

from agents import FunctionTool, function_tool

from wardkeep.doors.declarations import check_parameters
from wardkeep.doors.functions import guard, guarding_of
from wardkeep.doors.invocation import Failed, Invocation
from wardkeep.doors.questions import Question
from wardkeep.doors.steps import in_tool_call
from wardkeep.frameworks.adapter import Described, Options, cannot_guard

_NOT_AN_OBJECT = "The arguments are not a JSON object. Send them again."

# An interruption has no room for a question, so each run's are kept here, by call, for as long as the run lives.
_questions: dict[int, dict[str, Question]] = {}
_has_failed: ContextVar[bool] = ContextVar("wardkeep_has_failed", default=False)


def as_tool(tool: Any) -> Any:
    if isinstance(tool, FunctionTool):
        return tool
    if not inspect.isroutine(tool):
        raise cannot_guard(tool, "the OpenAI Agents SDK")
    return function_tool(tool)


def described(tool: Any) -> Described:
    parameters = list(tool.params_json_schema.get("properties", ()))
    return Described(tool.name, parameters, getattr(tool, "__wrapped__", None))


def guarded(tool: Any, options: Options, *, pauses: bool) -> Any:
    ignored = options.get("ignore", ())
    defaults = _defaults_of(tool)
    invoke_tool = _telling_of_failure(tool)

    async def run(_unjudged: tuple[Any, dict[str, Any]], /, **arguments: Any) -> Any:
        context, left_out = _unjudged
        return await invoke_tool(context, json.dumps(arguments | left_out))

    def split(context: Any, arguments: dict[str, Any]) -> tuple[Any, dict[str, Any]]:
        left_out = {name: value for name, value in arguments.items() if name in ignored}
        judged = {name: value for name, value in (defaults | arguments).items() if name not in ignored}
        return (context, left_out), judged

    options = {**options, "ignore": "_unjudged"}
    if pauses:
        # A call that is resumed with its question still open is refused at once, and not held.
        options["on_ask"] = _keep_open
    guarded_run = guard(**options)(run)

    guarding = guarding_of(guarded_run)
    assert guarding
    if guarding.declared:
        check_parameters(
            guarding.declared, tool.name, [name for name in described(tool).parameters if name not in ignored]
        )

    async def invoke(context: Any, text: str) -> Any:
        arguments = _object_in(text)
        if arguments is None:
            return _NOT_AN_OBJECT
        unjudged, judged = split(context, arguments)
        with in_tool_call(context.tool_call_id):
            return await guarded_run(unjudged, **judged)

    async def open_question(context: Any, arguments: dict[str, Any]) -> Question | None:
        unjudged, judged = split(context, arguments)
        return await Invocation(guarding, (unjudged,), judged).open_question()

    twin = copy.copy(tool)
    twin.on_invoke_tool = invoke
    if pauses:
        twin.needs_approval = _needs_approval(open_question, tool.needs_approval)
    return twin


def questions_in(result: Any) -> list[Question]:
    """Takes the result of a run, in the process that ran it."""
    asked = _questions_of_run(result.context_wrapper)
    return [asked[item.call_id] for item in result.interruptions if item.call_id in asked]


def _telling_of_failure(tool: Any) -> Callable[[Any, str], Awaitable[Any]]:
    """The tool's invoker, made to mark a failure. The SDK returns an exception as text, and only tells its tracing."""
    invoker = copy.copy(tool).on_invoke_tool  # A copy gets an invoker of its own.
    if trace_failure := getattr(invoker, "_on_handled_error", None):

        def note_failure(*details: Any) -> None:
            _has_failed.set(True)
            trace_failure(*details)

        invoker._on_handled_error = note_failure

    async def invoke(context: Any, text: str) -> Any:
        token = _has_failed.set(False)
        try:
            result = await invoker(context, text)
            return Failed(result) if _has_failed.get() else result
        finally:
            _has_failed.reset(token)

    return invoke


def _questions_of_run(context: Any) -> dict[str, Question]:
    """A run is known by its `usage`. Unlike the context, that is shared with agents that serve as tools."""
    run = id(context.usage)
    if run not in _questions:
        _questions[run] = {}
        weakref.finalize(context.usage, _questions.pop, run, None)
    return _questions[run]


def _needs_approval(
    open_question: Callable[[Any, dict[str, Any]], Awaitable[Question | None]], own_rule: Any
) -> Callable[[Any, dict[str, Any], str], Awaitable[bool]]:
    """`own_rule` is what the app had set on the tool. It still holds."""

    async def needs_approval(context: Any, arguments: dict[str, Any], call_id: str) -> bool:
        with in_tool_call(call_id):
            question = await open_question(context, arguments)
        if question:
            _questions_of_run(context)[call_id] = dataclasses.replace(question, tool_call_id=call_id)
            return True
        said = own_rule(context, arguments, call_id) if callable(own_rule) else own_rule
        return bool(await said if inspect.isawaitable(said) else said)

    return needs_approval


def _defaults_of(tool: Any) -> dict[str, Any]:
    """A default is part of the call, though the model did not write it."""
    properties = tool.params_json_schema.get("properties", {})
    return {name: shape["default"] for name, shape in properties.items() if "default" in shape}


def _object_in(text: str) -> dict[str, Any] | None:
    try:
        arguments = json.loads(text or "{}")
    except (ValueError, RecursionError):
        return None
    return arguments if isinstance(arguments, dict) else None


async def _keep_open(_: Question) -> None:
    return None
