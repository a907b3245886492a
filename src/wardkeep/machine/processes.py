"""Finds the agent's process behind a door."""

import os
import sys
from functools import lru_cache
from typing import TYPE_CHECKING

from wardkeep.machine.linux_process import LinuxProcess

if TYPE_CHECKING:
    import psutil

    Process = LinuxProcess | psutil.Process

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
        own = LinuxProcess(pid) if sys.platform == "linux" else psutil.Process(pid)
        process = own if door == "function" else _starter_of(own)
        if not process or (process.pid <= 1 and not _is_python(process)):
            return ""
        return f"process {process.pid} {process.create_time():.0f}"
    except (psutil.Error, OSError):  # Windows has errors that psutil does not sort.
        return ""


def _is_python(process: "Process") -> bool:
    """Process 1 is mostly an init, which takes in every orphan. In a container it may be the app itself."""
    return os.path.basename(process.exe()).startswith(("python", "pypy"))


def _starter_of(door: "Process") -> "Process | None":
    process = door.parent()
    while process and _is_go_between(process, door):
        process = process.parent()
    return process


def _is_go_between(process: "Process", door: "Process") -> bool:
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
