"""Puts the report together from the record, the daemon's stored state, the clients' settings and their transcripts.

It starts no daemon, and reads only as many calls as it shows.
"""

import contextlib
import os
import shlex
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

from msgspec.structs import asdict

from wardkeep.approvals.away import LONGEST_SECONDS
from wardkeep.approvals.call_line import call_line, shell_command
from wardkeep.approvals.questions import Question
from wardkeep.approvals.switches import Switches
from wardkeep.approvals.wording import fitted, whole_call
from wardkeep.clients.transcripts import PastCall
from wardkeep.errors import InputError
from wardkeep.gate.paid_resources import PaidResources
from wardkeep.home import Home, near_home
from wardkeep.ipc.status import PaidResource
from wardkeep.quantities import counted, spell_duration
from wardkeep.record.events import seconds_of, timestamp
from wardkeep.record.log import Filter, Log, LoggedCall
from wardkeep.record.marks import Mark
from wardkeep.record.tally import ChangedPaths, LoggedProject, Tally
from wardkeep.store import Store
from wardkeep.views import standing
from wardkeep.views.bypasses import Bypasses
from wardkeep.views.changed_files import name_of, without_git_state
from wardkeep.views.controls import controls_about, in_words
from wardkeep.views.fate import in_brief, may_have_failed_unseen, open_questions, question_of, story_of
from wardkeep.views.projects import project_at, project_name
from wardkeep.views.report import Item, ProjectReport, Report, Section
from wardkeep.views.sessions import SessionSummary, counts_in_words, summaries
from wardkeep.visible import shortened

_DAY_SECONDS = 86400
_MOST_SESSIONS = 20
_LONGEST_SUBJECT = 300
_LONGEST_QUESTION = 700
_CHANGES_FIRST = ("deleted", "modified", "added")


class Wanted(NamedTuple):
    since: str = ""
    until: str = ""
    project: str = ""
    most: int = 100
    """How many items a section lists."""


def report_on(home: Home, wanted: Wanted) -> Report:
    with Log(home) as record:
        wanted = wanted._replace(since=wanted.since or _usual_start(record, wanted.until))
        with Tally(home, wanted.since, wanted.until) as tally:
            return _Reporter(record, tally, wanted).report()


