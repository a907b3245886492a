"""Makes the plan for one command. `compile_plan` is the whole of it, from top to bottom."""

import contextlib
import os
from collections.abc import Iterable, Sequence
from functools import cache, lru_cache
from typing import NamedTuple

from wardkeep.client_table import clients
from wardkeep.confine import git
from wardkeep.confine.needs import Needs, needs_of, prefix_of
from wardkeep.confine.plan import Access, Plan, parents
from wardkeep.confine.stores import stores_of
from wardkeep.confine.table import Locator, choices, table
from wardkeep.effects.analyser import Run
from wardkeep.effects.places import Places
from wardkeep.effects.repositories import git_folder
from wardkeep.globs import is_within
from wardkeep.machine.disk import DISK
from wardkeep.machine.workspace import common_folder
from wardkeep.model import Effect

MAX_GUARDED_ROOTS = 32
"""Each protected path is a mount, which takes time. In worktrees past this many, none is protected."""
_CHANGES = ("file.write", "file.delete", "git.discard")
# `check` and `log` read these, and the files beside them.
_OPEN_STATE_FOLDERS = ("launcher", "tables", "probes", "team", "models", "plugins")


class Widening(NamedTuple):
    """What the policy's `confine` section and the person's grants add, as real paths."""

    writable: Sequence[str] = ()
    readable: Sequence[str] = ()
    hidden: Sequence[str] = ()


class Order(NamedTuple):
    """All that a plan is made from. With no effects and no runs, it gives the default plan."""

    places: Places
    locator: Locator
    cwd: str
    effects: Sequence[Effect] = ()
    runs: Sequence[Run] = ()
    widening: Widening = Widening()
    can_mount: bool = True


def needs_in(order: Order) -> Needs:
    runs_git = any(run.name == "git" for run in order.runs)
    return needs_of(order.runs, git.settings_text(order.places.home, order.places.workspace) if runs_git else "")


def why_unconfined(effects: Sequence[Effect], needs: Needs) -> str:
    """Why the command cannot work under any plan, although the verdict allowed it. Empty if it can."""
    if any("privileged" in effect.traits for effect in effects):
        return "it needs an administrator's rights"
    changers = {effect.program for effect in effects if _changes_system(effect)}
    if not (changers or any(one.need.unconfined for one in needs.wanted)):
        return ""
    return "it changes the system" if changers.issuperset(needs.running_other_code) else ""


def compile_plan(order: Order, needs: Needs) -> Plan:
    """It makes the caches that are absent, since only what exists can be mounted."""
    plan = Plan(order.places.home, strangers=needs.strangers, withheld=needs.withheld)
    plan.may_signal = any(one.need.signals for one in needs.met)
    targets = _targets(order)
    _open_everyday_places(plan, order, needs)
    _open_for_programs(plan, order, needs)
    _open_targets(plan, order, needs, targets)
    _protect_workspace(plan, order, targets)
    _protect_guard(plan, order)
    _hide_secrets(plan, order, needs)
    return plan


def _changes_system(effect: Effect) -> bool:
    return effect.kind == "system.change" or ("startup" in effect.traits and not effect.path)


def _targets(order: Order) -> list[str]:
    """What the verdict lets the command write or remove."""
    effects = (effect for effect in order.effects if not _makes_clients_folder(order, effect))
    changes = (effect for effect in effects if effect.kind in _CHANGES and effect.path)
    changed = (effect.path for effect in changes if effect.kind == "file.write" or os.path.lexists(effect.path))
    moved = (effect.source for effect in order.effects if effect.kind == "file.write" and effect.source)
    return list(dict.fromkeys([*changed, *moved, *git.worktrees_named(order.runs)]))


def _open_everyday_places(plan: Plan, order: Order, needs: Needs) -> None:
    places, locator = order.places, order.locator
    temp = sorted(folder for folder in places.temp if os.path.isdir(folder) and folder != places.home)
    _open(plan, order, temp)
    _protect(plan, [places.home])  # Home is never temp, wherever it lies.
    _open(plan, order, temp)  # But temp may lie in it.
    _make_caches(order, needs)
    _open(plan, order, locator.existing([*table().caches, *_client_notes()]))
    folders_on_path = filter(os.path.isabs, locator.variables.get("PATH", "").split(":"))
    _protect(plan, [*locator.existing(table().not_caches), *map(_real_folder, folders_on_path)])
    for root in filter(os.path.isdir, places.workspace):
        _lift_rules_under(plan, root, only="read")
        _open(plan, order, [root])
    commons = dict.fromkeys(map(common_folder, places.workspace))
    _open(plan, order, (folder for folder in commons if os.path.isfile(f"{folder}/HEAD")))
    _open(plan, order, filter(os.path.exists, order.widening.writable))


