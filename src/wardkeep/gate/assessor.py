"""From a call to a verdict. It asks nobody and records nothing, so `check` can run it in its own process."""

import asyncio
import time
from collections.abc import Iterable
from functools import partial

from msgspec.structs import replace

from wardkeep.effects.env import FULL
from wardkeep.effects.exports import exports_after, may_export
from wardkeep.gate import redaction
from wardkeep.gate.checks import CHECKS, Circumstances, DeviceState
from wardkeep.gate.consent import NOT_ASKED, Assessment, Consent, Remembered, assess
from wardkeep.gate.context import CallContext, Contexts
from wardkeep.gate.examination import Arrival, Examination, fingerprint
from wardkeep.gate.memory import Memory
from wardkeep.gate.own_thread import in_own_thread
from wardkeep.gate.prediction import is_flat, predict, predict_plain_read
from wardkeep.gate.pushed_secrets import objections_to_pushes
from wardkeep.gate.reviewers import Reviewers
from wardkeep.home import Home
from wardkeep.model import Call, Effect, Verdict
from wardkeep.policy_files.loading import PolicyFiles
from wardkeep.sessions import dataflow, limits
from wardkeep.sessions.state import Session
from wardkeep.sessions.taint import Taint
from wardkeep.store import Store

_MAX_INLINE_CHARACTERS = 1024


class Assessor:
    def __init__(self, home: Home, store: Store, policies: PolicyFiles) -> None:
        self.contexts = Contexts(home, policies)
        self.memory = Memory(store)
        self.reviewers = Reviewers(home)
        self._remembered = Remembered(self.memory.grants, self.memory.denials, self.memory.paid_resources)

    async def examine(self, arrival: Arrival) -> Examination:
        """The slow half: look at the machine as it is now, and at what the session has read."""
        call, session = arrival.call, arrival.session
        # What came in before this call counts for it: a server's tools, and the session's results.
        await self.memory.pins.settled()
        await self.memory.results.settled(session)
        context = await self.contexts.of(call.origin, session.roots)
        effects = predict_plain_read(call, context) or await self._predict(call, session, context)
        examination = Examination(arrival, context, effects)
        if isinstance(line := call.arguments.get("command"), str):
            examination = await self._with_exports(examination, line)
        if _needs_a_closer_look(examination):
            async with self.memory.results.turn(session):
                examination = await self._with_modules(examination)
                examination = await self._with_redaction(examination)
                examination = await _with_flow(examination)
                examination = await _with_pushed_secrets(examination)
        return with_charges(examination)

    async def examine_again(self, before: Examination) -> Examination:
        """After a wait, in which the world may have changed. The judge is not asked twice."""
        fresh = await self.examine(before.arrival)
        return replace(
            fresh,
            judge_says=before.judge_says,
            why_unsaved=before.why_unsaved,
            has_unsaved_outputs=before.has_unsaved_outputs,
        )

    def assess(self, examination: Examination, consent: Consent, device: DeviceState, now: float) -> Assessment:
        """The quick half: run every check, and see which questions are answered already. It changes nothing."""
        circumstances = Circumstances(self.memory.usage, self.memory.pins, self.memory.denials, device, now)
        findings = [finding for check in CHECKS for finding in check(examination, circumstances)]
        return assess(examination, findings, consent, self._remembered, device)

    async def try_out(self, call: Call, device: DeviceState) -> Verdict:
        """Both halves, with nothing done about the verdict."""
        session = self.memory.sessions.of(call.origin)
        examination = await self.examine(Arrival(call, fingerprint(call), session, session.trail.next_number()))
        return self.assess(examination, NOT_ASKED, device, time.time()).verdict

    async def _predict(self, call: Call, session: Session, context: CallContext) -> tuple[Effect, ...]:
        definition = self.memory.pins.definition(call.server, call.tool)
        history = partial(self.memory.provenance.history, session)
        return await predict(call, context, definition, session, history)

    async def _with_exports(self, examination: Examination, line: str) -> Examination:
        """The shell may or may not have kept what earlier calls exported, so the call is judged both ways."""
        call, session, context = examination.call, examination.session, examination.context
        if session.exports and any(effect.kind.startswith("db.") for effect in examination.effects):
            origin = replace(call.origin, env=call.origin.env | session.exports)
            if_kept = await self._predict(replace(call, origin=origin), session, context)
            more = [effect for effect in if_kept if effect.kind.startswith("db.")]
            known = examination.effects
            examination = replace(examination, effects=(*known, *(effect for effect in more if effect not in known)))
        if not may_export(line):
            return examination
        env = context.env._replace(allowance=FULL)
        exports = await in_own_thread(session.id, partial(exports_after, env, call.origin, line, session.exports))
        return replace(examination, exports=exports)

    async def _with_modules(self, examination: Examination) -> Examination:
        if not examination.policy.has_reviewers:
            return examination
        said = await asyncio.to_thread(self.reviewers.ask_modules, examination, examination.session.view())
        return replace(examination, modules_say=said)

    async def _with_redaction(self, examination: Examination) -> Examination:
        session = examination.session
        if not (examination.policy.redacting or session.taint.placeholders):
            return examination
        plan = await asyncio.to_thread(redaction.plan, examination, session.view())
        session.add_taint(Taint(placeholders=plan.placeholders))
        effects = examination.effects
        if plan.arguments:
            # In a path, a placeholder names another file, and to an inner shell it is a wildcard.
            redacted = replace(examination.call, arguments=plan.arguments)
            known = {"", *(effect.path for effect in effects)}
            then = await self._predict(redacted, session, examination.context)
            effects += tuple(effect for effect in then if effect.path not in known)
        return replace(examination, redaction=plan, effects=effects)


