"""Notices a harm that nobody expected of a call: it deleted an only copy, or emptied a file or a database."""

import contextlib
import os
import shutil
from collections.abc import Iterable, Iterator

from wardkeep.globs import is_within
from wardkeep.machine.git import GitError, Repository
from wardkeep.machine.losses import has_rebuildable_name
from wardkeep.machine.names import as_text
from wardkeep.snapshots import bounds, databases, git_state
from wardkeep.snapshots.git_objects import blob_id
from wardkeep.snapshots.history import History, is_in_any
from wardkeep.snapshots.journal import ObservedCall
from wardkeep.snapshots.listing import NetChange
from wardkeep.snapshots.storage import Storage
from wardkeep.snapshots.versions import GIT_STATE, Version, folder_of, name_of

_MOST_NAMED = 3
_PRECIOUS = (".db", ".sqlite", ".sqlite3", ".pt", ".pth", ".ckpt", ".safetensors")
"""No build makes these again, wherever they lie."""
_PASSING = (".pid", ".lock", ".tmp", ".swp")
_MOST_READ = 200
"""Deleted files that are looked up in git. If it has all of those, it is taken to have the rest."""
_MAX_READ_BYTES = 16 * 2**20
_ROWS_LEFT = 0.1
"""A database counts as emptied if less than this share of its rows is left."""


def surprise(storage: Storage, call: ObservedCall, changes: list[NetChange]) -> str:
    """What harm the call did, as in "emptied notes.md". Empty if it did none."""
    root_of = {net.path: root for net in changes for root in call.roots if is_within(as_text(net.path), root)}
    unexpected = [net for net in changes if net.path in root_of and not is_in_any(net.path, call.names)]
    elsewhere = {net.after.content for net in changes}
    files = [net for net in unexpected if net.before.kind == "file" and net.before.size]
    harmed = [net for net in files if net.before.content not in elsewhere and _is_harmed(storage, net)]
    harmed = _not_rebuildable(harmed, changes, root_of)
    repositories = [
        net for net in unexpected if net.path.endswith(GIT_STATE + git_state.HEAD) and not net.after.is_there
    ]
    if not (harmed or repositories):
        return ""
    history = History(storage.journal, storage.journal.calls_of(call.session)[0].began)
    harmed = [net for net in harmed if _is_by(history, net, call) and not _is_sessions_own(history, net, call)]
    deleted = _not_in_git(storage, [net for net in harmed if not net.after.is_there])
    emptied = [net for net in harmed if net.after.is_there]
    deeds = []
    if any(_is_top_repository(net, root_of) and _is_by(history, net, call) for net in repositories):
        deeds.append("deleted the repository's .git")
    if deleted:
        deeds.append(f"deleted {_listed(deleted, root_of)}, which existed nowhere else")
    if emptied:
        deeds.append(f"emptied {_listed(emptied, root_of)}")
    return ", and ".join(deeds)


def _is_top_repository(net: NetChange, root_of: dict[str, str]) -> bool:
    """Tools make and remove repositories further down."""
    return as_text(net.path.partition(GIT_STATE)[0]) == root_of[net.path]


def _is_harmed(storage: Storage, net: NetChange) -> bool:
    if "/.git/" in net.path or net.after.kind not in ("absent", "file"):
        return False
    if not net.after.size:
        return True
    if not (databases.is_database(net.path) and net.before.has_bytes and net.after.has_bytes):
        return False
    before, after = _rows(storage, net.before), _rows(storage, net.after)
    return before is not None and after is not None and after < before * _ROWS_LEFT


def _rows(storage: Storage, version: Version) -> int | None:
    for _, content in storage.read([version]):
        with contextlib.suppress(OSError), storage.contents.draft() as draft:
            with open(draft, "wb") as copy:
                shutil.copyfileobj(content, copy)
            return databases.count_rows(draft)
    return None


def _not_rebuildable(harmed: list[NetChange], changes: list[NetChange], root_of: dict[str, str]) -> list[NetChange]:
    """A tool's own file is ignored by git, and is either named like an output or was replaced by one of its kind."""
    replaced = {_sort_of(net.path) for net in changes if not net.before.is_there}
    likely: dict[str, list[str]] = {}
    for net in harmed:
        path, root = as_text(net.path), root_of[net.path]
        is_named_so = bounds.is_output(path, root) or has_rebuildable_name(path.removeprefix(root))
        is_precious = ".env" in name_of(path) or path.endswith(_PRECIOUS)
        if not is_precious and (is_named_so or path.endswith(_PASSING) or _sort_of(net.path) in replaced):
            likely.setdefault(root, []).append(path)
    rebuildable = {path for root, paths in likely.items() for path in _ignored(root, paths)}
    return [net for net in harmed if as_text(net.path) not in rebuildable]


def _sort_of(path: str) -> tuple[str, str]:
    return folder_of(path), name_of(path).rpartition(".")[2]


def _ignored(root: str, paths: list[str]) -> Iterable[str]:
    """Where there is no git to ask, a name has to do."""
    try:
        return Repository(root, os.path.expanduser("~")).ignored(paths)
    except GitError:
        return [path for path in paths if bounds.is_output(path, root) or path.endswith(_PASSING)]


def _is_by(history: History, net: NetChange, call: ObservedCall) -> bool:
    return any(maker.id == call.id for change in net.changes for maker in history.makers(change))


def _is_sessions_own(history: History, net: NetChange, call: ObservedCall) -> bool:
    """Whether the session made it, and did not only move it there."""
    trail = [change for change in history.by_path[net.path] if change.number < net.changes[0].number]
    if not trail or trail[0].before.is_there:
        return False
    is_theirs = all(any(maker.session == call.session for maker in history.makers(change)) for change in trail)
    content = net.before.content
    return is_theirs and not any(
        change.before.content == content and change.path != net.path for change in history.changes
    )


def _not_in_git(storage: Storage, deleted: list[NetChange]) -> list[NetChange]:
    """The deleted files whose contents git lacks. It has those that a checkout or a stash takes away."""
    unknown = [net for net in deleted if not net.before.in_git]
    asked: dict[str, dict[str, str]] = {}
    for net in unknown[:_MOST_READ]:
        name, _, some_id = next(_kept_refs_above(storage, net.path), "").partition(":")
        if name and net.before.has_bytes and net.before.size <= _MAX_READ_BYTES:
            content = storage.bytes_of(net.before) or b""
            asked.setdefault(name, {})[net.path] = blob_id(content, len(some_id))
    in_git = set()
    for name, ids in asked.items():
        with contextlib.suppress(GitError):
            kept = storage.git_objects.sizes(name, ids.values())
            in_git |= {path for path, object_id in ids.items() if object_id in kept}
    if unknown[_MOST_READ:] and len(in_git) == _MOST_READ:
        return []
    return [net for net in unknown if net.path not in in_git]


def _kept_refs_above(storage: Storage, path: str) -> Iterator[str]:
    while path := folder_of(path):
        if storage.present.at(path + GIT_STATE + git_state.HEAD).is_there:
            yield from (
                ref.in_git for _, ref in storage.present.below(f"{path}/.git/") if ref.kind == "ref" and ref.in_git
            )
            return


def _listed(changes: list[NetChange], root_of: dict[str, str]) -> str:
    names = [as_text(net.path).removeprefix(f"{root_of[net.path]}/") for net in changes[:_MOST_NAMED]]
    more = len(changes) - len(names)
    return ", ".join(names) + (f" and {more:,} more" if more else "")
