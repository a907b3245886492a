"""What the clients on this machine would load."""

import glob
import os
import site
from collections.abc import Iterator
from typing import Any, NamedTuple

from wardkeep.client_table import clients
from wardkeep.clients.config import Config
from wardkeep.clients.site import Site
from wardkeep.errors import InputError
from wardkeep.scan.package.layout import layout

_CLAUDE = "claude-code"
_PLUGINS = "${CLAUDE_CONFIG_DIR:-~/.claude}/plugins"
_SKILL_DEPTH = 6


class Loaded(NamedTuple):
    path: str
    """A file, or a folder of which everything counts."""
    is_plugin: bool = False


def loaded_by_clients(where: Site) -> list[Loaded]:
    """Each once, though skills are often linked from several clients' folders."""
    plugins = [Loaded(folder, is_plugin=True) for folder in _claude_plugins(where)]
    paths = [*_settings(where), *map(where.path, layout().loaded), *_skills(where), *_start_up_files(where)]
    unique: dict[str, Loaded] = {}
    for loaded in (*plugins, *map(Loaded, paths)):
        if os.path.exists(loaded.path):
            unique.setdefault(os.path.realpath(loaded.path), loaded)
    return list(unique.values())


def _settings(where: Site) -> Iterator[str]:
    for client in clients().values():
        if client.hooks:
            for template in (*client.switches, client.hooks.path):
                yield from where.existing(template)


def _skills(where: Site) -> Iterator[str]:
    templates = (template for client in clients().values() for template in client.skills)
    for folder in filter(None, (where.path(template) for template in templates if not template.startswith(_PLUGINS))):
        # Skills are often links into a checkout, so links are followed, to a fixed depth.
        for depth in range(1, _SKILL_DEPTH + 1):
            yield from map(os.path.dirname, sorted(glob.glob(f"{glob.escape(folder)}{'/*' * depth}/SKILL.md")))


def _claude_plugins(where: Site) -> Iterator[str]:
    """The cache also keeps old versions, and plugins that are switched off."""
    switches: dict[str, Any] = {}
    for template in clients()[_CLAUDE].switches:
        switches |= _table(where.path(template), "enabledPlugins")
    installed = _table(where.path(f"{_PLUGINS}/installed_plugins.json"), "plugins")
    cache = where.path(f"{_PLUGINS}/cache")
    for name, entries in installed.items():
        if switches.get(name) is not False:
            yield from _install_paths(entries)
    for folder in sorted(glob.glob(f"{glob.escape(cache)}/*/*/*/")):
        marketplace, plugin, _ = os.path.relpath(folder, cache).split(os.sep)
        name = f"{plugin}@{marketplace}"
        if name not in installed and switches.get(name, not installed):
            yield os.path.normpath(folder)


def _install_paths(entries: Any) -> Iterator[str]:
    # The file's first version has one entry for each plugin, and its second a list.
    listed = entries if isinstance(entries, list) else [entries]
    for entry in listed:
        if isinstance(entry, dict) and isinstance(entry.get("installPath"), str):
            yield entry["installPath"]


def _table(path: str, key: str) -> dict[str, Any]:
    """Empty if the file is broken, which makes more plugins count and not fewer."""
    try:
        table = Config.read(path).data.get(key) if path else None
    except InputError:
        return {}
    return table if isinstance(table, dict) else {}


def _start_up_files(where: Site) -> Iterator[str]:
    """The `.pth` files that Python runs as it starts."""
    patterns = [glob.escape(folder) for folder in site.getsitepackages()]
    for folder in filter(None, map(where.path, ("~/.local", "./.venv", "./venv"))):
        patterns += [f"{glob.escape(folder)}/{tail}/site-packages" for tail in ("lib/python*", "Lib")]
    for pattern in patterns:
        yield from sorted(glob.glob(f"{pattern}/*.pth"))