def with_charges(examination: Examination) -> Examination:
    """With what it would take from the policy's limits. A second crossing was counted at the first."""
    if examination.arrival.first_crossing or examination.kinds.isdisjoint(examination.policy.limited_kinds):
        return examination
    charges = tuple(limits.charges(examination.policy.limits, examination.subjects))
    return replace(examination, charges=charges) if charges else examination


def _needs_a_closer_look(examination: Examination) -> bool:
    policy, taint = examination.policy, examination.session.taint
    if policy.has_reviewers or policy.redacting or taint.placeholders:
        return True
    return not dataflow.is_plain(examination.effects, taint, policy, examination.context.places)


async def _with_flow(examination: Examination) -> Examination:
    session, policy, places = examination.session, examination.policy, examination.context.places
    if dataflow.is_plain(examination.effects, session.taint, policy, places):
        return examination
    tracer = dataflow.Tracer(examination.subjects, examination.arguments, session.view(), policy, places)
    number, values = examination.arrival.number, examination.call.arguments.values()
    is_quick = is_flat(values) and _characters_in(values) <= _MAX_INLINE_CHARACTERS
    flow = tracer.trace(number) if is_quick else await asyncio.to_thread(tracer.trace, number)
    # A refused call joins the trail too: trying is evidence. One that is only looked at will come again.
    pausing = examination.call.pausing
    if flow.step and flow.step.is_notable and not (pausing and pausing.only_asks):
        session.trail.add(flow.step, policy.settings.evasion.window)
    return replace(examination, flow=flow)


async def _with_pushed_secrets(examination: Examination) -> Examination:
    session, flow = examination.session, examination.flow
    if not (session.taint.secrets and any(effect.push for effect in examination.effects)):
        return examination
    found = await in_own_thread(session.id, partial(objections_to_pushes, examination, session.view()))
    return replace(examination, flow=flow._replace(findings=(*flow.findings, *found)))


def _characters_in(values: Iterable[object]) -> int:
    return sum(len(value) for value in values if isinstance(value, str))
