"""A short way for a very common call: a listed tool reads one file, which is named in full.

It must find what `ToolCall` would, and a test holds it to that. For any other call it finds nothing.
"""

from functools import lru_cache

from wardkeep import slashpath
from wardkeep.effects.env import LONGEST_PATH
from wardkeep.effects.tools import builtin
from wardkeep.effects.tools.actions import purpose_of
from wardkeep.effects.tools.effects import REMOTE_DOORS
from wardkeep.effects.tools.vocabulary import role_of
from wardkeep.model import Call


def file_plainly_read(call: Call) -> str:
    """The file's path, or nothing. The user's own tables are not looked at."""
    if len(call.arguments) != 1 or call.origin.door in REMOTE_DOORS or builtin.groups_for(call):
        return ""
    [(name, path)] = call.arguments.items()
    # A longer path may be too slow to follow on the daemon's loop.
    if not (isinstance(path, str) and len(path) <= LONGEST_PATH and _is_named_in_full(path)):
        return ""
    return path if _is_path_to_read(call.server, call.tool, name) else ""


@lru_cache(maxsize=256)
def _is_path_to_read(server: str, tool: str, argument: str) -> bool:
    purpose = purpose_of(server, tool)
    return purpose.known and purpose.action == "read" and role_of(argument) == "path"


def _is_named_in_full(path: str) -> bool:
    """No server could take it for a wildcard, a URL or a file in another folder."""
    return path[:1] == "/" and not (slashpath.WINDOWS or ".." in path or "*" in path or "://" in path)
