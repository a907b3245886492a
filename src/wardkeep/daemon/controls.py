"""What a person does to the gate, through the command line, the dashboard or a channel. It goes on the record."""

import asyncio
import os
import time
from collections.abc import Sequence

from msgspec.structs import replace

from wardkeep.approvals.away import Away, Leaving
from wardkeep.approvals.presence import Awaited
from wardkeep.approvals.questions import Answer, Closure, Notice, Question
from wardkeep.daemon.channels import channel_problems
from wardkeep.daemon.peer import Incoming, Peer
from wardkeep.daemon.status import stored_status
from wardkeep.errors import InputError
from wardkeep.gate.gate import Gate
from wardkeep.ipc.controls import Answering, AnsweringBurst, Shown, Trusting, Watching, Withdrawn
from wardkeep.ipc.status import DaemonStatus


class Controls:
    def __init__(self, gate: Gate) -> None:
        self._gate = gate
        self._record = gate.record
        self._started_at = time.time()
        gate.questions.channels.append(Awaited(gate.home))

    async def status(self, _: Incoming, __: None) -> DaemonStatus:
        # In a thread, since it loads the policy's reviewers, which can take seconds.
        stored = await asyncio.to_thread(stored_status, self._gate.home)
        # Only the daemon knows which projects' files it has met.
        problems = list(dict.fromkeys([*stored.problems, *self._gate.contexts.policies.problems.values()]))
        return replace(stored, running=True, problems=problems, pid=os.getpid(), uptime=self._uptime())

    def watch(self, incoming: Incoming, watching: Watching | None) -> None:
        questions = self._gate.questions
        watcher = _Watcher(incoming.peer, (watching or Watching()).noticed)
        questions.channels.append(watcher)
        incoming.peer.on_close[str(id(watcher))] = lambda: questions.channels.remove(watcher)
        for question in questions.questions():
            watcher.show(question)

    def answer(self, _: Incoming, answering: Answering) -> Question:
        return self._answer(answering.question, answering.answer)

    def answer_burst(self, _: Incoming, answering: AnsweringBurst) -> list[Question]:
        return self.answer_all(answering.questions, answering.answer)

    def answer_all(self, question_ids: Sequence[str], answer: Answer) -> list[Question]:
        for one in filter(self._gate.questions.is_open, question_ids):
            self._gate.questions.answerable(one, answer)  # So that an answer which some cannot take reaches none.
        # Each is looked up in its turn: a grant for one may have settled the next.
        answered = [self._answer(one, answer) for one in question_ids if self._gate.questions.is_open(one)]
        if not answered:
            raise InputError("that question is no longer open: it was answered elsewhere, or its call was cancelled")
        return answered

    def revoke(self, _: Incoming, grant_id: str) -> None:
        grant = self._gate.memory.grants.revoke(grant_id)
        self._record.note("revoked", grant=grant_id, reason=grant.reason)

    def lock(self, _: Incoming, __: None) -> None:
        # What tightens is done first, and what loosens is recorded first.
        self._gate.switches.lock()
        self._gate.questions.reconsider()
        self._record.note("locked")

    def unlock(self, _: Incoming, __: None) -> None:
        self._record.note("unlocked")
        self._gate.switches.unlock()

    def snooze(self, _: Incoming, seconds: float) -> None:
        self._record.note("snoozed", seconds=round(seconds))
        self._gate.switches.snooze(seconds)
        self._gate.questions.reconsider()

    def go_away(self, _: Incoming, leaving: Leaving) -> Away:
        cap = str(leaving.cap or "")
        self._record.note("away", seconds=round(leaving.seconds), project=leaving.project or "", cap=cap)
        away = self._gate.memory.absences.start(leaving)
        self._gate.questions.reconsider()
        return away

    def come_back(self, _: Incoming, project: str | None) -> list[Away]:
        ended = self._gate.memory.absences.end(project)
        for away in ended:
            self._record.note("back", project=away.project or "", spent=f"{away.spent:.15g}")
        return ended

    def trust(self, _: Incoming, trusting: Trusting) -> None:
        status = "trusted" if trusting.digest else "distrusted"
        self._record.note(status, path=trusting.path, policy=trusting.digest or "")
        self._gate.contexts.policies.trust(trusting.path, trusting.digest)

    def forget_resource(self, _: Incoming, call: str) -> None:
        self._gate.memory.paid_resources.forget(call)

    def note_pairing(self, _: Incoming, is_paired: bool) -> None:
        """Who may answer is a matter for the record."""
        self._record.note("paired" if is_paired else "unpaired", channel="telegram")
        channel_problems(self._gate.store).pop("telegram", None)

    def _uptime(self) -> int:
        return round(time.time() - self._started_at)

    def _answer(self, question_id: str, answer: Answer) -> Question:
        question = self._gate.questions.answer(question_id, answer)
        self._gate.recorder.record_answer(question, answer)
        return question


class _Watcher:
    """A `wardkeep approvals` or a dashboard's tab that is waiting for questions."""

    def __init__(self, peer: Peer, noticed: bool) -> None:
        self._peer = peer
        self._noticed = noticed

    def reaches_person(self, pid: int) -> bool:
        return self._noticed

    def show(self, question: Question) -> None:
        self._peer.push(Shown(question))

    def withdraw(self, question: Question, closure: Closure) -> None:
        self._peer.push(Withdrawn(question.id, str(closure)))

    def tell(self, notice: Notice) -> None:
        self._peer.push(notice)
