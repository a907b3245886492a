"""Reads policy files, notices edits, and keeps the last good version of each."""

import os
import stat
from collections.abc import Iterable
from functools import partial
from typing import NamedTuple

from wardkeep.bounded import BoundedDict
from wardkeep.documents.text import decode_text
from wardkeep.errors import InputError, Location
from wardkeep.home import Home
from wardkeep.machine.disk import DISK, FileVersions
from wardkeep.policy.evaluate import Policy
from wardkeep.policy.settings.reviewers import Module
from wardkeep.policy.source import Role, Source
from wardkeep.policy_files.paths import locate
from wardkeep.protection.files import PROJECT_POLICY
from wardkeep.store import Store

PUBLISHED_FILE = ("team", "policy.yaml")
"""In the state folder: the policy that this device's ledger has published."""
MAX_POLICY_BYTES = 4 * 1024 * 1024
_MAX_COMPILED = 64
_EMPTIED = 'it is empty, where it had content before; restore that, or write "version: 1" in it to have no rules'
_CUT_SHORT = "it breaks off in a line that was whole before; restore the rest, or end it with a line break"


class NamedPolicy(NamedTuple):
    """The file that a door's `WARDKEEP_POLICY` names."""

    path: str
    replaces: bool
    """Whether it takes the place of the user's own policy. If not, it can only tighten that."""


def read_source(path: str, role: Role) -> Source:
    try:
        if not os.path.isfile(path):
            raise InputError("no such file; check the path", Location(path))
        with open(path, "rb") as file:
            content = file.read(MAX_POLICY_BYTES + 1)
    except OSError as error:
        raise InputError(f"{error.strerror}; make it readable", Location(path)) from error
    if len(content) > MAX_POLICY_BYTES:
        raise InputError(f"larger than {MAX_POLICY_BYTES // 2**20} MiB; use wildcards to shorten it", Location(path))
    return Source(decode_text(content), path, role)


def own_policy_in_force(home: Home, stand_in: str | None = None) -> Policy:
    """The user's policy and their team's, with no project's. `stand_in` is a file to take for the user's own."""
    files = PolicyFiles(home, Store(home.state, write=False), stand_in=stand_in)
    return files.in_force(os.path.expanduser("~"))


def folder_of_own_policy(home: Home) -> Home:
    """Where the user's policy and tables are: the state folder, with one exception.

    Where home is read-only, the state has to go elsewhere. A policy that was put in `~/.wardkeep` is then still meant.
    """
    usual = Home("~/.wardkeep")
    if os.path.lexists(home.policy) or not os.path.lexists(usual.policy):
        return home
    return usual if _is_read_only(usual.path) or _is_read_only(os.path.dirname(usual.path)) else home


def _is_read_only(folder: str) -> bool:
    # For root, `access` sees a read-only mount but not the folder's mode.
    return not os.access(folder, os.W_OK) or not os.stat(folder).st_mode & stat.S_IWUSR


