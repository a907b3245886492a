"""Runs pure functions in other processes: work that would hold the daemon's interpreter, or swell its memory.

A worker is `python -m wardkeep.workers`. It ends when its daemon does, or when it has been idle for a while.
"""

import contextlib
import logging
import os
import pickle
import subprocess
import sys
import threading
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from functools import partial
from typing import ParamSpec, TypeVar, cast

P = ParamSpec("P")
T = TypeVar("T")

_IDLE_SECONDS = 900
_INHERITED = ("PATH", "HOME", "PYTHONPATH", "SYSTEMROOT", "USERPROFILE")
_idle: list["subprocess.Popen[bytes]"] = []
_minders = ThreadPoolExecutor(2, "wardkeep-worker")
"""One waits on each worker. They bound the workers' number, and leave the usual threads to git and undo."""

log = logging.getLogger(__name__)


def in_worker(function: Callable[P, T], *arguments: P.args, **options: P.kwargs) -> Future[T]:
    """What the function raises, the future raises."""
    return _minders.submit(_delegate, partial(function, *arguments, **options))


def _delegate(work: Callable[[], T]) -> T:
    worker = None
    try:
        worker = _free_worker()
        assert worker.stdin and worker.stdout
        pickle.dump(work, worker.stdin, pickle.HIGHEST_PROTOCOL)
        worker.stdin.flush()
        result, error = pickle.load(worker.stdout)
    except (OSError, EOFError, pickle.UnpicklingError):
        # Late and large is better than not inspected.
        log.exception("a worker failed, so its work is done in the daemon")
        if worker:
            _dismiss(worker)
        return work()
    _idle.append(worker)
    if error:
        raise error
    return cast("T", result)


def _free_worker() -> "subprocess.Popen[bytes]":
    with contextlib.suppress(IndexError):
        # The last to work comes first, since it has its model loaded.
        while (worker := _idle.pop()).poll() is not None:
            _dismiss(worker)
        return worker
    return subprocess.Popen(
        [sys.executable, "-P", "-m", __name__],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        env={name: os.environ[name] for name in _INHERITED if name in os.environ},
        creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
    )


def _dismiss(worker: "subprocess.Popen[bytes]") -> None:
    worker.kill()
    with contextlib.suppress(OSError, ValueError):
        worker.communicate()


def _serve() -> None:
    replies = os.fdopen(os.dup(sys.stdout.fileno()), "wb")
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())  # What a library prints must not pass for a reply.
    while True:
        timer = threading.Timer(_IDLE_SECONDS, os._exit, [0])
        timer.start()
        if not sys.stdin.buffer.peek(1):  # type: ignore[union-attr]
            os._exit(0)
        timer.cancel()
        pickle.dump(_outcome(), replies)
        replies.flush()


def _outcome() -> tuple[object, Exception | None]:
    work = pickle.load(sys.stdin.buffer)
    try:
        return work(), None
    except Exception as error:  # noqa: BLE001 (raised again in the daemon)
        return None, error


if __name__ == "__main__":
    _serve()
