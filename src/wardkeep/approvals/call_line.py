"""A call as a person would read it. Light, since every command imports it."""

from typing import Any

import msgspec

from wardkeep.visible import shortened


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
