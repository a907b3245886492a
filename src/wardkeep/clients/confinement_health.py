"""What `doctor`, `status` and the dashboard say about confinement."""

import sys
from typing import NamedTuple

from wardkeep.client_table import clients
from wardkeep.clients import confining, nested
from wardkeep.clients.config import Config
from wardkeep.clients.wiring import Wiring
from wardkeep.confine import tiers
from wardkeep.confine.marks import Marks
from wardkeep.confine.tiers import Offer, Wish
from wardkeep.errors import InputError
from wardkeep.home import Home
from wardkeep.policy_files.loading import own_policy_in_force
from wardkeep.store import read_only_store


class Standing(NamedTuple):
    """How far one client's commands are confined."""

    held: str = ""
    """What confinement holds them to. Empty if they are not confined."""
    not_held: tuple[str, ...] = ()
    faults: tuple[tuple[str, str], ...] = ()
    """Each with its fix."""
    offer: str = ""
    """What the person could do for more, though nothing is wrong."""


def wish_in(home: Home) -> Wish:
    """The tier of confinement that the user's policy asks for."""
    try:
        return own_policy_in_force(home).settings.confine.tier
    except InputError:
        return "best"  # A bad policy is reported elsewhere, and refuses every call.


def standing_of(wiring: Wiring, name: str, offer: Offer | None = None) -> Standing:
    """`offer` is one that has passed the self-test. By default the kernel is only probed."""
    if name not in confining.shells() or sys.platform == "win32":
        return Standing()
    offer = offer or tiers.enclosing_offer() or tiers.probe(wish_in(wiring.home))
    if name not in confining.confined_clients(wiring.receipts):
        return Standing(offer=invitation(offer, f" --client {name}"))
    faults = list(confining.obstacles(name, wiring.home, wiring.site))
    if not offer.tier:
        fix = f"{offer.remedy}, or `wardkeep init --no-confine`"
        faults.append((f"every one is refused, since {offer.cause}", fix))
    sandboxed = _under_own_sandbox(wiring, name)
    if not (faults or sandboxed) and name in _seen_unconfined(wiring.home):
        faults.append(("the latest was seen to run unconfined", f"restart {clients()[name].title}"))
    if faults:
        return Standing(faults=tuple(faults))
    better = f"For the full tier, {offer.remedy} ({offer.cause})" if offer.cause else ""
    not_held = tuple(filter(None, (*offer.not_held, sandboxed)))
    return Standing(f"Commands, by confinement ({offer.tier} tier): {offer.held}", not_held, offer=better)


def invitation(offer: Offer, options: str = "") -> str:
    command = f"run `wardkeep init --confine{options}`"
    if not offer.tier:
        return f"Commands run unconfined, and {offer.cause}; {offer.remedy}, and then {command}"
    return f"Commands run unconfined; to confine them, {command}"


def _under_own_sandbox(wiring: Wiring, name: str) -> str:
    """What that means for confinement, if the client's settings have it on."""
    sandbox = confining.shells()[name].own_sandbox
    if not sandbox:
        return ""
    found = (nested.at(Config.read(path).data, tuple(sandbox.key.split("."))) for path in wiring.settings_files(name))
    values = [value for value in found if value is not None]
    is_on = values[-1] not in sandbox.off if values else sandbox.by_default
    return f"while {clients()[name].title}'s own sandbox is on, {sandbox.then}" if is_on else ""


def _seen_unconfined(home: Home) -> dict[str, float]:
    with read_only_store(home) as store:
        return Marks(store).unconfined
