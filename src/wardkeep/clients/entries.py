"""Adds Wardkeep's hooks and plugin to the data of a client's file, and takes them out. No file is touched here."""

import re
from collections.abc import Callable, Iterator
from typing import Any

from wardkeep.client_table import Hooks, HookStage
from wardkeep.clients import launcher
from wardkeep.clients.nested import Data, at, made, prune, remove
from wardkeep.home import Home

PLUGIN_ID = "wardkeep"
_PLUGIN_FOLDER = re.compile(r".*[/\\]plugins[/\\]openclaw")
_NOTICE_SECONDS = 10


def add_hooks(data: Data, home: Home, client: str, hooks: Hooks) -> None:
    for key, value in hooks.top.items():
        data.setdefault(key, value)
    for event, stage in hooks.events.items():
        items, wanted = made(data, ("hooks", event), list), hook_item(home, client, hooks, stage)
        others = without(items, launcher.is_hook_command)
        # One that is right stays where it is: Codex trusts a hook by its position.
        if wanted not in items or len(items) != len(others) + 1:
            items[:] = [*others, wanted]


def remove_hooks(data: Data, original: Data, hooks: Hooks) -> None:
    for event, items in list(data["hooks"].items()) if isinstance(data.get("hooks"), dict) else ():
        if isinstance(items, list) and (others := without(items, launcher.runs_a_hook)) != items:
            items[:] = others
            prune(data, original, ("hooks", event))
    for key in hooks.top.keys() - original.keys() if "hooks" not in data else ():
        data.pop(key, None)


def our_handlers(data: Data, event: str) -> Iterator[tuple[int, int, Data]]:
    """Each with the position of its group, and its own in the group."""
    items = at(data, ("hooks", event))
    for group, item in enumerate(items if isinstance(items, list) else ()):
        handlers = item["hooks"] if isinstance(at(item, ("hooks",)), list) else [item]
        for index, handler in enumerate(handlers):
            if launcher.is_hook_command(at(handler, ("command",))):
                yield group, index, handler


def hook_item(home: Home, client: str, hooks: Hooks, stage: HookStage) -> Data:
    of_call = stage in ("before", "after", "prompt")
    command = launcher.hook_command(home, client, stage, hooks.deadline if of_call else _NOTICE_SECONDS)
    handler = hooks.handler | dict.fromkeys(hooks.command_keys, command)
    if stage in ("before", "prompt"):
        handler |= hooks.blocking
    return {"hooks": [handler]} if hooks.grouped else handler


def without(items: list[Any], is_ours: Callable[[object], bool]) -> list[Any]:
    kept = []
    for item in items:
        handlers = at(item, ("hooks",))
        if isinstance(handlers, list) and (others := without(handlers, is_ours)) != handlers:
            kept += [item | {"hooks": others}] if others else []
        elif not is_ours(at(item, ("command",))):
            kept.append(item)
    return kept


def list_plugin(data: Data, folder: str) -> None:
    paths = made(data, ("plugins", "load", "paths"), list)
    if folder not in paths:
        paths[:] = [*(path for path in paths if not _PLUGIN_FOLDER.fullmatch(str(path))), folder]
    made(data, ("plugins", "entries", PLUGIN_ID))["enabled"] = True
    # An empty list allows every plugin.
    if isinstance(allowed := at(data, ("plugins", "allow")), list) and allowed and PLUGIN_ID not in allowed:
        allowed.append(PLUGIN_ID)


def unlist_plugin(data: Data, original: Data) -> None:
    for place in (("plugins", "load", "paths"), ("plugins", "allow")):
        if isinstance(items := at(data, place), list):
            items[:] = [item for item in items if item != PLUGIN_ID and not _PLUGIN_FOLDER.fullmatch(str(item))]
            prune(data, original, place)
    remove(data, original, ("plugins", "entries", PLUGIN_ID))
