"""What each framework's file provides, and what it is given."""

from collections.abc import Callable, Collection
from typing import Any, NamedTuple, Protocol

from wardkeep.doors.questions import Question

Options = dict[str, Any]
"""Keyword arguments for `guard`."""


class Described(NamedTuple):
    name: str
    parameters: Collection[str]
    """Those that the model fills in."""
    function: Callable[..., Any] | None
    """The app's own function, where the tool has one."""


class Adapter(Protocol):
    """The functions that each framework's module has."""

    def as_tool(self, tool: Any) -> Any:
        """The framework's tool for a plain function. Raises TypeError for what it cannot guard."""

    def described(self, tool: Any) -> Described: ...

    def guarded(self, tool: Any, options: Options, *, pauses: bool) -> Any:
        """A guarded copy."""

    def questions_in(self, result: Any) -> list[Question]:
        """The questions for which a run has paused."""


def cannot_guard(tool: object, framework: str) -> TypeError:
    return TypeError(
        f"guard_tools: a {type(tool).__name__} is neither a function nor a function tool of {framework}; "
        "leave it out of the list, and put an MCP server behind `wardkeep proxy`"
    )
