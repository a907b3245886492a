"""Puts the report together from the record, the daemon's stored state, the clients' settings and their transcripts.

It starts no daemon, and reads only as many calls as it shows.
"""

import time
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from msgspec.structs import asdict

from wardkeep.approvals.away import LONGEST_SECONDS
from wardkeep.approvals.queue import open_questions
from wardkeep.errors import InputError
from wardkeep.home import Home
from wardkeep.ipc.status import PaidResource
from wardkeep.quantities import counted
from wardkeep.record.events import seconds_of, timestamp
from wardkeep.record.log import Filter, Log, LoggedCall
from wardkeep.record.marks import Mark
from wardkeep.record.tally import ChangedPaths, LoggedProject, LoggedSession, Tally
from wardkeep.store import read_only_store
from wardkeep.views import report_items as items
from wardkeep.views.bypasses import Bypasses
from wardkeep.views.changed_files import name_of, without_git_state
from wardkeep.views.controls import controls_about
from wardkeep.views.fate import OpenQuestions
from wardkeep.views.projects import project_at, project_name
from wardkeep.views.report import Item, ProjectReport, Report, Section
from wardkeep.views.report_gaps import Gaps
from wardkeep.views.report_items import line
from wardkeep.views.sessions import counts_in_words, summaries

_DAY_SECONDS = 86400
_MOST_SESSIONS = 20
_ORDER_OF_CHANGES = ("deleted", "modified", "added")

Describe = Callable[[LoggedCall, OpenQuestions], Item]


class Wanted(NamedTuple):
    since: str = ""
    until: str = ""
    project: str = ""
    most: int = 100
    """How many items a section lists."""
    says_it_once: bool = False
    """Whether a refused call whose question still waits is listed only as waiting. That suits a person."""
    session: str = ""
    """By any name that `--session` takes."""


def report_on(home: Home, wanted: Wanted) -> Report:
    session = _session_in(home, wanted)
    if session:
        wanted = wanted._replace(since=wanted.since or session.started, project=session.project, session=session.id)
    with Log(home) as record:
        wanted = wanted._replace(since=wanted.since or _usual_start(record, wanted.until))
        with Tally(home, wanted.since, wanted.until, wanted.session) as tally:
            return _Reporter(record, tally, wanted, session).report()


def _session_in(home: Home, wanted: Wanted) -> LoggedSession | None:
    if not wanted.session:
        return None
    with Tally(home) as tally:
        [session] = tally.sessions(session=tally.session_named(wanted.session, wanted.project or None))
    if wanted.project not in ("", session.project):
        raise InputError(f'session "{wanted.session}" did not work in that project; leave --project out')
    return session