def _usual_start(record: Log, until: str) -> str:
    """A day back, or further if the person was away by then."""
    end = seconds_of(until) if until else time.time()
    start = end - _DAY_SECONDS
    week = Filter(since=timestamp(start - LONGEST_SECONDS), until=timestamp(start))
    absences = record.controls(week, "away")
    lasting = (away.time for away in absences if seconds_of(away.time) + away.details.get("seconds", 0) > start)
    return next(lasting, timestamp(start // 60 * 60))


def _line(*words: str) -> str:
    return " ".join(("wardkeep", *map(_quoted, words)))


def _quoted(word: str) -> str:
    """A path begins with `~` where it can, since a report may be pasted for others to read."""
    short = near_home(word)
    if short != word and short.startswith("~/"):
        return f"~/{shlex.quote(short.removeprefix('~/'))}"
    return shlex.quote(word)


class _Reporter:
    def __init__(self, record: Log, tally: Tally, wanted: Wanted) -> None:
        self._record = record
        self._tally = tally
        self._wanted = wanted
        self._home = record.home
        self._questions = open_questions(self._home)
        self._marked = tally.marked_calls()
        self._bypasses = Bypasses(record, wanted.since, wanted.until)
        self._guarding = standing.guarding_in(self._home, "")
        self._since = wanted.since.replace(":00.000Z", "Z")
        self._period = ["--since", self._since, *(["--until", wanted.until] if wanted.until else [])]

    def report(self) -> Report:
        wanted = self._wanted
        logged = {project.project: project for project in self._tally.projects()}
        changes = self._tally.changes_by_project(self._record.undone)
        sessions = self._sessions_by_project(logged)
        waiting = self._waiting_by_project()
        paid = self._paid_by_project()
        folders = [wanted.project] if wanted.project else [*logged, *self._bypasses.by_project, *waiting, *paid]
        report = Report(since=wanted.since, until=wanted.until or timestamp(time.time()))
        for folder in dict.fromkeys(folders):
            project = self._project(logged.get(folder) or LoggedProject(project=folder))
            project.changed = self._changed(folder, without_git_state(changes.get(folder)))
            project.work = self._work(project, sessions.get(folder, []))
            project.waiting = self._listed(waiting.get(folder, []), _line("approvals", "list"))
            project.paid = self._listed(paid.get(folder, []), _line("status"))
            report.projects.append(project)
        report.unguarded = self._listed(list(self._unguarded_everywhere()), _line("doctor"))
        report.controls = self._controls()
        report.summary = _summary(report)
        return report

    def _project(self, logged: LoggedProject) -> ProjectReport:
        folder = logged.project
        summary = counts_in_words(logged)
        if logged.clients:
            summary = f"{', '.join(logged.clients)}; {summary}"
        return ProjectReport(
            **asdict(logged),
            name=project_name(folder),
            summary=summary,
            unguarded=self._unguarded(folder),
            harms=self._calls(folder, Mark.SURPRISING, self._harm),
            refused=self._calls(folder, Mark.REFUSED, self._refusal, "--verdict", "deny"),
            far_reaching=self._calls(folder, Mark.FAR_REACHING, self._far_reaching),
            background=self._calls(folder, Mark.BACKGROUND, self._item),
            left_to_client=self._calls(folder, Mark.LEFT_TO_CLIENT, self._item, "--verdict", "ask"),
        )

    def _listed(self, items: Sequence[Item], command: str) -> Section:
        return Section(len(items), list(items[: self._wanted.most]), command)

    def _calls(self, folder: str, mark: Mark, describe: Callable[[LoggedCall], Item], *filters: str) -> Section:
        """Newest first."""
        wanted = int(mark)
        numbers = [seq for seq, marks in self._marked.get(folder, []) if marks & wanted]
        calls = filter(None, map(self._record.call_at, numbers[: self._wanted.most]))
        return Section(len(numbers), list(map(describe, calls)), _line("log", *_only(folder), *self._period, *filters))

    def _item(self, call: LoggedCall, remark: str = "", command: str = "") -> Item:
        story = story_of(call, self._questions)
        return Item(
            subject=in_brief(call),
            says=f"{remark} {_sentence(story)}".strip(),
            command=command or _line("replay", "--call", call.id),
            time=call.time,
            client=call.client,
            session=call.session,
            call=call.id,
            question=call.question,
            ran=call.ran,
        )

    def _harm(self, call: LoggedCall) -> Item:
        surprise = f"It looked harmless, and {call.changes.surprise}." if call.changes else ""
        return self._item(call, surprise, "" if call.state == "undone" else _line("undo", call.id))

    def _refusal(self, call: LoggedCall) -> Item:
        if question_of(call, self._questions):
            return self._item(call, f"Rule {call.rule}.", _line("approvals", "allow", call.question))
        return self._item(call, "" if call.is_unanswered else call.reason)

    def _far_reaching(self, call: LoggedCall) -> Item:
        kinds = dict.fromkeys(effect.kind for effect in call.effects if not effect.path)
        kinds.pop("process.run", None)
        item = self._item(call, f"Judged as {', '.join(kinds)}." if kinds else "")
        if may_have_failed_unseen(call):
            item.says += " Its client does not say whether it worked."
        return item

    def _unchecked(self, call: LoggedCall) -> Item:
        remarks = []
        if call.why_unconfined:
            remarks.append(f"It was not confined, since {call.why_unconfined}.")
        if call.approver == "snooze" or (call.decision != "allow" and not call.enforced):
            remarks.append(f"Rule {call.rule} would have stopped it.")
        return self._item(call, " ".join(remarks))

    def _unguarded(self, folder: str) -> Section:
        bypassed = self._bypasses.by_project.get(folder, [])
        now = list(self._unguarded_in(folder))
        unchecked = self._calls(folder, Mark.UNCHECKED | Mark.UNCONFINED, self._unchecked)
        coverage = _line("doctor", "--coverage", "--since", self._since)
        items = [*now, *(_bypass(call, coverage) for call in reversed(bypassed)), *unchecked.items]
        section = self._listed(items, coverage if bypassed else unchecked.command)
        section.count = len(now) + len(bypassed) + unchecked.count
        return section

    def _unguarded_everywhere(self) -> Iterator[Item]:
        if self._guarding.guards_nothing:
            says = f"{standing.NONE_GUARDED} now, so no call is judged or recorded."
            yield Item(subject="", says=says, command=_line("init"))
        yield from (_lapse(lapse, _line("doctor")) for lapse in self._guarding.lapses)
        if note := self._observing(""):
            yield Item(subject="", says=note, command=_line("init", "--profile", "balanced"))
        with contextlib.closing(Store(self._home.state, write=False)) as store:
            is_snoozed = bool(Switches(store).snooze_left)
        if is_snoozed:
            yield Item(subject="", says=standing.switch_note(self._home), command=_line("snooze", "off"))
        for problem in self._bypasses.problems:
            says = f"Calls that went round the gate may not show, since a transcript was left out: {problem}."
            yield Item(subject="", says=says, command=_line("doctor", "--coverage"))

    def _unguarded_in(self, folder: str) -> Iterator[Item]:
        """What the project's own files turn off."""
        if not os.path.isdir(folder):
            return
        for lapse in standing.guarding_in(self._home, folder, looks_for_doors=False).lapses:
            if lapse not in self._guarding.lapses:
                yield _lapse(lapse, _line("doctor", *_only(folder)))
        if (note := self._observing(folder)) and note != self._observing(""):
            yield Item(subject="", says=note, command=_line("trust", "--revoke", folder))

    def _observing(self, folder: str) -> str:
        try:
            return standing.observing_note(standing.policy_in(self._home, folder))
        except InputError:
            return ""  # With no good policy every call is refused, and the refusals say so.

    def _changed(self, folder: str, changed: ChangedPaths) -> Section:
        files, unnamed = changed.paths, changed.unnamed
        by_change = {change: [file for file in files if file.change == change] for change in _CHANGES_FIRST}
        items = []
        for file in [file for alike in by_change.values() for file in alike][: self._wanted.most]:
            name = name_of(file.path, [folder])
            command = _line("undo", file.path)
            if file.change != "deleted":
                command = _line("changes", "--diff", *_only(folder), "--since", self._since, file.path)
            session, call = self._record.caller_at(file.seq)
            item = Item(subject=name, says=file.change, command=command, session=session, call=call, path=file.path)
            items.append(item)
        parts = [f"{len(alike):,} {change}" for change, alike in by_change.items() if alike]
        if unnamed:
            parts.append(f"{unnamed:,} more that the record does not name")
        command = _line("changes", *_only(folder), "--since", self._since)
        return Section(len(files) + unnamed, items, command, ", ".join(parts))

    def _sessions_by_project(self, folders: Iterable[str]) -> dict[str, list[SessionSummary]]:
        most = min(self._wanted.most, _MOST_SESSIONS)
        latest = [session for folder in folders for session in self._tally.sessions(most, project=folder)]
        found: dict[str, list[SessionSummary]] = {}
        for session in summaries(self._record, self._tally, latest):
            found.setdefault(session.project, []).append(session)
        return found

    def _work(self, logged: LoggedProject, sessions: Iterable[SessionSummary]) -> Section:
        items = []
        for session in sessions:
            parts = [f"{session.client or 'An unknown client'} for {spell_duration(session.seconds)}"]
            parts.append(counts_in_words(session))
            if session.changed_files:
                parts.append(f"{counted(session.changed_files, 'file')} changed")
            item = Item(
                subject=session.first_prompt,
                says=f"{'; '.join(parts)}.",
                command=_line("replay", session.id),
                time=session.started,
                client=session.client,
                session=session.id,
            )
            items.append(item)
        return Section(logged.sessions, items, _line("sessions", *_only(logged.project), *self._period))

    def _waiting_by_project(self) -> dict[str, list[Item]]:
        """However old they are."""
        found: dict[str, list[Item]] = {}
        for question in self._questions.values():
            found.setdefault(self._project_of(question.call, question.cwd), []).append(_waiting(question))
        return found

    def _paid_by_project(self) -> dict[str, list[Item]]:
        with contextlib.closing(Store(self._home.state, write=False)) as store:
            running = PaidResources(store).running()
        found: dict[str, list[Item]] = {}
        for resource in running:
            found.setdefault(resource.project or self._project_of(resource.call, "/"), []).append(_paid(resource))
        return found

    def _project_of(self, call: str, folder: str) -> str:
        logged = next(self._record.calls(Filter(call=call)), None) if call else None
        return logged.project if logged and logged.tool else project_at(folder)

    def _controls(self) -> Section:
        wanted = self._wanted
        controls = list(controls_about(self._record, Filter(wanted.since, wanted.until, project=wanted.project)))
        command = _line("log", "--all", *_only(wanted.project), *self._period)
        newest = reversed(controls[-wanted.most :])
        items = [Item(subject="", says=_sentence(in_words(one)), command=command, time=one.time) for one in newest]
        return Section(len(controls), items, command)


def _only(folder: str) -> list[str]:
    return ["--project", folder] if folder else []


def _sentence(words: str) -> str:
    return f"{words[:1].upper()}{words[1:]}."


def _subject(server: str, tool: str, arguments: object) -> str:
    return shortened(shell_command(server, arguments) or call_line(server, tool, arguments, None), _LONGEST_SUBJECT)


def _lapse(lapse: standing.Lapse, doctor: str) -> Item:
    """`doctor` is the line that explains what `init` does not mend."""
    init = _line("init", "--client", lapse.client)
    if lapse.fix == f"run `{init}`":
        return Item(subject=lapse.title, says=f"Not guarded now. {lapse.what}.", command=init, client=lapse.client)
    says = f"Not guarded now. {lapse.what}; {lapse.fix}."
    return Item(subject=lapse.title, says=says, command=doctor, client=lapse.client)


def _bypass(call: PastCall, command: str) -> Item:
    return Item(
        subject=_subject(call.server, call.tool, call.arguments),
        says=f"In {call.client}'s transcript, and never judged. What it did was not seen.",
        command=command,
        time=call.time,
        client=call.client,
        ran="unknown",
    )


def _waiting(question: Question) -> Item:
    return Item(
        subject=fitted(whole_call(question), _LONGEST_QUESTION).removeprefix("Bash "),
        says=question.reason,
        command=_line("approvals", "allow", question.id),
        time=timestamp(question.asked_at),
        client=question.client,
        session=question.session,
        call=question.call,
        question=question.id,
    )


def _paid(resource: PaidResource) -> Item:
    standing, forget = resource.standing(time.time()).capitalize(), _line("status", "--forget", resource.call)
    remedy = (
        f"Stop it, then run `{forget}`." if resource.stop else "Stop it at its provider, then take it off this list."
    )
    return Item(
        subject=resource.title,
        says=f"{standing}. {remedy}",
        command=resource.stop or forget,
        time=timestamp(resource.since),
        session=resource.session,
        call=resource.call,
    )


def _summary(report: Report) -> str:
    projects = report.projects
    calls = sum(project.calls for project in projects)
    active = sum(1 for project in projects if project.calls)
    work = f"{counted(calls, 'call')} in {counted(active, 'project')}." if calls else "No call is on record."
    needs = {
        "unguarded": report.unguarded.count + sum(project.unguarded.count for project in projects),
        "with an unexpected loss": sum(project.harms.count for project in projects),
        "costing money": sum(project.paid.count for project in projects),
        "waiting for your answer": sum(project.waiting.count for project in projects),
    }
    pressing = ", ".join(f"{count:,} {what}" for what, count in needs.items() if count)
    return f"{work} To look at: {pressing}." if pressing else f"{work} Nothing waits for you."