class PolicyFiles:
    """With `forgiving`, a bad edit leaves the last good file in force and is listed in `problems`.

    `stand_in` takes the place of the user's own policy: a file's path, or a draft that is not saved. Reading stores
    nothing, so a worker can do it; `store_last_good` follows on the store's own thread.
    """

    def __init__(
        self, home: Home, store: Store, *, forgiving: bool = False, stand_in: str | Source | None = None
    ) -> None:
        self._home = home
        self._forgiving = forgiving
        self._stand_in = stand_in
        self._stored = store.mapping("policies", str)
        self._last_good = dict(self._stored)
        self._trusted = store.mapping("trusted", str)
        self._loaded: dict[tuple[str, Role], tuple[object, Source | None]] = {}
        """By path and role, since one door may name as its own policy the file that is the team's for all others."""
        self._compiled = BoundedDict[object, Policy](_MAX_COMPILED)
        self.problems: dict[str, str] = {}
        self.trust_changes = 0

    def in_force(
        self,
        user_home: str,
        roots: tuple[str, ...] = (),
        projects_in: Iterable[str] = (),
        versions: FileVersions | None = None,
        named: NamedPolicy | None = None,
    ) -> Policy:
        """Raises InputError if a file is bad and there is nothing to fall back on."""
        versions = versions or FileVersions()
        personal = self._personal(versions, named.path if named and named.replaces else "")
        published = self._source(versions, self._home.file(*PUBLISHED_FILE), "team")
        trusted = list(filter(None, (published, self._extended_by(personal, versions), personal)))
        untrusted: list[Source] = []
        if named and not named.replaces and not (personal and personal.name == named.path):
            untrusted.append(self._named(versions, named.path))
        for root in projects_in:
            if project := self._source(versions, f"{root}/{PROJECT_POLICY}", "project"):
                is_trusted = self._trusted.get(project.name) == project.digest
                (trusted if is_trusted else untrusted).append(project)
        key = (tuple(trusted), tuple(untrusted), user_home, roots)
        if key not in self._compiled:
            self._compiled[key] = Policy(trusted, partial(locate, home=user_home, roots=roots), untrusted)
        return self._compiled[key]

    def store_last_good(self) -> None:
        last_good = dict(self._last_good)
        for path in self._stored.keys() - last_good.keys():
            del self._stored[path]
        for path, text in last_good.items():
            if self._stored.get(path) != text:
                self._stored[path] = text

    def trust(self, path: str, digest: str | None) -> None:
        """Accept a project's file with exactly this content; None takes that back."""
        self.trust_changes += 1
        if digest:
            self._trusted[path] = digest
        else:
            self._trusted.pop(path, None)

    def _personal(self, versions: FileVersions, named: str) -> Source | None:
        if isinstance(self._stand_in, Source):
            return self._stand_in
        if self._stand_in is not None:
            return self._source(versions, self._stand_in, "personal", required=True)
        if named or self._home.has_named_policy:
            return self._named(versions, named or self._home.policy)
        if own := self._source(versions, self._home.policy, "personal"):
            return own
        stranded = folder_of_own_policy(self._home).policy
        return self._source(versions, stranded, "personal") if stranded != self._home.policy else None

    def _named(self, versions: FileVersions, path: str) -> Source:
        """A bad edit leaves the last good version in force, as for any file. A file that is not there does not."""
        if not (os.path.isfile(path) and os.access(path, os.R_OK)):
            problem = (
                "WARDKEEP_POLICY names this file, but it is missing or cannot be read; check the path and its mode"
            )
            raise InputError(problem, Location(path))
        source = self._source(versions, path, "personal", required=True)
        assert source
        return source

    def _extended_by(self, personal: Source | None, versions: FileVersions) -> Source | None:
        if not (personal and personal.file.extends):
            return None
        path = os.path.join(os.path.dirname(personal.name), os.path.expanduser(personal.file.extends))
        return self._source(versions, os.path.abspath(path), "team", required=True)

    def _source(self, versions: FileVersions, path: str, role: Role, *, required: bool = False) -> Source | None:
        version = versions.note(path)
        if version is None and required:
            version = "missing"  # Reading it will say so.
        key = (path, role)
        if key not in self._loaded or self._loaded[key][0] != version:
            self._loaded[key] = version, self._load(path, role, is_present=version is not None)
        return self._loaded[key][1]

    def _load(self, path: str, role: Role, *, is_present: bool) -> Source | None:
        self.problems.pop(path, None)
        if not is_present:
            self._last_good.pop(path, None)
            return None
        try:
            source = read_source(path, role)
            self._refuse_if_cut(source)
        except InputError as error:
            if not self._forgiving or path not in self._last_good:
                raise
            stop = "" if str(error).endswith((".", "?")) else "."
            self.problems[path] = f"{error}{stop} The last good version stays in force."
            return Source(self._last_good[path], path, role)
        self._last_good[path] = source.text
        return source

    def _refuse_if_cut(self, source: Source) -> None:
        """An editor that crashes, or a full disk, leaves a file empty or cut short. Nobody means that as an edit."""
        before = self._last_good.get(source.name)
        if source.is_empty and before and not Source(before, source.name, source.role).is_empty:
            raise InputError(_EMPTIED, Location(source.name))
        if before and not source.is_empty and _breaks_off(source.text, before):
            raise InputError(_CUT_SHORT, Location(source.name, source.text.count("\n") + 1))


def _breaks_off(text: str, before: str) -> bool:
    """A cut at the end of a line cannot be told from a person's removing the last rules."""
    if text.endswith("\n") or not (before.startswith(text) and before.endswith("\n")):
        return False
    rest_of_line = before.removeprefix(text).partition("\n")[0]
    return bool(rest_of_line.strip())


def module_files(policy: Policy) -> list[tuple[str, Module]]:
    """A team's modules and the user's own add up."""
    return [
        (DISK.real_path(os.path.join(os.path.dirname(source.name), os.path.expanduser(entry.module))), entry)
        for source in policy.sources
        for entry in source.file.wasm
    ]
