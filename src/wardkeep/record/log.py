"""The record as people read it: calls, put together from events, and searched."""

import contextlib
from collections.abc import Iterator
from functools import cached_property
from itertools import islice
from typing import Any, NamedTuple

import msgspec
from msgspec import Struct

from wardkeep.errors import DamagedError, InputError
from wardkeep.model import DEFAULT_RULE
from wardkeep.record import index, marks
from wardkeep.record.events import Digest, Header, RecordedChanges, RecordedEffect, RefusedAccess, UndoneBody, decoded
from wardkeep.record.life import OPEN, Ran, State, after, move_of, ran, state_after
from wardkeep.record.reader import Reader
from wardkeep.record.tally import Tally


class LoggedCall(Struct, kw_only=True):
    """One call, put together from its events. Once its body is erased, only the header's fields are left."""

    id: str
    seq: int
    time: str
    session: str
    client: str
    status: str
    outcome: str = ""
    state: State = "new"
    ran: Ran = "unknown"
    project: str = ""
    """Empty if it had no workspace."""
    conversation: str = ""
    """The client's own id for the session."""
    transcript: str = ""
    tool: str = ""
    server: str = ""
    arguments: Any = None
    door: str = ""
    cwd: str = ""
    workspace: tuple[str, ...] = ()
    effects: tuple[RecordedEffect, ...] = ()
    decision: str = ""
    rule: str = ""
    reason: str = ""
    flags: tuple[str, ...] = ()
    question: str = ""
    approver: str = ""
    late_answer: str = ""
    """The choice, if its question was answered after the call had been refused for want of an answer."""
    enforced: bool = True
    saved: bool = False
    changes: RecordedChanges | None = None
    """None if it was not observed."""
    usage: dict[str, int] | None = None
    """For a task that went to a model: the requests, and the tokens that the service reported."""
    confined: str = ""
    """The tier, if it was seen to run confined."""
    why_unconfined: str = ""
    """Only where confinement was on."""
    refused: tuple[RefusedAccess, ...] = ()
    """What its confinement refused, as far as its output shows."""

    @property
    def first_decision(self) -> str:
        """What the policy said, before any person, grant or snooze answered."""
        return "ask" if self.question or self.approver else self.decision

    @property
    def is_unanswered(self) -> bool:
        """Whether it was refused only because nobody answered in time."""
        return self.status == "refused" and bool(self.question) and not self.approver

    @property
    def named_rule(self) -> str:
        """Empty for an allow that no rule speaks of."""
        return "" if (self.first_decision, self.rule) == ("allow", DEFAULT_RULE) else self.rule


class Unfinished(NamedTuple):
    """A released call with no outcome yet, and what it takes to know that call again."""

    call: LoggedCall
    raw: Digest
    salt: bytes


class _Happening(NamedTuple):
    """One event about a call."""

    seq: int
    kind: str
    status: str
    asks_client: int | None


class Filter(NamedTuple):
    since: str = ""
    until: str = ""
    session: str = ""
    call: str = ""
    tool: str = ""
    verdict: str = ""
    text: str = ""
    after: int = 0
    before: int = 0
    """`after` and `before` are sequence numbers."""
    server: str = ""
    unfinished: bool = False
    project: str = ""
    question: str = ""


class _Stretch(NamedTuple):
    """Some consecutive events, with the quickest way through them."""

    way: index.Way
    start: int
    stop: int


class Control(Struct, kw_only=True):
    """Something that the person did to the guard, or that happened to it."""

    seq: int
    time: str
    control: str
    """The event's status, such as `snoozed`."""
    details: dict[str, Any]


