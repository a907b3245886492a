"""Which of a call's questions are answered already. Nothing here ever lifts a denial.

In this order, a question is answered by the person's yes to this very call, by a standing grant, by what was asked at
the call's first crossing, or by a stand-in for the person. Those are a session's right to stop what it started, a
snooze, `away`, and undo, where the policy lets a saved loss go ahead when nobody answers.
No stand-in answers for a team's rule, or against the person's no.
"""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from wardkeep.approvals.away import Away, covering
from wardkeep.approvals.denials import Denials
from wardkeep.approvals.grants import Grant, Grants, loses_no_more
from wardkeep.gate.askers import asker_of
from wardkeep.gate.checks import DeviceState
from wardkeep.gate.examination import Examination
from wardkeep.gate.masking import masked_ruling
from wardkeep.gate.paid_resources import PaidResources
from wardkeep.gate.verdicts import sum_up
from wardkeep.gate.writing import is_saved_addition
from wardkeep.model import ApproverKind, Call, Finding, Flag, Loss, Ruling, Trait, Verdict
from wardkeep.policy.layers import strictest
from wardkeep.privacy.secrets import mask

# What these do is more than the loss of content, so a copy does not make up for them.
_BEYOND_UNDO: frozenset[Trait] = frozenset({"startup", "privileged", "unresolved", "opaque", "unread"})


class Consent(NamedTuple):
    """What the person has been asked about this very call, and has said."""

    question: str = ""
    """The number of the latest question."""
    channel: str = ""
    """Where they answered it."""
    grants: tuple[Grant, ...] = ()
    is_left_to_undo: bool = False
    """Nobody answered, and the policy allows what can be saved."""
    refusal: Verdict | None = None
    """They said no, or did not answer."""


NOT_ASKED = Consent()


class Assessment(Struct, frozen=True):
    verdict: Verdict
    asks: Sequence[Ruling] = ()
    """Every question that the call raised, answered or not."""
    grants: Sequence[Grant] = ()
    granted: Sequence[Ruling] = ()
    """The grants that answer some of those, and the ones that they answer."""
    is_away: bool = False
    """Whether the person has said that nobody will answer."""
    may_be_left_to_undo: bool = False
    """Whether undo could answer for the person, if the policy lets it and nobody else does."""
    ending: str = ""
    """Why refusing the call also ends its session."""

    @property
    def needs_answer(self) -> bool:
        return self.verdict.decision == "ask" and self.verdict.enforced


class Remembered(NamedTuple):
    """What earlier calls and answers have left."""

    grants: Grants
    denials: Denials
    paid_resources: PaidResources


def assess(
    examination: Examination, findings: Sequence[Finding], consent: Consent, remembered: Remembered, device: DeviceState
) -> Assessment:
    rulings = [finding for finding in findings if isinstance(finding, Ruling)]
    flags = [finding for finding in findings if isinstance(finding, Flag)]
    enforced = examination.policy.is_enforced
    if not enforced and (binding := [ruling for ruling in rulings if ruling.binding]):
        rulings, enforced = binding, True
    decision = strictest(rulings).decision
    if decision == "allow":
        return Assessment(sum_up(examination, rulings, flags, enforced=enforced))
    if decision == "deny":
        denials = [ruling for ruling in rulings if ruling.decision == "deny"]
        return Assessment(sum_up(examination, denials, flags, enforced=enforced), ending=_ending(denials))
    asks = [masked_ruling(ruling, examination.flow.fragments) for ruling in rulings if ruling.decision == "ask"]
    asker = asker_of(examination.arrival)
    was_denied = remembered.denials.stands_against_call(asker)
    standing = [] if was_denied else remembered.grants.applying_to(asker)
    used, left = _apply_grants([*consent.grants, *standing], examination.call, asks)
    granted = [ask for ask in asks if ask not in left] if used else []
    absences = covering(device.absences, asker.project)
    kind: ApproverKind | None = None
    approver = ""
    may_be_left_to_undo = False
    if not left:
        kind = "person" if consent.channel else "grant"
        approver = consent.channel or f"grant {used[0].id}"
    elif enforced:
        left, kind = _apply_first_crossing(left, examination)
        needs_person = was_denied or any(ask.binding for ask in left) or remembered.denials.stands_against_loss(left)
        if not (kind or needs_person):
            others = [ask for ask in left if not remembered.paid_resources.is_own_stop(ask, examination)]
            kind = _stand_in(others, consent, absences, is_snoozed=device.is_snoozed) if others else "own"
            may_be_left_to_undo = all(map(undo_covers, others))
    verdict = sum_up(examination, left or asks, flags, enforced=enforced)
    if kind:
        verdict = replace(verdict, decision="allow", asks=(), approver=approver or kind, answered_by=kind)
    return Assessment(verdict, asks, used, granted, is_away=bool(absences), may_be_left_to_undo=may_be_left_to_undo)


