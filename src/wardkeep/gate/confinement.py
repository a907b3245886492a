"""Joins a released shell call to its command's confinement.

`issue` notes a pending command when the call is released, `claim` turns it into a launch when it is about to start, and
`conclude` says afterwards what was refused. A call goes on record as confined only on the word of the door that did it.
"""

import asyncio
import os
import time
from dataclasses import dataclass, field

from msgspec import Struct
from msgspec.structs import replace

from wardkeep.approvals.questions import Notice
from wardkeep.approvals.queue import QuestionQueue
from wardkeep.bounded import BoundedDict
from wardkeep.client_table import clients
from wardkeep.clients.confining import script_of
from wardkeep.confine import tiers
from wardkeep.confine.launch import Launch
from wardkeep.confine.lines import commands_in, may_hold
from wardkeep.confine.marks import Marks
from wardkeep.confine.refusals import Refusal, needs_splitting, note_for_agent, refusals_in
from wardkeep.confine.tiers import Offer, Wish
from wardkeep.documents.lenient import decode_json
from wardkeep.errors import UnavailableError
from wardkeep.gate import widening
from wardkeep.gate.askers import asker_of
from wardkeep.gate.assessor import Assessor
from wardkeep.gate.examination import Examination
from wardkeep.gate.pending_commands import PendingCommand, PendingCommands
from wardkeep.gate.planning import Planned, plan_for
from wardkeep.gate.sessions import process_of_conversation
from wardkeep.home import Home
from wardkeep.machine.disk import DISK
from wardkeep.machine.processes import agent_process
from wardkeep.machine.workspace import roots_for
from wardkeep.message_limits import Buffer
from wardkeep.model import Call, Origin, OutcomeStatus
from wardkeep.privacy.fields import texts_in
from wardkeep.privacy.secrets import mask
from wardkeep.record.writer import RecordWriter
from wardkeep.store import Store
from wardkeep.visible import visible

_MAX_STARTED = 1000
_LATE_START_SECONDS = 3.0
_POLL_SECONDS = 0.01
_PROBE_AGAIN_SECONDS = 60
_IN_BACKGROUND = ("run_in_background", "is_background")


class Request(Struct, frozen=True):
    """What a door sends to start a command. It names a call, or a server, or else gives the shell's line."""

    origin: Origin
    variables: dict[str, str]
    line: str = ""
    call: str = ""
    server: str = ""
    folders: tuple[str, ...] = ()


@dataclass
class Started:
    pending: PendingCommand
    planned: Planned
    has_failed: bool = False
    is_recorded: bool = False
    findings: list[str] = field(default_factory=list)


