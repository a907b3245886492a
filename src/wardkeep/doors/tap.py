"""Passes a command's output on as it comes, and keeps its two ends, in which a refusal can be looked for."""

import os
import select
import sys
import threading
from typing import Self

assert sys.platform != "win32"

KEPT_BYTES = 100_000
"""At each end."""
_PIPE_BYTES = 2**16
_FULLEST_PIPE = 2**20


class Tap:
    """A terminal is left alone, since a program behaves differently towards a pipe."""

    def __init__(self) -> None:
        self.outputs: dict[int, int] = {}
        """For each of the command's outputs that is tapped, the pipe that takes its place."""
        self._destinations: dict[int, int] = {}
        self._head = self._tail = b""
        self._woken, self._waker = os.pipe()
        for own in (1, 2):
            if own == 2 and self.outputs and os.path.sameopenfile(1, 2):
                self.outputs[2] = self.outputs[1]  # One pipe keeps their order.
            elif not os.isatty(own):
                pipe, self.outputs[own] = os.pipe()
                self._destinations[pipe] = own
        self._copier = threading.Thread(target=self._copy, daemon=True)

    @property
    def text(self) -> str:
        return (self._head + self._tail).decode(errors="replace")

    def __enter__(self) -> Self:
        self._copier.start()
        return self

    def __exit__(self, *_: object) -> None:
        for end in {*self.outputs.values(), self._waker}:
            os.close(end)
        self._copier.join()
        for pipe in list(self._destinations):
            self._drain(pipe)
        # A process that was left running still holds these, and would die of writing to a pipe with no reader.
        for pipe, own in self._destinations.items():
            moves = [(os.POSIX_SPAWN_DUP2, pipe, 0), (os.POSIX_SPAWN_DUP2, own, 1), (os.POSIX_SPAWN_CLOSE, 2)]
            os.posix_spawn(_cat(), ["cat"], {}, file_actions=moves, setsigmask=())

    def _copy(self) -> None:
        while self._woken not in (ready := select.select([self._woken, *self._destinations], [], [])[0]):
            for pipe in ready:
                self._pass_on(pipe)

    def _drain(self, pipe: int) -> None:
        for _ in range(_FULLEST_PIPE // _PIPE_BYTES):
            if pipe in self._destinations and select.select([pipe], [], [], 0)[0]:
                self._pass_on(pipe)

    def _pass_on(self, pipe: int) -> None:
        content = os.read(pipe, _PIPE_BYTES)
        room = KEPT_BYTES - len(self._head)
        self._head += content[:room]
        self._tail = (self._tail + content[room:])[-KEPT_BYTES:]
        if not (content and _write(self._destinations[pipe], content)):
            del self._destinations[pipe]
            os.close(pipe)  # If our reader has gone, the command learns that its own has.


def _write(descriptor: int, content: bytes) -> bool:
    while content:
        select.select([], [descriptor], [])
        try:
            content = content[os.write(descriptor, content) :]
        except OSError:
            return False
    return True


def _cat() -> str:
    """The system's own, since it runs outside the command's confinement."""
    import shutil

    return shutil.which("cat", path=f"{os.defpath}:/run/current-system/sw/bin") or "/bin/cat"
