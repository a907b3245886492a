"""`wardkeep.session`: says on whose behalf the guarded functions that follow are called."""

from contextvars import ContextVar
from uuid import UUID

MAX_NAME_CHARACTERS = 1000

# Innermost last. The block itself keeps nothing, so many tasks can enter the same one at once.
_entered: ContextVar[tuple[str, ...]] = ContextVar("wardkeep_sessions", default=())


class SessionBlock:
    def __init__(self, name: str) -> None:
        self._name = name

    def __enter__(self) -> None:
        _entered.set((*_entered.get(), self._name))

    def __exit__(self, *_: object) -> None:
        _entered.set(_entered.get()[:-1])

    async def __aenter__(self) -> None:
        self.__enter__()

    async def __aexit__(self, *_: object) -> None:
        self.__exit__()


def session(name: str | int | UUID, /) -> SessionBlock:
    """Inside `with wardkeep.session(name)`, guarded calls have the grants, limits and taint of that name alone.

    It follows async tasks, and threads that are given a copy of the context, as the frameworks' are. The same name
    leads to the same session in every worker of the app, and after a restart.
    """
    if not isinstance(name, str | int | UUID) or isinstance(name, bool):
        raise TypeError(f"session: the name must be a string, a number or a UUID, not {type(name).__name__}")
    if not 0 < len(str(name).strip()) <= MAX_NAME_CHARACTERS:
        raise ValueError(f"session: the name must have 1 to {MAX_NAME_CHARACTERS} characters, such as a customer's id")
    return SessionBlock(str(name).encode(errors="backslashreplace").decode())  # A lone surrogate cannot be sent.


def current_session() -> str:
    """Empty outside any block."""
    entered = _entered.get()
    return entered[-1] if entered else ""
