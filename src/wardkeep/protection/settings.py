"""Whether a change to a client's settings would remove Wardkeep's entries, alter them or turn them off."""

import contextlib
import json
import re
import tomllib
from collections.abc import Callable, Iterator
from functools import cache
from typing import Any

from wardkeep.client_table import OffWhen, clients
from wardkeep.documents import jsontext
from wardkeep.documents.syntax import Place
from wardkeep.errors import InputError

_RUNS_US = re.compile(r"""\bwardkeep(\.cmd|\.exe)?["']?,? ["']?(hook|proxy|route --hook)\b""")
_OUR_PLUGIN = "// Wardkeep's plugin"
_PLUGIN_FOLDER = re.compile(r"[/\\]plugins[/\\]openclaw$")
_LAUNCHER = re.compile(r"\bwardkeep(\.cmd|\.exe)?[\"']?[ ,\s]")
_OUR_SHELL = re.compile(r"/launcher/shell/[\w-]+$")
_HOOK_IN_A_GROUP = len(("hooks", "event", "group", "hooks", "hook"))


def disarms(before: str, after: str | None, written: str) -> bool:
    """`after` is the file's whole new text, where that is known; `written` is any text that may end up in it."""
    if after == before:
        return False
    if before.startswith(_OUR_PLUGIN):
        return True
    if after is None:
        # An edit that cannot be worked out, such as `sed -i`, may flip a switch that is already there.
        return _count_switches(written) > 0 or _holds_entries(before) or any(_switches_in(_parsed(before)))
    new = _parsed(after)
    if new is None:
        return _count_switches(after) > _count_switches(before) or _holds_entries(before)
    old = _parsed(before)
    entries = set(_entries(old))
    # One comment makes Claude Code ignore its settings, hooks and all.
    if entries and "PreToolUse" in before and _is_plain_json(before) and not _is_plain_json(after):
        return True
    keeps_entries = entries <= set(_entries(new))
    adds_no_switch = set(switches_off(new)) <= set(switches_off(old))
    keeps_confinement = _carriers(new) == _carriers(old)
    return not (keeps_entries and adds_no_switch and keeps_confinement)


def is_our_shell(value: Any) -> bool:
    return isinstance(value, str) and bool(_OUR_SHELL.search(value))


def _carriers(settings: Any) -> dict[str, str]:
    """The settings that carry confinement. In a project's file, any value at all overrides the user's."""
    dotted = ((".".join(map(str, place)), value) for place, value in _walk(settings) if len(place) <= 3)
    return {name: repr(value) for name, value in dotted if name in _carrying_keys()}


@cache
def _carrying_keys() -> frozenset[str]:
    shells = [client.shell for client in clients().values() if client.shell]
    wired = (setting.key for shell in shells for setting in shell.settings)
    return frozenset({*wired, *(key for shell in shells for key in shell.also_guarded)})


def switches_off(settings: Any, only: str = "") -> Iterator[Place]:
    """Where settings turn Wardkeep's entries off, in any client or in `only` one."""
    return (place for place, is_off in _switches_in(settings, only) if is_off)


def _switches_in(settings: Any, only: str = "") -> Iterator[tuple[Place, bool]]:
    """Each switch that is set, and whether it turns the entries off."""
    rows = [clients()[only]] if only else clients().values()
    switches = {f".{name}": _IS_OFF[when] for client in rows for name, when in client.off.items()}
    last_words = {name.rpartition(".")[2] for name in switches}
    for place, value in _walk(settings):
        if not place or str(place[-1]).rpartition(".")[2] not in last_words:
            continue
        dotted = "".join(f".{key}" for key in place)
        yield from ((place, is_off(value)) for name, is_off in switches.items() if dotted.endswith(name))


def _is_on(value: Any) -> bool:
    return value not in (None, False, "", "0", "false", [])


def _names_wardkeep(value: Any) -> bool:
    return "wardkeep" in str(value).lower()


def _drops_our_folder(folders: Any) -> bool:
    """VS Code lists the folders from which it loads hooks, each with true or false."""
    if not isinstance(folders, dict):
        return False
    return any(".copilot/hooks" in folder and not _is_on(is_used) for folder, is_used in folders.items())


