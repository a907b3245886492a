"""The wrapped server's process: starting it, naming it, and leaving none of it behind."""

import contextlib
import os
import re
import shutil
import signal
import subprocess
import sys
from itertools import pairwise

from wardkeep.errors import InputError

# Waits for the proxy's end of a pipe to close, which happens even if the proxy is killed outright.
_REAPER = 'read _; kill -s TERM -- "-$1" && sleep 1 && kill -s KILL -- "-$1"'
_LAUNCHERS = re.compile(
    r"npx|uvx?|pipx|bunx?|node|deno|python[\d.]*|docker|podman|cmd|/c|env|p?npm|yarn|run|dlx|exec|sh|bash|java"
)
_LAUNCHER_OPTIONS = (
    "--from",
    "--with",
    "--directory",
    "--python",
    "--package",
    "-p",
    "-e",
    "--env",
    "-v",
    "--mount",
    "--name",
)
_VAGUE = {"", "index", "main", "server", "cli", "app", "dist", "build", "src", "bin", "lib", "mcp"}
_DATABASE = re.compile(r"((?:postgres(?:ql)?|mysql|mariadb|mongodb|rediss?)[+\w]*://)(?:.*@)?([^?]*)")


class Child:
    def __init__(self, command: list[str]) -> None:
        # On Windows, `which` finds npx.cmd for npx.
        program = shutil.which(command[0]) or command[0]
        try:
            self.process = subprocess.Popen(
                [program, *command[1:]],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                env=_original_environment(),
                start_new_session=True,
            )
        except OSError as error:
            raise InputError(f"cannot start {command[0]}: {error.strerror}; give its full path after --") from error
        assert self.process.stdin and self.process.stdout
        self.stdin, self.stdout = self.process.stdin, self.process.stdout
        self._reaper = None
        if sys.platform == "win32":
            _end_with_this_process(self.process.pid)
        else:
            self._reaper = subprocess.Popen(
                ["/bin/sh", "-c", _REAPER, "wardkeep-reaper", str(self.process.pid)],
                stdin=subprocess.PIPE,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                env={"PATH": os.defpath},
                start_new_session=True,
            )

    @property
    def has_ended(self) -> bool:
        return self.process.poll() is not None

    def end(self, grace: float) -> int:
        """Wait `grace` seconds for it to leave, then end it and all that it started. Returns its exit status."""
        status = self._wait(grace)
        if sys.platform == "win32":
            self.process.kill()  # What it started goes when the proxy does.
        else:
            for number in (signal.SIGTERM, signal.SIGKILL):
                with contextlib.suppress(ProcessLookupError, PermissionError):
                    os.killpg(self.process.pid, number)
                self._wait(1)
        if self._reaper:
            self._reaper.kill()
            self._reaper.wait()
        if status is None:
            return 0  # It was we who ended it.
        return status if status >= 0 else 128 - status  # As a shell reports a signal.

    def _wait(self, seconds: float) -> int | None:
        with contextlib.suppress(subprocess.TimeoutExpired):
            self.process.wait(seconds)
        return self.process.returncode


if sys.platform == "win32":

    def _end_with_this_process(pid: int) -> None:
        """Puts it in a job, which Windows ends when the last handle closes, even if the proxy is killed outright."""
        import _winapi
        import ctypes
        import struct

        kernel, kill_on_close, extended_limits = ctypes.windll.kernel32, 0x2000, 9
        limits = struct.pack("qqI NNINII 6Q 4N", 0, 0, kill_on_close, *[0] * 16)
        job = kernel.CreateJobObjectW(None, None)
        kernel.SetInformationJobObject(job, extended_limits, limits, len(limits))
        kernel.AssignProcessToJobObject(job, _winapi.OpenProcess(_winapi.PROCESS_ALL_ACCESS, False, pid))


def _original_environment() -> dict[str, str] | None:
    """Python adds LC_CTYPE to its own environment under the C locale; the server must not get that."""
    if sys.platform != "linux":
        return None
    try:
        with open("/proc/self/environ", "rb") as file:
            return dict(os.fsdecode(entry).split("=", 1) for entry in file.read().split(b"\0") if b"=" in entry[1:])
    except OSError:
        return None


def name_of(command: list[str]) -> str:
    """A short name from the command line. What a server calls itself is its own claim, and is not used."""
    for before, word in pairwise(["", *command]):
        if word.startswith("-") or "=" in word or before in _LAUNCHER_OPTIONS:
            continue
        program = os.path.basename(word).removesuffix(".exe").removesuffix(".cmd")
        if _LAUNCHERS.fullmatch(word) or _LAUNCHERS.fullmatch(program):
            continue
        for part in reversed(re.split(r"[/\\]", word)):
            name = re.split(r"[@:]|\.(?:[cm]?js|ts|py|exe|cmd|jar)$", part.lstrip("@"))[0]
            name = re.sub(r"^(mcp[-_])?(server[-_])?|([-_]mcp)?([-_]server)?$", "", name)
            if name.strip(".") not in _VAGUE and re.fullmatch(r"[\w.-]{1,64}", name):
                return name
        break
    return "server"


def folders_in(command: list[str]) -> list[str]:
    words = [word for before, word in pairwise(command) if before not in _LAUNCHER_OPTIONS]
    paths = (os.path.expanduser(word.rpartition("=")[2]) for word in words)
    return [os.path.abspath(path).replace(os.sep, "/") for path in paths if os.path.isdir(path)]


def database_in(command: list[str]) -> str:
    """The database URL that a server is given, without its credentials."""
    texts = (*command, *(os.environ.get(name, "") for name in ("DATABASE_URI", "DATABASE_URL")))
    return next((match[1] + match[2] for text in texts if (match := _DATABASE.search(text))), "")
