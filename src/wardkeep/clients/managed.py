"""What an administrator has set for a client: it may turn the user's hooks off, or name the servers that may start."""

from collections.abc import Iterable
from typing import Any

from wardkeep.client_table import clients
from wardkeep.clients import entries
from wardkeep.clients.config import Config
from wardkeep.clients.site import Site


def settings_files(site: Site, name: str) -> list[str]:
    managed = clients()[name].managed
    if not managed:
        return []
    templates = [f"{folder}/{file}" for folder in managed.folders for file in managed.settings]
    return site.all_existing([*templates, *managed.fetched])


def server_files(site: Site, name: str) -> list[str]:
    managed = clients()[name].managed
    if not (managed and managed.servers):
        return []
    return site.all_existing(f"{folder}/{managed.servers}" for folder in managed.folders)


def holds_our_hooks(site: Site, name: str) -> bool:
    """Whether the administrator has wired Wardkeep, so that its hooks run even where the user's do not."""
    hooks = clients()[name].hooks
    if not hooks:
        return False
    event = next(iter(hooks.events))
    return any(any(entries.our_handlers(Config.read(path).data, event)) for path in settings_files(site, name))


def why_servers_stay_unwrapped(site: Site, name: str, own_settings: Iterable[str]) -> str:
    """A wrapped server has another command and no URL, so an allow list would bar it, and a deny list would miss it."""
    managed = clients()[name].managed
    if not (managed and managed.server_rules):
        return ""
    for path in (*settings_files(site, name), *own_settings):
        data = Config.read(path).data
        for rule in managed.server_rules:
            steps = rule.split(".")
            if _has(data, steps):
                return f'"{steps[0]}" in {path} goes by its command or URL, which wrapping would change'
    return ""


def _has(value: Any, steps: list[str]) -> bool:
    """Whether these keys lead somewhere. `*` stands for any key or item."""
    if not steps:
        return True
    step, *rest = steps
    if step != "*":
        return isinstance(value, dict) and step in value and _has(value[step], rest)
    if isinstance(value, dict):
        value = list(value.values())
    return isinstance(value, list) and any(_has(item, rest) for item in value)
