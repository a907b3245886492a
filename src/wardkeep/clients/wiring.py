"""Works out what `init` and `uninstall` change in each file, and makes those changes."""

import copy
import json
import os
from typing import NamedTuple

from wardkeep.client_table import clients
from wardkeep.clients import confining, entries, launcher, managed, nested, prompt_hook, wrapping
from wardkeep.clients.config import Config, read_bytes
from wardkeep.clients.confining import Placed
from wardkeep.clients.nested import Data
from wardkeep.clients.receipts import Receipt, Receipts, digest
from wardkeep.clients.servers import servers_under
from wardkeep.clients.site import Site
from wardkeep.documents.text import decode_text
from wardkeep.errors import InputError
from wardkeep.home import Home
from wardkeep.machine.git import GitError, Repository
from wardkeep.machine.workspace import git_root
from wardkeep.protection.settings import is_our_shell

_LAUNCHER = "/launcher/wardkeep"
_SHELL = "/launcher/shell/"


class Target(NamedTuple):
    """A file, and what belongs in it."""

    client: str
    path: str
    keys: tuple[str, ...] = ()
    """Where it keeps its servers."""
    personal: bool = True
    """False for a project's file."""
    is_managed: bool = False
    """An administrator's file, which is only read."""
    hooks: bool = False
    plugin_folder: str = ""
    """The folder of our plugin, if this file is to list it."""
    content: bytes | None = None
    """For a file that is all ours."""
    confining: tuple[Placed, ...] = ()
    """Settings that turn confinement on."""
    unconfining: tuple[tuple[str, ...], ...] = ()
    """Where we put such settings before, to take them out."""


class Edit(NamedTuple):
    """A change to one file, worked out and not yet made. None stands for a file that is absent."""

    target: Target
    before: bytes | None
    after: bytes | None
    changes: list[str]
    """In words, for the person."""


