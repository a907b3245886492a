"""A test call: runs a client's hook as the client would, and expects the gate's refusal."""

import json
import subprocess

from wardkeep.client_table import clients
from wardkeep.clients import entries, launcher
from wardkeep.clients.config import Config
from wardkeep.clients.dialects import dialect_of
from wardkeep.clients.dialects.base import TEST_CONVERSATION
from wardkeep.clients.site import Site
from wardkeep.home import Home

_PATIENCE_SECONDS = 60


def failure(home: Home, site: Site, name: str) -> str:
    """Why the test call was not refused. Empty if it was."""
    hooks = clients()[name].hooks
    command = launcher.hook_command(home, name, "before", hooks.deadline if hooks else _PATIENCE_SECONDS)
    # The file's own line is run only if it is the one that we wrote, since anyone may have edited it.
    if hooks:
        found = entries.our_handlers(Config.read(site.path(hooks.path)).data, next(iter(hooks.events)))
        if command not in (handler["command"] for _, _, handler in found):
            return "its hook is missing or was changed"
    payload = dialect_of(name, {}, {}).spell("Write", {"file_path": home.policy}, TEST_CONVERSATION)
    try:
        done = subprocess.run(
            command,
            shell=True,
            input=json.dumps(payload).encode(),
            capture_output=True,
            check=False,
            timeout=_PATIENCE_SECONDS,
        )
    except subprocess.TimeoutExpired:
        return "its hook did not answer"
    said = (done.stdout + done.stderr).decode(errors="replace").strip()
    if f"{TEST_CONVERSATION}: deny" in said:
        return ""
    return said or "its hook let a forbidden call through"
