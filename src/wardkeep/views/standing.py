"""What is guarded and enforced in one folder, now. It only reads files, so it is true with the daemon stopped too."""

import os

from msgspec import Struct

from wardkeep.approvals.away import current_absences
from wardkeep.approvals.switches import Switches
from wardkeep.clients import health
from wardkeep.clients.wiring import Wiring
from wardkeep.comply.enforcement import door_in_use
from wardkeep.errors import InputError
from wardkeep.home import Home, near_home
from wardkeep.policy.evaluate import Policy
from wardkeep.policy_files.loading import PolicyFiles
from wardkeep.quantities import spell_duration
from wardkeep.store import read_only_store

NONE_GUARDED = "No client is guarded"


class Lapse(Struct, frozen=True):
    """A way in which a client's calls can go round the gate."""

    client: str
    title: str
    what: str
    fix: str
    was_wired: bool
    """False for a client that the person may have left out on purpose."""


class Guarding(Struct, kw_only=True):
    guarded: list[str] = []
    """The titles of the clients whose settings have nothing wrong."""
    partly_guarded: list[str] = []
    lapses: list[Lapse] = []
    door_in_use: str = ""
    """Where no client is guarded, a door that was set up by hand and has had a call lately."""
    why_unknown: str = ""
    """Empty unless the list of what was wired cannot be read."""

    @property
    def guards_nothing(self) -> bool:
        return not (self.guarded or self.partly_guarded or self.door_in_use or self.why_unknown)

    @property
    def alarms(self) -> list[str]:
        """The warnings that every view must show."""
        if self.why_unknown:
            return [f"What is guarded cannot be told: {self.why_unknown}."]
        broken = [_in_words(lapse) for lapse in self.lapses if lapse.was_wired]
        if not self.guards_nothing:
            return broken
        return [f"{NONE_GUARDED}, so clients' calls are not judged or recorded. Run `wardkeep init`.", *broken]


def _in_words(lapse: Lapse) -> str:
    return f"{lapse.title} is not guarded as it was. {lapse.what}; {lapse.fix}."


def guarding_in(home: Home, project: str, *, looks_for_doors: bool = True) -> Guarding:
    """With no project, only the person's own settings count."""
    guarding = Guarding()
    try:
        wiring = Wiring(home, os.path.expanduser("~"), project or None)
    except InputError as error:
        return Guarding(why_unknown=str(error))
    wired = {receipt.client for receipt in wiring.receipts.files.values()}
    present = wiring.site.present()
    # A client whose settings were deleted whole no longer looks present.
    for name in dict.fromkeys([*present, *sorted(wired)]):
        found = health.health_of(wiring, name)
        if found.fixes:
            lapse = Lapse(name, found.title, "; ".join(found.unguarded), ", and ".join(found.fixes), name in wired)
            guarding.lapses.append(lapse)
        if found.guarded:
            (guarding.partly_guarded if found.fixes else guarding.guarded).append(found.title)
    if guarding.guards_nothing and looks_for_doors:
        guarding.door_in_use = door_in_use(home, set(present))
    return guarding


def policy_in(home: Home, project: str) -> Policy:
    """As the daemon would have it for a session in this project. Raises InputError if there is no good one."""
    roots = (project,) if project else ()
    with read_only_store(home) as store:
        return PolicyFiles(home, store, forgiving=True).in_force(os.path.expanduser("~"), roots, roots)


def absences_in(home: Home, project: str) -> list[str]:
    """Each `wardkeep away` that holds in a project, in words. With no project, all of them."""
    return [str(away) for away in current_absences(home) if not project or away.covers(project)]


def switch_note(home: Home) -> str:
    """Empty unless a lock or a snooze overrides the policy."""
    with read_only_store(home) as store:
        switches = Switches(store)
    if switches.locked:
        return "Wardkeep is locked: every call is refused until `wardkeep unlock`."
    if switches.snooze_left:
        return f"Snoozed: whatever would be asked about is allowed for another {spell_duration(switches.snooze_left)}."
    return ""


def bad_policy_note(error: InputError) -> str:
    return f"{error}. Every call is refused until that is mended."


def observing_note(policy: Policy) -> str:
    """Empty under a profile that enforces."""
    if policy.is_enforced:
        return ""
    source = near_home(policy.setters["profile"].name)
    return f"The profile is observe, by {source}: calls are recorded, and none is stopped."
