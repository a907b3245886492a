"""Git's own state, as git itself tells it: HEAD, branches, tags, stashes and what is staged."""

import os
from typing import NamedTuple

from wardkeep.snapshots.git_folder import GitFolder
from wardkeep.snapshots.versions import UNSURE, stamp_of, status_of

HEAD = "HEAD"
INDEX = "index"
STASHES = "stashes/"
"""A stash goes by its commit, since its number changes."""
SYMBOLIC = "ref: "

_FOLLOWED = ("refs/heads", "refs/tags", "refs/stash")
_OWN_FILES = ("HEAD", "index", "reftable/tables.list")
_COMMON_FILES = ("packed-refs", "refs", "logs/refs/stash", "reftable/tables.list")


class GitState(NamedTuple):
    refs: dict[str, str]
    staged: bytes
    """How the index differs from HEAD, as `update-index -z --index-info` reads it. The file itself changes far more."""
    some_id: str
    """Shows how long this repository's ids are."""


def stamp(repository: GitFolder) -> int:
    """While this stays the same, so does the state. Git replaces a ref's file, which changes its folder."""
    paths = [f"{repository.own}/{name}" for name in _OWN_FILES]
    paths += [f"{repository.common}/{name}" for name in _COMMON_FILES]
    for top in ("refs/heads", "refs/tags"):
        paths += [folder for folder, _, _ in os.walk(f"{repository.common}/{top}")]
    stamps = [stamp_of(status) if status else -1 for status in map(status_of, paths)]
    return UNSURE if UNSURE in stamps else hash(tuple(stamps))


def read(repository: GitFolder) -> GitState:
    """Raises GitError."""
    refs: dict[str, str] = {}
    commit = ""
    listed = repository.text("for-each-ref", "--format=%(HEAD)%(objectname) %(refname)", *_FOLLOWED)
    for line in filter(None, listed.split("\n")):
        object_id, _, name = line[1:].partition(" ")
        refs[name] = object_id
        if line.startswith("*"):
            refs[HEAD], commit = SYMBOLIC + name, object_id
    if refs.pop("refs/stash", ""):
        refs |= {STASHES + stash: stash for stash in stashes(repository)}
    if not commit:
        commit = repository.commit_of(HEAD)
        refs[HEAD] = commit or SYMBOLIC + repository.text("symbolic-ref", HEAD)
    tree = commit or repository.text("hash-object", "-t", "tree", "--stdin")
    return GitState(refs, _staged(repository, tree), tree)


def stashes(repository: GitFolder) -> list[str]:
    return repository.text("rev-list", "--walk-reflogs", "--ignore-missing", "refs/stash", "--").split()


def staged_ids(staged: bytes) -> set[str]:
    """The object ids of the staged files and links. Removals and submodules have none to keep."""
    return {entry.split(b" ")[1].decode() for entry in staged.split(b"\0") if entry.startswith((b"100", b"120"))}


def _staged(repository: GitFolder, tree: str) -> bytes:
    options = ("--cached", "-z", "--raw", "--no-renames", "--no-abbrev", "--ignore-submodules=none")
    fields = repository.run("diff-index", *options, tree, "--").split(b"\0")
    entries = []
    has_conflicts = False
    for difference, path in zip(fields[::2], fields[1::2], strict=False):
        _, mode, _, object_id, letter = difference.split(b" ")
        entries.append(b"%b %b 0\t%b\0" % (mode, object_id, path))
        has_conflicts |= letter == b"U"
    if has_conflicts:
        entries.append(repository.run("ls-files", "--unmerged", "-z"))
    return b"".join(entries)
