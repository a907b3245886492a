"""Whether a client's calls really pass the gate. Only then may the router leave its risky prompts to the gate."""

from wardkeep.client_table import clients
from wardkeep.clients import codex, entries, managed
from wardkeep.clients.config import Config
from wardkeep.clients.prompt_hook import is_wired, plugin_files
from wardkeep.clients.site import Site
from wardkeep.errors import InputError
from wardkeep.home import Home
from wardkeep.protection.settings import switches_off


def files_behind(site: Site, name: str) -> list[str]:
    """The files that `prompt_hook.is_wired` and `guards_calls` read."""
    client = clients()[name]
    templates = [*client.switches, *client.borrows_switches]
    if client.hooks:
        templates.append(client.hooks.path)
    return [*filter(None, map(site.path, templates)), *managed.settings_files(site, name), *plugin_files(site, name)]


def guards_calls(home: Home, site: Site, name: str) -> bool:
    """Whether every call of a client whose prompt hook has just run would pass this state folder's gate."""
    client = clients()[name]
    if not client.hooks:
        return is_wired(site, name)  # The plugin that brings prompts brings calls too.
    try:
        data = Config.read(site.path(client.hooks.path)).data
        files = site.all_existing([*client.switches, *client.borrows_switches])
        settings = [Config.read(path).data for path in (*files, *managed.settings_files(site, name))]
        if name == "codex" and not codex.is_trusted(site):
            return False
    except InputError:
        return False
    if any(any(switches_off(some, name)) for some in settings):
        return False
    # Only the very entry that `init` writes counts. One with a matcher, say, would let other tools by.
    wanted = entries.hook_item(home, name, client.hooks, "before")
    events = [event for event, stage in client.hooks.events.items() if stage == "before"]
    return all(wanted in entries.items_for(data, event) for event in events)
