"""Sessions, with what tells them apart at a glance."""

from collections.abc import Sequence

from msgspec.structs import asdict

from wardkeep.quantities import counted
from wardkeep.record.events import seconds_of
from wardkeep.record.log import Log
from wardkeep.record.tally import Counts, LoggedSession, Tally
from wardkeep.views.changed_files import without_git_state
from wardkeep.views.first_prompts import first_prompt

ID_END = 8
"""So much of an id's end is shown where there is no room for it all. Every command takes that too."""


class SessionSummary(LoggedSession, kw_only=True):
    first_prompt: str
    seconds: int
    """From its first call to its latest."""
    refused: int
    changed_files: int


def summaries(record: Log, tally: Tally, sessions: Sequence[LoggedSession]) -> list[SessionSummary]:
    changes = tally.changes_by_session([session.id for session in sessions], record.undone)
    found = []
    for session in sessions:
        changed = without_git_state(changes.get(session.id))
        length = seconds_of(session.ended) - seconds_of(session.started)
        summary = SessionSummary(
            **asdict(session),
            first_prompt=first_prompt(record, session.id),
            seconds=max(0, round(length)),
            refused=session.denied + session.unanswered,
            changed_files=len(changed.paths) + changed.unnamed,
        )
        found.append(summary)
    return found


def counts_in_words(counts: Counts) -> str:
    """Such as "12 calls: 9 ran (1 failed), 2 did not run, 1 not seen to run"."""
    parts = []
    if counts.ran:
        parts.append(f"{counts.ran:,} ran ({counts.failed:,} failed)" if counts.failed else f"{counts.ran:,} ran")
    if counts.did_not_run:
        parts.append(f"{counts.did_not_run:,} did not run")
    if counts.unknown:
        parts.append(f"{counts.unknown:,} not seen to run")
    if not parts:
        return "no call on record"
    words = f"{counted(counts.calls, 'call')}: {', '.join(parts)}"
    if counts.partly_seen:
        words += f"; not all that {counted(counts.partly_seen, 'call')} changed is known"
    return words