class Wiring:
    """Methods on a file raise WardkeepError if it cannot be read or changed, and then leave it as it was."""

    def __init__(
        self,
        home: Home,
        user_home: str,
        project: str | None = None,
        folders: tuple[str, ...] = (),
        variables: dict[str, str] | None = None,
    ) -> None:
        """Only the `project`'s files are wired, but a client that starts in one of `folders` heeds its settings."""
        self.home = home
        self.site = Site(user_home, project, home.path, variables)
        self.receipts = Receipts(home)
        self.prompts: bool | None = None
        """Whether to wire the prompt hook. By default it stays as it is."""
        self.changes_tracked_files = False
        """Whether to wire a project's file that git tracks. It would then name this machine's paths in a commit."""
        self._sites = [self.site, *(self.site._replace(project=folder) for folder in folders)]

    def settings_files(self, name: str) -> list[str]:
        """Those in which a hook can be added, or turned off."""
        return self._existing(clients()[name].switches)

    def borrowed_settings_files(self, name: str) -> list[str]:
        """Other clients' files, in which this one's hooks can be turned off too."""
        return self._existing(clients()[name].borrows_switches)

    def why_servers_stay_unwrapped(self, name: str) -> str:
        return managed.why_servers_stay_unwrapped(self.site, name, self.settings_files(name))

    def is_left_to_git(self, target: Target) -> bool:
        """Whether it is a project's file that git tracks, or may, and that nobody has asked to have wired."""
        if target.personal or self.changes_tracked_files:
            return False
        path = os.path.realpath(target.path)
        root = git_root(os.path.dirname(path))
        try:
            return bool(root and Repository(root, self.site.user_home).run("ls-files", "--", f":(literal){path}"))
        except GitError:
            return True

    def _existing(self, templates: tuple[str, ...]) -> list[str]:
        return list(dict.fromkeys(path for site in self._sites for path in site.all_existing(templates)))

    def targets(self, name: str, confine: bool | None = None) -> list[Target]:
        """A client's files, each with what belongs in it. By default, confinement stays as it is."""
        found = {target.path: target for target in self._guarding_targets(name)}
        if confine is None or name not in confining.shells():
            return list(found.values())
        settings = confining.settings_of(name, self.home, self.site)
        if confine:
            for setting in settings:
                found[setting.path] = found.get(setting.path, Target(name, setting.path))._replace(confining=(setting,))
            return list(found.values())
        for path, receipt in self.receipts.files.items():
            places = tuple(setting.place for setting in settings if setting.place in receipt.added)
            if places and receipt.client == name:
                found[path] = found.get(path, Target(name, path))._replace(unconfining=places)
        return list(found.values())

    def _guarding_targets(self, name: str) -> list[Target]:
        client = clients()[name]
        site = self.site
        found = {
            path: Target(name, path, file.keys, personal=not file.path.startswith("./"))
            for path, file in site.server_files(client).items()
        }
        if client.hooks:
            path = site.path(client.hooks.path)
            found[path] = found.get(path, Target(name, path))._replace(hooks=True)
        if not (plugin := client.plugin):
            return list(found.values())
        folder = site.path(plugin.folder)
        if path := site.path(plugin.listed_in):
            found[path] = found.get(path, Target(name, path))._replace(plugin_folder=folder)
        values = {"launcher": json.dumps(launcher.path_in(self.home)), "prompts": json.dumps(self._has_prompts(name))}
        files = []
        for file, parts in plugin.files.items():
            text = "".join(launcher.template(part, **values) for part in parts)
            files.append(Target(name, os.path.join(folder, file), content=text.encode()))
        # A plugin's files come before the setting that names them.
        return [*files, *found.values()]

    def edit_to_wire(self, target: Target) -> Edit:
        if target.content is not None:
            before = read_bytes(target.path)
            return Edit(target, before, target.content, [] if before == target.content else ["install the plugin"])
        config = Config.read(target.path)
        client = clients()[target.client]
        data = copy.deepcopy(config.data)
        changes = []
        try:
            if target.hooks and client.hooks:
                entries.add_hooks(data, self.home, target.client, client.hooks)
            if target.plugin_folder:
                entries.list_plugin(data, target.plugin_folder)
                prompt_hook.allow_in_openclaw(data, self._has_prompts(target.client))
            if data != config.data:
                changes.append("add the hooks" if target.hooks else "enable the plugin")
            if target.hooks and client.hooks:
                changes += prompt_hook.set_in(data, self.home, target.client, client.hooks, self.prompts)
            changes += self._wrap_servers(target, data)
            changes += self._set_confinement(target, data)
        except nested.ShapeError as error:
            raise InputError(f"{target.path}:{config.line(error.place)}: {error}") from error
        return Edit(target, config.content, config.holding(data), changes)

    def wire(self, target: Target) -> None:
        """From the file as it is now, since a running client may have rewritten it since it was shown."""
        edit = self.edit_to_wire(target)
        if target.unconfining and _is_blank(edit.after) and not self._receipt(target).backup:
            self.unwire(target)
        elif edit.changes and edit.after is not None:
            before = Config(target.path, edit.before).data if target.confining else {}
            added = [one.place for one in target.confining if _is_ours_to_set(before, one)]
            self._write(target, edit.after, added)

    def amend(self, target: Target, settings: dict[tuple[str, ...], Data]) -> None:
        """Add settings that `uninstall` could not otherwise tell from the person's own."""
        config = Config.read(target.path)
        data = copy.deepcopy(config.data)
        for place, setting in settings.items():
            nested.made(data, place).update(setting)
        content = config.holding(data)
        if content is not None and content != config.content:
            self._write(target, content, list(settings))

    def is_wired(self, name: str) -> bool:
        """Whether any of a client's files names the launcher."""
        return any(_LAUNCHER in _text_of(target.path) for target in self.targets(name))

    def wired(self, names: list[str]) -> list[Target]:
        """Files that may hold our entries: those on record, wherever they are, and those in sight."""
        known = {path: Target(kept.client, path, kept.keys) for path, kept in self.receipts.files.items()}
        settings = [Target(name, path) for name in names for path in self.settings_files(name)]
        in_sight = [*settings, *(target for name in names for target in self.targets(name, confine=True))]
        found = known | {target.path: target for target in in_sight if self._may_be_wired(target)}
        return [target for target in reversed(found.values()) if target.client in names]

    def edit_to_unwire(self, target: Target) -> Edit:
        """A file that is as `init` left it gets its backup back. One that was edited since only loses our entries."""
        before = read_bytes(target.path)
        if before is None:
            return Edit(target, None, None, [])
        receipt = self._receipt(target)
        original = self.receipts.original(receipt)
        is_backup_lost = bool(receipt.backup) and original is None
        if receipt.ours or (digest(before) == receipt.written and not is_backup_lost):
            after = original
        else:
            after = self._stripped(Config(target.path, before), Config(target.path, original), receipt)
        if after == before:
            return Edit(target, before, after, [])
        if after is None:
            return Edit(target, before, after, ["remove the file"])
        return Edit(target, before, after, ["restore it" if after == original else "take Wardkeep out"])

    def unwire(self, target: Target) -> None:
        self.receipts.give_back(target.path, self.edit_to_unwire(target).after)

    def _has_prompts(self, name: str) -> bool:
        return prompt_hook.is_wired(self.site, name) if self.prompts is None else self.prompts

    def _wrap_servers(self, target: Target, data: Data) -> list[str]:
        servers = list(servers_under(data, target.keys))
        remote = clients()[target.client].remote
        if not servers or self.is_left_to_git(target):
            return []
        stay_unwrapped = bool(self.why_servers_stay_unwrapped(target.client))
        changes = []
        for place, entry in servers:
            before = copy.deepcopy(entry)
            name = str(place[-1])
            if stay_unwrapped:
                original = Config(target.path, self.receipts.original(self._receipt(target))).data
                wrapping.unwrap(entry, nested.at(original, place) or {}, remote)
            else:
                wrapping.wrap(entry, self.home, target.client, name, remote)
            if entry != before:
                changes.append(f'unwrap "{name}"' if stay_unwrapped else f'wrap "{name}"')
        return changes

    def _set_confinement(self, target: Target, data: Data) -> list[str]:
        changes = []
        receipt = self._receipt(target)
        for setting in target.confining:
            is_unrecorded = is_our_shell(setting.value) and setting.place not in receipt.added
            if is_unrecorded or nested.at(data, setting.place) != setting.value:
                confining.put(data, setting)
                changes.append(setting.effect or "confine its commands")
        for place in target.unconfining:
            original = Config(target.path, self.receipts.original(receipt)).data
            _take_back(data, original, place)
            changes.append("stop confining its commands")
        return changes

    def _may_be_wired(self, target: Target) -> bool:
        if target.path in self.receipts.files or target.content or target.plugin_folder:
            return True
        text = _text_of(target.path)
        return _LAUNCHER in text or _SHELL in text or launcher.runs_a_hook(text)

    def _stripped(self, config: Config, original: Config, receipt: Receipt) -> bytes | None:
        """The file without our entries. None if we made it, and nothing else is left in it."""
        client = clients()[receipt.client]
        data = copy.deepcopy(config.data)
        if client.hooks:
            entries.remove_hooks(data, original.data, client.hooks)
        if client.plugin and client.plugin.listed_in:
            entries.unlist_plugin(data, original.data)
        for place, entry in servers_under(data, receipt.keys):
            wrapping.unwrap(entry, nested.at(original.data, place) or {}, client.remote)
        for place in receipt.added:
            _take_back(data, original.data, place)
        for place in confining.our_places(receipt.client, data):
            nested.remove(data, original.data, place)
        content = config.holding(data)
        made_by_us = receipt.written and not receipt.backup
        return None if made_by_us and _is_blank(content) else content

    def _receipt(self, target: Target) -> Receipt:
        receipt = self.receipts.files.get(target.path) or Receipt(client=target.client, ours=bool(target.content))
        receipt.keys = target.keys or receipt.keys
        return receipt

    def _write(self, target: Target, content: bytes, added: list[tuple[str, ...]] | None = None) -> None:
        original = self.edit_to_unwire(target).after
        receipt = self._receipt(target)
        receipt.personal = target.personal
        places = dict.fromkeys([*receipt.added, *(added or ())])
        receipt.added = [place for place in places if place not in target.unconfining]
        self.receipts.write(target.path, receipt, original, content)


def _is_blank(content: bytes | None) -> bool:
    return (content or b"").strip() in (b"", b"{}")


def _is_ours_to_set(data: Data, setting: Placed) -> bool:
    """A switch that the person had on already stays theirs."""
    return is_our_shell(setting.value) or nested.at(data, setting.place) != setting.value


def _take_back(data: Data, original: Data, place: tuple[str, ...]) -> None:
    """A setting that the person had turned off is off again."""
    earlier = nested.at(original, place)
    if earlier in (False, "") and nested.at(data, place) is not None:
        nested.at(data, place[:-1])[place[-1]] = earlier
    else:
        nested.remove(data, original, place)


def _text_of(path: str) -> str:
    readable = os.path.isfile(path) and os.access(path, os.R_OK)
    return decode_text(read_bytes(path) or b"") if readable else ""