_CONDITIONS = {
    "since": "e.time >= :since",
    "until": "e.time <= :until",
    "session": "e.session = :session",
    "project": f"{marks.PROJECT} = :project",
    "question": "json_extract(e.body, '$.question') = :question",
    "call": "e.call = :call",
    "tool": f"{index.TOOL} GLOB lower(:tool)",
    "server": "lower(json_extract(e.body, '$.server')) GLOB lower(:server)",
    "verdict": f"{index.VERDICTS} & {index.VERDICT_BIT}",
    "unfinished": """NOT EXISTS (SELECT 1 FROM events o
        WHERE o.call = e.call AND o.kind = 'outcome' AND json_extract(o.header, '$.status') != 'paused')""",
    "text": f"instr({index.TEXT}, lower(:text))",
}
_NOTED_LATER = ("confined", "why_unconfined", "refused")
# A call's latest question or intent stands for it. It comes with all that happened to the call.
_CALLS = """
SELECT e.seq, e.header, e.body,
    (SELECT json_group_array(json_array(h.seq, h.kind, json_extract(h.header, '$.status'), CASE WHEN h.kind = 'intent'
        AND json_valid(h.body) THEN json_extract(h.body, '$.decision') = 'ask'
        AND json_extract(h.body, '$.enforced') IS NULL END))
     FROM events h WHERE h.call = e.call),
    (SELECT json_extract(c.body, '$.changes') FROM events c WHERE c.call = e.call AND c.seq > e.seq
        AND json_valid(c.body) AND json_extract(c.body, '$.changes') IS NOT NULL ORDER BY c.seq DESC LIMIT 1),
    (SELECT json_extract(u.body, '$.usage') FROM events u WHERE u.call = e.call AND u.kind = 'outcome'
        AND json_valid(u.body) ORDER BY u.seq DESC LIMIT 1),
    (SELECT json_group_array(json(k.body)) FROM events k
        WHERE k.call = e.call AND k.seq > e.seq AND k.kind = 'control' AND json_valid(k.body))
FROM {source}
WHERE {seq} >= :start AND {seq} < :stop AND e.kind != 'outcome' AND e.kind IN ('question', 'intent') {conditions}
    AND NOT EXISTS (SELECT 1 FROM events l WHERE l.call = e.call AND l.seq > e.seq AND l.kind IN ('question', 'intent'))
ORDER BY {seq} {order}
"""
# Few events but these have no call.
_CONTROLS = """
SELECT seq, time, json_extract(header, '$.status'), body FROM events INDEXED BY events_by_call
WHERE call = '' AND seq > :after AND seq < :before AND kind = 'control' AND time >= :since AND time <= :until
    AND :status IN ('', json_extract(header, '$.status')) ORDER BY seq
"""
_END = 2**62


