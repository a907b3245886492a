"""Lets work in a thread stop once nobody waits for it. Each look at the disk and each run of git checks here."""

import threading
from contextvars import ContextVar

ABANDONED: ContextVar[threading.Event | None] = ContextVar("abandoned", default=None)
"""Whoever starts the work sets this in its thread, and sets the event on giving up."""


class AbandonedError(Exception):
    pass


def stop_if_abandoned() -> None:
    if (event := ABANDONED.get()) and event.is_set():
        raise AbandonedError
