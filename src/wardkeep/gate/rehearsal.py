"""The gate's checks, run with nothing at stake: nothing is run, asked, saved or recorded, and no model is consulted.

`check`, `probe`, `backtest`, `replay`, the dashboard's try-out, the router and the Python API all judge through this.
"""

import asyncio
import time
from collections.abc import Coroutine
from concurrent.futures import ThreadPoolExecutor
from typing import Any, NamedTuple, TypeVar

import msgspec

from wardkeep.gate.assessor import Assessor, with_charges
from wardkeep.gate.checks import DeviceState
from wardkeep.gate.consent import NOT_ASKED
from wardkeep.gate.described import recorded_call, recorded_effects, shell_call
from wardkeep.gate.device import DeviceReader
from wardkeep.gate.examination import Arrival, Examination, fingerprint
from wardkeep.gate.pending_commands import PendingCommand
from wardkeep.gate.planning import Outlook, outlook_for
from wardkeep.gate.results import awaited_result
from wardkeep.home import Home
from wardkeep.model import Call, ToolDefinition, Verdict
from wardkeep.policy.evaluate import Policy
from wardkeep.policy.source import Source
from wardkeep.policy_files.loading import PolicyFiles
from wardkeep.record.events import seconds_of
from wardkeep.record.log import LoggedCall
from wardkeep.sessions.state import Session
from wardkeep.store import Store

T = TypeVar("T")


class Played(NamedTuple):
    examination: Examination
    verdict: Verdict
    replacement: bytes = b""
    """What the model would see in place of the result, if that would be redacted."""


class Rehearsal:
    """`policy` stands in for the user's own: a file's path, or a draft. With `remembers`, the stored state applies.

    It says what the policy makes of a call, so by default the device is neither locked nor snoozed.
    """

    def __init__(self, home: Home, policy: str | Source | None = None, *, remembers: bool = True) -> None:
        self.store = Store(home.state, write=False)
        self.policies = PolicyFiles(home, self.store, stand_in=policy)
        self.device = DeviceState(has_lease=not remembers or DeviceReader(self.store).state().has_lease)
        self._assessor = Assessor(home, self.store if remembers else Store.in_memory(), self.policies)
        self.memory = self._assessor.memory

    async def check(self, call: Call, definition: ToolDefinition | None = None) -> Verdict:
        """The verdict on a call that is the first of a new session. `definition` stands in for the server's own."""
        self.memory.pins.stand_in = definition
        return await self._assessor.try_out(call, self.device)

    async def confinement_of(self, call: Call, verdict: Verdict) -> Outlook:
        """How a shell call would run, in the clients for which confinement is on."""
        command = call.arguments.get("command")
        if verdict.refuses or call.server or not isinstance(command, str):
            return Outlook()
        context = await self._assessor.contexts.of(call.origin, self.memory.sessions.of(call.origin).roots)
        return outlook_for(
            PendingCommand(
                origin=call.origin, context=context, cwd=call.origin.cwd, command=command, effects=verdict.effects
            )
        )

    async def play(self, call: Call, session: Session, result: object = None, now: float | None = None) -> Played:
        """As if the call came at `now` and, unless it is refused, ran and returned `result`, which is any JSON."""
        now = now or time.time()
        arrival = Arrival(call, fingerprint(call), session, session.trail.next_number())
        examination = await self._assessor.examine(arrival)
        assessment = self._assessor.assess(examination, NOT_ASKED, self.device, now)
        if assessment.verdict.refuses:
            self.memory.note_refusal(examination, assessment)
            return Played(examination, assessment.verdict)
        self.memory.note_release(examination, assessment, now)
        if result is None:
            return Played(examination, assessment.verdict)
        replacement = await self.memory.results.take(session, awaited_result(examination), msgspec.json.encode(result))
        return Played(examination, assessment.verdict, replacement)

    async def rejudge(self, logged: LoggedCall) -> Verdict | None:
        """The verdict on a call's effects as they were recorded, so that today's files do not colour it.

        None for a call that was never examined, or whose body is erased. Give calls in order, so that limits add up.
        """
        if not logged.effects:
            return None
        call = recorded_call(logged)
        session = Session(id=logged.session, roots=list(logged.workspace))
        context = await self._assessor.contexts.of(call.origin, session.roots)
        examination = with_charges(Examination(Arrival(call, "", session), context, recorded_effects(logged)))
        then = seconds_of(logged.time)
        verdict = self._assessor.assess(examination, NOT_ASKED, self.device, then).verdict
        if verdict.decision == "allow" or (verdict.decision == "ask" and logged.status == "released"):
            self.memory.usage.count(examination.charges, session.id, then)
        return verdict

    async def policy_in(self, cwd: str = "") -> Policy:
        """The policy for a session that starts there. Raises InputError if it is bad, or a reviewer cannot start."""
        origin = shell_call("", cwd).origin
        policy = (await self._assessor.contexts.of(origin, self.memory.sessions.of(origin).roots)).policy
        await asyncio.to_thread(self._assessor.reviewers.load, policy)
        return policy


def run_apart(work: Coroutine[Any, Any, T]) -> T:
    """For a caller that is not async. It runs in a thread of its own, since the caller's may have an event loop."""
    with ThreadPoolExecutor(1) as thread:
        return thread.submit(asyncio.run, work).result()
