"""From a pending command to a launch. It looks at the disk, and may run in a thread."""

from collections.abc import Mapping
from functools import cache
from typing import NamedTuple

from wardkeep.confine import compiler, tiers
from wardkeep.confine.compiler import Order, Widening
from wardkeep.confine.launch import Launch
from wardkeep.confine.needs import Needs
from wardkeep.confine.plan import Plan
from wardkeep.confine.table import Locator
from wardkeep.confine.tiers import Offer
from wardkeep.confine.watch import Watch
from wardkeep.effects.analyser import runs_of
from wardkeep.effects.env import AnalysisEnv
from wardkeep.errors import UnavailableError
from wardkeep.gate.pending_commands import PendingCommand
from wardkeep.machine import workspace
from wardkeep.machine.disk import DISK

OBSERVING = "the profile is observe"
_probe_once = cache(tiers.probe)


class Planned(NamedTuple):
    launch: Launch
    why_not: str = ""
    """Why it runs unconfined, if it does. There is then no more."""
    plan: Plan | None = None
    locator: Locator | None = None
    watch: Watch | None = None


class Outlook(NamedTuple):
    tier: str = ""
    words: str = ""
    """Empty if confinement is on for no client."""


def outlook_for(pending: PendingCommand) -> Outlook:
    """What `plan_for` would come to. Nothing is made."""
    if not pending.context.confined_clients:
        return Outlook()
    offer = tiers.enclosing_offer() or _probe_once(pending.context.policy.settings.confine.tier)
    needs = compiler.needs_in(order_for(pending, {}, offer))
    if why_not := why_unconfined(pending, needs):
        return Outlook("", f"no, since {why_not}")
    if not offer.tier:
        return Outlook("", f"it would be refused, since {offer.cause}; {offer.remedy}")
    sentences = [f"{offer.tier} tier, in {', '.join(sorted(pending.context.confined_clients))}. Held: {offer.held}."]
    if offer.not_held:
        sentences.append(f"Not held: {'; '.join(offer.not_held)}.")
    if needs.withheld:
        sentences.append(f"Beside {', '.join(needs.strangers)}, no credentials go to {', '.join(needs.withheld)}.")
    return Outlook(offer.tier, " ".join(sentences))


def plan_for(pending: PendingCommand, variables: Mapping[str, str], offer: Offer) -> Planned:
    """Raises UnavailableError if the command is to be confined, and cannot be."""
    order = order_for(pending, variables, offer)
    needs = compiler.needs_in(order)
    if why_not := why_unconfined(pending, needs):
        return Planned(Launch(), why_not)
    if not offer.tier:
        raise UnavailableError(f"it cannot be confined: {offer.cause}; {offer.remedy}, or `wardkeep init --no-confine`")
    plan = compiler.compile_plan(order, needs)
    return Planned(tiers.launch_for(plan, offer), "", plan, order.locator, Watch(plan, order))


def why_unconfined(pending: PendingCommand, needs: Needs) -> str:
    policy = pending.context.policy
    if policy.is_enforced or policy.team_requires_confinement:
        return compiler.why_unconfined(pending.effects, needs)
    return OBSERVING


def order_for(pending: PendingCommand, variables: Mapping[str, str], offer: Offer) -> Order:
    context = pending.context
    env = AnalysisEnv(DISK, context.places, programs=context.tables.programs)
    runs = runs_of(env, pending.origin, pending.cwd, pending.command) if pending.command else []
    locator = Locator(context.places.home, variables)
    can_mount = offer.tier != "landlock"
    return Order(context.places, locator, pending.cwd, pending.effects, runs, _widening(pending), can_mount)


def _widening(pending: PendingCommand) -> Widening:
    settings, resolvers = pending.context.policy.settings.confine, pending.context.resolvers

    def located(names: tuple[str, ...]) -> list[str]:
        patterns = (pattern for name in names for pattern in resolvers.real_folders(name))
        return [path for pattern in patterns for path in workspace.matching(pattern) if _is_real(path)]

    def granted(kind: str) -> list[str]:
        effects = (ruling.effect for ruling in pending.granted if ruling.effect)
        return [effect.path for effect in effects if effect.kind == kind and _is_real(effect.path)]

    return Widening(
        writable=[*located(settings.writable), *granted("file.write")],
        readable=[*located(settings.readable), *granted("secret.read")],
        hidden=located(settings.hidden),
    )


def _is_real(path: str) -> bool:
    """A link that was made since must not stretch what the person allowed."""
    return DISK.real_path(path) == path
