"""Sums up what the checks found as one verdict, in words for the person and the agent."""

from collections.abc import Sequence

from wardkeep.effects.describe import describe
from wardkeep.gate.examination import Examination
from wardkeep.gate.masking import masked_effect, without_fragments
from wardkeep.model import Author, Effect, Flag, Ruling, Verdict
from wardkeep.policy.layers import strictest
from wardkeep.privacy.secrets import mask

MAX_EFFECTS_SHOWN = 100


def sum_up(examination: Examination, rulings: Sequence[Ruling], flags: Sequence[Flag], *, enforced: bool) -> Verdict:
    top = strictest(rulings)
    if top.author == "nobody" and not flags:  # Most calls, about which there is nothing to say.
        effects = shown_effects(examination)
        return Verdict(
            decision="allow", rule=top.rule, author=top.author, reason="", effects=effects, enforced=enforced
        )
    fragments = examination.flow.fragments
    deciding = _deciding(top, rulings)
    deeds = [without_fragments(ruling.effect, fragments) for ruling in deciding if ruling.effect]
    what = f"{describe(deeds, examination.context.places)}." if deeds else ""
    # One yes answers all of these, so none may hide behind another.
    doubts = [ruling.because for ruling in deciding if ruling.decision == "ask" and ruling.needs_own_consent]
    remarks = {flag.name: flag.remark for flag in flags}
    sentences = (what, *dict.fromkeys([top.because, *doubts]), *remarks.values())
    return Verdict(
        decision=top.decision,
        rule=top.rule,
        author=top.author,
        reason=mask(" ".join(filter(None, sentences))),
        because=mask(top.because),
        deed=mask(" ".join(sentence for sentence in sentences if sentence and sentence != top.because)),
        instead=top.instead,
        effects=shown_effects(examination, deeds),
        asks=tuple(deciding) if top.decision == "ask" else (),
        flags=tuple(remarks),
        enforced=enforced,
    )


def shown_effects(examination: Examination, deciding: Sequence[Effect] = ()) -> tuple[Effect, ...]:
    effects = examination.effects
    if len(effects) > MAX_EFFECTS_SHOWN:
        # Those that decided come first, so that cutting the list never drops them.
        effects = (*deciding, *effects)[:MAX_EFFECTS_SHOWN]
    return tuple(masked_effect(effect, examination.flow.fragments) for effect in effects)


def refusal(rule: str, because: str, instead: str = "", author: Author = "check") -> Verdict:
    """For a call that could not be taken through the checks."""
    return Verdict(decision="deny", rule=rule, reason=mask(because), instead=instead, author=author)


def refusal_text(verdict: Verdict) -> str:
    """What the agent is told."""
    return f'Wardkeep refused this call (rule "{verdict.rule}"). {verdict.reason} {verdict.instead}'.strip()


def _deciding(top: Ruling, rulings: Sequence[Ruling]) -> list[Ruling]:
    """The rulings that the verdict speaks of. A refusal gives one reason; a question has to show them all."""
    if top.author in ("nobody", "lock"):
        return []
    alike = [ruling for ruling in rulings if ruling.decision == top.decision]
    if top.decision == "deny":
        return [ruling for ruling in alike if ruling.rule == top.rule]
    return alike
