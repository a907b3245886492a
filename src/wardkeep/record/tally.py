"""Sums up a period of the record by session and by project, without reading most of it.

The index has the rows of `marks` for each block of events. They are worked out afresh only for the blocks that it
lacks, that the period cuts through, or whose calls have gone on since.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

import msgspec
from msgspec import Struct

from wardkeep.database import database_errors
from wardkeep.errors import DamagedError, InputError
from wardkeep.home import Home
from wardkeep.record import index, marks
from wardkeep.record.marks import BLOCK, Mark
from wardkeep.record.reader import Reader

_END = 2**62


class Counts(Struct, kw_only=True):
    """Each call is one of `ran`, `did_not_run` and `unknown`."""

    calls: int = 0
    ran: int = 0
    did_not_run: int = 0
    unknown: int = 0
    failed: int = 0
    """Of those that ran."""
    asked: int = 0
    denied: int = 0
    """By a rule or a person."""
    unanswered: int = 0
    """Refused because nobody answered in time."""
    partly_seen: int = 0
    """Those of which it is not wholly known what files they changed."""

    def add(self, has: Mark, calls: int) -> None:
        self.calls += calls
        if Mark.RAN in has:
            self.ran += calls
        elif Mark.NOT_RUN in has:
            self.did_not_run += calls
        else:
            self.unknown += calls
        if Mark.FAILED in has:
            self.failed += calls
        if Mark.PARTLY_SEEN in has:
            self.partly_seen += calls
        if Mark.ASKED in has:
            self.asked += calls
        if Mark.UNANSWERED in has:
            self.unanswered += calls
        elif Mark.REFUSED in has:
            self.denied += calls


class LoggedSession(Counts, kw_only=True):
    id: str
    client: str
    conversation: str
    """The client's own id for it, if its hooks give one."""
    project: str
    cwd: str
    started: str
    ended: str
    """The time of its latest call."""
    seq: int
    """That call's number: give it as `before` for the next page."""


class LoggedProject(Counts, kw_only=True):
    project: str
    """Empty for the calls that had no workspace."""
    sessions: int = 0
    clients: list[str] = []


class MarkedCall(NamedTuple):
    seq: int
    marks: int
    """A sum of `Mark`s. There can be many of these, and a plain number is quicker to test."""


class ChangedPath(Struct, gc=False):
    path: str
    change: str
    seq: int
    """The event that tells of its last change."""


class ChangedPaths(Struct):
    paths: list[ChangedPath] = []
    unnamed: int = 0
    """Further changes, which the record only counts."""


_SESSIONS = """
, sessions AS (
    SELECT session, max(client) AS client, max(conversation) AS conversation, max(project) AS project,
        min(first) AS first, max(last) AS last, json_group_array(json_array(marks, calls)) AS counts
    FROM tallies WHERE session != '' AND (:session = '' OR session = :session)
        AND (:project IS NULL OR project = :project)
    GROUP BY session HAVING max(last) < :before ORDER BY max(last) DESC LIMIT -1)
SELECT s.session, client, conversation, project,
    ifnull(json_extract(CASE WHEN json_valid(a.body) THEN a.body END, '$.cwd'), ''), a.time, z.time, last, counts
FROM sessions s CROSS JOIN events a ON a.seq = first CROSS JOIN events z ON z.seq = last
WHERE z.time >= :since AND a.time <= :until ORDER BY last DESC LIMIT :limit"""
_SESSION_FIELDS = ("id", "client", "conversation", "project", "cwd", "started", "ended", "seq")
_NAMED = """
SELECT session, max(session = :name OR conversation = :name) FROM tallies
WHERE session != '' AND (instr(session, :name) = 1 OR substr(session, -length(:name)) = :name
    OR instr(conversation, :name) = 1 OR substr(conversation, -length(:name)) = :name)
GROUP BY session ORDER BY max(last) DESC"""
_NET_CHANGES = """
SELECT {key}, path, min(seq) IS min(CASE change WHEN 'added' THEN seq END),
    max(seq) IS max(CASE change WHEN 'deleted' THEN seq END), max(seq), sum(unnamed)
FROM changes WHERE {condition} AND call NOT IN (SELECT value FROM json_each(:undone)) GROUP BY {key}, path"""
_NET_CHANGE = {(True, False): "added", (False, False): "modified", (False, True): "deleted"}
"""By whether a path's first change added it, and whether its last deleted it."""


