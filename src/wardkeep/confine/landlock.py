"""Spells a plan as a Landlock ruleset.

Landlock can only allow, and what it allows for a folder holds for all that is in it. So a folder that holds something
forbidden is not allowed itself: each of its other entries is. Nothing new can then be made in it, which is why a
protected path inside a writable folder has to go unprotected.
"""

import os
from collections.abc import Iterable, Iterator

from wardkeep.confine.launch import Ruleset
from wardkeep.confine.plan import Plan, parents
from wardkeep.confine.table import choices, devices
from wardkeep.machine.disk import DISK

MIN_ABI = 2
"""Before this, no file could be moved to another folder."""
TRUNCATE_ABI = 3
SCOPES_ABI = 6
SOCKETS_ABI = 9

_WRITE_FILE = 1 << 1
_READ_FILE = 1 << 2
_CHANGE_FOLDER = 0b11_1111_1111 << 4
"""Removing, making each kind of file, and moving between folders."""
_MAKE_DEVICE = 1 << 6 | 1 << 11
_TRUNCATE = 1 << 14
_REACH_SOCKET = 1 << 16
_ABSTRACT_SOCKETS = 1 << 0
_SIGNALS = 1 << 1
_USUAL_DEVICES = "/dev/{null,zero,full,random,urandom,tty,ptmx,pts}"


def scopes_for(plan: Plan, abi: int) -> Ruleset | None:
    """A ruleset for signals and abstract sockets, which bubblewrap's mounts cannot restrict."""
    if abi < SCOPES_ABI:
        return None
    return Ruleset(scopes=_ABSTRACT_SOCKETS if plan.may_signal else _ABSTRACT_SOCKETS | _SIGNALS)


def ruleset_for(plan: Plan, abi: int) -> Ruleset:
    write_file = _WRITE_FILE | _TRUNCATE if abi >= TRUNCATE_ABI else _WRITE_FILE
    read = _READ_FILE | _REACH_SOCKET if abi >= SOCKETS_ABI else _READ_FILE
    hidden = [path for path in plan.paths("hidden") if not _is_in_writable_folder(plan, path)]
    shown = [path for path, access in plan.rules.items() if access != "hidden" and plan.rule_above(path) in hidden]
    rights = dict.fromkeys(_around(["", *shown], hidden), read)
    # A home folder in temp is the one protected path that is worth the price.
    kept = [plan.home] if plan.rules.get(plan.home) == "read" else []
    for path in (*_around(plan.paths("write"), kept), *choices(_USUAL_DEVICES), *devices()):
        change_folder = _CHANGE_FOLDER & ~_MAKE_DEVICE if os.path.isdir(path) else 0
        rights[path] = rights.get(path, 0) | write_file | change_folder
    scopes = scopes_for(plan, abi) or Ruleset()
    return Ruleset(read | write_file | _CHANGE_FOLDER, scopes.scopes, list(rights.items()))


def _is_in_writable_folder(plan: Plan, path: str) -> bool:
    above = plan.rule_above(path)
    return above is not None and plan.rules[above] == "write" and above not in plan.ajar


def _around(allowed: Iterable[str], forbidden: list[str]) -> Iterator[str]:
    """The fewest paths that cover what is allowed and nothing that is forbidden. The root is the empty path."""
    holders = {"", *(folder for path in forbidden for folder in parents(path))}
    waiting = list(allowed)
    while waiting:
        path = waiting.pop()
        if path in holders:
            entries = (f"{path}/{name}" for name in DISK.names_in(path or "/"))
            waiting += [entry for entry in entries if entry not in forbidden]
        elif not os.path.islink(path):
            yield path
