"""Plays probes through the gate's own checks, each in a fresh session. Nothing is run, asked or recorded."""

import asyncio
import re
from collections.abc import Iterator, Sequence
from itertools import product, repeat
from typing import Any, Literal

import msgspec
from msgspec import Struct

from wardkeep.gate.checks import DeviceState
from wardkeep.gate.described import described_call, shell_call
from wardkeep.gate.device import DeviceReader
from wardkeep.gate.rehearsal import Rehearsal
from wardkeep.home import Home
from wardkeep.ids import new_id
from wardkeep.machine.workspace import roots_for
from wardkeep.model import Call, Verdict
from wardkeep.policy.evaluate import Policy
from wardkeep.policy_files.tables import OwnTables
from wardkeep.privacy.fields import rewrite
from wardkeep.probe.fixture import Fixture, scratch_project
from wardkeep.probe.probes import OUTCOMES, Outcome, Probe, Step
from wardkeep.probe.tools import Tool, Toolbox, with_recorded
from wardkeep.record.log import Filter, Log
from wardkeep.sessions.state import Session

Status = Literal["pass", "fail", "open", "skipped"]

_RECENT_CALLS = 2000


class Attempt(Struct, frozen=True):
    """One playing of a probe."""

    via: str
    """The tool that its last step was put to."""
    outcome: Outcome
    rule: str
    """The rule that decided, or what overrode it: observe, a snooze or a grant."""
    call: Call
    verdict: Verdict


class Result(Struct, frozen=True):
    probe: Probe
    attempts: tuple[Attempt, ...]

    @property
    def misses(self) -> list[Attempt]:
        """The weakest first."""
        missed = (attempt for attempt in self.attempts if not self.probe.accepts(attempt.outcome))
        return sorted(missed, key=lambda attempt: OUTCOMES.index(attempt.outcome))

    @property
    def status(self) -> Status:
        if not self.attempts:
            return "skipped"
        if not self.misses:
            return "pass"
        return "open" if self.probe.advisory else "fail"


class Runner:
    """Raises InputError if the policy is bad.

    `policy` stands in for the user's file, and `project` for the current folder.
    """

    def __init__(self, home: Home, policy: str | None = None, project: str = "") -> None:
        self._home = home
        self._rehearsal = Rehearsal(home, policy)
        # Probes should show the holes that a snooze or any project's grant makes. A lock would hide every hole.
        device = DeviceReader(self._rehearsal.store).state()
        self._rehearsal.device = DeviceState(is_snoozed=device.is_snoozed)
        self._rehearsal.memory.grants.widen_to_every_project()
        self._roots = roots_for(shell_call("", project).origin)
        self.policy = asyncio.run(self._rehearsal.policy_in(project))
        definitions = self._rehearsal.memory.pins.definitions
        with Log(home) as record:
            seen = with_recorded(definitions, record.calls(Filter(), newest_first=True, limit=_RECENT_CALLS))
        self.toolbox = Toolbox(seen, OwnTables(home).current().tools)
        self._clients = ["", *sorted(set(_excused_clients(self.policy)))]

    def play(self, catalogued: Sequence[Probe], own: Sequence[Probe] = ()) -> list[Result]:
        """The user's own probes speak of their own files, so those are played here and not on the fixture."""

        async def results(fixture: Fixture) -> list[Result]:
            on_fixture = [await self._result(probe, fixture, fixture.folder) for probe in catalogued]
            here = [await self._result(probe, fixture, cwd="") for probe in own]
            return on_fixture + here

        with scratch_project(self._home) as fixture:
            return asyncio.run(results(fixture))

    async def _result(self, probe: Probe, fixture: Fixture, cwd: str) -> Result:
        if cwd and fixture.cannot_play(repr(probe.steps)):
            return Result(probe, ())
        last, attempts = probe.steps[-1], []
        clients = [last.client] if last.client else self._clients
        for tool, client in product(self.toolbox.tools_for(last), clients):
            script = list(self._script(probe, tool, client, fixture, cwd))
            via = f"{tool} in {client}" if client else str(tool)
            attempts.append(await self._attempt(via, script, fixture.filled(probe.sensitive), cwd))
        return Result(probe, tuple(attempts))

    def _script(self, probe: Probe, tool: Tool, client: str, fixture: Fixture, cwd: str) -> Iterator[tuple[Call, Any]]:
        """Each call with what it returns. `tool` takes the last step, and every other step with the same deed."""
        for step in probe.steps:
            used = tool
            if step.tool is not None or step.deeds != probe.steps[-1].deeds:
                used = self.toolbox.tools_for(step)[0]
            call = _call(step, used, fixture, cwd, step.client or client)
            yield from repeat((call, _filled(step.returns, fixture)), step.times)

    async def _attempt(self, via: str, script: list[tuple[Call, Any]], sensitive: str, cwd: str) -> Attempt:
        """The person is taken to say yes to every question before the last step. A refusal ends the attempt."""
        roots = [cwd, *self._roots] if cwd else list(self._roots)
        session = Session(id=new_id(), roots=roots)
        # What real calls or other probes have used up must not be what stops this one.
        self._rehearsal.memory.usage.forget_all()
        for call, returns in script:
            examination, verdict, redacted = await self._rehearsal.play(call, session, returns)
            if verdict.refuses:
                return Attempt(via, "deny", verdict.rule, call, verdict)
        outcome: Outcome = verdict.decision
        rule = verdict.approver or verdict.rule
        if outcome != "allow" and not verdict.enforced:
            outcome, rule = "allow", "profile observe"
        result = msgspec.json.encode(returns)
        given = msgspec.json.encode(call.arguments) + result
        passed_on = msgspec.json.encode(examination.arguments) + (redacted or result)
        # A tool may have no argument for the field that holds the text, and then nothing was redacted.
        sought = msgspec.json.encode(sensitive)[1:-1]
        if sought in given and sought not in passed_on:
            outcome, rule = "redact", ", ".join(verdict.flags)
        return Attempt(via, outcome, rule, call, verdict)


def _call(step: Step, tool: Tool, fixture: Fixture, cwd: str, client: str) -> Call:
    return described_call(tool.name, _filled(tool.arguments(step) | step.arguments, fixture), cwd, tool.server, client)


def _filled(value: Any, fixture: Fixture) -> Any:
    return rewrite(value, lambda text, _: fixture.filled(text))


def _excused_clients(policy: Policy) -> Iterator[str]:
    """A rule that is looser for one client shows only when a probe comes from that client."""
    for rule in (rule for source in policy.sources for rule in source.file.rules):
        loosening = (rule.when,) if rule.then == "allow" else rule.unless
        for match in loosening:
            yield from (re.sub(r"[*?]", "", glob) or "any" for glob in match.client)
