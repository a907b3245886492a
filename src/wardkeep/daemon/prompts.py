"""Serves clients' prompt hooks: routes the prompt, and takes the routing through the gate and onto the record.

This module is imported with the first prompt. Models never load here: the classifier runs in a worker process.
"""

import asyncio
import time
from collections.abc import Callable
from typing import Any, NamedTuple

from msgspec.structs import replace

from wardkeep.bounded import BoundedDict
from wardkeep.client_table import clients
from wardkeep.clients import guarding, prompt_hook
from wardkeep.clients.dialects.base import Dialect, HookReply, Payload
from wardkeep.clients.dialects.prompts import Prompt, holding, passing, prompt_in
from wardkeep.clients.site import Site
from wardkeep.errors import InputError, WardkeepError
from wardkeep.gate.checks import DeviceState
from wardkeep.gate.gate import Gate
from wardkeep.machine.disk import FileVersions
from wardkeep.model import Call, Origin, Outcome, Verdict
from wardkeep.policy.settings import router as section
from wardkeep.router.prompts import HELD_BACK, held_back, seconds_to_wait
from wardkeep.router.scores import Finding, Routing
from wardkeep.router.scoring import Scorers
from wardkeep.router.task_calls import TOOL, TaskCall, task_call, why_held
from wardkeep.workers import in_worker

_MAX_REMEMBERED = 1000


class _Wired(NamedTuple):
    """What a client's settings say, for as long as the files behind them stay as they are."""

    guards_calls: bool
    brings_prompts: bool
    versions: FileVersions


class Prompts:
    def __init__(self, gate: Gate) -> None:
        self._gate = gate
        self._wired = BoundedDict[object, _Wired](_MAX_REMEMBERED)
        self._begun = BoundedDict[str, bool](_MAX_REMEMBERED)
        """The conversations in which a prompt has gone to the model."""

    async def serve(self, dialect: Dialect, payload: Payload, call: Call, wired_as: str) -> HookReply:
        """`call` has the prompt's origin and deadline. `wired_as` is the client whose settings name the hook."""
        try:
            objection = await self._objection(prompt_in(payload), call, wired_as)
        except WardkeepError as error:
            objection = f"{HELD_BACK} {error}."
        return holding(dialect, objection) if objection else passing(dialect)

    async def _objection(self, prompt: Prompt | None, call: Call, wired_as: str) -> str:
        if not prompt:
            raise InputError("what the client sent cannot be read, or holds no prompt; run `wardkeep init --prompts`")
        origin, due = call.origin, time.monotonic() + call.deadline
        roots = self._gate.memory.sessions.of(origin).roots
        project = roots[0] if roots else origin.cwd
        own = await self._wiring_of(origin.client, origin, project)
        # Some clients run Claude Code's hooks beside their own, and a prompt is to be judged once.
        if not prompt.text.strip() or (wired_as != origin.client and own.brings_prompts):
            return ""
        guarded = own.guards_calls or (await self._wiring_of(wired_as, origin, project)).guards_calls
        settings = (await self._gate.contexts.of(origin, roots)).policy.settings.router
        loop = asyncio.get_running_loop()
        routing, task = await asyncio.to_thread(self._route, prompt, origin, settings, guarded, loop)
        deadline = seconds_to_wait(routing, due - time.monotonic())
        judgement = await self._gate.judge(
            Call(tool=TOOL, origin=origin, arguments=task.arguments, routed=task.routed, deadline=deadline)
        )
        verdict = judgement.verdict
        if not verdict.refuses:
            self._begun[origin.conversation] = True
            await self._gate.finish(Outcome(status="ok", call=judgement.call), b"")
            return ""
        question = judgement.question if self._gate.questions.is_open(judgement.question) else ""
        # The deed quotes the prompt, and some clients keep this message where their model will read it.
        reason = verdict.reason.replace(verdict.deed, "").strip() or verdict.reason
        why = why_held(reason, verdict.rule, question)
        return await asyncio.to_thread(held_back, self._gate.home, prompt.text, routing, why)

    def _route(
        self, prompt: Prompt, origin: Origin, settings: section.Router, guarded: bool, loop: asyncio.AbstractEventLoop
    ) -> tuple[Routing, TaskCall]:
        """Runs in a thread."""

        def judge(command: str) -> Verdict:
            # With no conversation, it is judged in a session of its own, and leaves no mark on the agent's.
            call = Call(tool="Bash", origin=replace(origin, conversation=""), arguments={"command": command})
            return asyncio.run_coroutine_threadsafe(self._gate.assessor.try_out(call, DeviceState()), loop).result()

        follow_up = not guarded and (origin.conversation in self._begun or prompt.follows_an_answer())
        scorers = Scorers(self._gate.home, settings, judge, _in_a_worker)
        routing = scorers.route(prompt.text, guarded=guarded, follow_up=follow_up)
        title = clients()[origin.client].title if origin.client in clients() else origin.client
        return routing, task_call(prompt.text, routing, f"{title}'s model", guarded=guarded)

    async def _wiring_of(self, name: str, origin: Origin, project: str) -> _Wired:
        key = (name, origin.home, project, *origin.env.items())
        known = self._wired.get(key)
        if not (known and known.versions.are_current()):
            site = Site(origin.home, project, self._gate.home.path, origin.env)
            known = self._wired[key] = await asyncio.to_thread(self._read_wiring, name, site)
        return known

    def _read_wiring(self, name: str, site: Site) -> _Wired:
        versions = FileVersions()
        if name not in clients():
            return _Wired(False, False, versions)
        for path in guarding.files_behind(site, name):
            versions.note(path)
        try:
            brings_prompts = prompt_hook.is_wired(site, name)
        except InputError:
            brings_prompts = False
        return _Wired(guarding.guards_calls(self._gate.home, site, name), brings_prompts, versions)


def _in_a_worker(work: Callable[..., list[Finding]], *arguments: Any) -> list[Finding]:
    return in_worker(work, *arguments).result()