class Confinement:
    def __init__(
        self, home: Home, store: Store, record: RecordWriter, assessor: Assessor, questions: QuestionQueue
    ) -> None:
        self.marks = Marks(store)
        self._home = home
        self._record = record
        self._contexts = assessor.contexts
        self._memory = assessor.memory
        self._questions = questions
        self._pending = PendingCommands()
        self._started = BoundedDict[str, Started](_MAX_STARTED)
        self._offers: dict[Wish, tuple[Offer, float]] = {}

    def pending_command_of(self, examination: Examination) -> PendingCommand | None:
        """None for a call that is not to be confined. Raises UnavailableError if it is, and cannot be."""
        call, context = examination.call, examination.context
        command = examination.arguments.get("command")
        if not (isinstance(command, str) and _is_to_be_confined(call, context.confined_clients)):
            return None
        self._require_way_in(examination)
        grants = self._memory.grants
        asker = asker_of(examination.arrival)
        standing = grants.applying_to(asker)
        granted = widening.granted_for(context.places, standing).values()
        grants.spend(grant for grant, _ in granted)
        return PendingCommand(
            origin=call.origin,
            context=context,
            cwd=DISK.real_path(os.path.join(call.origin.cwd, str(call.arguments.get("workdir") or ""))),
            session=examination.session.id,
            call=call.id,
            asker=asker,
            tool=call.tool,
            command=command,
            process=process_of_conversation(call.origin),
            effects=examination.effects,
            granted=tuple(ask for _, asks in granted for ask in asks),
            starts_late=any(map(call.arguments.get, _IN_BACKGROUND)) or call.tool == "Monitor",
            issued_at=time.monotonic(),
        )

    def issue(self, pending: PendingCommand) -> None:
        """Only once the call is on record."""
        self._pending.add(pending)

    async def claim(self, request: Request) -> Started:
        """Raises WardkeepError if the command must not start."""
        self.marks.note_use()
        origin = request.origin
        process = agent_process(origin.pid, origin.door, str(time.monotonic_ns()))
        cwd = DISK.real_path(origin.cwd)
        if request.call:
            pending = self._pending.take(request.call)
        else:
            pending = self._pending.claim(process, cwd, commands_in(request.line, origin.client))
        pending = pending or await self._default_command(request, process, cwd)
        offer = await self.offer(pending.context.policy.settings.confine.tier)
        started = Started(pending, Planned(Launch()), has_failed=True)
        candidates = [pending]
        if not pending.call:
            # A pending command that did not fit may be this very command, and must not be reported as unconfined.
            waiting = self._pending.of_process(process)
            candidates = [one for one in waiting if may_hold(request.line, one.command)]
        for candidate in candidates:
            self._started[candidate.call] = started
        started.planned = await asyncio.to_thread(plan_for, pending, request.variables, offer)
        started.has_failed = False
        return started

    async def offer(self, wish: Wish) -> Offer:
        """Anything short of the best is probed again now and then, so that an install takes effect."""
        offer, probed_at = self._offers.get(wish, (None, 0.0))
        is_stale = time.monotonic() - probed_at > _PROBE_AGAIN_SECONDS
        if not offer or not offer.tier or (is_stale and offer.cause) or not os.path.exists(offer.program or "/"):
            offer = await asyncio.to_thread(tiers.probe, wish)
            self._offers[wish] = offer, time.monotonic()
        return offer

    def note_failure(self, started: Started) -> None:
        started.has_failed = True
        self._offers.clear()

    def note_end(self, started: Started) -> None:
        """The command has ended, or its client has reported on it. Either may come first, or not at all."""
        if started.has_failed:
            return
        if started.pending.call:
            self._record_start(started)
        if not started.planned.watch:
            return
        for finding in started.planned.watch.findings():
            self._record.note("planted", by=started.pending.call, path=mask(finding.path), what=mask(finding.what))
            started.findings.append(mask(visible(f"During a command, {finding.path} {finding.what}.")))
            self._questions.tell(Notice(started.findings[-1], started.pending.origin.pid))

    async def conclude(self, call: str, status: OutcomeStatus, result: Buffer) -> str:
        """What the agent should be told about the call's confinement, if anything."""
        if not (self._pending.get(call) or call in self._started):
            return ""
        await self._await_late_start(call)
        unclaimed, started = self._pending.take(call), self._started.pop(call, None)
        if not started:
            if unclaimed and status == "ok":
                self._record_start(Started(unclaimed, Planned(Launch(), "it did not claim its plan")))
                self.marks.note_unconfined(unclaimed.origin.client)
            return ""
        if started.has_failed:
            return ""
        self.note_end(started)
        pending = unclaimed or started.pending
        if unclaimed and status == "ok":
            self._record_start(Started(unclaimed, started.planned))
        refusals = await asyncio.to_thread(_refusals, started, result) if result else []
        notes = [f"Wardkeep: {finding} Tell the user." for finding in started.findings]
        if refusals:
            notes.insert(0, self._explain(pending, started, refusals))
        return " ".join(notes)

    def end_turn(self, session: str) -> None:
        self._pending.end_turn(session)

    def _require_way_in(self, examination: Examination) -> None:
        """Bash passes over a BASH_ENV that is missing, and a command's output cannot be redacted as it streams."""
        origin, redaction = examination.call.origin, examination.redaction
        if origin.door == "run":
            if redaction.arguments or redaction.in_result:
                raise UnavailableError("The policy redacts this command or its output, which `wardkeep run` cannot do")
            return
        shell = clients()[origin.client].shell
        if shell and not os.access(script := script_of(self._home, shell.script), os.X_OK):
            raise UnavailableError(f"It cannot be confined, since {script} is missing; run `wardkeep init`")

    async def _default_command(self, request: Request, process: str, cwd: str) -> PendingCommand:
        """The workspace is the session's where that is known, since the agent chooses the folder."""
        origin = request.origin
        if request.folders:
            context = await self._contexts.of(origin, roots_for(origin))
            places = context.places._replace(workspace=tuple(map(DISK.real_path, request.folders)))
            context = replace(context, places=places, env=context.env._replace(places=places))
            return PendingCommand(origin=origin, context=context, cwd=cwd)
        session = self._memory.sessions.of_process(process)
        context = await self._contexts.of(origin, session.roots if session else roots_for(origin))
        return PendingCommand(origin=origin, context=context, cwd=cwd)

    async def _await_late_start(self, call: str) -> None:
        give_up = time.monotonic() + _LATE_START_SECONDS
        while (pending := self._pending.get(call)) and pending.starts_late and time.monotonic() < give_up:
            await asyncio.sleep(_POLL_SECONDS)

    def _record_start(self, started: Started) -> None:
        if started.is_recorded:
            return
        started.is_recorded = True
        planned, pending = started.planned, started.pending
        client = pending.origin.client
        details = {"door": "shell", "confined": planned.launch.tier, "why_unconfined": planned.why_not}
        self._record.append("control", "started", details, call=pending.call, session=pending.session, client=client)
        if planned.launch.tier:
            self.marks.note_confined(client)

    def _explain(self, pending: PendingCommand, started: Started, refusals: list[Refusal]) -> str:
        plan = started.planned.plan
        assert plan
        details = {"refused": [{"deed": refusal.deed, "path": mask(refusal.path)} for refusal in refusals]}
        client = pending.origin.client
        self._record.append("control", "held", details, call=pending.call, session=pending.session, client=client)
        question = None if needs_splitting(refusals, plan) else widening.question_after(pending, refusals)
        return mask(note_for_agent(refusals, plan, self._questions.offer(question) if question else ""))


def _is_to_be_confined(call: Call, confined_clients: frozenset[str]) -> bool:
    origin = call.origin
    if origin.is_nested or call.server:
        return False
    if origin.door == "run":
        return True
    shell = clients()[origin.client].shell if origin.door == "hook" and origin.client in confined_clients else None
    return bool(shell and call.tool in shell.tools)


def _refusals(started: Started, result: Buffer) -> list[Refusal]:
    planned = started.planned
    if not (planned.plan and planned.locator):
        return []
    output = "\n".join(texts_in(decode_json(result), labelled=False))
    has_mounts = planned.launch.tier == "full"
    return refusals_in(output, planned.plan, planned.locator, started.pending.cwd, has_mounts=has_mounts)
