"""What a person can have the daemon do, through the command line and the dashboard."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import msgspec
from msgspec import Struct

from wardkeep.approvals.away import Away, Leaving
from wardkeep.approvals.questions import Answer, Notice, Question
from wardkeep.ipc.connection import Connection
from wardkeep.ipc.messages import Operation, Request
from wardkeep.ipc.status import DaemonStatus
from wardkeep.snapshots.reports import ChangeList, Restoration, Restoring, SavedCall, Scope


class Answering(Struct):
    question: str
    answer: Answer


class AnsweringBurst(Struct):
    questions: list[str]
    answer: Answer


class Watching(Struct):
    noticed: bool = True
    """False for a dashboard that nobody is looking at."""


class Trusting(Struct):
    path: str
    digest: str | None
    """None takes the trust back."""


class ListingChanges(Struct):
    scope: Scope
    with_diffs: bool = False


class Joining(Struct):
    url: str
    token: str


class Shown(Struct):
    show: Question


class Withdrawn(Struct):
    withdraw: str
    why: str


def _control(name: str, result: Any = None) -> Operation[Any, Any]:
    return Operation(name, partial(msgspec.convert, type=result), msgspec.to_builtins)


STATUS: Operation[None, DaemonStatus] = _control("status", DaemonStatus)
STOP: Operation[None, int] = _control("stop", int)
"""Returns the daemon's process id."""
WATCH: Operation[Watching | None, None] = _control("watch")
ANSWER: Operation[Answering, Question] = _control("answer", Question)
ANSWER_BURST: Operation[AnsweringBurst, list[Question]] = _control("answer_burst", list[Question])
REVOKE: Operation[str, None] = _control("revoke")
LOCK: Operation[None, None] = _control("lock")
UNLOCK: Operation[None, None] = _control("unlock")
SNOOZE: Operation[float, None] = _control("snooze")
GO_AWAY: Operation[Leaving, Away] = _control("go_away", Away)
COME_BACK: Operation[str | None, list[Away]] = _control("come_back", list[Away])
"""Takes a project, or None for all, and returns what has ended."""
TRUST: Operation[Trusting, None] = _control("trust")
CHANGES: Operation[ListingChanges, ChangeList] = _control("changes", ChangeList)
SAVED_CALLS: Operation[None, list[SavedCall]] = _control("saved_calls", list[SavedCall])
RESTORE: Operation[Restoring, Restoration] = _control("restore", Restoration)
PRUNE: Operation[str, int] = _control("prune", int)
"""Takes a time, and returns how many bodies from before it were erased."""
ROTATE: Operation[None, str] = _control("rotate", str)
ENROL: Operation[Joining, str] = _control("enrol", str)
"""Returns the ledger's key."""
LEAVE: Operation[None, str] = _control("leave", str)
"""Returns why the ledger could not be told, if it could not."""
REPORT: Operation[None, str] = _control("report", str)
"""Tells the ledger the device's state now. Returns the problem with the ledger, if there is one."""
FORGET_RESOURCE: Operation[str, None] = _control("forget_resource")
TELEGRAM_PAIRED: Operation[bool, None] = _control("telegram_paired")


def watch(connection: Connection, *, noticed: bool = True) -> Iterator[Shown | Withdrawn | Notice]:
    """The open questions, and then each that comes or goes. Raises OSError once the daemon is gone."""
    connection.send(Request(WATCH, Watching(noticed)))
    while True:
        header, _ = connection.receive()
        if "show" in header:
            yield msgspec.convert(header, Shown)
        elif "withdraw" in header:
            yield msgspec.convert(header, Withdrawn)
        elif "notice" in header:
            yield msgspec.convert(header, Notice)
