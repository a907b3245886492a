"""What `init` does once the person has agreed: it wires the clients, and proves that the wiring refuses a call."""

from collections.abc import Iterable
from typing import NamedTuple

from wardkeep.clients import codex, confining, health, launcher, proof
from wardkeep.clients.health import Health
from wardkeep.clients.wiring import Target, Wiring
from wardkeep.errors import WardkeepError


class Wired(NamedTuple):
    targets: list[Target]
    errors: list[WardkeepError]
    step_left: WardkeepError | None
    """What the person still has to do for a client to run its hooks."""


class Proof(NamedTuple):
    reports: list[Health]
    wired: list[str]
    failures: dict[str, str]
    """Why the test call was not refused, by client."""

    @property
    def holds(self) -> bool:
        return bool(self.wired) and not self.failures


def wire(wiring: Wiring, targets: list[Target]) -> Wired:
    """A file that cannot be wired does not stop the others."""
    launcher.install(wiring.home)
    if any(target.confining for target in targets):
        confining.install_scripts(wiring.home)
    done = []
    errors = []
    for target in targets:
        try:
            wiring.wire(target)
            done.append(target)
        except WardkeepError as error:
            errors.append(error)
    try:
        if needs_codex_trust(done):
            codex.trust(wiring)
    except WardkeepError as error:
        return Wired(done, errors, error)
    return Wired(done, errors, None)


def needs_codex_trust(targets: Iterable[Target]) -> bool:
    return any(target.client == "codex" and target.hooks for target in targets)


def prove(wiring: Wiring, names: Iterable[str]) -> Proof:
    reports = [health.health_of(wiring, name) for name in names]
    wired = [report.client for report in reports if wiring.is_wired(report.client)]
    failures = {name: proof.failure(wiring.home, wiring.site, name) for name in wired}
    return Proof(reports, wired, {name: failure for name, failure in failures.items() if failure})
