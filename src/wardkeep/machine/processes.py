"""Finds the agent's process behind a door."""

import os
import sys
from functools import lru_cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import psutil

# Programs that stand between a client and the door that it started.
_GO_BETWEENS = {
    "sh", "bash", "zsh", "dash", "fish", "env", "uv", "uvx", "pipx", "cmd", "powershell", "pwsh", "wardkeep",
    "wardkeep-prefix",
}  # fmt: skip


@lru_cache(maxsize=1024)
def agent_process(pid: int, door: str, _run: str) -> str:
    """A name for the process that started a door, or holds it. Empty if that cannot be told.

    Process ids get reused, so the name has the start time in it, and `_run` keeps the cache's entries apart.
    """
    # `run` keeps to a session of its own, so that the folder it is run in widens no agent's workspace.
    if not pid or door == "run":
        return ""
    import psutil  # Slow to import, and `check` never needs it.

    try:
        own = psutil.Process(pid)
        process = own if door == "function" else _starter_of(own)
        if not process or (process.pid <= 1 and not _is_python(process)):
            return ""
        return f"process {process.pid} {process.create_time():.0f}"
    except (psutil.Error, OSError):  # Windows has errors that psutil does not sort.
        return ""


def _is_python(process: "psutil.Process") -> bool:
    """Process 1 is mostly an init, which takes in every orphan. In a container it may be the app itself."""
    return os.path.basename(process.exe()).startswith(("python", "pypy"))


def _starter_of(door: "psutil.Process") -> "psutil.Process | None":
    process = _parent_of(door)
    while process and _is_go_between(process, door):
        process = _parent_of(process)
    return process


def _parent_of(process: "psutil.Process") -> "psutil.Process | None":
    """`parent` takes thrice as long, to rule out a reused id. Only on Windows can a dead process stay a parent."""
    import psutil

    if sys.platform == "win32":
        return process.parent()
    parent_id = process.ppid()
    return psutil.Process(parent_id) if parent_id else None


def _is_go_between(process: "psutil.Process", door: "psutil.Process") -> bool:
    if sys.platform == "win32":
        program, *arguments = process.cmdline() or [""]
        if arguments == door.cmdline()[1:]:
            return True  # A virtual environment's python.exe only starts the real one.
        name = os.path.basename(program).lower().removesuffix(".exe")
    else:
        name = process.name()
    return name in _GO_BETWEENS and not _is_terminal_shell(process.cmdline())


def _is_terminal_shell(command: list[str]) -> bool:
    return all(word in ("-l", "-i", "--login") for word in command[1:])
