"""A device's errands to its ledger: drain the record in order, renew the lease, fetch the team's policy."""

import time
from collections.abc import Callable

from msgspec.structs import replace

from wardkeep.errors import InputError, WardkeepError
from wardkeep.home import Home
from wardkeep.ledger import team
from wardkeep.ledger.client import Client, RewrittenError
from wardkeep.ledger.enrolment import Enrolment, Progress
from wardkeep.ledger.messages import MAX_BATCH, LedgerRefusedError
from wardkeep.ledger.receipts import Receipts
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
        return _attempt(self._deliver, progress, "delivery_problem")

    def renew(self, progress: Progress) -> Progress:
        return _attempt(self._renew, progress, "lease_problem")

    def close(self) -> None:
        self._client.close()

    def _deliver(self, progress: Progress) -> Progress:
        with Reader(self._home) as record:
            # Starting at an event that the ledger has lets it see, and report, a record that was cut back.
            events = list(record.events(max(0, min(progress.sent, record.length()) - 1), MAX_BATCH))
        if not events:
            return progress
        make_durable(self._home)
        accepted = self._client.send(events)
        checkpoint = self._client.follow(progress.checkpoint, accepted.inclusion.checkpoint)
        if accepted.receipt.seq < progress.sent:
            raise WardkeepError(f"the record ends at event {accepted.receipt.seq}, and the ledger has {progress.sent}")
        with Receipts(self._home, self._enrolment.device, self._enrolment.ledger, write=True) as receipts:
            receipts.add(accepted.receipt, accepted.inclusion)
        sent, head = accepted.receipt.seq, digest(events[-1].header)
        return replace(progress, sent=sent, head=head, sent_at=time.time(), checkpoint=checkpoint)

    def _renew(self, progress: Progress) -> Progress:
        asked_at, steady = time.time(), time.monotonic()
        granted = self._client.lease()
        progress = replace(progress, checkpoint=self._client.follow(progress.checkpoint, granted.checkpoint))
        serial = granted.lease.policy
        if serial and (serial, team.cached_digest(self._home)) != (progress.policy, progress.policy_digest):
            policy = self._client.policy(at_least=max(serial, progress.policy))
            try:
                team.cache(self._home, policy)
            except InputError as error:
                # No lease either: it would vouch for a device that does not apply the team's policy.
                raise WardkeepError(f"{error} (the last good one stays in force)") from error
            progress = replace(progress, policy=policy.serial, policy_digest=team.cached_digest(self._home))
        return replace(progress, lease_from=asked_at, lease_steady=steady, lease_seconds=granted.lease.seconds)


def _attempt(errand: Callable[[Progress], Progress], progress: Progress, field: str) -> Progress:
    try:
        progress, problem = errand(progress), ""
    except RewrittenError as error:
        progress, problem = replace(progress, conflict=error.checkpoints, lease_seconds=0), str(error)
    except LedgerRefusedError as error:
        lease = 0 if error.code in ("revoked", "fork") else progress.lease_seconds
        progress, problem = replace(progress, lease_seconds=lease), f"refused ({error.code}): {error}"
    except (WardkeepError, OSError, ValueError) as error:
        problem = str(error)
    return replace(progress, **{field: problem})
