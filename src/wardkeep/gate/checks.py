"""The gate's checks: one list, which every door and every command runs.

A check reads an examined call and yields rulings and flags. It is quick and changes nothing, so it can be run again
after every wait. The strictest ruling decides, so no check can loosen another, and their order only sets the order of
words in a verdict. A check that raises, or whose module or file cannot be loaded, ends the call in a refusal.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence

from msgspec import Struct

from wardkeep import globs
from wardkeep.approvals.away import Away, covering
from wardkeep.approvals.denials import Denials
from wardkeep.gate import requirements
from wardkeep.gate.examination import Examination
from wardkeep.gate.pins import Pins
from wardkeep.gate.spending import spending_of
from wardkeep.model import Effect, Finding, Ruling
from wardkeep.quantities import byte_count, spell_size
from wardkeep.sessions.limits import Usage


class DeviceState(Struct, frozen=True):
    """What holds for every call on this device for the time being."""

    is_locked: bool = False
    is_snoozed: bool = False
    has_lease: bool = True
    absences: Sequence[Away] = ()


class Circumstances(Struct, frozen=True):
    usage: Usage
    pins: Pins
    denials: Denials
    device: DeviceState
    now: float


Check = Callable[[Examination, Circumstances], Iterable[Finding]]


def lock(_: Examination, circumstances: Circumstances) -> Iterator[Finding]:
    if circumstances.device.is_locked:
        instead = "Stop, and tell the user; they can run `wardkeep unlock`."
        yield Ruling("deny", "locked", "Wardkeep is locked.", instead, author="lock", binding=True)


def guard(examination: Examination, _: Circumstances) -> Iterator[Finding]:
    """No rule lifts this. `protection` says which effects have the trait."""
    because = "No call may change Wardkeep or switch it off."
    instead = "Tell the user what you need; they can make the change themselves."
    for effect in examination.effects:
        if "guard" in effect.traits:
            yield Ruling("deny", "guard", because, instead, effect)


def policy(examination: Examination, _: Circumstances) -> Iterator[Finding]:
    for subject in examination.subjects:
        yield from examination.policy.rule_on(subject)


def limits(examination: Examination, circumstances: Circumstances) -> Iterator[Finding]:
    for charge in examination.charges:
        if objection := circumstances.usage.objection(charge, examination.session.id, circumstances.now):
            yield objection


def lease(examination: Examination, circumstances: Circumstances) -> Iterator[Finding]:
    if circumstances.device.has_lease or not examination.policy.settings.evidence.require_lease:
        return
    binding = any(team.evidence.require_lease for team in examination.policy.teams)
    yield from requirements.without_lease(examination, binding=binding)


def required_confinement(examination: Examination, _: Circumstances) -> Iterable[Finding]:
    if not examination.policy.requires_confinement:
        return ()
    return requirements.without_confinement(examination, binding=examination.policy.team_requires_confinement)


def routed_task(examination: Examination, _: Circumstances) -> Iterator[Finding]:
    if not (routed := examination.call.routed):
        return
    effect = Effect("process.run", routed.target)
    if routed.route == "BLOCKED":
        yield Ruling("deny", "task-blocked", routed.because, effect=effect)
    else:
        yield Ruling("ask", "task-confirm", routed.because, effect=effect)


def ended_session(examination: Examination, _: Circumstances) -> Iterator[Finding]:
    if because := examination.session.ended:
        # Only a Wasm module ends a session, so a team that has one may have ended this.
        binding = any(team.wasm for team in examination.policy.teams)
        yield Ruling("deny", "session-ended", because, "Stop, and tell the user.", binding=binding)


def unconfined_server(examination: Examination, _: Circumstances) -> Iterator[Finding]:
    """It began before the policy named it, or when confinement could not start."""
    call, named = examination.call, examination.policy.settings.confine.servers
    if not named or call.origin.door != "mcp-stdio" or call.origin.confined or call.origin.is_nested:
        return
    if globs.any_of(named).matches(call.server):
        because = "The policy has this server confined, but it is running unconfined."
        yield Ruling("deny", "not-confined", because, "Tell the user to run `wardkeep doctor`, and restart the server.")


def changed_tools(examination: Examination, circumstances: Circumstances) -> Iterable[Finding]:
    return circumstances.pins.objections(examination.call)


def wasm_modules(examination: Examination, _: Circumstances) -> Iterable[Finding]:
    return examination.modules_say


def redaction(examination: Examination, _: Circumstances) -> Iterable[Finding]:
    return examination.redaction.findings


def data_flow(examination: Examination, _: Circumstances) -> Iterable[Finding]:
    """Secrets, boundaries, chains and evasion."""
    return examination.flow.findings


def judge(examination: Examination, _: Circumstances) -> Iterable[Finding]:
    return examination.judge_says


def standing_no(examination: Examination, circumstances: Circumstances) -> Iterator[Finding]:
    """Files that are deleted by name would otherwise pass unasked, right after a no to deleting their folder."""
    for effect in examination.effects:
        is_asked_anyway = "only-copy" in effect.traits or "workspace" not in effect.traits
        if effect.loss and not is_asked_anyway and circumstances.denials.protects(effect):
            yield Ruling("ask", "said-no", "The user has said no to losing that.", effect=effect, author="profile")


def cap_while_away(examination: Examination, circumstances: Circumstances) -> Iterator[Finding]:
    """It also holds for what a rule or a grant allows. A second crossing was charged at the first."""
    absences = circumstances.device.absences
    if not absences or examination.arrival.first_crossing or not (spending := spending_of(examination)):
        return
    for away in covering(absences, examination.session.project):
        if because := away.objection_to(spending):
            effect = next(effect for effect in examination.effects if effect.kind == "money.spend")
            yield Ruling("ask", "away-cap", because, effect=effect, needs_own_consent=True, about="cap")


def room_for_undo(examination: Examination, _: Circumstances) -> Iterator[Finding]:
    """A loss that would pass because it is saved needs a yes if it cannot be."""
    why = why_no_undo(examination)
    if not why:
        return
    for effect in examination.effects:
        if effect.loss and (effect.loss.may_be_final or examination.has_unsaved_outputs):
            yield Ruling("ask", "cannot-undo", f"No copy can be kept for undo: {why}.", effect=effect)


def why_no_undo(examination: Examination) -> str:
    """Why what the call would lose cannot all be saved, if that is known."""
    if examination.why_unsaved or not examination.loses:
        return examination.why_unsaved
    losses = [effect.loss for effect in examination.effects if effect.loss]
    if not all(loss.complete for loss in losses):
        return "there is more than can be counted"
    size, cap = sum(loss.size for loss in losses), examination.policy.settings.undo.max_size
    return f"it takes {spell_size(size)}, and undo.max_size is {cap}" if size > byte_count(cap) else ""


CHECKS: tuple[Check, ...] = (
    lock,
    guard,
    policy,
    limits,
    lease,
    required_confinement,
    routed_task,
    ended_session,
    unconfined_server,
    changed_tools,
    wasm_modules,
    redaction,
    data_flow,
    judge,
    standing_no,
    cap_while_away,
    room_for_undo,
)
