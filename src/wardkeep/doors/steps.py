"""Which step of a framework's run a call is made in. A framework may run a step again when it resumes a paused run."""

import contextlib
import sys
import threading
from collections.abc import Iterator, Mapping
from contextvars import ContextVar
from typing import Any

TOOL_CALL_ID: ContextVar[str] = ContextVar("wardkeep_tool_call_id", default="")
"""Set by the adapters of the frameworks that resume call by call."""
_interrupting = threading.Lock()


@contextlib.contextmanager
def in_tool_call(call_id: str | None) -> Iterator[None]:
    token = TOOL_CALL_ID.set(call_id or "")
    try:
        yield
    finally:
        TOOL_CALL_ID.reset(token)


def current_step() -> str:
    """The same whenever the step is run again. Empty where no framework says."""
    return TOOL_CALL_ID.get() or _graph_task()


def skip_resume_value() -> None:
    """Take the value that LangGraph holds for an `interrupt` which this run of the node no longer needs.

    LangGraph hands values out in order, so the next `interrupt` would otherwise get the answer to another question.
    """
    if _graph_task():
        with contextlib.suppress(sys.modules["langgraph.errors"].GraphInterrupt):
            interrupt_graph(None)


def interrupt_graph(value: object) -> None:
    """A node's tool calls run in threads, and `interrupt` counts on being called by one at a time."""
    with _interrupting:
        sys.modules["langgraph.types"].interrupt(value)


def is_in_graph() -> bool:
    return bool(_graph_task())


def node_settings() -> Mapping[str, Any] | None:
    """LangGraph's settings for the node that is running, if that is the step."""
    if TOOL_CALL_ID.get():
        return None
    settings = _graph_settings()
    return settings if "__pregel_read" in settings else None


def _graph_task() -> str:
    """LangGraph runs a whole node again, with every tool call in it."""
    return str(_graph_settings().get("checkpoint_ns", ""))


def _graph_settings() -> Mapping[str, Any]:
    if "langgraph.pregel" not in sys.modules:
        return {}
    try:
        settings: Mapping[str, Any] = sys.modules["langgraph.config"].get_config().get("configurable", {})
    except RuntimeError:  # The call is not made by a graph.
        return {}
    return settings