class Tally(Reader):
    """Of the calls that were made between two times, or only one session's among them. By default, of them all."""

    def __init__(self, home: Home, since: str = "", until: str = "", session: str = "") -> None:
        super().__init__(home)
        self._session = session
        self._period = [span for span in self.spans(since, until) if span]
        self._sources = ""
        """The start of each query. It names the tables of `marks`, with the rows for this period."""

    def sessions(
        self,
        limit: int = -1,
        *,
        before: int = 0,
        project: str | None = None,
        session: str = "",
        since: str = "",
        until: str = "",
    ) -> list[LoggedSession]:
        """The most recently active first. `since` and `until` choose among them, and change no count."""
        wanted = {"project": project, "session": session, "since": since, "until": until or "~"}
        found = []
        for *fields, counts in self._ask(_SESSIONS, limit=limit, before=before or _END, **wanted):
            logged = LoggedSession(**dict(zip(_SESSION_FIELDS, fields, strict=True)))
            _count(logged, msgspec.json.decode(counts))
            found.append(logged)
        return found

    def session_named(self, name: str, project: str | None = None) -> str:
        """By Wardkeep's id or the client's own, or by either end of one. `last` is the project's newest."""
        if name == "last":
            found = [session.id for session in self.sessions(1, project=project)]
        else:
            matches = self._ask(_NAMED, name=name)
            # A conversation that is resumed after weeks becomes a new session, and its id means the newest.
            exact = [session for session, is_exact in matches if is_exact]
            found = exact[:1] or [session for session, _ in matches]
        if len(found) != 1:
            problem = "several sessions match" if found else "no session"
            raise InputError(f'{problem} "{name}"; `wardkeep sessions` lists them')
        return str(found[0])

    def total(self) -> Counts:
        counts = Counts()
        _count(counts, self._ask("SELECT marks, sum(calls) FROM tallies GROUP BY marks"))
        return counts

    def project_folders(self) -> list[str]:
        """The most recently active first."""
        query = "SELECT project FROM tallies WHERE project != '' GROUP BY project ORDER BY max(last) DESC"
        return [project for (project,) in self._ask(query)]

    def projects(self) -> list[LoggedProject]:
        """The most recently active first."""
        query = """SELECT project, count(DISTINCT session), json_group_array(DISTINCT client),
            json_group_array(json_array(marks, calls)) FROM tallies GROUP BY project ORDER BY max(last) DESC"""
        found = []
        for project, sessions, clients, counts in self._ask(query):
            names = sorted(filter(None, msgspec.json.decode(clients)))
            logged = LoggedProject(project=project, sessions=sessions, clients=names)
            _count(logged, msgspec.json.decode(counts))
            found.append(logged)
        return found

    def marked_calls(self) -> dict[str, list[MarkedCall]]:
        """By project, those that are not ordinary, newest first."""
        query = f"SELECT project, last, marks FROM tallies WHERE marks & ~{int(marks.ORDINARY)} ORDER BY last DESC"
        found: dict[str, list[MarkedCall]] = {}
        for project, seq, has in self._ask(query):
            found.setdefault(project, []).append(MarkedCall(seq, has))
        return found

    def changes_by_project(self, undone: Iterable[str]) -> dict[str, ChangedPaths]:
        """What came of all the calls but those in `undone`. A path that was added and deleted again is left out."""
        return self._changes("project", "1", undone)

    def changes_by_session(self, sessions: Iterable[str], undone: Iterable[str]) -> dict[str, ChangedPaths]:
        is_wanted = "session IN (SELECT value FROM json_each(:sessions))"
        return self._changes("session", is_wanted, undone, sessions=_as_json(sessions))

    def _changes(self, key: str, condition: str, undone: Iterable[str], **parameters: str) -> dict[str, ChangedPaths]:
        query = _NET_CHANGES.format(key=key, condition=condition)
        found = defaultdict[str, ChangedPaths](ChangedPaths)
        for whose, path, was_new, is_gone, seq, unnamed in self._ask(query, undone=_as_json(undone), **parameters):
            found[whose].unnamed += unnamed or 0
            if change := _NET_CHANGE.get((was_new, is_gone)):
                found[whose].paths.append(ChangedPath(str(path), change, seq))
        return dict(found)

    def _ask(self, query: str, **parameters: object) -> list[Any]:
        parameters["only_session"] = self._session
        try:
            self._sources = self._sources or self._gather()
            return list(self._rows(f"{self._sources} {query}", parameters))
        except DamagedError:
            # SQLite does not say which file is damaged, and the record must not be blamed for a cache.
            index.discard(self.home)
            self._sources = self._gather()
            return list(self._rows(f"{self._sources} {query}", parameters))

    def _gather(self) -> str:
        indexed = index.attach(self._database, self.home)
        outdated = self._outdated_blocks(indexed)
        runs = [_whole_blocks(span, indexed) for span in self._period]
        fresh = [marks.events_of(block) for block in outdated if any(block in run for run in runs)]
        for span, run in zip(self._period, runs, strict=True):
            fresh += _around(span, run)
        in_a_run = " OR ".join(["0", *(f"(block >= {run.start} AND block < {run.stop})" for run in runs)])
        is_kept = f"({in_a_run}) AND block NOT IN ({', '.join(map(str, outdated))})"
        is_chosen = "session = :only_session" if self._session else "1"
        sources = []
        with database_errors(self._path):
            self._database.execute("PRAGMA temp_store = MEMORY")
            for table, columns in marks.TABLES.items():
                self._database.execute(f"DROP TABLE IF EXISTS temp.fresh_{table}")
                self._database.execute(f"CREATE TABLE temp.fresh_{table} ({columns})")
                self._database.executemany(f"INSERT INTO fresh_{table} {marks.ROWS[table]}", map(marks.bounds, fresh))
                kept = f"SELECT * FROM search.{table} NOT INDEXED WHERE {is_kept} AND {is_chosen}"
                sources.append(f"{table} AS ({kept} UNION ALL SELECT * FROM fresh_{table} WHERE {is_chosen})")
        return f"WITH {', '.join(sources)}"

    def _outdated_blocks(self, indexed: int) -> list[int]:
        if not indexed:
            return []
        return [block for (block,) in self._rows(marks.OUTDATED_BLOCKS, marks.bounds(range(indexed + 1, _END)))]


def _whole_blocks(span: range, indexed: int) -> range:
    """The numbers of the indexed blocks that lie wholly in a span of events."""
    first = (span.start - 1 + BLOCK - 1) // BLOCK
    return range(first, min(span.stop - 1, indexed) // BLOCK)


def _around(span: range, blocks: range) -> Iterator[range]:
    """What these blocks leave of the span."""
    if not blocks:
        yield span
        return
    yield range(span.start, marks.events_of(blocks[0]).start)
    yield range(marks.events_of(blocks[-1]).stop, span.stop)


def _as_json(names: Iterable[str]) -> str:
    return msgspec.json.encode(list(names)).decode()


def _count(counts: Counts, rows: Iterable[tuple[int, int]]) -> None:
    """Each row is some marks, and how many calls have them."""
    by_marks = Counter[int]()
    for has, calls in rows:
        by_marks[has] += calls
    for has, calls in by_marks.items():
        counts.add(Mark(has), calls)
