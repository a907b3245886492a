"""Runs a program with some of its streams on a real pseudo-terminal."""

import contextlib
import fcntl
import os
import pty
import re
import select
import signal
import subprocess
import termios

from tests.support.world import eventually

CTRL_C, CTRL_D = "\x03", "\x04"


def on_terminal(world, command, *streams, **variables):
    """What the terminal got, and what went to stdout if that is not among `streams`."""
    ours, theirs = pty.openpty()
    ends = {"stdin": subprocess.DEVNULL, "stderr": subprocess.DEVNULL} | dict.fromkeys(streams, theirs)
    env, shown = world.env | {"TERM": "xterm-256color"} | variables, b""
    with open(world.home / "stdout", "w+") as out:
        world.processes.append(subprocess.Popen(command, env=env, cwd=world.project, **{"stdout": out} | ends))
        os.close(theirs)
        with open(ours, "rb", buffering=0) as screen, contextlib.suppress(OSError):  # Linux's end of file.
            while piece := screen.read(65536):
                shown += piece
        world.processes[-1].wait()
    return shown.decode(), (world.home / "stdout").read_text()


def _take_the_terminal():
    fcntl.ioctl(0, termios.TIOCSCTTY, 0)
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # Tests that run in the background inherit it as ignored.


class Terminal:
    """A person at a `wardkeep` command. It is the command's controlling terminal, so Ctrl-C is a signal."""

    def __init__(self, world, *arguments):
        ours, theirs = pty.openpty()
        self._screen = open(ours, "r+b", buffering=0)  # noqa: SIM115 (it closes with this object)
        self._unread = b""
        self.process = world.start(
            *arguments,
            env=world.env | {"TERM": "xterm-256color"},
            start_new_session=True,
            preexec_fn=_take_the_terminal,
            **dict.fromkeys(("stdin", "stdout", "stderr"), theirs),
        )
        os.close(theirs)

    def type(self, keys):
        self._screen.write(keys.encode())

    def until(self, words):
        """What has been shown since the last look, up to and with `words`."""
        eventually(lambda: words.encode() in self._look())
        shown, _, self._unread = self._unread.partition(words.encode())
        return shown.decode() + words

    def ending(self):
        """The exit status, and the rest of what was shown."""
        return self.process.wait(20), self._look().decode()

    def _look(self):
        with contextlib.suppress(OSError):  # Linux's end of file.
            while select.select([self._screen], [], [], 0)[0] and (piece := self._screen.read(65536)):
                self._unread = re.sub(rb"\x1b\[[\d;?]*[a-zA-Z]|\r", b"", self._unread + piece)
        return self._unread
