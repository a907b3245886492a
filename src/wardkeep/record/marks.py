"""What is worth counting about a call, worked out in SQL so that a long record can be summed up.

The record is cut into blocks of `BLOCK` events. A call belongs to the block of its latest question or intent, as it
does in the log. `index` keeps the rows below for each block, and `tally` adds them up.
"""

from enum import IntFlag, auto

from wardkeep.record.life import SIGNS_OF_RUNNING

BLOCK = 100


class Mark(IntFlag):
    RAN = auto()
    """As `life.ran` says. A call with neither this mark nor `NOT_RUN` is unknown."""
    NOT_RUN = auto()
    FAILED = auto()
    ASKED = auto()
    REFUSED = auto()
    UNANSWERED = auto()
    """Refused only because nobody answered in time."""
    LEFT_TO_CLIENT = auto()
    UNCHECKED = auto()
    """It would have been asked about or refused, but for a snooze or `profile: observe`."""
    UNCONFINED = auto()
    """Although confinement was on."""
    BACKGROUND = auto()
    SURPRISING = auto()
    """It did a harm that was not expected of it."""
    FAR_REACHING = auto()
    """It acts beyond the workspace, where no snapshot can take it back."""
    PARTLY_SEEN = auto()
    """Not all that it changed could be seen, or the record of that is erased."""


ORDINARY = Mark.RAN | Mark.NOT_RUN | Mark.FAILED | Mark.ASKED | Mark.PARTLY_SEEN
"""Calls with no other mark are only counted. Each of the rest has a row of its own, so that it can be found."""

# A damaged body is for `verify` to name. Here it counts as an erased one.
_FIELD = "json_extract(CASE WHEN json_valid({0}.body) THEN {0}.body END, '$.{1}')"


def _field(name: str, event: str = "e") -> str:
    return _FIELD.format(event, name)


PROJECT = f"ifnull({_field('workspace[0]')}, '')"
_STATUS = "json_extract(e.header, '$.status')"
_FAR_KINDS = "'db.destroy', 'git.rewrite', 'cloud.destroy', 'money.spend', 'message.send', 'publish', 'system.change'"
_IS_FAR_REACHING = f"""EXISTS (SELECT 1 FROM json_each({_field("effects")}) effect
    WHERE json_extract(effect.value, '$.kind') IN ({_FAR_KINDS})
    OR (json_extract(effect.value, '$.kind') = 'net.send' AND NOT instr(effect.value, '"loopback"')))"""
_IS_ENFORCED = f"{_field('enforced')} IS NULL"

# Of the question or intent `e`.
_OWN = {
    Mark.NOT_RUN: f"{_STATUS} != 'released'",
    Mark.ASKED: f"{_field('question')} IS NOT NULL OR {_field('approver')} IS NOT NULL",
    Mark.REFUSED: f"{_STATUS} = 'refused'",
    Mark.UNANSWERED: f"{_STATUS} = 'refused' AND {_field('question')} IS NOT NULL AND {_field('approver')} IS NULL",
    Mark.LEFT_TO_CLIENT: f"{_STATUS} = 'released' AND {_field('decision')} = 'ask' AND {_IS_ENFORCED}",
    Mark.UNCHECKED: f"{_field('approver')} = 'snooze' OR ({_field('decision')} != 'allow' AND NOT {_IS_ENFORCED})",
    Mark.FAR_REACHING: f"{_STATUS} = 'released' AND {_IS_FAR_REACHING}",
}
# Of any other event `h` about the same call.
_LATER_STATUS = "json_extract(h.header, '$.status')"
_LATER = {
    Mark.RAN: f"{_LATER_STATUS} IN {tuple(sorted(SIGNS_OF_RUNNING))}",
    Mark.FAILED: f"{_LATER_STATUS} = 'error'",
    Mark.BACKGROUND: f"h.kind = 'outcome' AND {_LATER_STATUS} = 'started'",
    Mark.UNCONFINED: f"{_field('why_unconfined', 'h')} != ''",
    Mark.PARTLY_SEEN: f"{_field('changes.whole', 'h')} = 0 OR (h.kind = 'outcome' AND h.body IS NULL)",
    Mark.SURPRISING: f"{_field('changes.surprise', 'h')} IS NOT NULL",
}


def _bits(conditions: dict[Mark, str], over: str = "") -> str:
    return " | ".join(f"{over}(CASE WHEN {holds} THEN {int(mark)} ELSE 0 END)" for mark, holds in conditions.items())


_MARKS = f"""{_bits(_OWN)}
    | ifnull((SELECT {_bits(_LATER, "max")} FROM events h WHERE h.call = e.call AND h.seq != e.seq), 0)"""
_STANDS_FOR_A_CALL = """e.seq >= :start AND e.seq < :stop AND e.kind IN ('question', 'intent') AND NOT EXISTS
    (SELECT 1 FROM events l WHERE l.call = e.call AND l.seq > e.seq AND l.kind IN ('question', 'intent'))"""
_BLOCK = f"(e.seq - 1) / {BLOCK}"

TABLES = {
    "tallies": """block INTEGER, session TEXT, project TEXT, marks INTEGER, calls INTEGER, first INTEGER, last INTEGER,
        client TEXT, conversation TEXT""",
    "changes": """block INTEGER, session TEXT, project TEXT, seq INTEGER, call TEXT,
        path TEXT, change TEXT, unnamed INTEGER""",
}
# Each gives its table's rows for the events from `:start` to before `:stop`.
# The LIMIT keeps SQLite from working the marks out again at each place that names them.
ROWS = {
    "tallies": f"""
SELECT block, session, project, marks, count(*), min(seq), max(seq), max(client), max(conversation)
FROM (SELECT {_BLOCK} AS block, e.seq, e.session, {PROJECT} AS project, {_MARKS} AS marks,
        json_extract(e.header, '$.client') AS client, ifnull({_field("conversation")}, '') AS conversation
    FROM events e WHERE {_STANDS_FOR_A_CALL} LIMIT -1)
GROUP BY block, session, project, marks, CASE WHEN marks & ~{int(ORDINARY)} THEN seq END""",
    # The record names only so many paths for a call. The row of the first has the number of the rest.
    "changes": f"""
SELECT {_BLOCK}, e.session, {PROJECT}, h.seq, e.call,
    json_extract(listed.value, '$.path'), json_extract(listed.value, '$.change'),
    CASE listed.key WHEN 0 THEN {_field("changes.count", "h")} - json_array_length(listed.json) ELSE 0 END
FROM events e CROSS JOIN events h ON h.call = e.call AND h.seq > e.seq
    CROSS JOIN json_each({_field("changes.listed", "h")}) listed
WHERE {_STANDS_FOR_A_CALL}""",
}
OUTDATED_BLOCKS = f"""
SELECT DISTINCT {_BLOCK} FROM events h CROSS JOIN events e ON e.call = h.call AND e.seq < :start
WHERE h.seq >= :start AND h.seq < :stop AND h.call != ''"""
"""The earlier blocks whose calls go on in these events."""


def events_of(block: int) -> range:
    return range(block * BLOCK + 1, (block + 1) * BLOCK + 1)


def bounds(events: range) -> dict[str, int]:
    return {"start": events.start, "stop": events.stop}
