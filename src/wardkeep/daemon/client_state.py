"""Which of an enrolled device's clients are guarded: what `doctor` finds in the user's own files.

A report is due twice a minute, and a client's settings can run to megabytes. So they are parsed again only when one of
the files that were read has changed, or anything else that the finding rests on.
"""

import os
from typing import NamedTuple

from wardkeep.client_table import clients
from wardkeep.clients import confinement_health, confining, health, launcher, managed
from wardkeep.clients.config import noting_reads
from wardkeep.clients.receipts import path_in
from wardkeep.clients.wiring import Wiring
from wardkeep.confine.tiers import Offer
from wardkeep.daemon.unguarded_work import enrolled_site
from wardkeep.errors import WardkeepError
from wardkeep.home import Home
from wardkeep.machine.disk import FileVersions, file_version


class ClientState(NamedTuple):
    """The fields mean what they do in a report."""

    guarded: tuple[str, ...] = ()
    unguarded: tuple[str, ...] = ()
    confined: tuple[str, ...] = ()
    uninstalled: bool = False


class _Finding(NamedTuple):
    state: ClientState
    files: FileVersions
    circumstances: object


class ClientWatch:
    def __init__(self, home: Home) -> None:
        self._home = home
        self._last: _Finding | None = None

    def state(self, offer: Offer, seen_unconfined: frozenset[str]) -> ClientState:
        """It blocks. A look that fails shows no client as guarded."""
        try:
            return self._current_finding(offer, seen_unconfined).state
        except (WardkeepError, OSError):
            return ClientState()

    def _current_finding(self, offer: Offer, seen_unconfined: frozenset[str]) -> _Finding:
        receipts_version = file_version(path_in(self._home))
        site = enrolled_site(self._home)
        wiring = Wiring(self._home, site.user_home, variables=site.variables)
        names = _client_names(wiring)
        places = {name: _places_of(wiring, name) for name in names}
        circumstances = (site, receipts_version, places, launcher.problem(self._home), offer, seen_unconfined)
        if self._last and self._last.circumstances == circumstances and self._last.files.are_current():
            return self._last
        files = FileVersions()
        with noting_reads(files.note):
            state = _examine(wiring, names, offer)
        self._last = _Finding(state, files, circumstances)
        return self._last


def _client_names(wiring: Wiring) -> list[str]:
    # A client whose settings were deleted whole no longer looks present.
    once_wired = {receipt.client for receipt in wiring.receipts.files.values()}
    return sorted(once_wired.union(wiring.site.present()).intersection(clients()))


def _places_of(wiring: Wiring, name: str) -> list[object]:
    """Differs when a client gains or loses a file. It parses none."""
    site = wiring.site
    places: list[object] = [
        site.server_files(clients()[name]),
        wiring.settings_files(name),
        wiring.borrowed_settings_files(name),
        managed.settings_files(site, name),
        managed.server_files(site, name),
    ]
    if shell := confining.shells().get(name):
        places += confining.settings_of(name, wiring.home, site)
        places += map(site.existing, shell.overridden_in)
        places.append(file_version(confining.script_of(wiring.home, shell.script)))
    return places


def _examine(wiring: Wiring, names: list[str], offer: Offer) -> ClientState:
    reports = [health.health_of(wiring, name, offer) for name in names]
    guarded = tuple(report.client for report in reports if report.guarded)
    return ClientState(
        guarded=guarded,
        unguarded=tuple(report.client for report in reports if report.unguarded),
        confined=tuple(name for name in guarded if _is_confined(wiring, name, offer)),
        uninstalled=os.path.exists(path_in(wiring.home)) and not wiring.receipts.files,
    )


def _is_confined(wiring: Wiring, name: str, offer: Offer) -> bool:
    is_turned_on = name in confining.confined_clients(wiring.receipts)
    return is_turned_on and bool(confinement_health.standing_of(wiring, name, offer).held)
