"""What a shell knows at one point of a script."""

from collections.abc import Mapping
from typing import Literal, NamedTuple

MAX_VALUE = 2 * 1024 * 1024

DEFAULT_SEPARATORS = " \t\n"

Value = str | tuple[str, ...]
"""A variable's text, or an array. The arguments are the array called `@`."""


class Site(NamedTuple):
    """Where commands run. A `throwaway` container loses nothing, except through its mounts."""

    kind: Literal["here", "host", "container", "throwaway"] = "here"
    name: str = ""
    mounts: tuple[tuple[str, str], ...] = ()
    """Pairs of a path inside and the path on this machine."""


class State(NamedTuple):
    cwd: str
    variables: Mapping[str, Value]
    site: Site = Site()
    in_script: bool = False
    """Inside a project's own file, where only what is plainly harmful counts."""

    def with_variables(self, changes: Mapping[str, Value]) -> "State":
        return self._replace(variables={**self.variables, **changes})

    def array(self, name: str) -> tuple[str, ...]:
        return tuple(self.variables.get(name, ()))

    def text(self, name: str) -> str | None:
        value = self.variables.get(name)
        return " ".join(value) if isinstance(value, tuple) else value


class Pipes(NamedTuple):
    stdin: str
    output: list[str]
    """Commands add to this."""
    captured: bool
    """Whether anything but the model reads the output."""
