"""Finds a session's workspace, and the other places that a call is judged against."""

import glob
import os
import sys
from collections.abc import Iterable
from functools import lru_cache

import wardkeep
from wardkeep import slashpath
from wardkeep.effects.places import Places
from wardkeep.effects.repositories import find_git_root, git_folder
from wardkeep.machine.disk import DISK, FileVersions
from wardkeep.machine.names import on_disk
from wardkeep.model import Origin

_SYSTEM_TEMP = ("/tmp", "/var/tmp", "/dev/shm")


def roots_for(origin: Origin) -> list[str]:
    """The git root of the working folder, else the folders that client or server were given, else that folder."""
    cwd = DISK.real_path(origin.cwd)
    given = [DISK.real_path(folder) for folder in (*origin.roots, *origin.folders)]
    for choice in ([git_root(cwd)], given, [cwd]):
        if roots := [root for root in choice if root and can_be_workspace(root, origin.home)]:
            return roots
    return []


def can_be_workspace(folder: str, home: str) -> bool:
    return "vital" not in Places(real_folder(home)).labels(folder)


def matching(pattern: str) -> list[str]:
    """The real paths that a wildcard finds. A plain path stands for itself, even if it is absent."""
    return [DISK.real_path(path) for path in glob.glob(pattern)] if {"*", "?"} & set(pattern) else [pattern]


def git_root(path: str) -> str | None:
    return find_git_root(path, lambda name: os.path.lexists(on_disk(name)))


def project_root(folder: str) -> str:
    return git_root(folder) or folder


@lru_cache(maxsize=256)
def common_folder(root: str) -> str:
    """The git folder that all the worktrees of a repository share, as it was when first asked for."""
    return common_folder_of(git_folder(root, DISK))


def common_folder_of(own: str) -> str:
    """The same as it is now, from one worktree's own git folder."""
    return DISK.real_path(slashpath.join(own, (DISK.text_of(f"{own}/commondir") or "").strip()))


def with_worktrees(roots: Iterable[str], home: str, versions: FileVersions) -> tuple[str, ...]:
    found = dict.fromkeys(roots)
    for common in [common_folder(root) for root in found]:
        others = [common.removesuffix("/.git")] if common.endswith("/.git") else []
        versions.note(f"{common}/worktrees")
        for name in DISK.names_in(f"{common}/worktrees"):
            entry = f"{common}/worktrees/{name}"
            versions.note(f"{entry}/gitdir")
            versions.note(link := slashpath.join(entry, (DISK.text_of(f"{entry}/gitdir") or "").strip()))
            # A real worktree points back; a forged entry naming some other folder does not.
            tree = DISK.real_path(slashpath.dirname(link))
            if git_folder(tree, DISK) == entry:
                others.append(tree)
        found |= dict.fromkeys(tree for tree in others if tree not in found and can_be_workspace(tree, home))
    return tuple(found)


@lru_cache(maxsize=256)
def real_folder(path: str) -> str:
    """For the few folders that are looked up on every call and do not move."""
    return DISK.real_path(path)


def temp_folders(origin: Origin) -> tuple[str, ...]:
    named = [origin.env[name] for name in ("TMPDIR", "TEMP", "TMP") if os.path.isabs(origin.env.get(name, ""))]
    return tuple(folder for folder in map(real_folder, (*named, *_SYSTEM_TEMP)) if folder != "/")


def installed_code() -> tuple[str, ...]:
    package = os.path.dirname(wardkeep.__file__)
    return DISK.real_path(package), DISK.real_path(os.path.join(os.path.dirname(sys.executable), "wardkeep"))
