"""What is guarded in each client, what is not, and how to fix it."""

import json
import os
from collections.abc import Iterator

from msgspec import Struct

from wardkeep.client_table import clients
from wardkeep.clients import (
    codex,
    confinement_health,
    confining,
    entries,
    launcher,
    managed,
    nested,
    prompt_hook,
    proof,
    self_test,
    wrapping,
)
from wardkeep.clients.config import Config
from wardkeep.clients.servers import proxied, servers_under, words_of
from wardkeep.clients.wiring import Target, Wiring
from wardkeep.confine.tiers import Offer
from wardkeep.documents.syntax import Place
from wardkeep.errors import InputError
from wardkeep.home import Home
from wardkeep.protection.settings import switches_off

_SPARE_MANAGED_HOOKS = ("allowManagedHooksOnly", "strictPluginOnlyCustomization")


class Health(Struct, kw_only=True):
    client: str
    title: str
    guarded: list[str] = []
    unguarded: list[str] = []
    fixes: list[str] = []
    """Empty if nothing is left to do."""
    limits: list[str] = []
    """What no wiring can guard."""
    not_held: list[str] = []
    """What this tier of confinement leaves open."""
    offers: list[str] = []
    """What would guard more, though nothing is wrong."""

    def fault(self, what: str, fix: str) -> None:
        self.unguarded.append(what)
        if fix not in self.fixes:
            self.fixes.append(fix)


def report(home: Home, user_home: str, project: str | None = None) -> list[Health]:
    """One for each client that is present. It only reads files."""
    wiring = Wiring(home, user_home, project)
    return [health_of(wiring, name) for name in wiring.site.present()]


def health_of(wiring: Wiring, name: str, offer: Offer | None = None) -> Health:
    client = clients()[name]
    init = f"run `wardkeep init --client {name}`"
    health = Health(client=name, title=client.title, limits=list(client.blind))
    targets = wiring.targets(name)
    hooked = False
    if client.hooks or client.plugin:
        try:
            obstacle = next(_obstacles(wiring, name, targets, init), None)
        except InputError as error:
            obstacle = "a file does not parse", str(error)
        if obstacle:
            health.fault(f"Built-in tools: {obstacle[0]}", obstacle[1])
        else:
            hooked = True
            health.guarded.append(f"Built-in tools, by {'plugin' if client.plugin else 'hook'}")
            if prompt_hook.is_wired(wiring.site, name):
                health.guarded.append("Prompts, by the router")
            _add_confinement(health, wiring, offer)
    for path in managed.server_files(wiring.site, name):
        targets.append(Target(name, path, ("mcpServers",), is_managed=True))
    for target in targets:
        try:
            _add_servers(health, wiring, target, hooked, init)
        except InputError as error:
            health.fault(f"The servers in {target.path}, which does not parse", str(error))
    if health.guarded and (problem := launcher.problem(wiring.home)):
        health.guarded = []
        health.fault(f"Every call is refused: {problem}", init)
    return health


def _add_confinement(health: Health, wiring: Wiring, offer: Offer | None) -> None:
    try:
        standing = confinement_health.standing_of(wiring, health.client, offer)
    except InputError as error:
        health.fault("Commands: a file does not parse", str(error))
        return
    for what, fix in standing.faults:
        health.fault(f"Commands: {what}", fix)
    if standing.held:
        health.guarded.append(standing.held)
    if standing.offer:
        health.offers.append(standing.offer)
    health.not_held += standing.not_held


def _obstacles(wiring: Wiring, name: str, targets: list[Target], init: str) -> Iterator[tuple[str, str]]:
    """What keeps a client's hooks from running, each with its fix."""
    client = clients()[name]
    yield from _managed_obstacles(wiring, name)
    for target in targets:
        without_servers = target._replace(keys=())
        if wiring.edit_to_wire(without_servers).changes:
            yield f"the {'plugin is' if client.plugin else 'hooks are'} missing or out of date", init
        if target.hooks and client.hooks and client.hooks.plain_json:
            try:
                json.loads(Config.read(target.path).text)
            except json.JSONDecodeError as error:
                fix = f"remove the comment or stray comma at {target.path}:{error.lineno}"
                yield f"{client.title} ignores settings that are not plain JSON", fix
    for path in (*wiring.settings_files(name), *wiring.borrowed_settings_files(name)):
        yield from _switches(path, name)
    if name == "codex" and not codex.is_trusted(wiring.site):
        yield "Codex does not trust the hooks yet", f"{init}, or {codex.BY_HAND}"


