"""A device's errands to its ledger: drain the record in order, report and renew the lease, fetch the team's policy."""

import os
import time
from collections.abc import Callable
from functools import partial

from msgspec.structs import replace

from wardkeep.errors import InputError, WardkeepError
from wardkeep.home import Home
from wardkeep.ledger import team
from wardkeep.ledger.client import Client, RewrittenError
from wardkeep.ledger.enrolment import Enrolment, Progress, refusal_prefix
from wardkeep.ledger.messages import MAX_BATCH, LedgerRefusedError
from wardkeep.ledger.receipts import Receipts
from wardkeep.ledger.remarks import remarks_on
from wardkeep.ledger.state import State
from wardkeep.record.events import digest
from wardkeep.record.reader import Reader
from wardkeep.record.writer import make_durable


class Sync:
    """Each errand blocks, and returns the progress after it. A failure is left in `problem`."""

    def __init__(self, home: Home, enrolment: Enrolment) -> None:
        self._home = home
        self._enrolment = enrolment
        self._client = Client(enrolment)

    def deliver(self, progress: Progress) -> Progress:
        progress, problem = _attempt(self._deliver, progress)
        return replace(progress, delivery_problem=problem)

    def renew(self, state: State, progress: Progress) -> Progress:
        progress, problem = _attempt(partial(self._renew, state), progress)
        return replace(progress, lease_problem=problem)

    def say_farewell(self, state: State) -> None:
        """Raises WardkeepError if the ledger does not hear it."""
        self._client.lease(replace(state, leaving=True))

    def close(self) -> None:
        self._client.close()

    def _deliver(self, progress: Progress) -> Progress:
        with Reader(self._home) as record:
            # Starting at an event that the ledger has lets it see, and report, a record that was cut back.
            last_sent = min(progress.sent, record.length())
            events = list(record.events(after=max(0, last_sent - 1), limit=MAX_BATCH))
        if not events:
            return progress
        make_durable(self._home)
        remarks = remarks_on(events, set(progress.team_rules or ())) if progress.takes_remarks else []
        accepted = self._client.send(events, remarks)
        receipt = accepted.receipt
        checkpoint = self._client.follow(progress.checkpoint, accepted.inclusion.checkpoint)
        if receipt.seq < progress.sent:
            raise WardkeepError(f"the record ends at event {receipt.seq}, and the ledger has {progress.sent}")
        with Receipts(self._home, self._enrolment.device, self._enrolment.ledger, write=True) as receipts:
            receipts.add(receipt, accepted.inclusion)
        head = digest(events[-1].header)
        return replace(progress, sent=receipt.seq, head=head, sent_at=time.time(), checkpoint=checkpoint)

    def _renew(self, state: State, progress: Progress) -> Progress:
        asked_at = time.time()
        steady = time.monotonic()
        held = self._policy_held(progress)
        granted = self._client.lease(replace(state, team_policy=held))
        checkpoint = self._client.follow(progress.checkpoint, granted.checkpoint)
        progress = replace(progress, checkpoint=checkpoint, takes_remarks=granted.takes_remarks)
        newest = granted.lease.policy
        if newest and (newest != held or progress.team_rules is None):
            progress = self._fetch_policy(progress, newest)
        progress = replace(progress, trial=self._fetch_trial(progress.trial, granted.trial))
        return replace(progress, lease_from=asked_at, lease_steady=steady, lease_seconds=granted.lease.seconds)

    def _policy_held(self, progress: Progress) -> int:
        """The serial of the team's policy on this device, or 0 if its copy was changed."""
        return progress.policy if team.cached_digest(self._home) == progress.policy_digest else 0

    def _fetch_policy(self, progress: Progress, serial: int) -> Progress:
        policy = self._client.policy(at_least=max(serial, progress.policy))
        try:
            source = team.cache(self._home, policy)
        except InputError as error:
            # No lease either: it would vouch for a device that does not apply the team's policy.
            raise WardkeepError(f"{error} (the last good one stays in force)") from error
        # Earlier ids are kept, since events from under an earlier policy may still be waiting.
        rules = sorted(team.rule_ids(source).union(progress.team_rules or ()))
        return replace(progress, policy=policy.serial, policy_digest=team.cached_digest(self._home), team_rules=rules)

    def _fetch_trial(self, held: int, wanted: int) -> int:
        """The number of the trial that the device now has. A trial enforces nothing, so its failure costs no lease."""
        if wanted == held and os.path.exists(self._home.file(team.TRIAL_FILE)):
            return held
        team.forget_trial(self._home)
        if not wanted:
            return 0
        try:
            trial = self._client.trial()
            team.cache_trial(self._home, trial)
        except (WardkeepError, OSError):
            return 0  # The ledger hears so with the next report, and shows that this device is not taking part.
        return trial.serial


def _attempt(errand: Callable[[Progress], Progress], progress: Progress) -> tuple[Progress, str]:
    """The progress after the errand, and its problem if it had one."""
    try:
        return errand(progress), ""
    except RewrittenError as error:
        return replace(progress, conflict=error.checkpoints, lease_seconds=0), str(error)
    except LedgerRefusedError as error:
        if error.code in ("revoked", "fork"):
            progress = replace(progress, lease_seconds=0)
        return progress, f"{refusal_prefix(error.code)}{error}"
    except (WardkeepError, OSError, ValueError) as error:
        return progress, str(error)
