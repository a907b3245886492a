"""What each view of the page shows. A view takes the address's query, and returns the values for its template."""

import math
import time
from collections.abc import Callable, Mapping

from wardkeep.ledger.server import counts, fleet, history
from wardkeep.ledger.server.database import Transaction
from wardkeep.ledger.server.fleet import Member
from wardkeep.ledger.server.members import Incident
from wardkeep.quantities import seconds
from wardkeep.record.events import timestamp

DEVICES_ON_A_PAGE = 100
MAX_INCIDENTS = 200
MAX_HISTORY = 200
PERIODS = {"1d": "Last day", "7d": "Last week", "30d": "Last 30 days", "all": "All time"}

Query = Mapping[str, str]
Values = dict[str, object]
View = Callable[[Transaction, Query], Values | None]
"""It returns None if the query names something that is not there."""


def devices(sql: Transaction, query: Query) -> Values:
    members = fleet.members(sql)
    search = query.get("q", "").strip()
    problem = query.get("problem", "")
    found = [member for member in members if _matches(member, search, problem)]
    pages = max(1, math.ceil(len(found) / DEVICES_ON_A_PAGE))
    page = min(_page_number(query.get("page", "")), pages)
    start = (page - 1) * DEVICES_ON_A_PAGE
    return {
        "total": len(members),
        "troubled": len([member for member in members if member.problems]),
        "problem_counts": fleet.problem_counts(members),
        "spread": fleet.spread(sql, members),
        "incidents": sql.value("SELECT count(*) FROM incidents"),
        "shown": found[start : start + DEVICES_ON_A_PAGE],
        "search": search,
        "problem": problem,
        "page": page,
        "pages": pages,
    }


def device(sql: Transaction, query: Query) -> Values | None:
    by_id = {member.id: member for member in fleet.members(sql, with_retired=True)}
    member = by_id.get(query.get("id", ""))
    if not member:
        return None
    return {
        "member": member,
        "newest": fleet.newest_events(sql, member.id)[member.id],
        "history": history.of_device(sql, member.id, MAX_HISTORY),
        "incidents": _newest_incidents(sql, member.id),
    }


def policy(sql: Transaction, _: Query) -> Values:
    return {"spread": fleet.spread(sql, fleet.members(sql)), "labels": fleet.labels(sql)}


def refusals(sql: Transaction, query: Query) -> Values | None:
    period = query.get("since", "7d")
    if period not in PERIODS:
        return None
    since = "" if period == "all" else timestamp(time.time() - seconds(period))
    return {
        "period": period,
        "periods": PERIODS,
        "by_rule": counts.tallies(sql, "rule", since=since),
        "by_device": counts.tallies(sql, "device", since=since),
        "labels": fleet.labels(sql),
    }


def incidents(sql: Transaction, _: Query) -> Values:
    return {
        "incidents": _newest_incidents(sql),
        "total": sql.value("SELECT count(*) FROM incidents"),
        "labels": fleet.labels(sql),
    }


def _matches(member: Member, search: str, problem: str) -> bool:
    if problem and problem not in member.problems:
        return False
    return search.casefold() in f"{member.label} {member.id}".casefold()


def _page_number(text: str) -> int:
    try:
        return max(1, int(text))
    except ValueError:
        return 1


def _newest_incidents(sql: Transaction, device: str = "%") -> list[Incident]:
    """Of one device, or by default of any."""
    query = "SELECT time, device, kind, detail FROM incidents WHERE device LIKE ? ORDER BY time DESC LIMIT ?"
    return [Incident(*row) for row in sql.rows(query, device, MAX_INCIDENTS)]