class Log(Reader):
    def calls(self, wanted: Filter, *, newest_first: bool = False, limit: int | None = None) -> Iterator[LoggedCall]:
        stretches = list(self._stretches(wanted))
        if newest_first:
            stretches.reverse()
        rows = (row for stretch in stretches for row in self._search(wanted, stretch, newest_first))
        return (self._call(*row) for row in islice(rows, limit))

    def unfinished(self, within_last: int) -> Iterator[Unfinished]:
        """Among the newest events, oldest first. One whose body is erased cannot be known again, and is left out."""
        query = "SELECT json_extract(body, '$.raw'), private_salt FROM events WHERE seq = ? AND body IS NOT NULL"
        for call in self.calls(Filter(after=max(0, self.length() - within_last), unfinished=True)):
            if call.state in OPEN:
                yield from (Unfinished(call, raw, salt) for raw, salt in self._rows(query, (call.seq,)) if salt)

    def controls(self, wanted: Filter, status: str = "") -> Iterator[Control]:
        """Oldest first. Only the filter's times and sequence numbers count."""
        start = min((span.start for span in self.spans(wanted.since) if span), default=_END)
        bounds = {"after": max(wanted.after, start - 1), "before": wanted.before or _END}
        parameters = bounds | {"since": wanted.since, "until": wanted.until or "~", "status": status}
        for seq, time, control, body in self._rows(_CONTROLS, parameters):
            with contextlib.suppress(msgspec.DecodeError):  # Damage is for `verify` to name.
                yield Control(seq=seq, time=time, control=control, details=decoded(body))

    def call_at(self, seq: int) -> LoggedCall | None:
        """The call for which this event stands."""
        return next(self.calls(Filter(after=seq - 1, before=seq + 1)), None)

    def session_named(self, name: str, project: str | None = None) -> str:
        """See `Tally.session_named`."""
        if name and self._column("SELECT session FROM events WHERE kind != 'outcome' AND session = ? LIMIT 1", name):
            return name
        with Tally(self.home) as tally:
            return tally.session_named(name, project)

    def call_named(self, name: str) -> LoggedCall | None:
        """The call with this id, or with an id that ends or begins so."""
        if name and (exact := next(self.calls(Filter(call=name)), None)):
            return exact
        query = "SELECT DISTINCT call FROM events WHERE call != '' AND (instr(call, ?1) = 1 OR substr(call, -?2) = ?1)"
        found = self._column(query, name, len(name))
        if len(found) > 1:
            raise InputError(f'several calls match "{name}"; `wardkeep log` shows them')
        return next(self.calls(Filter(call=found[0])), None) if found else None

    def _column(self, query: str, *parameters: object) -> list[str]:
        return [value for (value,) in self._rows(query, parameters)]

    @cached_property
    def undone(self) -> set[str]:
        """The calls whose losses were all restored, by an undo that was not itself undone."""
        undone: set[str] = set()
        taken_back_by: dict[str, list[str]] = {}

        def mark(calls: list[str], is_undone: bool) -> None:
            for call in calls:
                if call in taken_back_by:
                    mark(taken_back_by[call], not is_undone)
                elif is_undone:
                    undone.add(call)
                else:
                    undone.discard(call)

        for control in self.controls(Filter(), "undone"):
            with contextlib.suppress(msgspec.ValidationError):  # Its body is erased.
                undo = msgspec.convert(control.details, UndoneBody)
                if not undo.failed:
                    mark(undo.calls, is_undone=True)
                    if undo.reverse not in undo.calls:
                        taken_back_by[undo.reverse] = undo.calls
        return undone

    @cached_property
    def _answers(self) -> dict[str, list[Control]]:
        """By the question's number. Numbers start again if the daemon's state is lost."""
        answers: dict[str, list[Control]] = {}
        for control in self.controls(Filter(), "answered"):
            answers.setdefault(str(control.details.get("question")), []).append(control)
        return answers

    def _late_answer(self, call: LoggedCall) -> str:
        later = (answer for answer in self._answers.get(call.question, ()) if answer.seq > call.seq)
        return next((str(answer.details.get("choice", "")) for answer in later), "")

    @cached_property
    def _indexed(self) -> int:
        return index.attach(self._database, self.home)

    def _drop_index(self) -> None:
        """SQLite does not say which file is damaged, and the record must not be blamed for a cache."""
        index.discard(self.home)
        self._indexed = index.attach(self._database, self.home)

    def _search(self, wanted: Filter, stretch: _Stretch, newest_first: bool) -> Iterator[Any]:
        way, start, stop = stretch
        given = {name: value for name, value in wanted._asdict().items() if value and name in _CONDITIONS}
        conditions = way.conditions + "".join(f" AND {_CONDITIONS[name]}" for name in given)
        order = "DESC" if newest_first else "ASC"
        query = _CALLS.format(source=way.source, seq=way.seq, conditions=conditions, order=order)
        parameters = given | {"start": start, "stop": stop, "trigrams": index.trigrams(wanted.text)}
        try:
            for seq, *row in self._rows(query, parameters):
                # What is left of the stretch, should the index turn out to be damaged.
                if newest_first:
                    stop = seq
                else:
                    start = seq + 1
                yield row
        except DamagedError:
            if way is index.SCAN:
                raise
            self._drop_index()
            yield from self._search(wanted, _Stretch(index.SCAN, start, stop), newest_first)

    def _stretches(self, wanted: Filter) -> Iterator[_Stretch]:
        """Oldest first."""
        way = index.SCAN
        if not (wanted.call or wanted.session):
            way = index.way_for(wanted.tool, wanted.verdict, wanted.text, wanted.project)
        first_unindexed = 0 if way is index.SCAN else self._indexed + 1
        spans = self.spans(wanted.since, wanted.until) if wanted.since or wanted.until else [range(_END)]
        for span in spans:
            start = max(span.start, wanted.after + 1)
            stop = min(span.stop, wanted.before or _END)
            indexed = _Stretch(way, start, min(stop, first_unindexed))
            rest = _Stretch(index.SCAN, max(start, first_unindexed), stop)
            yield from (stretch for stretch in (indexed, rest) if stretch.start < stretch.stop)

    def _call(
        self, header_text: str, body: str | None, happened: str, changes: str | None, usage: str | None, notes: str
    ) -> LoggedCall:
        try:
            header = msgspec.json.decode(header_text, type=Header)
            happenings = sorted(msgspec.json.decode(happened, type=list[_Happening]))
            fields = decoded(body) | msgspec.structs.asdict(header)
            fields["id"] = header.call
            fields["arguments"] = msgspec.json.decode(fields.get("arguments", "null"))
            fields["changes"] = msgspec.json.decode(changes or "null")
            fields["usage"] = msgspec.json.decode(usage or "null")
            for note in msgspec.json.decode(notes, type=list[dict[str, Any]]):
                fields |= {name: note[name] for name in _NOTED_LATER if name in note}
            call = msgspec.convert(fields, LoggedCall)
        except msgspec.MsgspecError as error:
            raise InputError(f"{self._path}: an event is damaged ({error}); `wardkeep verify` says which") from error
        outcomes = [happening.status for happening in happenings if happening.kind == "outcome"]
        call.outcome = outcomes[-1] if outcomes else ""
        call.state = state_after(move_of(one.kind, one.status, asks_client=bool(one.asks_client)) for one in happenings)
        call.ran = ran(call.state, (happening.status for happening in happenings))
        call.project = call.workspace[0] if call.workspace else ""
        if call.is_unanswered:
            call.late_answer = self._late_answer(call)
        if call.id in self.undone:
            call.state = after(call.state, "undo")
        return call