def undo_covers(ask: Ruling) -> bool:
    """Whether a saved copy can answer for this loss. A rule that someone wrote wants a person's answer."""
    return ask.author == "profile" and bool(ask.effect and ask.effect.loss) and can_be_undone(ask)


def can_be_undone(ask: Ruling) -> bool:
    """Whether it asks about a loss that can be wholly saved, or about a file that undo can remove again."""
    effect = ask.effect
    if not effect or not effect.traits.isdisjoint(_BEYOND_UNDO):
        return False
    return effect.loss.complete if effect.loss else is_saved_addition(effect)


def _apply_grants(grants: Iterable[Grant], call: Call, asks: list[Ruling]) -> tuple[list[Grant], list[Ruling]]:
    """The grants that answer some of the asks, and the asks that are left."""
    used = []
    for grant in grants:
        left = grant.uncovered(call, asks)
        if len(left) < len(asks):
            used.append(grant)
            asks = left
    return used, asks


def _apply_first_crossing(asks: list[Ruling], examination: Examination) -> tuple[list[Ruling], ApproverKind | None]:
    """The asks to speak of, and whether they were all put when the call came before."""
    first = examination.arrival.first_crossing
    if not first:
        return asks, None
    left = [ask for ask in asks if not _was_asked(ask, first.answered)]
    return (left, None) if left else (asks, "earlier")


def _stand_in(
    asks: list[Ruling], consent: Consent, absences: Sequence[Away], *, is_snoozed: bool
) -> ApproverKind | None:
    """What answers all of these in the person's place, if anything does."""
    if absences:  # It outranks a snooze, which was meant for while the person watched.
        has_cap = any(away.cap for away in absences)
        return "away" if all(_runs_while_away(ask, has_cap=has_cap) for ask in asks) else None
    # What was not read is asked about even in a snooze, or padding would get any command through.
    if is_snoozed and not any(ask.effect and "unread" in ask.effect.traits for ask in asks):
        return "snooze"
    # Asked afresh: while the question waited, the files may have outgrown what undo can save.
    if consent.is_left_to_undo and all(map(undo_covers, asks)):
        return "undo"
    return None


def _runs_while_away(ask: Ruling, *, has_cap: bool) -> bool:
    """Spending that does not fit the cap has raised an ask of its own, which this does not answer."""
    effect = ask.effect
    if ask.author != "profile" or not effect or not effect.traits.isdisjoint(_BEYOND_UNDO):
        return False
    if effect.kind == "money.spend":
        return has_cap
    return can_be_undone(ask)


def _was_asked(ask: Ruling, answered: Iterable[Ruling]) -> bool:
    """Two doors can spell one effect differently, so the rule and the loss are what must be the same."""
    loss = _loss_of(ask)
    return any(ask.rule == other.rule and loses_no_more(loss, _loss_of(other), is_same_call=True) for other in answered)


def _loss_of(ruling: Ruling) -> Loss:
    return (ruling.effect and ruling.effect.loss) or Loss()


def _ending(denials: Iterable[Ruling]) -> str:
    for denial in denials:
        if denial.ends_session:
            return mask(f'Rule "{denial.rule}" ended this session. {denial.because}'.strip())
    return ""
