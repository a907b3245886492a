"""The two kinds of scan: of a path or an address, and of all that this user's clients would load."""

import contextlib
import os
import re
import tempfile
from collections.abc import Callable, Iterator

from wardkeep.clients import servers as client_servers
from wardkeep.clients.site import Site
from wardkeep.errors import InputError
from wardkeep.globs import is_within
from wardkeep.home import Home
from wardkeep.machine.disk import slashed
from wardkeep.model import ToolDefinition
from wardkeep.policy_files.tables import OwnTables
from wardkeep.scan.collection import Collection
from wardkeep.scan.fetching import archives, remote
from wardkeep.scan.files import Files, Progress, cause_of
from wardkeep.scan.languages import language_of
from wardkeep.scan.model import Gap, Report
from wardkeep.scan.package import parts
from wardkeep.scan.package.enabled import Loaded, loaded_by_clients
from wardkeep.scan.package.layout import Package
from wardkeep.scan.sources import listings, mounts, servers, unseen
from wardkeep.store import Store

Reviewer = Callable[[Collection], None]
"""Looks at what was read, while its files are still there, and may add findings."""


def scan_path(
    path: str, home: Home, *, connect: bool = False, progress: Progress = iter, reviewer: Reviewer | None = None
) -> Report:
    with _files_under(os.getcwd()) as (files, scratch):
        if remote.is_remote(path) or (os.path.isfile(path) and archives.is_named_archive(path)):
            if connect:
                raise InputError("--connect would run the package; leave it out, or install the package first")
            listed = _read_download(files, path, scratch, progress)
        else:
            listed = _read_local(files, path, progress)
        unseen.note_unseen_tools(files.found, listed)
        # The name of a server in someone else's folder says nothing about the one that this user runs.
        servers.inspect(files.examiner, files.configured, {}, connect=connect)
        if reviewer:
            reviewer(files.found)
        return _report(files, home)


def scan_machine(where: Site, home: Home, *, connect: bool = False, progress: Progress = iter) -> Report:
    with _files_under(where.project or os.getcwd()) as (files, _):
        found = files.found
        configured, problems = client_servers.configured(where.user_home, where.project)
        listed = [file for loaded in loaded_by_clients(where) for file in _files_of(files, loaded, where)]
        files.read_all(list(dict.fromkeys(listed)), progress)
        noted = {gap.place for gap in found.gaps}
        for place, why in (problem.split(": ", 1) for problem in problems):
            if found.place(re.sub(r":\d+$", "", place)).file not in noted:
                found.gaps.append(Gap(place, why))
        # Clients' own files say which client has each server, which a file that is read by itself does not.
        clients_files = {os.path.realpath(server.file) for server in configured}
        found.files += len(clients_files - set(listed))
        for entry in configured:
            servers.judge_entry(files.examiner, _owner_of(entry.file, where), entry)
        of_plugins = [entry for entry in files.configured if entry.file not in clients_files]
        seen = Store(home.state, write=False).mapping("tools", dict[str, ToolDefinition])
        servers.inspect(files.examiner, [*configured, *of_plugins], seen, connect=connect)
        servers.add_unconfigured(found, seen, home.state)
        return _report(files, home)


@contextlib.contextmanager
def _files_under(base: str) -> Iterator[tuple[Files, str]]:
    with tempfile.TemporaryDirectory(prefix="wardkeep-scan-", ignore_cleanup_errors=True) as scratch:
        real = os.path.realpath(scratch)
        yield Files(Collection(os.path.realpath(base)), real), real


def _report(files: Files, home: Home) -> Report:
    files.finish()
    files.found.declared = mounts.mounted(files.found.declared, files.found.mounts)
    return files.found.report(OwnTables(home).current().tools)


def _read_download(files: Files, target: str, scratch: str, progress: Progress) -> list[str]:
    if remote.is_remote(target):
        path, name = remote.fetch(target, tempfile.mkdtemp(dir=scratch)), remote.shown(target)
    else:
        path, name = os.path.realpath(target), files.found.place(target).file
    download = Package("download", path, path, is_fetched=True)
    files.found.show_as(path, f"{name}!/")
    if os.path.isdir(path):
        listed = files.listed(download, path)
        if os.path.isfile(submodules := os.path.join(path, ".gitmodules")):
            files.found.skip_code(submodules, "its submodules were not fetched; scan each by its own address")
    else:
        try:
            listed = files.unpacked(path, download, f"{name}!/")
        except InputError as error:
            raise InputError(f"{name}: {error}; unpack it yourself and scan the folder") from error
    files.read_all(listed, progress)
    return listed


def _read_local(files: Files, given: str, progress: Progress) -> list[str]:
    if not (os.path.isdir(given) or os.path.isfile(given)):
        raise InputError(f"{given}: no such file or folder; check the path, or name a package as npm:NAME or pypi:NAME")
    path = os.path.realpath(given)
    if os.path.basename(path).lower() == "skill.md":
        path = os.path.dirname(path)
    folder = path if os.path.isdir(path) else parts.home_of(path)
    listed = files.listed(Package("loose", folder, folder), path)
    files.read_all(listed, progress)
    if listed == [path]:
        _read_named_file(files, path, given)
    else:
        _note_loose_scripts(files, listed)
    return listed


def _note_loose_scripts(files: Files, listed: list[str]) -> None:
    """A folder that holds only an installer must not pass in silence for one that was read."""
    for path in listed:
        is_script = language_of(path, "") in ("shell", "windows")
        if is_script and files.packages.of(path).kind == "loose" and not files.examiner.has_covered(path):
            files.found.skip(path, "a script that is in no package, and that nothing here runs; scan it by name")


def _read_named_file(files: Files, path: str, given: str) -> None:
    """A file that was named by itself, and that nothing explains, is taken for a page, a script or a saved list."""
    found, package = files.found, files.packages.of(path)
    if files.configured or found.declared or found.findings or found.vetted:
        return
    if found.gaps:
        raise InputError(f"{given}: {found.gaps[0].why}")
    if not files.read_as_part(package, path):
        try:
            listings.read_named(found, path, found.text_of(path))
        except InputError as error:
            raise InputError(f"{given}: {cause_of(error, path)}") from error


def _files_of(files: Files, loaded: Loaded, where: Site) -> list[str]:
    path = os.path.realpath(loaded.path)
    # A skill is known to the gate by the path that its client uses, which may be a link.
    if os.path.isdir(path) and path != loaded.path:
        files.found.show_as(path, f"{files.found.place(loaded.path).file}/")
    if loaded.is_plugin:
        return files.listed(Package("plugin", path, path, plugin_folder=path), path)
    if os.path.isfile(os.path.join(path, "SKILL.md")):
        return files.listed(Package("skill", path, path), path)
    return files.listed(_owner_of(path, where), path)


def _owner_of(path: str, where: Site) -> Package:
    """The project for a file in it, else the user."""
    home = os.path.realpath(where.user_home)
    project = os.path.realpath(where.project or home)
    if project != home and is_within(slashed(os.path.realpath(path)), slashed(project)):
        return Package("loose", project, project)
    return Package("loose", home, home, is_own=True)
