"""Notices a harm that nobody expected of a call: it deleted an only copy, or emptied a file or a database."""

import contextlib
import shutil
from collections.abc import Iterator

from wardkeep.globs import is_within
from wardkeep.machine.git import GitError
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
_MOST_READ = 200
"""Deleted files that are looked up in git. If it has all of those, it is taken to have the rest."""
_MAX_READ_BYTES = 16 * 2**20
_ROWS_LEFT = 0.1
"""A database counts as emptied if less than this share of its rows is left."""


def surprise(storage: Storage, call: ObservedCall, changes: list[NetChange]) -> str:
    """In words that follow "It", or nothing."""
    root_of = {net.path: root for net in changes for root in call.roots if is_within(as_text(net.path), root)}
    suspects = [
        net
        for net in changes
        if net.before.kind == "file" and net.before.size and net.path in root_of and not is_in_any(net.path, call.names)
    ]
    elsewhere = {net.after.content for net in changes}
    harmed = [net for net in suspects if net.before.content not in elsewhere and _is_harmed(storage, net)]
    harmed = [net for net in harmed if not _is_rebuildable(net, root_of[net.path])]
    if not harmed:
        return ""
    history = History(storage.journal, storage.journal.calls_of(call.session)[0].began)
    harmed = [net for net in harmed if _is_by(history, net, call) and not _is_sessions_own(history, net, call)]
    deleted = _not_in_git(storage, [net for net in harmed if not net.after.is_there])
    emptied = [net for net in harmed if net.after.is_there]
    deeds = []
    if deleted:
        deeds.append(f"deleted {_listed(deleted, root_of)}, which existed nowhere else")
    if emptied:
        deeds.append(f"emptied {_listed(emptied, root_of)}")
    return ", and ".join(deeds)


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


def _is_rebuildable(net: NetChange, root: str) -> bool:
    """A database or an env file is nobody's output, wherever it lies."""
    path = as_text(net.path)
    if not (bounds.is_output(path, root) or has_rebuildable_name(path.removeprefix(root))):
        return False
    return not (".env" in name_of(path) or path.endswith((".db", ".sqlite", ".sqlite3")))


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
    """Git has what a checkout or a stash takes away."""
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
            kept = storage.git_objects.those_kept(name, ids.values())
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
