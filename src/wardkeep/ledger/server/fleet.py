"""The devices as they stand now. The commands, the page and the metrics all read this, so they cannot disagree."""

import time
from collections import Counter
from typing import NamedTuple

import msgspec
from msgspec import Struct

from wardkeep.ledger.server import counts, history, policies
from wardkeep.ledger.server.counts import Tally
from wardkeep.ledger.server.database import Transaction
from wardkeep.ledger.server.policies import Published
from wardkeep.ledger.server.problems import GONE_AFTER_DAYS, PROBLEMS, RANKS, problems_of
from wardkeep.ledger.state import State
from wardkeep.record.events import Header, digest, timestamp
from wardkeep.record.verify import Anchor

_DAY_SECONDS = 86_400
# Not a join, for which PostgreSQL may choose to read every event.
_NEWEST_EVENTS = """SELECT id,
    (SELECT time || ' ' || header FROM entries WHERE device = devices.id ORDER BY seq DESC LIMIT 1) FROM devices"""


class Member(Struct, frozen=True, kw_only=True):
    id: str
    label: str
    standing: str
    problems: list[str]
    last_contact: str
    refused: int
    asked: int
    state: State | None
    """What it last reported."""


class NewestEvent(NamedTuple):
    arrived: str = ""
    anchor: str = ""


class Spread(NamedTuple):
    """How far the newest policy and the trial have come. Devices that have left or were shut out are not counted."""

    policy: Published | None
    devices: int
    by_serial: dict[int | None, int]
    """How many devices run each policy, the newest first. 0 is no policy, and None a device that does not report."""
    trial: Published | None
    observing: int
    trial_by_rule: dict[str, Tally]
    trial_by_device: dict[str, Tally]

    @property
    def up_to_date(self) -> int:
        return self.by_serial.get(self.policy.serial, 0) if self.policy else 0


def members(sql: Transaction, *, with_retired: bool = False) -> list[Member]:
    """Those with the worst problems first, and then by label."""
    now = timestamp(time.time())
    gone_since = timestamp(time.time() - GONE_AFTER_DAYS * _DAY_SECONDS)
    newest_policy, _ = policies.current_serials(sql)
    tallies = counts.tallies(sql, "device")
    found = []
    rows = sql.rows("SELECT id, label, standing, last_contact, expected_by, state FROM devices")
    for device, label, standing, last_contact, expected_by, text in rows:
        if standing == "retired" and not with_retired:
            continue
        if expected_by >= now:
            silence = ""
        elif last_contact and last_contact < gone_since:
            silence = "gone"
        else:
            silence = "offline"
        state = history.stored_state(text)
        tally = tallies.get(device) or Tally()
        member = Member(
            id=device,
            label=label,
            standing=standing,
            problems=problems_of(standing, state, silence, newest_policy),
            last_contact=last_contact,
            refused=tally.refused,
            asked=tally.asked,
            state=state,
        )
        found.append(member)
    return sorted(found, key=_urgency)


def labels(sql: Transaction) -> dict[str, str]:
    return dict(sql.rows("SELECT id, label FROM devices"))


def problem_counts(fleet: list[Member]) -> dict[str, int]:
    """How many devices have each problem, for every code."""
    found = Counter(code for member in fleet for code in member.problems)
    return {code: found[code] for code in PROBLEMS}


def newest_events(sql: Transaction, device: str = "") -> dict[str, NewestEvent]:
    """For every device, or for one."""
    if device:
        rows = sql.rows(f"{_NEWEST_EVENTS} WHERE id = ?", device)
    else:
        rows = sql.rows(_NEWEST_EVENTS)
    return {device: _newest_event(joined) for device, joined in rows}


def spread(sql: Transaction, fleet: list[Member]) -> Spread:
    states = [member.state for member in fleet if _takes_policies(member)]
    serials = Counter(state.team_policy for state in states if state)
    by_serial: dict[int | None, int] = {serial: serials[serial] for serial in sorted(serials, reverse=True)}
    if not_reporting := states.count(None):
        by_serial[None] = not_reporting
    policy = policies.newest_policy(sql)
    trial = policies.running_trial(sql)
    if not trial:
        return Spread(policy, len(states), by_serial, None, 0, {}, {})
    observing = [state for state in states if state and state.trial == trial.serial]
    by_rule = counts.tallies(sql, "rule", trial=trial.serial)
    by_device = counts.tallies(sql, "device", trial=trial.serial)
    return Spread(policy, len(states), by_serial, trial, len(observing), by_rule, by_device)


def _takes_policies(member: Member) -> bool:
    return member.standing in ("good", "forked") and "left" not in member.problems


def _urgency(member: Member) -> tuple[int, str, str]:
    rank = RANKS[member.problems[0]] if member.problems else len(RANKS)
    return rank, member.label, member.id


def _newest_event(joined: str | None) -> NewestEvent:
    if not joined:
        return NewestEvent()
    arrived, _, text = joined.partition(" ")
    header = msgspec.json.decode(text, type=Header)
    return NewestEvent(arrived, str(Anchor(header.seq, digest(text.encode()), header.key)))
