"""`wardkeep.session`: says on whose behalf the guarded functions that follow are called.

Python passes a context on to async tasks, but not to threads or to a pool's jobs. Their calls would all fall into the
process's session, where one customer's yes covers the next. So the first block wraps `Thread.start` and the two
executors' `submit`, which then pass on the session and nothing else of the context.
"""

import dataclasses
import functools
import logging
import threading
from collections.abc import Callable
from contextvars import ContextVar
from typing import Any
from uuid import UUID

MAX_NAME_CHARACTERS = 1000

_OUTLIVED = (
    "It comes from a daemon thread that has outlived the session's block in which it was started, so whose call it "
    "is cannot be told. The app must enter `wardkeep.session` in that thread."
)

log = logging.getLogger("wardkeep")


@dataclasses.dataclass
class _Visit:
    """One entry into a block."""

    name: str
    is_over: bool = False


@dataclasses.dataclass(frozen=True)
class _Scope:
    visit: _Visit
    outer: "_Scope | None" = None
    ends_with_block: bool = False
    """True in a daemon thread, which may be a worker that goes on to serve other customers."""


# The block itself keeps nothing, so many tasks can enter the same one at once.
_scope: ContextVar[_Scope | None] = ContextVar("wardkeep_session", default=None)
_has_sessions = False
_setting_up = threading.Lock()


class SessionBlock:
    def __init__(self, name: str) -> None:
        self._name = name

    def __enter__(self) -> None:
        if not _has_sessions:
            _follow_threads_and_pools()
        _scope.set(_Scope(_Visit(self._name), _scope.get()))

    def __exit__(self, *_: object) -> None:
        scope = _scope.get()
        # A web framework may run the two halves of a generator in different contexts.
        if scope and scope.visit.name == self._name:
            scope.visit.is_over = True
            _scope.set(scope.outer)

    async def __aenter__(self) -> None:
        self.__enter__()

    async def __aexit__(self, *_: object) -> None:
        self.__exit__()


def session(name: str | int | UUID, /) -> SessionBlock:
    """Inside `with wardkeep.session(name)`, guarded calls have the grants, limits and taint of that name alone.

    It follows the async tasks, threads and executors' jobs that are started inside it. The same name leads to the same
    session in every worker of the app, and after a restart.
    """
    if not isinstance(name, str | int | UUID) or isinstance(name, bool):
        raise TypeError(f"session: the name must be a string, an integer or a UUID, not {type(name).__name__}")
    if not str(name).strip() or len(str(name)) > MAX_NAME_CHARACTERS:
        raise ValueError(f"session: the name must have 1 to {MAX_NAME_CHARACTERS} characters, such as a customer's id")
    return SessionBlock(str(name).encode(errors="backslashreplace").decode())  # A lone surrogate cannot be sent.


def current_session() -> str:
    """Empty outside any block."""
    if scope := _scope.get():
        return scope.visit.name
    if _has_sessions:
        _warn_once_of_call_outside()
    return ""


def session_fault() -> str:
    """Why a call cannot be made here, if it cannot."""
    scope = _scope.get()
    if scope and scope.ends_with_block and scope.visit.is_over:
        return _OUTLIVED
    return ""


@functools.cache
def _warn_once_of_call_outside() -> None:
    log.warning(
        "wardkeep: a guarded call was made outside any `with wardkeep.session(ID)`, so it shares the process's grants, "
        "limits and taint. If it is a customer's, enter the block in the thread or task that makes the call."
    )


def _follow_threads_and_pools() -> None:
    from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor  # The first is slow to import.

    global _has_sessions  # noqa: PLW0603
    with _setting_up:
        if _has_sessions:
            return
        threading.Thread.start = _starting_in_session(threading.Thread.start)  # type: ignore[method-assign]
        for pool in (ThreadPoolExecutor, ProcessPoolExecutor):
            pool.submit = _submitting_in_session(pool.submit)  # type: ignore[method-assign]
        _has_sessions = True


def _starting_in_session(start: Callable[[Any], None]) -> Callable[..., None]:
    @functools.wraps(start)
    def start_in_session(thread: Any) -> None:
        if scope := _scope.get():
            inherited = _Scope(scope.visit, ends_with_block=scope.ends_with_block or thread.daemon)
            thread.run = functools.partial(_run_in, inherited, thread.run)
        start(thread)

    return start_in_session


def _submitting_in_session(submit: Callable[..., Any]) -> Callable[..., Any]:
    @functools.wraps(submit)
    def submit_in_session(pool: Any, job: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Any:
        if scope := _scope.get():
            job = functools.partial(_run_in, scope, job)
        # This may start one of the pool's workers, which belong to no session.
        return _run_in(None, submit, pool, job, *args, **kwargs)

    return submit_in_session


def _run_in(scope: _Scope | None, work: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Any:
    token = _scope.set(scope)
    try:
        return work(*args, **kwargs)
    finally:
        _scope.reset(token)
