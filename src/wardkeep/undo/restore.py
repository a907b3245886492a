"""Puts saved content back. It deletes nothing, and saves whatever it replaces."""

import filecmp
import hashlib
import os
import shutil
import sqlite3

from msgspec.structs import replace

from wardkeep.errors import UnavailableError
from wardkeep.ids import new_id
from wardkeep.machine.disk import DISK
from wardkeep.machine.git import GitError, Repository
from wardkeep.machine.names import as_text, on_disk
from wardkeep.policy.schema import Undo
from wardkeep.undo.databases import copy_database, is_live_database
from wardkeep.undo.restoration import Restoration
from wardkeep.undo.store import Entry, Manifest, UndoStore

_UNDO_OF = "Undo of "


def restore(store: UndoStore, manifests: list[Manifest], settings: Undo) -> Restoration:
    """Of several copies of one path, the oldest wins: the state before any of these calls."""
    entries = {(entry.path, entry.ref and entry.content): entry for m in reversed(manifests) for entry in m.entries}
    result = Restoration()
    with store.lock:
        in_place = {entry: _is_in_place(store, entry) for entry in entries.values()}
        due = [entry for entry, is_there in in_place.items() if not is_there]
        result.unchanged = [_name(entry) for entry, is_there in in_place.items() if is_there and entry.type != "folder"]
        replaced = [
            entry.path for entry in due if entry.type in ("file", "link") and DISK.type_of(entry.path) != "folder"
        ]
        reverse = Manifest(call=new_id(), session="", summary=_UNDO_OF + manifests[0].call)
        try:
            # With no cap for now: making room must not evict what is about to be restored.
            if store.save_paths(reverse, replaced, Undo(max_size="1000000GiB", max_age="5200w")):
                result.reverse = reverse.call
        except UnavailableError as error:
            raise UnavailableError(
                f"nothing was restored, since what it replaces could not be saved: {error}"
            ) from error
        # Folders come last and deepest first, so that a read-only one is filled before it gets its mode.
        for entry in sorted(due, key=lambda entry: (entry.type == "folder", entry.type == "ref", -len(entry.path))):
            try:
                _put_back(store, _located(entry))
            except (OSError, GitError, sqlite3.Error) as error:
                result.failed[_name(entry)] = as_text(str(error))
            else:
                result.restored.append(_name(entry))
        store.trim(settings)
    return result


def latest_to_restore(store: UndoStore, manifests: list[Manifest]) -> Manifest:
    """The newest call that is not undone yet, so that each time goes one further back. Empty if there is none."""
    positions = {saved.call: position for position, saved in enumerate(manifests)}
    back_to: dict[str, int] = {}  # For each path, the call that its latest undo went back to.
    for position, saved in reversed(list(enumerate(manifests))):
        if saved.summary.startswith(_UNDO_OF):
            undone = positions.get(saved.summary.removeprefix(_UNDO_OF), 0)
            # An undo that failed has replaced nothing, and is tried again.
            replaced = (entry.path for entry in saved.entries if not _is_in_place(store, entry))
            back_to = dict.fromkeys(replaced, undone) | back_to
            continue
        entries = [entry for entry in saved.entries if position < back_to.get(entry.path, len(manifests))]
        if not all(_is_in_place(store, entry) for entry in entries):
            return replace(saved, entries=entries)
    return replace(manifests[-1], entries=[])


def _name(entry: Entry) -> str:
    return f"{entry.ref} in {entry.path}" if entry.ref else entry.path


def _located(entry: Entry) -> Entry:
    return replace(entry, path=on_disk(entry.path), content=on_disk(entry.content))


def _is_in_place(store: UndoStore, entry: Entry) -> bool:
    entry = _located(entry)
    try:
        if entry.type == "ref":
            repository = _repository(entry)
            tips = repository.run("for-each-ref", "--format=%(objectname)", "refs/heads").split()
            return entry.content in (*tips, *repository.stashes().values())
        if DISK.type_of(entry.path) != entry.type or is_live_database(entry.path):
            return False
        if entry.type == "file":
            filecmp.clear_cache()
            same_mode = os.stat(entry.path).st_mode & 0o7777 == entry.mode
            return same_mode and filecmp.cmp(entry.path, store.content_path(entry.content), shallow=False)
        return entry.type == "folder" or os.readlink(entry.path) == entry.content
    except (OSError, GitError):
        return False


def _put_back(store: UndoStore, entry: Entry) -> None:
    if entry.type == "ref":
        return _put_back_ref(entry)
    folder = entry.path if entry.type == "folder" else os.path.dirname(entry.path)
    if DISK.real_path(folder) != as_text(folder):
        raise OSError(f"a link now leads from there to {DISK.real_path(folder)}; remove it and undo again")
    os.makedirs(folder, exist_ok=True)
    if entry.type == "folder":
        return os.chmod(folder, entry.mode)
    if DISK.type_of(entry.path) == "folder":
        raise OSError("a folder stands there now; move it aside and undo again")
    draft = f"{folder}/.wardkeep-{os.urandom(4).hex()}"
    try:
        if entry.type == "link":
            os.symlink(entry.content, draft)
        else:
            _write_copy(store, entry, draft)
        if entry.type == "file" and is_live_database(entry.path):
            # Swapping the file under an open database would leave its log to corrupt it.
            return copy_database(draft, entry.path)
        return os.replace(draft, entry.path)
    finally:
        if os.path.lexists(draft):
            os.unlink(draft)


def _write_copy(store: UndoStore, entry: Entry, path: str) -> None:
    shutil.copyfile(store.content_path(entry.content), path)
    with open(path, "rb") as copy:
        if hashlib.file_digest(copy, "sha256").hexdigest() != entry.content:
            raise OSError("the saved copy is damaged")
    os.chmod(path, entry.mode)


def _put_back_ref(entry: Entry) -> None:
    repository = _repository(entry)
    if entry.ref.startswith("stash@"):
        repository.run("update-ref", "--create-reflog", "-m", "Restored by wardkeep undo", "refs/stash", entry.content)
    else:
        taken = repository.run("for-each-ref", entry.ref)
        repository.run(
            "update-ref", f"{entry.ref}-restored-{entry.content[:7]}" if taken else entry.ref, entry.content, ""
        )


def _repository(entry: Entry) -> Repository:
    return Repository(entry.path, os.path.expanduser("~"))
