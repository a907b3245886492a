"""Codex skips a hook, in silence, until it is trusted. Only Codex can say what hash that takes."""

import json
import os
import shutil
import subprocess
import threading
from typing import Any

import wardkeep
from wardkeep.client_table import clients
from wardkeep.clients import entries, launcher, nested
from wardkeep.clients.config import Config
from wardkeep.clients.site import Site
from wardkeep.clients.wiring import Target, Wiring
from wardkeep.errors import UnavailableError

BY_HAND = "start codex, type /hooks and trust Wardkeep's hooks"
_CODEX = clients()["codex"]
_PATIENCE_SECONDS = 60


def trust(wiring: Wiring) -> None:
    """Records the person's consent in Codex's settings, so they must have given it."""
    settings: dict[tuple[str, ...], dict[str, Any]] = {}
    for hook in _listed_hooks(wiring.site.user_home):
        if launcher.is_hook_command(hook.get("command")) and hook["key"].startswith(_hooks_file_names(wiring.site)):
            settings["hooks", "state", hook["key"]] = {"trusted_hash": hook["currentHash"]}
    if not settings:
        raise UnavailableError(f"Codex does not list the hooks, so they are not trusted yet; {BY_HAND}")
    file = _CODEX.servers[0]
    wiring.amend(Target("codex", wiring.site.path(file.path), file.keys), settings)


def is_trusted(site: Site) -> bool:
    """Whether a hash is on file. Whether it is still the right one, only Codex knows."""
    names = _hooks_file_names(site)
    settings = Config.read(site.path(_CODEX.servers[0].path)).data
    for group, index, _ in entries.our_handlers(Config.read(names[0]).data, "PreToolUse"):
        for name in names:
            state = nested.at(settings, ("hooks", "state", f"{name}:pre_tool_use:{group}:{index}"))
            if nested.at(state, ("trusted_hash",)) and state.get("enabled") is not False:
                return True
    return False


def _hooks_file_names(site: Site) -> tuple[str, str]:
    """Codex may name the file by its path as given, or with the links in its folder resolved."""
    assert _CODEX.hooks
    path = site.path(_CODEX.hooks.path)
    return path, os.path.join(os.path.realpath(os.path.dirname(path)), os.path.basename(path))


def _listed_hooks(folder: str) -> list[dict[str, Any]]:
    """The hooks that Codex would run in a folder, each with its hash. Empty if it gives no answer."""
    if not (codex := shutil.which("codex")):
        raise UnavailableError(f"codex is not on PATH, so its hooks are not trusted yet; {BY_HAND}")
    about_us = {"name": "wardkeep", "version": wardkeep.__version__}
    requests = [
        {"id": 1, "method": "initialize", "params": {"clientInfo": about_us}},
        {"method": "initialized"},
        {"id": 2, "method": "hooks/list", "params": {"cwds": [folder]}},
    ]
    pipe = subprocess.PIPE
    try:
        with subprocess.Popen([codex, "app-server"], stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL) as server:
            assert server.stdin and server.stdout
            watchdog = threading.Timer(_PATIENCE_SECONDS, server.terminate)
            watchdog.daemon = True
            watchdog.start()
            server.stdin.write("".join(json.dumps(request) + "\n" for request in requests).encode())
            server.stdin.flush()
            reply = next(reply for reply in map(json.loads, server.stdout) if reply.get("id") == 2)
            server.terminate()
        return [hook for found in reply["result"]["data"] for hook in found["hooks"]]
    except (OSError, ValueError, LookupError, StopIteration):
        return []
