"""The hook that takes a person's prompt to the router. It is wired only on request, and then stays until taken out."""

from collections.abc import Iterator

from wardkeep.client_table import Hooks, clients
from wardkeep.clients import entries, launcher, nested
from wardkeep.clients.config import Config, read_bytes
from wardkeep.clients.nested import Data
from wardkeep.clients.site import Site
from wardkeep.home import Home

_ON_IN_A_PLUGIN = b"const JUDGES_PROMPTS = true;"


def set_in(data: Data, home: Home, name: str, hooks: Hooks, wanted: bool | None) -> list[str]:
    """Add the hook to a file's data, or take it out, and say which. None only brings one that is there up to date."""
    is_there = any(entries.our_handlers(data, hooks.prompt))
    if not hooks.prompt or not (wanted or is_there):
        return []
    place = ("hooks", hooks.prompt)
    items = nested.made(data, place, list)
    # One that the person wrote by hand goes too, or each prompt would be judged twice.
    others = entries.without(items, launcher.runs_a_hook)
    if wanted is False:
        items[:] = others
        nested.prune(data, {}, place)
        return ["take the prompt hook out"]
    item = entries.hook_item(home, name, hooks, "prompt")
    if item in items and len(items) == len(others) + 1:
        return []
    items[:] = [*others, item]
    return ["add the prompt hook"]


def allow_in_openclaw(data: Data, wanted: bool) -> None:
    """OpenClaw shows a plugin no prompt without this setting."""
    place = ("plugins", "entries", entries.PLUGIN_ID, "hooks")
    if wanted:
        nested.made(data, place)["allowConversationAccess"] = True
    else:
        nested.remove(data, {}, (*place, "allowConversationAccess"))


def is_wired(site: Site, name: str) -> bool:
    """Raises InputError if the client's file does not parse."""
    client = clients()[name]
    if client.hooks:
        return any(entries.our_handlers(Config.read(site.path(client.hooks.path)).data, client.hooks.prompt))
    return any(_ON_IN_A_PLUGIN in (read_bytes(path) or b"") for path in plugin_files(site, name))


def plugin_files(site: Site, name: str) -> Iterator[str]:
    if plugin := clients()[name].plugin:
        yield from (site.path(f"{plugin.folder}/{file}") for file in plugin.files)
