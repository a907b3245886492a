"""Counts the calls that were refused or asked about, and those that a policy on trial would have stopped.

`stopped_calls` has a row for each, for counting since some time. `totals` has their running sums, so that listing the
devices does not get slower as the years pass.
"""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

from wardkeep.ledger.messages import Remark
from wardkeep.ledger.remarks import decision_shown_by
from wardkeep.ledger.server.database import Transaction
from wardkeep.record.events import Header, digest

_ADD_TO_TOTAL = """INSERT INTO totals VALUES (?, ?, ?, ?, ?)
    ON CONFLICT (device, trial, decision, rule) DO UPDATE SET calls = totals.calls + excluded.calls"""


@dataclass
class Tally:
    refused: int = 0
    asked: int = 0


class _Stop(NamedTuple):
    """What is counted only once, though a call can be on the record several times."""

    call: str
    trial: int
    decision: str


def add(sql: Transaction, headers: Sequence[Header], remarks: Sequence[Remark], arrived: str) -> None:
    """Count one device's new events, in the transaction that stores them. Remarks on other events are passed over."""
    stops = _stops_in(headers, remarks)
    if not stops:
        return
    device = headers[0].device
    query = "SELECT call, trial, decision FROM stopped_calls WHERE device = ? AND call"
    for row in sql.among(query, device, choices=[stop.call for stop in stops]):
        stops.pop(_Stop(*row), None)
    if not stops:
        return
    # A device's clock may be ahead, and its calls would then be "since" every time.
    rows = [(device, *stop, rule, min(time, arrived)) for stop, (rule, time) in stops.items()]
    sql.insert("stopped_calls", rows)
    sums = Counter((stop.trial, stop.decision, rule) for stop, (rule, _) in stops.items())
    for (trial, decision, rule), calls in sums.items():
        sql.run(_ADD_TO_TOTAL, device, trial, decision, rule, calls)


def tallies(sql: Transaction, by: Literal["device", "rule"], *, since: str = "", trial: int = 0) -> dict[str, Tally]:
    """The largest first. By rule, the calls that no rule of the team's stopped are under the empty name."""
    if since:
        query = f"SELECT {by}, decision, count(*) FROM stopped_calls WHERE trial = ? AND time >= ? GROUP BY 1, 2"
        rows = sql.rows(query, trial, since)
    else:
        rows = sql.rows(f"SELECT {by}, decision, sum(calls) FROM totals WHERE trial = ? GROUP BY 1, 2", trial)
    found: dict[str, Tally] = defaultdict(Tally)
    for name, decision, calls in rows:
        if decision == "deny":
            found[name].refused = int(calls)
        else:
            found[name].asked = int(calls)
    return dict(sorted(found.items(), key=lambda item: (-item[1].refused, -item[1].asked, item[0])))


def _stops_in(headers: Sequence[Header], remarks: Sequence[Remark]) -> dict[_Stop, tuple[str, str]]:
    """Each with its rule and its time."""
    stops = {}
    for header in headers:
        if decision := decision_shown_by(header):
            stops[_Stop(_call_of(header), 0, decision)] = ("", header.time)
    by_seq = {header.seq: header for header in headers}
    for remark in remarks:
        if about := by_seq.get(remark.seq):
            stops[_Stop(_call_of(about), remark.trial, remark.decision)] = (remark.rule, about.time)
    return stops


def _call_of(header: Header) -> str:
    """A hash, since a call's id is any text that the device likes."""
    return digest((header.call or header.nonce).encode())[:32]
