"""Finds out what an enrolled device tells its ledger about itself. Only such a device imports this."""

import contextlib

from msgspec.structs import replace

import wardkeep
from wardkeep.approvals.away import Absences
from wardkeep.clients.receipts import path_in
from wardkeep.confine.marks import Marks
from wardkeep.daemon.client_state import ClientWatch
from wardkeep.daemon.unguarded_work import UnguardedWork
from wardkeep.errors import InputError
from wardkeep.gate.gate import Gate
from wardkeep.ledger.enrolment import stored_progress
from wardkeep.ledger.state import State
from wardkeep.machine.disk import file_version
from wardkeep.policy.evaluate import Policy
from wardkeep.policy_files.loading import read_source
from wardkeep.threads import run_detached


class DeviceLook:
    def __init__(self, gate: Gate) -> None:
        self._gate = gate
        self._clients = ClientWatch(gate.home)
        self.unguarded_work = UnguardedWork(gate)

    def signs(self) -> object:
        """A value that is cheap to get, and differs when the state may have. A client's own files are not in it."""
        gate = self._gate
        stamps = file_version(gate.home.policy), file_version(path_in(gate.home))
        return self._from_memory(), stamps, stored_progress(gate.store).policy, gate.contexts.policies.trust_changes

    async def state(self) -> State:
        gate = self._gate
        state = self._from_memory()
        policy = await self._policy()
        if policy:
            is_required = policy.requires_confinement
            state = replace(state, profile=policy.profile, policy_hash=policy.digest, confinement_required=is_required)
        offer = await gate.confinement.offer(policy.settings.confine.tier if policy else "best")
        trusted = dict(gate.store.mapping("trusted", str))
        state = replace(state, observed_projects=await run_detached(_observed_projects, trusted))
        clients = await run_detached(self._clients.state, offer, frozenset(Marks(gate.store).unconfined))
        return replace(state, **clients._asdict(), tier=offer.tier if clients.confined else "")

    def _from_memory(self) -> State:
        gate = self._gate
        return State(
            version=wardkeep.__version__,
            snoozed=gate.switches.snooze_left > 0,
            away=bool(Absences(gate.store).current()),
            locked=gate.switches.locked,
            trial=gate.trial.number if gate.trial else 0,
            unguarded_call=self.unguarded_work.latest,
            record_refused=stored_progress(gate.store).is_record_refused,
        )

    async def _policy(self) -> Policy | None:
        try:
            return await self._gate.contexts.own_policy()
        except InputError:
            return None


def _observed_projects(trusted: dict[str, str]) -> int:
    count = 0
    for path, digest in trusted.items():
        with contextlib.suppress(InputError):  # A file that is gone or bad loosens nothing.
            source = read_source(path, "project")
            if source.digest == digest and source.file.profile == "observe":
                count += 1
    return count
