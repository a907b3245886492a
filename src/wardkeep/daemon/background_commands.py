"""Tells whether a client's report on a call means only that the call has started."""

import re

from wardkeep.clients.dialects.base import HookEvent

_ASKED_FOR_BY = ("run_in_background", "is_background", "isBackground", "background", "detach")
_QUOTED = re.compile(r"""\\.|'[^']*+'|"(?:[^"\\]|\\.)*+\"""", re.DOTALL)
_LONE_AMPERSAND = re.compile(r"(?<![&<>|;])&(?![&>])")
_MOST_READ = 8192


def goes_on_in_background(event: HookEvent) -> bool:
    if event.server or not isinstance(event.arguments, dict):
        return False
    if event.tool == "Monitor" or event.arguments.get("mode") == "async":
        return True
    if any(event.arguments.get(name) is True for name in _ASKED_FOR_BY):
        return True
    # Claude Code moves a command there by itself when it takes too long.
    if isinstance(event.result, dict) and event.result.get("backgroundTaskId"):
        return True
    command = event.arguments.get("command")
    return isinstance(command, str) and "&" in command and _leaves_a_job(command[:_MOST_READ])


def _leaves_a_job(command: str) -> bool:
    """Whether it has a `&` with no `wait` after it. What follows a heredoc's first line is taken for data."""
    code, heredoc, rest = command.partition("<<")
    code += heredoc + rest.partition("\n")[0]
    *jobs, last = _LONE_AMPERSAND.split(_QUOTED.sub("_", code))
    return bool(jobs) and not re.search(r"\bwait\b", last)