_IS_OFF: dict[OffWhen, Callable[[Any], bool]] = {
    "is-on": _is_on,
    "is-off": lambda value: value is not None and not _is_on(value),
    "is-not-ours": lambda value: _is_on(value) and not is_our_shell(value),
    "names-wardkeep": _names_wardkeep,
    "leaves-out-wardkeep": lambda allowed: bool(allowed) and not _names_wardkeep(allowed),
    "drops-our-folder": _drops_our_folder,
    "covers-hooks": lambda locked: locked is True or (isinstance(locked, list) and "hooks" in locked),
}


def _count_switches(text: str) -> int:
    return len(_switch_in_text().findall(text))


@cache
def _switch_in_text() -> re.Pattern[str]:
    patterns = [client.off_in_text for client in clients().values() if client.off_in_text]
    return re.compile(
        "|".join([*patterns, "WARDKEEP_HOME|WARDKEEP_POLICY|WARDKEEP_CONFINED|BASH_ENV|ignoreLocalEnv"]), re.IGNORECASE
    )


def _holds_entries(text: str) -> bool:
    settings = _parsed(text)
    if settings is None:
        return _LAUNCHER.search(text) is not None
    return any(_entries(settings))


def _entries(settings: Any) -> Iterator[str]:
    """Each of our entries, with all that it depends on. Other settings may change around it."""
    for place, value in _walk(settings):
        if isinstance(value, dict) and "command" in value and _RUNS_US.search(_command_line(value)):
            yield repr((_position(place, value), _surroundings(settings, place), sorted(_essentials(value))))
        elif _is_codex_trust(place) or is_our_shell(value):
            yield repr((place, value))
        elif place == ("plugins", "entries", "wardkeep"):
            yield repr(value)
        elif place[:3] == ("plugins", "load", "paths") and _PLUGIN_FOLDER.search(str(value)):
            yield str(value)


def _is_codex_trust(place: Place) -> bool:
    """It names no hook."""
    return place[:2] == ("hooks", "state") and len(place) == 3


def _command_line(entry: dict[str, Any]) -> str:
    words = []
    for part in (entry["command"], entry.get("args", [])):
        words += part if isinstance(part, list) else [part]
    return " ".join(map(str, words))


def _essentials(entry: dict[str, Any]) -> Iterator[tuple[str, str]]:
    """All of a hook counts. Of a wrapped server, only the words that put the proxy in front of it."""
    line = _command_line(entry)
    if " proxy " not in line:
        yield from ((key, repr(value)) for key, value in entry.items())
        return
    yield "launcher", line.partition(" proxy ")[0]
    yield "wrapper", line.partition(" -- ")[0]
    yield from ((key, "") for key in ("url", "serverUrl", "httpUrl") if key in entry)


def _position(place: Place, entry: dict[str, Any]) -> Place:
    # Codex trusts a hook by its position, so moving it turns it off.
    if " hook codex" in str(entry["command"]):
        return place
    return tuple(key for key in place if isinstance(key, str))


def _surroundings(settings: Any, place: Place) -> object:
    """What decides whether a hook fires, beside the hook itself: its group's matcher, or else the file's version."""
    if place[:1] != ("hooks",):
        return None
    if len(place) != _HOOK_IN_A_GROUP:
        return settings.get("version")
    group = settings["hooks"][place[1]][place[2]]
    return sorted((key, repr(value)) for key, value in group.items() if key != "hooks")


def _walk(value: Any, place: Place = ()) -> Iterator[tuple[Place, Any]]:
    yield place, value
    if isinstance(value, dict):
        for key, item in value.items():
            yield from _walk(item, (*place, key))
    elif isinstance(value, list):
        for index, item in enumerate(value):
            yield from _walk(item, (*place, index))


def _parsed(text: str) -> Any:
    """None if it is neither JSON, of any kind, nor TOML."""
    with contextlib.suppress(ValueError, RecursionError):
        return json.loads(text)  # Much quicker, and Claude Code's file grows to megabytes.
    with contextlib.suppress(InputError):
        return jsontext.parse(text).value
    with contextlib.suppress(tomllib.TOMLDecodeError, RecursionError):
        return tomllib.loads(text)
    return None


def _is_plain_json(text: str) -> bool:
    try:
        json.loads(text)
    except ValueError:
        return False
    return True
