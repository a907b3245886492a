"""The part of `wardkeep status` that is about confinement."""

import os
import sys
from collections.abc import Iterator

from wardkeep.clients import confinement_health, confining
from wardkeep.clients.wiring import Wiring
from wardkeep.confine import tiers
from wardkeep.confine.tiers import Offer
from wardkeep.errors import InputError
from wardkeep.home import Home
from wardkeep.ipc.status import ConfinementStatus

Notes = list[tuple[str, str]]


def confinement_status(home: Home) -> tuple[ConfinementStatus, Notes]:
    try:
        wiring = Wiring(home, os.path.expanduser("~"))
        offer = tiers.enclosing_offer() or tiers.probe(confinement_health.wish_in(home))
        confined = sorted(confining.confined_clients(wiring.receipts))
        notes = list(_notes(wiring, confined, offer))
    except InputError as error:
        return ConfinementStatus(), [("problem", str(error))]
    status = ConfinementStatus(
        clients=confined, tier=offer.tier, held=offer.held, not_held=offer.not_held, remedy=offer.remedy
    )
    return status, notes


def _notes(wiring: Wiring, confined: list[str], offer: Offer) -> Iterator[tuple[str, str]]:
    faults = {name: confinement_health.standing_of(wiring, name, offer).faults for name in confined}
    for name in confined:
        yield from (("problem", f"{name}'s commands: {what}; {fix}") for what, fix in faults[name])
    if sound := [name for name in confined if not faults[name]]:
        yield "confined", f"{', '.join(sound)}, in the {offer.tier} tier: {offer.held}"
        if offer.not_held:
            yield "not held", "; ".join(offer.not_held)
        if offer.cause:
            yield "full tier", f"{offer.cause}; {offer.remedy}"
    wired = {receipt.client for receipt in wiring.receipts.files.values()}
    left = sorted(wired.intersection(confining.shells()).difference(confined))
    if left and sys.platform != "win32":
        yield "unconfined", f"{', '.join(left)}. {confinement_health.invitation(offer)}"