def _managed_obstacles(wiring: Wiring, name: str) -> Iterator[tuple[str, str]]:
    for path in managed.settings_files(wiring.site, name):
        config = Config.read(path)
        for place in switches_off(config.data, name):
            setting = ".".join(map(str, place))
            fix = f'ask your administrator to remove "{setting}" from {path}:{config.line(place)}'
            if setting in _SPARE_MANAGED_HOOKS:
                if managed.holds_our_hooks(wiring.site, name):
                    continue
                fix += ", or to copy Wardkeep's hooks into that file"
            yield f'your administrator\'s "{setting}" turns the hooks off', fix


def _switches(path: str, client: str, under: Place = (), seen: tuple[str, ...] = ()) -> Iterator[tuple[str, str]]:
    """The settings that turn the hooks off in a file, and in those that it includes, as OpenClaw's can.

    An included file's settings stand `under` the keys at which it was included. `seen` stops a circle of includes.
    """
    config = Config.read(path)
    settings = config.data
    for key in reversed(under):
        settings = {str(key): settings}
    for place in switches_off(settings, client):
        setting = ".".join(map(str, place))
        where = f"{path}:{config.line(place[len(under) :])}"
        fix = f'add "{entries.PLUGIN_ID}" to "{setting}" in' if place[-1] == "allow" else f'remove "{setting}" from'
        yield f'"{setting}" turns the hooks off', f"{fix} {where}"
    # Only the top and `plugins` can hold a switch.
    places: list[Place] = [()] if under else [(), ("plugins",)]
    for place in places:
        for included in _included_at(config, place):
            if included not in seen:
                yield from _switches(included, client, (*under, *place), (*seen, included))


def _included_at(config: Config, place: Place) -> list[str]:
    names = nested.at(config.data, (*place, "$include")) or []
    if not isinstance(names, list):
        names = [names]
    return [os.path.realpath(os.path.join(os.path.dirname(config.path), str(name))) for name in names]


def _add_servers(health: Health, wiring: Wiring, target: Target, hooked: bool, init: str) -> None:
    servers = list(servers_under(Config.read(target.path).data, target.keys)) if target.keys else []
    if not servers:
        return
    ours = os.path.realpath(launcher.path_in(wiring.home))
    barred = "" if target.is_managed else wiring.why_servers_stay_unwrapped(target.client)
    reason = "your administrator set it up" if target.is_managed else barred
    wrap = init
    how = f"to wrap it, {init}"
    if wiring.is_left_to_git(target):
        wrap = f"run `wardkeep init --project --client {target.client}`"
        how = f"git tracks its file; to wrap it even so, {wrap}"
    for place, entry in servers:
        server = f'MCP server "{place[-1]}"'
        words = words_of(entry)
        why = reason or wrapping.why_unwrapped(entry, clients()[target.client].remote)
        is_launched = bool(words) and launcher.is_launcher(words[0])
        if is_launched and barred:
            health.fault(f"{server}: it is wrapped, and {barred}", wrap)
        elif is_launched and os.path.realpath(words[0]) != ours:
            health.fault(f"{server}: it starts through {words[0]}, which is not your launcher", wrap)
        elif proxied(words):
            health.guarded.append(f"{server}, by proxy")
        elif hooked:
            health.guarded.append(f"{server}, by hook alone ({why or how})")
        elif why and not health.fixes:
            health.fault(f"{server}: {why}, and no hook covers it", f"correct or remove it in {target.path}")
        elif why:
            health.unguarded.append(server)  # The fix for the hooks covers it too.
        else:
            health.fault(server, init)


def tested(wiring: Wiring, name: str) -> Health:
    """A client's health, after a test call through the client's hook. This starts the daemon."""
    is_confined = name in confining.confined_clients(wiring.receipts)
    offer = self_test.tested_offer(confinement_health.wish_in(wiring.home)) if is_confined else None
    health = health_of(wiring, name, offer)
    if health.guarded and not health.fixes and (failure := proof.failure(wiring.home, wiring.site, name)):
        health.guarded = []
        health.fault(f"A test call failed: {failure}", f"put that right, and run `wardkeep init --client {name}`")
    return health
