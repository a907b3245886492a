"""What is guarded, what is remembered, and whether the record holds."""

import contextlib
import os
from typing import Any

from wardkeep.approvals.grants import Grants
from wardkeep.clients import health
from wardkeep.errors import InputError
from wardkeep.home import Home
from wardkeep.policy.settings.channels import Channels
from wardkeep.policy_files.loading import own_policy_in_force
from wardkeep.record import verify as chain
from wardkeep.record.reader import Reader
from wardkeep.store import Store


def clients(home: Home, _: None) -> list[health.Health]:
    return health.report(home, os.path.expanduser("~"))


def channels(home: Home) -> Channels:
    try:
        return own_policy_in_force(home).settings.channels
    except InputError:
        return Channels()


def grants(home: Home, _: None) -> list[dict[str, Any]]:
    with contextlib.closing(Store(home.state, write=False)) as store:
        return [
            {
                "id": grant.id,
                "scope": grant.scope,
                "granted_at": grant.granted_at,
                "covers": grant.covers,
                "where": grant.where,
            }
            for grant in reversed(Grants(store).all())
        ]


def verify(home: Home, _: None) -> dict[str, Any]:
    try:
        with Reader(home) as record:
            verified = chain.verify(record.events())
    except chain.BrokenChainError as error:
        return {"broken": str(error)}
    return {"events": verified.events, "anchor": str(verified.head or "")}
