"""What a call is judged against: the policy and tables in force, its places, and the means to check arguments."""

import asyncio
import os
import threading
from weakref import WeakValueDictionary

from msgspec import Struct

from wardkeep import globs
from wardkeep.bounded import BoundedDict
from wardkeep.clients.confining import confined_clients
from wardkeep.clients.receipts import Receipts, path_in
from wardkeep.effects.env import QUICK, AnalysisEnv
from wardkeep.effects.places import Places
from wardkeep.effects.tools.effects import locations
from wardkeep.home import Home
from wardkeep.machine import workspace
from wardkeep.machine.disk import DISK, FileVersions
from wardkeep.model import Origin
from wardkeep.policy.constraints import Resolvers
from wardkeep.policy.evaluate import Policy
from wardkeep.policy_files.loading import NamedPolicy, PolicyFiles, folder_of_own_policy, module_files
from wardkeep.policy_files.paths import locate_folder
from wardkeep.policy_files.tables import OwnTables, Tables
from wardkeep.protection.files import Protected

_MAX_KEPT = 256
# An agent, or a repository that it works in, can set the variables that these doors see.
_AGENTS_DOORS = ("hook", "run", "shell")


class CallContext(Struct, frozen=True):
    policy: Policy
    tables: Tables
    places: Places
    resolvers: Resolvers
    env: AnalysisEnv
    """For reading a call on the daemon's loop. It knows of no page that a browser has open."""
    confined_clients: frozenset[str] = frozenset()


class Contexts:
    """Keeps each context until one of the files behind it changes, so that an edit applies to the very next call."""

    def __init__(self, home: Home, policies: PolicyFiles) -> None:
        self.policies = policies
        self.last_policy: Policy | None = None
        """The one that was used last. Good for the settings that no project's file can change."""
        self._home = home
        self._tables = OwnTables(home)
        self._kept = BoundedDict[object, tuple[CallContext, FileVersions]](_MAX_KEPT)
        self._turns: WeakValueDictionary[object, asyncio.Lock] = WeakValueDictionary()
        self._loading = threading.Lock()
        self._last_named = ""

    async def of(self, origin: Origin, roots: list[str]) -> CallContext:
        """`roots` are the session's. Raises InputError if a file that it rests on is bad."""
        named = _named_by(origin)
        key = (self.policies.trust_changes, named, origin.home, _bases(origin), *origin.env.items(), *roots)
        kept = self._kept.get(key)
        if not (kept and kept[1].are_current()):
            # One at a time, so that calls which came together go on in the order in which they came.
            async with self._turns.setdefault(key, asyncio.Lock()):
                kept = await self._renewed(key, origin, roots)
        self.last_policy = kept[0].policy
        if named and named.replaces:
            self._last_named = named.path
        return kept[0]

    async def _renewed(self, key: object, origin: Origin, roots: list[str]) -> tuple[CallContext, FileVersions]:
        kept = self._kept.get(key)
        if kept and kept[1].are_current():
            return kept
        kept = await asyncio.to_thread(self._load, origin, list(roots))
        self.policies.store_last_good()
        if _rests_on_files_alone(kept[0].policy):
            self._kept[key] = kept
        return kept

    async def own_policy(self) -> Policy:
        """The user's policy, with no project's. Raises InputError if there is no good one.

        Where the state folder holds none, as in an app's container, it is the one that a door has named.
        """
        home = os.path.expanduser("~")
        is_named = os.path.isfile(self._last_named) and not os.path.lexists(folder_of_own_policy(self._home).policy)
        return (await self.of(Origin(cwd=home, home=home, policy=self._last_named if is_named else ""), [])).policy

    def _load(self, origin: Origin, own_roots: list[str]) -> tuple[CallContext, FileVersions]:
        versions = FileVersions()
        home = workspace.real_folder(origin.home)
        roots = workspace.with_worktrees(own_roots, home, versions)
        with self._loading:
            policy = self.policies.in_force(home, roots, own_roots, versions, _named_by(origin))
            tables = self._tables.current(versions)
        roots += _more_roots(policy, home, roots)
        versions.note(path_in(self._home))
        receipts = Receipts(self._home)
        places = Places(home, roots, workspace.temp_folders(origin), self._protected(policy, receipts))
        env = AnalysisEnv(
            DISK,
            places,
            programs=tables.programs,
            credentials=policy.flows.credentials,
            allowance=QUICK,
            globs_fitting=policy.globs_fitting,
        )
        bases = _bases(origin)
        resolvers = Resolvers(
            globs.pattern,
            real_paths=lambda name: [DISK.real_path(path) for path in locations(env, name, bases)],
            real_folders=lambda name: locate_folder(name, home, roots),
        )
        return CallContext(policy, tables, places, resolvers, env, frozenset(confined_clients(receipts))), versions

    def _protected(self, policy: Policy, receipts: Receipts) -> Protected:
        policies = [DISK.real_path(source.name) for source in policy.sources if source.role != "project"]
        modules = [path for path, _ in module_files(policy)]
        wired = [path for path, receipt in receipts.files.items() if receipt.personal]
        return Protected(
            state=DISK.real_path(self._home.path),
            own=(*workspace.installed_code(), *modules, *policies),
            wired=(*wired, *map(DISK.real_path, wired)),
        )


def _named_by(origin: Origin) -> NamedPolicy | None:
    if not origin.policy:
        return None
    return NamedPolicy(origin.policy, replaces=not (origin.is_nested or origin.door in _AGENTS_DOORS))


def _bases(origin: Origin) -> tuple[str, ...]:
    """The folders that a relative path in an argument may start from."""
    return (*origin.roots, *origin.folders, origin.cwd)


def _rests_on_files_alone(policy: Policy) -> bool:
    """No file's version shows that a link or a wildcard in the policy has come to lead elsewhere."""
    return not (policy.settings.workspace.also or policy.settings.wasm)


def _more_roots(policy: Policy, home: str, roots: tuple[str, ...]) -> tuple[str, ...]:
    named = (folder for name in policy.settings.workspace.also for folder in locate_folder(name, home, roots))
    found = (path for folder in named for path in workspace.matching(folder))
    return tuple(path for path in found if workspace.can_be_workspace(path, home))
