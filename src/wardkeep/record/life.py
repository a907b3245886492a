"""A call's life, as one table of states.

    asked ──► refused
      │
      ├─────► released ────────┐
      │                        ├──► running ──► ended ──► undone
      └─────► left_to_client ──┘

Nothing but the record stores it. Each event about a call is a move, and a call's state is where its moves lead, so the
state survives a restart, cannot disagree with the record, and can be read from one that an earlier release wrote.

A state says only what was seen. `released` means that Wardkeep had no objection, and `left_to_client` that the client
was told to ask its user. Neither means that the call ran. It is `running` once it is seen to go on: it reached a proxy
or its confinement after its hook, or its server said that the result will come later. It has `ended` once its door has
given an outcome, which says how, and which may be that the call was cancelled or lost. A command that was sent to the
background stays `running`, since nothing says when it ends.

A call can go back to an earlier state. One that meets a hook and then a proxy is judged at both, and a door sends a
waiting call again, under the same id, if the daemon is replaced.
"""

from collections.abc import Iterable
from typing import Literal

State = Literal["new", "asked", "refused", "left_to_client", "released", "running", "ended", "undone"]
Move = Literal["ask", "refuse", "leave_to_client", "release", "start", "end", "undo"]

Ran = Literal["yes", "no", "unknown"]

_JUDGED: dict[Move, State] = {
    "ask": "asked",
    "refuse": "refused",
    "leave_to_client": "left_to_client",
    "release": "released",
}
_UNDER_WAY: dict[Move, State] = {"start": "running", "end": "ended", "undo": "undone"}

TRANSITIONS: dict[State, dict[Move, State]] = {
    "new": _JUDGED,
    "asked": _JUDGED,
    "refused": _JUDGED,
    "left_to_client": _JUDGED | _UNDER_WAY,
    "released": _JUDGED | _UNDER_WAY,
    "running": _JUDGED | _UNDER_WAY,
    "ended": {"undo": "undone"},
    "undone": {},
}
OPEN: frozenset[State] = frozenset({"left_to_client", "released", "running"})
"""The states in which an outcome is still to come."""

SIGNS_OF_RUNNING = frozenset({"started", "paused", "ok", "error"})
"""The statuses of the events that show that a call ran."""

# By an event's kind and status.
_MOVES: dict[tuple[str, str], Move] = {
    ("question", "asked"): "ask",
    ("intent", "refused"): "refuse",
    ("intent", "cancelled"): "refuse",
    ("intent", "released"): "release",
    ("control", "started"): "start",
    ("outcome", "paused"): "start",
    ("outcome", "started"): "start",
    ("outcome", "ok"): "end",
    ("outcome", "error"): "end",
    ("outcome", "cancelled"): "end",
    ("outcome", "lost"): "end",
}


def move_of(kind: str, status: str, *, asks_client: bool = False) -> Move | None:
    """`asks_client` is true of an intent whose enforced decision is `ask`."""
    move = _MOVES.get((kind, status))
    return "leave_to_client" if move == "release" and asks_client else move


def ran(state: State, statuses: Iterable[str]) -> Ran:
    """`statuses` are those of the call's events. A call that was cancelled or lost may or may not have run."""
    if not SIGNS_OF_RUNNING.isdisjoint(statuses):
        return "yes"
    return "no" if state in ("asked", "refused") else "unknown"


def after(state: State, move: Move | None) -> State:
    """A move that the table does not have changes nothing, such as a server's reply to a call that has ended."""
    return TRANSITIONS[state].get(move, state) if move else state


def state_after(moves: Iterable[Move | None]) -> State:
    state: State = "new"
    for move in moves:
        state = after(state, move)
    return state
