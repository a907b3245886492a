"""Whether the gate was enforcing throughout a period, as far as the record and the clients' transcripts show."""

import os
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

import msgspec

from wardkeep.clients import coverage, transcripts
from wardkeep.clients.site import Site
from wardkeep.comply.records import RecordCheck
from wardkeep.home import Home
from wardkeep.quantities import counted
from wardkeep.record.events import Header, decoded, seconds_of, timestamp
from wardkeep.record.log import Filter, Log
from wardkeep.record.tally import Tally


class Period(NamedTuple):
    """Both are times as the record writes them."""

    since: str
    until: str


class PeriodCheck(NamedTuple):
    since: str
    until: str
    holds: bool
    finding: str


class _Survey:
    """What the record's events say about a period."""

    def __init__(self, period: Period) -> None:
        self._period = period
        self.starts = ""
        self.counts = Counter[str]()
        self.policies: set[str] = set()
        self.snoozes: list[tuple[str, str]] = []

    def take(self, header: Header, body: bytes | None) -> None:
        self.starts = self.starts or header.time
        if (header.kind, header.status) == ("control", "snoozed"):
            self._take_snooze(header.time, body)
        if header.kind != "intent" or not self._period.since <= header.time <= self._period.until:
            return
        call = decoded(body)
        self.counts["calls"] += 1
        if body is None:
            self.counts["erased"] += 1
        if call.get("enforced") is False:
            self.counts["observed"] += 1
        if call.get("policy"):
            self.policies.add(call["policy"])

    def _take_snooze(self, time: str, body: bytes | None) -> None:
        """Each snooze replaces the one before. One of no length is how a snooze is ended."""
        if self.snoozes:
            start, end = self.snoozes.pop()
            self.snoozes.append((start, min(end, time)))
        # Of one whose body is erased, only the start is known.
        length = decoded(body).get("seconds", 1)
        if length:
            self.snoozes.append((time, timestamp(seconds_of(time) + length)))


def check_period(home: Home, period: Period, verified: RecordCheck) -> PeriodCheck:
    if not verified.holds:
        return PeriodCheck(*period, False, verified.finding)
    survey = _Survey(period)
    with Log(home) as record:
        for event in record.events():
            survey.take(msgspec.json.decode(event.header, type=Header), event.body)
        compared = _compared_with_transcripts(record, period)
    span = f"From {_in_words(period.since)} to {_in_words(period.until)}"
    if lapses := list(_lapses(survey, period, compared)):
        return PeriodCheck(*period, False, f"{span}: {'; '.join(lapses)}.")
    finding = f"{span}: {_calls_in(home, period)}, with no snooze and none under observe."
    if compared.calls:
        finding += f" It has all {compared.calls:,} of the calls in clients' transcripts."
    else:
        finding += " No client's transcript covers it, so calls that went round the gate would not show."
    if len(survey.policies) > 1:
        finding += f" They were judged under {len(survey.policies)} policies, and only today's was probed."
    return PeriodCheck(*period, True, finding)


def _calls_in(home: Home, period: Period) -> str:
    with Tally(home, *period) as tally:
        counts = tally.total()
    fates = f"{counts.ran:,} ran, {counts.did_not_run:,} did not, {counts.unknown:,} not seen to run"
    return f"{counted(counts.calls, 'call')} ({fates})"


def _lapses(survey: _Survey, period: Period, compared: coverage.Coverage) -> Iterator[str]:
    if survey.starts > period.since:
        yield f"the record starts only at {_in_words(survey.starts)}"
    elif not survey.counts["calls"]:
        yield "the record holds no call"
    if compared.bypassed:
        calls, first = counted(len(compared.bypassed), "call"), _in_words(compared.bypassed[0].time)
        yield f"{calls} in clients' transcripts never reached the gate, the first at {first}"
    if erased := survey.counts["erased"]:
        yield f"the details of {counted(erased, 'call')} are erased"
    if observed := survey.counts["observed"]:
        yield f"observe was in force for {counted(observed, 'call')}"
    if snoozes := [start for start, end in survey.snoozes if start <= period.until and end >= period.since]:
        yield f"questions were snoozed {counted(len(snoozes), 'time')}, first at {_in_words(snoozes[0])}"


def _compared_with_transcripts(record: Log, period: Period) -> coverage.Coverage:
    found = transcripts.find(Site(os.path.expanduser("~")), since=period.since)
    read = list(transcripts.read(found, period.since))
    for transcript in read:
        transcript.calls[:] = [call for call in transcript.calls if call.time <= period.until]
    return coverage.compare(read, record.calls(Filter(since=period.since)), period.since)


def _in_words(time: str) -> str:
    return f"{time[:10]} {time[11:19]} UTC"
