"""Starts the daemon: `python -m wardkeep.daemon STATE_FOLDER`. Doors do this on demand.

Whoever started it reads one line of its stdout: what went wrong, or nothing once a daemon is serving.
"""

import contextlib
import gc
import os
import sys
import time

from wardkeep.errors import UnavailableError, WardkeepError
from wardkeep.home import Home
from wardkeep.ipc.dial import dial

_HANDOVER_SECONDS = 8
_LOCKED_BYTE = 1024
_DETACHED = "--detached"


def main() -> None:
    # A client that kills its whole process tree must not take the daemon from its other users.
    if _DETACHED not in sys.argv:
        _detach()
    os.umask(0o077)
    home = Home(sys.argv[1])
    try:
        if _become_the_one(home):
            gc.disable()  # Until it serves. Collecting among the imports would only hold up the first call.
            from wardkeep.daemon.server import serve  # Only the winner of a race pays for the imports.

            serve(home, on_ready=_say_ready)
    except Exception as error:
        line = " ".join(_why(error, home).splitlines())
        os.write(sys.stdout.fileno(), line.encode(errors="replace") + b"\n")
        raise


def _detach() -> None:
    if sys.platform != "win32" and os.fork():
        os._exit(0)
    if sys.platform == "darwin":
        # macOS ends a forked process that goes on to use its frameworks, as looking up the system's proxies does.
        os.execv(sys.executable, [*sys.orig_argv, _DETACHED])


def _why(error: Exception, home: Home) -> str:
    if isinstance(error, OSError):
        return str(home.unusable(error))
    if isinstance(error, WardkeepError):
        return str(error)
    return f"the daemon failed ({error!r}); see {home.log}"


def _say_ready() -> None:
    # Closing would not be enough: on Windows, a virtual environment's launcher holds the pipe too.
    with contextlib.suppress(OSError):
        os.write(sys.stdout.fileno(), b"\n")
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def _become_the_one(home: Home) -> bool:
    """Take the lock, which the system frees however this process ends. False if another daemon is serving."""
    lock = os.open(home.lock, os.O_RDWR | os.O_CREAT, 0o600)
    give_up = time.monotonic() + _HANDOVER_SECONDS
    while not _try_lock(lock):
        if other := dial(home.path, timeout=2):
            other.close()
            return False
        if time.monotonic() > give_up:
            holder = os.read(lock, 20).decode().strip()
            raise UnavailableError(
                f"the daemon (process {holder}) holds {home.lock} but does not answer; end that process"
            )
        time.sleep(0.02)
    os.ftruncate(lock, 0)
    os.write(lock, f"{os.getpid()}\n".encode())
    return True


def _try_lock(descriptor: int) -> bool:
    if sys.platform == "win32":
        import msvcrt

        # Nobody else can read a locked byte, so it lies past the process id.
        os.lseek(descriptor, _LOCKED_BYTE, os.SEEK_SET)
        try:
            msvcrt.locking(descriptor, msvcrt.LK_NBLCK, 1)
        except OSError:
            return False
        finally:
            os.lseek(descriptor, 0, os.SEEK_SET)
    else:
        import fcntl

        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except (BlockingIOError, PermissionError):
            return False
    return True


if __name__ == "__main__":
    main()
