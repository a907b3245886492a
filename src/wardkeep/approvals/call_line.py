"""A call as a person would read it. Light, since every command imports it."""

from typing import Any

import msgspec

from wardkeep.visible import shortened

# What clients' own tools take beside the call itself: words for the person, and how long to wait for how much output.
_REMARKS = frozenset({"explanation", "instruction", "justification"})
_BESIDE_A_COMMAND = _REMARKS | {
    "description", "goal", "timeout", "timeout_ms", "yield_time_ms", "yieldMs", "initial_wait", "max_output_tokens",
}  # fmt: skip


def call_line(server: str, tool: str, arguments: Any, length: int | None = 120) -> str:
    """The tool, and then its shell command or its arguments, cut to `length`."""
    name = f"{server}/{tool}" if server else tool
    rest = shell_command(server, arguments)
    if rest is None:
        rest = msgspec.json.encode(arguments).decode() if arguments else ""
    if length:
        rest = shortened(rest, length)
    return " ".join(filter(None, (name, rest)))


def shell_command(server: str, arguments: Any) -> str | None:
    """The command, if the call is to a client's own shell tool."""
    if server or not isinstance(arguments, dict):
        return None
    command = arguments.get("command")
    return command if isinstance(command, str) else None


def without_incidentals(server: str, arguments: dict[str, Any]) -> dict[str, Any]:
    """The arguments, but for those that change nothing about what the call does."""
    if server:
        return arguments
    if shell_command(server, arguments) is None:
        return {name: value for name, value in arguments.items() if name not in _REMARKS}
    given = {name: value for name, value in arguments.items() if value is not None and value is not False}
    return {name: value for name, value in given.items() if name not in _BESIDE_A_COMMAND}