def _make_caches(order: Order, needs: Needs) -> None:
    """Make the absent caches of the programs that this line may run. Making them all would litter the home folder."""
    named = {run.name for run in order.runs}
    # Any unknown program, and any installer's script, may run the project's own tools.
    if set(needs.running_other_code) - {"git"} or not order.runs:
        named.add(".")
        for folder in (order.cwd, *order.places.workspace[:1]):
            named.update(DISK.names_in(folder))
    for template, signs in table().caches.items():
        if not named.isdisjoint(signs.split()):
            _make(order.locator.named([template]))


def _open_for_programs(plan: Plan, order: Order, needs: Needs) -> None:
    locator = order.locator
    for run, need in needs.met:
        _make(locator.named(need.makes))
        prefix = prefix_of(run, locator.variables.get("PATH", "")) if need.installs else ""
        for folder in locator.existing((*need.writes, *need.makes, *need.installs), prefix):
            _lift_rules_under(plan, folder, only="read")
            # An install into the system's own folders is the one way in which a vital folder becomes writable.
            if plan.access(folder) != "write" and not is_within(plan.home, folder):
                plan.rules[folder] = "write"
    for remote in git.local_remotes(order.runs, plan.home):
        if plan.access(remote) != "write":
            _open(plan, order, [remote])
            _protect(plan, [f"{remote}/hooks", f"{remote}/config"])


def _open_targets(plan: Plan, order: Order, needs: Needs, targets: list[str]) -> None:
    replaced = order.locator.existing(name for one in needs.met for name in one.need.replaces)
    yet_to_be_made = (path for path in order.widening.writable if not os.path.lexists(path))
    removed = {effect.path for effect in order.effects if effect.kind == "file.delete"}
    removed.update(git.worktrees_named(order.runs), (effect.source for effect in order.effects))
    # A note needs no yes, so its folder is made here: otherwise the folder above would be ajar.
    _make(os.path.dirname(effect.path) for effect in order.effects if _writes_note(effect))
    _make(effect.path for effect in order.effects if _makes_clients_folder(order, effect))
    # Without mounts, a folder that is ajar is wide open, which only the verdict can justify.
    for path in [*targets, *yet_to_be_made, *(replaced if order.can_mount else ())]:
        if os.path.isdir(path) and path not in removed:
            _open_folder(plan, order, path)
        elif os.path.isfile(path) and path not in removed and _is_written_in_place(path, order):
            _open(plan, order, [path])
        else:
            _open_name(plan, path)
    if plan.home in plan.ajar:
        plan.absent.update(path for path in order.locator.named(table().start_up) if not os.path.lexists(path))
        plan.absent -= plan.opened


def _writes_note(effect: Effect) -> bool:
    return effect.kind == "file.write" and "agent-notes" in effect.traits


def _makes_clients_folder(order: Order, effect: Effect) -> bool:
    """Whether it is like `mkdir -p ~/.claude/skills/new`. Nobody was asked, so that must not become writable."""
    return _writes_note(effect) and "agent-notes" not in order.places.labels(effect.path)


def _is_written_in_place(path: str, order: Order) -> bool:
    """Whether only the shell or `tee` writes it. Other programs may write a new file, and rename that."""
    writers = [effect.program for effect in order.effects if effect.path == path]
    return bool(writers) and set(writers) <= {"echo", "printf", "cat", "tee", "touch", "chmod", "truncate"}


def _open_folder(plan: Plan, order: Order, folder: str) -> None:
    if "vital" in order.places.labels(folder):
        _open_name(plan, f"{folder}/")  # New names only.
    else:
        _open(plan, order, [folder])


def _open_name(plan: Plan, path: str) -> None:
    """To make, replace or remove a name takes its folder. The other names in it are protected one by one."""
    folder = next((folder for folder in parents(path) if os.path.isdir(folder)), "")
    if not folder:
        return
    name = f"{folder}/{path[len(folder) + 1 :].partition('/')[0]}"
    if plan.access(folder) != "write":
        plan.rules[folder] = "write"
        plan.ajar.add(folder)
        others = (f"{folder}/{other}" for other in DISK.names_in(folder))
        _set(plan, (other for other in others if other not in plan.rules and not os.path.islink(other)), "read")
    if folder in plan.ajar or name == path:
        plan.opened.add(name)
        _lift_rules_under(plan, name)  # A mount can be neither removed nor replaced.


