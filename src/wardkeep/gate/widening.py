"""The question that follows a refusal, and the grants that come of it. Only these widen a plan beyond its verdict."""

import time
from collections.abc import Iterable

from wardkeep.approvals.grants import Grant
from wardkeep.approvals.questions import Question
from wardkeep.confine.refusals import Refusal
from wardkeep.effects.places import Places
from wardkeep.gate.pending_commands import PendingCommand
from wardkeep.model import Call, Effect, Kind, Ruling, Trait
from wardkeep.policy.matching import Subject
from wardkeep.privacy.secrets import mask
from wardkeep.visible import visible

SHOWN_SECONDS = 120
"""No call waits for this question, so this is only how long a dialog stays."""
_RULE = "confinement"
_BECAUSE = "The path comes from the command's own output, which may be untrue."


def granted_for(places: Places, grants: Iterable[Grant]) -> dict[str, tuple[Grant, list[Ruling]]]:
    """Of these grants, by their ids, those that widen this project's plans."""
    found = {}
    for grant in grants:
        asks = [
            ask
            for ask in grant.shown
            if ask.about == "widening" and ask.effect and ask.effect.source == _project(places)
        ]
        if asks:
            found[grant.id] = grant, asks
    return found


def question_after(pending: PendingCommand, refusals: list[Refusal]) -> Question | None:
    """About the first refused path that a person may open."""
    places = pending.context.places
    effects = (_effect(refusal, places) for refusal in refusals if refusal.path)
    effect = next((effect for effect in effects if _may_be_opened(effect, pending)), None)
    if not (effect and pending.asker):
        return None
    verb = "write to" if effect.kind == "file.write" else "read"
    project = places.from_home(effect.source) or "no project"
    deed = mask(visible(f"Lets commands in {project} {verb} {places.from_home(effect.path)}, which one was refused."))
    because = f"What is written there runs later. {_BECAUSE}" if "startup" in effect.traits else _BECAUSE
    now = time.time()
    return Question(
        call=pending.call,
        fingerprint=pending.asker.fingerprint,
        session=pending.session,
        client=pending.origin.client,
        project=pending.asker.project,
        asker=pending.asker,
        server="",
        tool=pending.tool,
        arguments={"command": mask(pending.command)},
        cwd=pending.cwd,
        pid=pending.origin.pid,
        rule=_RULE,
        reason=f"{deed} {because}",
        because=because,
        deed=deed,
        asks=(Ruling("ask", _RULE, because, effect=effect, about="widening"),),
        asked_at=now,
        waits_until=now + SHOWN_SECONDS,
    )


def _project(places: Places) -> str:
    return "".join(places.workspace[:1])


def _effect(refusal: Refusal, places: Places) -> Effect:
    kind: Kind = "file.write" if refusal.deed == "write" else "secret.read"
    traits = frozenset[Trait](["startup"] if "startup" in places.labels(refusal.path) else [])
    return Effect(kind, refusal.path, refusal.path, traits=traits, source=_project(places))


def _may_be_opened(effect: Effect, pending: PendingCommand) -> bool:
    """Never a part of the guard, a vital folder, or what one of the user's own rules denies."""
    context, path = pending.context, effect.path
    labels, protected = context.places.labels(path), context.places.protected
    if labels & {"guard", "client-config", "vital"} or protected.is_wired(path) or protected.is_under(path):
        return False
    subject = Subject(Call(tool=pending.tool, origin=pending.origin), effect, context.resolvers)
    rulings = (found for found in context.policy.rule_on(subject) if isinstance(found, Ruling))
    return not any(ruling.decision == "deny" and ruling.author == "rule" for ruling in rulings)
