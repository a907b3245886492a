"""The part of `init` that decides which clients are to be confined."""

import sys
from typing import TYPE_CHECKING

from wardkeep.cli.output import remark, say
from wardkeep.errors import InputError, UnavailableError

if TYPE_CHECKING:
    from wardkeep.clients.wiring import Wiring


def choose_confinement(wiring: "Wiring", names: list[str], wanted: bool | None) -> dict[str, bool]:
    """For each client, on or off. One that is left out stays as it is. Nothing is written yet."""
    from wardkeep.clients import confinement_health, confining, self_test

    able = [name for name in names if name in confining.shells()]
    if wanted is False:
        return dict.fromkeys(able, False)
    if wanted and not able:
        raise InputError(f"--confine is for {', '.join(confining.shells())}; for others, see `wardkeep run --help`")
    if not able or not (wanted or sys.platform == "linux"):
        return {}
    offer = self_test.tested_offer(confinement_health.wish_in(wiring.home))
    if not offer.tier and wanted:
        raise UnavailableError(f"commands cannot be confined: {offer.cause}; {offer.remedy}")
    if not offer.tier:
        remark(("Commands cannot be confined: ", "yellow"), f"{offer.cause}; {offer.remedy}.")
        return {}
    say("Commands will be confined, in the ", (offer.tier, "bold"), " tier; --no-confine leaves that off.")
    return {name: True for name in able if _is_free(wiring, name, must_be=bool(wanted))}


def _is_free(wiring: "Wiring", name: str, *, must_be: bool) -> bool:
    from wardkeep.clients import confining

    try:
        taken = confining.taken_by_user(name, wiring.home, wiring.site)
    except InputError:
        return False  # The file is reported when its turn comes to be wired.
    problem = f"confinement needs {taken}, which holds a setting of your own; remove that, and run this again"
    if taken and must_be:
        raise InputError(problem)
    if taken:
        remark(("Not confined: ", "yellow"), f"{problem}.")
    return not taken