def _protect_workspace(plan: Plan, order: Order, targets: list[str]) -> None:
    roots = sorted(order.places.workspace, key=lambda root: not is_within(order.cwd, root))[:MAX_GUARDED_ROOTS]
    names = [name for template in table().in_workspace for name in choices(template)]
    settings = [f"{root}/{name}" for root in roots for name in names]
    plan.watched = [path for path in settings if os.access(path, os.F_OK)]
    # A checkout that cannot replace a tracked file stops half-way. What it brings is looked at afterwards.
    is_checkout = git.changes_tree(order.runs) and not plan.strangers
    guarded = [path for path in settings if not (is_checkout and path in plan.watched)]
    guarded += [f"{root}/.git" for root in roots if not os.path.isdir(f"{root}/.git")]
    for common in dict.fromkeys(map(common_folder, roots)):
        if os.path.isfile(f"{common}/HEAD"):
            guarded += _git_files(common, order)
    if not git.changes_config(order.runs):
        guarded += [f"{git_folder(root, DISK)}/commondir" for root in roots if os.path.isfile(f"{root}/.git")]
    plan.absent.update(path for path in guarded if not os.access(path, os.F_OK) and path not in targets)
    for path in (os.path.realpath(path) for path in guarded if os.access(path, os.F_OK)):
        if not any(is_within(path, opened) for opened in plan.opened):
            _protect(plan, [path])
            _reopen(plan, path, [*targets, *order.widening.writable])


def _git_files(common: str, order: Order) -> list[str]:
    _make([f"{common}/hooks"])
    if git.changes_config(order.runs):
        return [f"{common}/hooks", f"{common}/commondir"]
    names = ("hooks", "config", "config.worktree", "commondir")
    return [f"{folder}/{name}" for folder in git.git_folders(common) for name in names]


def _reopen(plan: Plan, protected: str, targets: list[str]) -> None:
    """In a path that has just been protected, open again what the verdict or the person allowed."""
    for target in targets:
        if target == protected:
            plan.rules.pop(protected, None)
        elif is_within(target, protected):
            _open_name(plan, target)


def _protect_guard(plan: Plan, order: Order) -> None:
    """Protect Wardkeep's own files and clients' wiring. No policy, grant or verdict opens Wardkeep's own."""
    protected = order.places.protected
    for path in filter(os.path.exists, protected.own):
        _lift_rules_under(plan, path)
        _protect(plan, [path])
    wired = (path for path in protected.wired if os.path.isfile(path) and not os.path.islink(path))
    # The gate has read what the verdict writes to a client's file, and found that it leaves our entries.
    _protect(plan, (path for path in wired if not any(effect.path == path for effect in order.effects)))
    private = (
        f"{protected.state}/{name}" for name in DISK.names_in(protected.state) if name not in _OPEN_STATE_FOLDERS
    )
    _set(plan, map(os.path.realpath, filter(os.path.isdir, private)), "hidden")


def _hide_secrets(plan: Plan, order: Order, needs: Needs) -> None:
    locator = order.locator
    shown = locator.existing(name for one in needs.met for name in (*one.need.shows, *one.need.writes))
    shown += [effect.path for effect in order.effects if effect.path and effect.kind in ("secret.read", *_CHANGES)]
    shown = [path for path in (*shown, *order.widening.readable) if not is_within(plan.home, path)]
    for path in (*stores_of(locator), *locator.existing(table().sockets)):
        if path in plan.opened or any(is_within(path, folder) for folder in shown):
            continue
        if path not in plan.ajar:
            plan.rules[path] = "hidden"
    for path in (*locator.existing(table().public), *filter(os.path.exists, shown)):
        is_ours = order.places.protected.is_state(path)
        if plan.access(path) == "hidden" and not is_ours:
            plan.rules[path] = "read"
    for path in filter(os.path.exists, order.widening.hidden):
        _lift_rules_under(plan, path)
        plan.rules[path] = "hidden"


def _open(plan: Plan, order: Order, paths: Iterable[str]) -> None:
    for path in paths:
        if plan.access(path) != "write" and "vital" not in order.places.labels(path):
            plan.rules[path] = "write"


def _protect(plan: Plan, paths: Iterable[str]) -> None:
    """Make writable paths read-only. Hidden ones stay hidden, so a link that leads to a secret cannot show it."""
    for path in paths:
        if plan.access(path) == "write" and os.path.exists(path):
            plan.rules[path] = "read"


def _set(plan: Plan, paths: Iterable[str], access: Access) -> None:
    plan.rules.update(dict.fromkeys(list(paths), access))


def _lift_rules_under(plan: Plan, folder: str, only: Access | None = None) -> None:
    for path in [path for path in plan.rules if is_within(path, folder) and only in (None, plan.rules[path])]:
        del plan.rules[path]


def _make(folders: Iterable[str]) -> None:
    for folder in folders:
        if not os.access(folder, os.F_OK):
            with contextlib.suppress(OSError):  # The program could not have made it either, and will say so.
                os.makedirs(folder)


@cache
def _client_notes() -> tuple[str, ...]:
    """Clients' folders for plans and notes. Each project's memory would be one more mount, so a verdict opens those."""
    folders = (glob.removesuffix("/**") for client in clients().values() for glob in client.globs.notes)
    return tuple(folder for glob in folders for folder in choices(glob) if "*" not in folder)


_real_folder = lru_cache(maxsize=1024)(DISK.real_path)
