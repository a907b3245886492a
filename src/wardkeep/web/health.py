"""What is guarded, what is remembered, and whether the record holds."""

import os
from typing import Any

import msgspec

from wardkeep.approvals.grants import stored_grants
from wardkeep.clients import health
from wardkeep.daemon.status import read_status
from wardkeep.errors import InputError
from wardkeep.home import Home
from wardkeep.policy.settings.channels import Channels
from wardkeep.policy_files.loading import own_policy_in_force
from wardkeep.record import verify as chain
from wardkeep.record.reader import every_event


def clients(home: Home, _: None) -> list[health.Health]:
    return health.report(home, os.path.expanduser("~"))


def status(home: Home, _: None) -> dict[str, Any]:
    return {**msgspec.to_builtins(read_status(home)), "channels": _channels(home)}


def _channels(home: Home) -> Channels:
    try:
        return own_policy_in_force(home).settings.channels
    except InputError:
        return Channels()


def grants(home: Home, _: None) -> list[dict[str, Any]]:
    return [
        {"id": one.id, "scope": one.scope, "granted_at": one.granted_at, "covers": one.covers, "where": one.where}
        for one in reversed(stored_grants(home))
    ]


def verify(home: Home, _: None) -> dict[str, Any]:
    try:
        verified = chain.verify(every_event(home))
    except chain.BrokenChainError as error:
        return {"broken": str(error)}
    return {"events": verified.events, "anchor": str(verified.head or "")}