def _usual_start(record: Log, until: str) -> str:
    """A day back, or further if the person was away by then."""
    end = seconds_of(until) if until else time.time()
    start = max(0, end - _DAY_SECONDS)
    before = Filter(since=timestamp(max(0, start - LONGEST_SECONDS)), until=timestamp(start))
    for away in record.controls(before, "away"):
        if seconds_of(away.time) + away.details.get("seconds", 0) > start:
            return away.time
    return timestamp(start // 60 * 60)


class _Reporter:
    def __init__(self, record: Log, tally: Tally, wanted: Wanted, session: LoggedSession | None) -> None:
        self._record = record
        self._tally = tally
        self._wanted = wanted
        self._since = ("--since", wanted.since.replace(":00.000Z", "Z"))
        self._session = ["--session", wanted.session] if wanted.session else []
        until = ["--until", wanted.until] if wanted.until else []
        self._options = [*self._since, *until, *self._session]
        """They make another command choose the same calls as this report."""
        self._questions = open_questions(record.home)
        self._gaps = Gaps(record.home)
        # Each of these is by project.
        self._logged = {one.project: one for one in tally.projects() if wanted.project in ("", one.project)}
        self._marked = tally.marked_calls()
        self._changes = tally.changes_by_project(record.undone)
        self._bypasses = Bypasses(record, wanted.since, wanted.until, session)
        self._sessions = self._latest_sessions()
        oldest_first = sorted(self._questions.values(), key=lambda question: int(question.id))
        self._waiting = self._by_project((items.waiting(one), one.project or one.cwd) for one in oldest_first)
        self._paid = self._by_project(self._paid_resources())

    def report(self) -> Report:
        wanted = self._wanted
        folders = [*self._logged, *self._bypasses.by_project, *self._waiting, *self._paid]
        report = Report(
            since=wanted.since,
            until=wanted.until or timestamp(time.time()),
            unguarded=self._unguarded_everywhere(),
            projects=list(map(self._project, [wanted.project] if wanted.project else dict.fromkeys(folders))),
            controls=self._controls(),
        )
        report.summary = _summary(report)
        return report

    def _project(self, folder: str) -> ProjectReport:
        logged = self._logged.get(folder) or LoggedProject(project=folder)
        sessions = line("sessions", *self._options, project=folder)
        answering = line("approvals", "list", *self._session, project=folder)
        return ProjectReport(
            **asdict(logged),
            name=project_name(folder),
            summary="; ".join(filter(None, (", ".join(logged.clients), counts_in_words(logged)))),
            unguarded=self._unguarded(folder),
            harms=self._calls(folder, Mark.SURPRISING, items.harm),
            paid=self._listed(self._paid.get(folder, []), line("status")),
            waiting=self._listed(self._waiting.get(folder, []), answering),
            refused=self._refused(folder),
            far_reaching=self._calls(folder, Mark.FAR_REACHING, items.far_reaching),
            background=self._calls(folder, Mark.BACKGROUND, items.call_item),
            left_to_client=self._calls(folder, Mark.LEFT_TO_CLIENT, items.call_item),
            changed=self._changed(folder, without_git_state(self._changes.get(folder))),
            work=Section(logged.sessions, self._sessions.get(folder, []), sessions),
        )

    def _listed(self, found: Sequence[Item], command: str) -> Section:
        return Section(len(found), list(found[: self._wanted.most]), command)

    def _numbers(self, folder: str, mark: Mark) -> list[int]:
        """Of the project's calls that have the mark, newest first."""
        bits = int(mark)
        return [seq for seq, marks in self._marked.get(folder, []) if marks & bits]

    def _described(self, numbers: list[int], describe: Describe) -> list[Item]:
        calls = map(self._record.call_at, numbers[: self._wanted.most])
        return [describe(call, self._questions) for call in calls if call]

    def _calls(self, folder: str, mark: Mark, describe: Describe) -> Section:
        numbers = self._numbers(folder, mark)
        everything = line("report", *self._options, "-n", str(max(1, len(numbers))), project=folder)
        return Section(len(numbers), self._described(numbers, describe), everything)

    def _refused(self, folder: str) -> Section:
        numbers = self._numbers(folder, Mark.REFUSED)
        summary = ""
        questions = [item.question for item in self._waiting.get(folder, [])]
        if self._wanted.says_it_once and questions:
            # By the question's number, since an agent may have tried the call many times.
            waiting = self._record.asking(self._numbers(folder, Mark.UNANSWERED), questions)
            if waiting:
                numbers = [seq for seq in numbers if seq not in waiting]
                summary = f"{len(numbers):,}, besides {len(waiting):,} still waiting"
        everything = line("log", *self._options, "--verdict", "deny", project=folder)
        return Section(len(numbers), self._described(numbers, items.refusal), everything, summary)

    def _unguarded(self, folder: str) -> Section:
        now = list(self._gaps.only_in(folder))
        bypassed = self._bypasses.by_project.get(folder, [])
        coverage = line("doctor", "--coverage", *self._since, project=folder)
        # A project that has a snapshot still shows what changed in it, though not which call did that.
        acting = line("changes", *self._since, project=folder) if folder in self._changes else coverage
        newest = [items.bypass(call, acting) for call in reversed(bypassed[-self._wanted.most :])]
        unchecked = self._calls(folder, Mark.UNCHECKED | Mark.UNCONFINED, items.unchecked)
        section = self._listed([*now, *newest, *unchecked.items], coverage if bypassed else unchecked.command)
        section.count = len(now) + len(bypassed) + unchecked.count
        return section

    def _unguarded_everywhere(self) -> Section:
        found = list(self._gaps.everywhere())
        for problem in self._bypasses.problems:
            says = f"Calls that went round the gate may not show, since a transcript was left out: {problem}."
            found.append(Item(says=says, command=line("doctor", "--coverage")))
        return Section(len(found), found, line("doctor"))

    def _changed(self, folder: str, changed: ChangedPaths) -> Section:
        by_change = {word: [one for one in changed.paths if one.change == word] for word in _ORDER_OF_CHANGES}
        in_order = [one for alike in by_change.values() for one in alike]
        found = []
        for one in in_order[: self._wanted.most]:
            if one.change == "deleted":
                command = line("undo", one.path)
            else:
                command = line("changes", one.path, "--diff", *self._options, project=folder)
            session, call = self._record.caller_at(one.seq)
            name = name_of(one.path, [folder])
            found.append(
                Item(subject=name, says=one.change, command=command, session=session, call=call, path=one.path)
            )
        parts = [f"{len(alike):,} {word}" for word, alike in by_change.items() if alike]
        if changed.unnamed:
            parts.append(f"{changed.unnamed:,} more that the record does not name")
        everything = line("changes", *self._options, project=folder)
        return Section(len(in_order) + changed.unnamed, found, everything, ", ".join(parts))

    def _controls(self) -> Section:
        wanted = self._wanted
        chosen = Filter(wanted.since, wanted.until, wanted.session, project=wanted.project)
        events = list(controls_about(self._record, chosen))
        command = line("log", "--all", *self._options, project=wanted.project)
        return Section(len(events), [items.control(one, command) for one in reversed(events[-wanted.most :])], command)

    def _latest_sessions(self) -> dict[str, list[Item]]:
        most = min(self._wanted.most, _MOST_SESSIONS)
        latest = [session for folder in self._logged for session in self._tally.sessions(most, project=folder)]
        found = defaultdict[str, list[Item]](list)
        for summary in summaries(self._record, self._tally, latest):
            found[summary.project].append(items.session(summary))
        return found

    def _paid_resources(self) -> list[tuple[Item, str]]:
        with read_only_store(self._record.home) as store:
            # Not through `gate.paid_resources`, whose imports would take longer than the rest of the report.
            running = store.mapping("paid resources", PaidResource).values()
        return [(items.paid(resource), resource.project) for resource in running]

    def _by_project(self, found: Iterable[tuple[Item, str]]) -> dict[str, list[Item]]:
        """Each item comes with a folder, which stands in if the record no longer has its call."""
        grouped = defaultdict[str, list[Item]](list)
        for item, folder in found:
            if self._wanted.session not in ("", item.session):
                continue
            call = self._call_named(item.call)
            grouped[call.project if call and call.tool else project_at(folder or "/")].append(item)
        return grouped

    def _call_named(self, call: str) -> LoggedCall | None:
        return next(self._record.calls(Filter(call=call)), None) if call else None


def _summary(report: Report) -> str:
    projects = report.projects
    calls = sum(project.calls for project in projects)
    active = [project for project in projects if project.calls]
    work = f"{counted(calls, 'call')} in {counted(len(active), 'project')}." if calls else "No call is on record."
    mended = [item for project in projects for item in project.harms.items if item.state == "undone"]
    needs = {
        "unguarded": report.unguarded.count + sum(project.unguarded.count for project in projects),
        "with an unexpected loss": sum(project.harms.count for project in projects) - len(mended),
        "costing money": sum(project.paid.count for project in projects),
        "waiting for your answer": sum(project.waiting.count for project in projects),
    }
    pressing = ", ".join(f"{count:,} {what}" for what, count in needs.items() if count)
    return f"{work} To look at: {pressing}." if pressing else f"{work} Nothing waits for you."
