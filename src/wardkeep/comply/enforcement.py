"""Whether any agent's calls reach the gate. A policy that no call meets enforces nothing."""

import contextlib
import os
import time
from typing import NamedTuple

from wardkeep.clients import health
from wardkeep.errors import WardkeepError
from wardkeep.home import Home
from wardkeep.machine.workspace import project_root
from wardkeep.record.events import timestamp
from wardkeep.record.log import Log

_RECENT_DAYS = 30
_MOST_CALLS_READ = 2000
_WIRED_BY_HAND = ("mcp-stdio", "mcp-remote", "mcp-http", "gateway", "function")


class Enforcement(NamedTuple):
    holds: bool
    finding: str


def check_enforcement(home: Home, project: str) -> Enforcement:
    clients = health.report(home, os.path.expanduser("~"), project_root(project or os.getcwd()))
    # One client that is left out is a way round every control.
    if left_out := [f"{client.title} ({client.unguarded[0]})" for client in clients if client.fixes]:
        return Enforcement(False, f"Not guarded: {'; '.join(left_out)}. `wardkeep init` wires them.")
    if guarded := [client.title for client in clients if client.guarded]:
        return Enforcement(True, f"Guarded now: {', '.join(guarded)}.")
    if door := door_in_use(home, {client.client for client in clients}):
        return Enforcement(True, f"No client is wired, but a door that was set up by hand ({door}) is in use.")
    return Enforcement(False, "No client is guarded, so nothing is enforced or recorded. `wardkeep init` wires them.")


def door_in_use(home: Home, unguarded: set[str]) -> str:
    """No settings file shows such a door, so a recent call through it is the only evidence."""
    since = timestamp(time.time() - _RECENT_DAYS * 86400)
    # A record that cannot be read shows no door, and is reported as a gap of its own.
    with contextlib.suppress(WardkeepError), Log(home) as record:
        for door, client in record.latest_doors(since, _MOST_CALLS_READ):
            if door in _WIRED_BY_HAND and client not in unguarded:
                return door
    return ""
