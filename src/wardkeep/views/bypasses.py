"""The calls that a client's transcript has and the record lacks, as when its hook was removed halfway."""

import os
from collections.abc import Iterator, Sequence

from wardkeep.clients import coverage, transcripts
from wardkeep.clients.site import Site
from wardkeep.clients.transcripts import PastCall, Transcript
from wardkeep.errors import InputError
from wardkeep.globs import is_within
from wardkeep.record.log import Filter, Log, LoggedCall
from wardkeep.record.tally import LoggedSession, Tally
from wardkeep.views.projects import project_at


class Bypasses:
    def __init__(self, record: Log, since: str, until: str, only: LoggedSession | None = None) -> None:
        self.by_project: dict[str, list[PastCall]] = {}
        """Oldest first."""
        self.problems: list[str] = []
        """Why a transcript could not be read, which must not pass for "nothing got by"."""
        found = list(self._read(since, until))
        if only:
            found = _transcripts_of(only, found)
        if not found:
            return
        # A hook fires after its call is in the transcript, so the record is read past the end of the period.
        with Tally(record.home, since) as onwards:
            sessions = [one for one in onwards.sessions() if any(_may_be_of(one, other) for other in found)]
        owners = _owners(sessions, found)
        latest = {conversation: session.ended for conversation, session in owners.items()}
        projects = {conversation: session.project for conversation, session in owners.items()}
        began_in = {call.conversation: transcript.folder for transcript in found for call in transcript.calls}
        answered = {(call.id, call.time) for one in found for call in one.calls if call.id in one.results}
        for call in coverage.compare(found, _calls_of(record, sessions, since), since).bypassed:
            # With no result yet, in a session whose hooks still fire, it only waits its turn behind another call.
            if (call.id, call.time) in answered or latest.get(call.conversation, "") < call.time:
                if call.conversation not in projects:
                    projects[call.conversation] = project_at(began_in[call.conversation] or "/")
                self.by_project.setdefault(projects[call.conversation], []).append(call)

    def _read(self, since: str, until: str) -> Iterator[Transcript]:
        paths = transcripts.find(Site(os.path.expanduser("~")), since=since)
        readable = [path for path in paths if os.access(path, os.R_OK)]
        self.problems += [f"{path} cannot be read" for path in paths if path not in readable]
        try:
            for transcript in transcripts.read(readable, since, results=True):
                transcript.calls = [call for call in transcript.calls if not until or call.time <= until]
                transcript.results = dict.fromkeys(transcript.results)  # They can be huge.
                if transcript.calls:
                    yield transcript
        except InputError as error:
            self.problems.append(str(error))


def _transcripts_of(session: LoggedSession, found: list[Transcript]) -> list[Transcript]:
    """A session that came only through proxies has no conversation to tell its transcripts by."""
    if not session.conversation:
        return [one for one in found if _may_be_of(session, one)]
    owned = _owners([session], found)
    return [one for one in found if any(call.conversation in owned for call in one.calls)]


def _owners(sessions: Sequence[LoggedSession], found: list[Transcript]) -> dict[str, LoggedSession]:
    """The session of each conversation. A subagent's that has none of its own gets its parent's."""
    owners = {session.conversation: session for session in sessions}
    # A parent makes its first call before any of its subagents does.
    for transcript in sorted(found, key=lambda one: one.calls[0].time):
        for parent in transcript.parents:
            if parent in owners:
                for call in transcript.calls:
                    owners.setdefault(call.conversation, owners[parent])
    return owners


def _may_be_of(session: LoggedSession, transcript: Transcript) -> bool:
    """A subagent's transcript, or a fork's, may bear another id than its hooks gave."""
    first = transcript.calls[0]
    if session.conversation in (first.conversation, *transcript.parents):
        return True
    folder = session.project or session.cwd
    return session.client == first.client and (not folder or is_within(os.path.realpath(transcript.folder), folder))


def _calls_of(record: Log, sessions: Sequence[LoggedSession], since: str) -> list[LoggedCall]:
    calls = [call for session in sessions for call in record.calls(Filter(since=since, session=session.id))]
    return sorted(calls, key=lambda call: call.seq)
