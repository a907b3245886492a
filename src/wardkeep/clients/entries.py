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
        items = made(data, ("hooks", event), list)
        wanted = hook_item(home, client, hooks, stage)
        others = without(items, launcher.is_hook_command)
        # One that is right stays where it is: Codex trusts a hook by its position.
        if wanted not in items or len(items) != len(others) + 1:
            items[:] = [*others, wanted]


def remove_hooks(data: Data, original: Data, hooks: Hooks) -> None:
    """`original` is the file's data from before it was wired."""
    if isinstance(data.get("hooks"), dict):
        for event in list(data["hooks"]):
            items = items_for(data, event)
            others = without(items, launcher.runs_a_hook)
            if others != items:
                items[:] = others
                prune(data, original, ("hooks", event))
    if "hooks" not in data:
        for key in hooks.top.keys() - original.keys():
            data.pop(key, None)


def items_for(data: Data, event: str) -> list[Any]:
    """What a file lists for an event. An item is a handler, or a group that has handlers under `hooks`."""
    items = at(data, ("hooks", event))
    return items if isinstance(items, list) else []


def our_handlers(data: Data, event: str) -> Iterator[tuple[int, int, Data]]:
    """Each with the position of its group, and its own in the group."""
    for group, item in enumerate(items_for(data, event)):
        handlers = item["hooks"] if _is_group(item) else [item]
        for index, handler in enumerate(handlers):
            if launcher.is_hook_command(at(handler, ("command",))):
                yield group, index, handler


def hook_item(home: Home, client: str, hooks: Hooks, stage: HookStage) -> Data:
    deadline = hooks.deadline if stage in launcher.BLOCKING_STAGES else _NOTICE_SECONDS
    command = launcher.hook_command(home, client, stage, deadline)
    handler = hooks.handler | dict.fromkeys(hooks.command_keys, command)
    if stage in ("before", "prompt"):
        handler |= hooks.blocking
    return {"hooks": [handler]} if hooks.grouped else handler


def without(items: list[Any], is_ours: Callable[[object], bool]) -> list[Any]:
    """The items without the handlers whose command `is_ours`. A group that held only those goes too."""
    kept = []
    for item in items:
        if _is_group(item) and (others := without(item["hooks"], is_ours)) != item["hooks"]:
            if others:
                kept.append(item | {"hooks": others})
        elif not is_ours(at(item, ("command",))):
            kept.append(item)
    return kept


def _is_group(item: object) -> bool:
    return isinstance(at(item, ("hooks",)), list)


def list_plugin(data: Data, folder: str) -> None:
    paths = made(data, ("plugins", "load", "paths"), list)
    if folder not in paths:
        others = [path for path in paths if not _PLUGIN_FOLDER.fullmatch(str(path))]
        paths[:] = [*others, folder]
    made(data, ("plugins", "entries", PLUGIN_ID))["enabled"] = True
    allowed = at(data, ("plugins", "allow"))
    # An empty list allows every plugin.
    if isinstance(allowed, list) and allowed and PLUGIN_ID not in allowed:
        allowed.append(PLUGIN_ID)


def unlist_plugin(data: Data, original: Data) -> None:
    for place in (("plugins", "load", "paths"), ("plugins", "allow")):
        if isinstance(items := at(data, place), list):
            items[:] = [item for item in items if item != PLUGIN_ID and not _PLUGIN_FOLDER.fullmatch(str(item))]
            prune(data, original, place)
    remove(data, original, ("plugins", "entries", PLUGIN_ID))
