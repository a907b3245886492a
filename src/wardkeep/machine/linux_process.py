"""The part of `psutil.Process` that is needed to find the agent behind a hook.

Every hook waits for that search. psutil reads a process's `stat` file anew for each question, and this reads it once.
"""

import os
from functools import lru_cache


class LinuxProcess:
    """It raises OSError, or psutil's errors, once the process is gone."""

    def __init__(self, pid: int) -> None:
        self.pid = pid
        # The name stands in brackets, and may hold brackets and spaces of its own.
        head, _, tail = self._read("stat").rpartition(")")
        fields = tail.split()
        self._name = head.partition("(")[2]
        self._parent = int(fields[1])
        self._start_in_ticks = fields[19]

    def name(self) -> str:
        return self._name

    def parent(self) -> "LinuxProcess | None":
        return LinuxProcess(self._parent) if self._parent else None

    def cmdline(self) -> list[str]:
        return self._read("cmdline").removesuffix("\0").split("\0")

    def exe(self) -> str:
        return os.readlink(f"/proc/{self.pid}/exe")

    def create_time(self) -> float:
        return _create_time(self.pid, self._start_in_ticks)

    def _read(self, name: str) -> str:
        with open(f"/proc/{self.pid}/{name}", "rb", buffering=0) as file:
            return os.fsdecode(file.read())


@lru_cache(maxsize=256)
def _create_time(pid: int, _start_in_ticks: str) -> float:
    """The ticks tell it from a later process with the same id."""
    import psutil

    return psutil.Process(pid).create_time()
