"""What has happened to each device: what it reported, when it fell silent, and what the administrator did."""

import time
from collections.abc import Iterator
from typing import Literal, NamedTuple

import msgspec

from wardkeep.ledger.server.database import Transaction
from wardkeep.ledger.state import State
from wardkeep.quantities import counted
from wardkeep.record.events import timestamp

_ALL = 2**62

Kind = Literal["enrolled", "state", "back", "forked", "revoked", "retired"]

_SENTENCES = {
    "enrolled": "Enrolled.",
    "forked": "Its record forked.",
    "revoked": "Revoked.",
    "retired": "Retired.",
    "back": "Back in contact, after {}.",
}
# For each switch in a state: what to say when it goes on, and when it goes off.
_SWITCHES = {
    "uninstalled": ("Uninstalled.", ""),
    "snoozed": ("Snoozed.", "The snooze ended."),
    "away": ("Away.", "No longer away."),
    "locked": ("Locked.", "Unlocked."),
    "record_refused": ("The ledger refuses its events.", "The ledger takes its events again."),
    "leaving": ("Left the ledger.", ""),
}


class Happening(NamedTuple):
    time: str
    what: str


def note(sql: Transaction, device: str, kind: Kind, detail: str = "") -> None:
    sql.run("INSERT INTO history VALUES (?, ?, ?, ?)", device, timestamp(time.time()), kind, detail)


def note_state(sql: Transaction, device: str, state: State | None) -> None:
    """None is from a device that does not report."""
    text = msgspec.json.encode(state).decode() if state else ""
    has_changed = sql.run("UPDATE devices SET state = ? WHERE id = ? AND state != ?", text, device, text).rowcount
    if has_changed:
        note(sql, device, "state", text)


def stored_state(text: str) -> State | None:
    return msgspec.json.decode(text, type=State) if text else None


def of_device(sql: Transaction, device: str, limit: int = _ALL) -> list[Happening]:
    """The newest first."""
    query = "SELECT time, kind, detail FROM history WHERE device = ? ORDER BY time DESC, kind DESC LIMIT ?"
    happenings = []
    before = None
    for when, kind, detail in reversed(sql.rows(query, device, limit)):
        if kind == "state":
            state = stored_state(detail)
            what = " ".join(_changes(before, state)) if state else "Stopped reporting its state."
            before = state
        else:
            what = _SENTENCES[kind].format(detail)
        if what:
            happenings.append(Happening(when, what))
    return happenings[::-1]


def _changes(before: State | None, after: State) -> Iterator[str]:
    was_said = _facts(before) if before else []
    yield from (fact for fact in _facts(after) if fact not in was_said)
    for name, (on, off) in _SWITCHES.items():
        was_on = bool(before and getattr(before, name))
        if getattr(after, name) and not was_on:
            yield on
        elif was_on and off and not getattr(after, name):
            yield off


def _facts(state: State) -> list[str]:
    facts = [
        f"Version {state.version}.",
        f"Guarded: {', '.join(state.guarded) or 'no client'}.",
        f"Profile {state.profile}." if state.profile else "Its policy cannot be read.",
        f"Confined ({state.tier}): {', '.join(state.confined)}." if state.confined else "No client is confined.",
        f"Team policy {state.team_policy or 'none'}.",
    ]
    if state.unguarded:
        facts.append(f"Not fully guarded: {', '.join(state.unguarded)}.")
    if state.policy_hash:
        facts.append(f"Policy hash {state.policy_hash[:12]}.")
    if state.trial:
        facts.append(f"Observes trial {state.trial}.")
    if state.observed_projects:
        facts.append(f"Only observes in {counted(state.observed_projects, 'project')}.")
    if state.unguarded_call:
        facts.append(f"A call bypassed the gate at {state.unguarded_call[:16].replace('T', ' ')} UTC.")
    return facts
