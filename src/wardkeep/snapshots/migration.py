"""Takes in the copies of the first release: a JSON manifest for each call, in `calls/`, over the same `contents/`."""

import contextlib
import os
from typing import Literal

import msgspec
from msgspec import Struct

from wardkeep.documents.versions import refuse_newer
from wardkeep.machine.names import on_disk
from wardkeep.snapshots.ahead import ref_path
from wardkeep.snapshots.copier import Copier
from wardkeep.snapshots.journal import Change, ObservedCall
from wardkeep.snapshots.storage import Storage
from wardkeep.snapshots.store import raw
from wardkeep.snapshots.versions import Version

_UNDO_OF = "Undo of "
"""The only mark that the first release gave to what an undo had replaced."""


class _Entry(Struct):
    path: str
    type: Literal["file", "link", "folder", "ref"]
    content: str = ""
    mode: int = 0
    size: int = 0
    ref: str = ""


class _Manifest(Struct):
    call: str
    session: str
    summary: str
    saved_at: float
    number: int = 0
    entries: list[_Entry] = []


def take_in_manifests(storage: Storage) -> bool:
    """Returns whether none is left. A damaged one stays where it is. Raises UnavailableError for a newer one."""
    folder = os.path.join(storage.store.folder, "calls")
    if not os.path.isdir(folder):
        return True
    manifests = {}
    for name in os.listdir(folder):
        path = os.path.join(folder, name)
        with contextlib.suppress(OSError, msgspec.MsgspecError), open(path, "rb") as file:
            content = file.read()
            refuse_newer(path, content)
            manifests[path] = msgspec.json.decode(content, type=_Manifest)
    for path, manifest in sorted(manifests.items(), key=lambda item: (item[1].number, item[1].saved_at)):
        if not storage.journal.call(manifest.call):  # It is there if a daemon was killed just before the next line.
            _take_in(storage, manifest)
        os.unlink(path)
    with contextlib.suppress(OSError):
        os.rmdir(folder)
    return not os.path.exists(folder)


def _take_in(storage: Storage, manifest: _Manifest) -> None:
    journal = storage.journal
    for entry in manifest.entries:
        if entry.type == "file" and entry.content.isalnum() and os.path.isfile(storage.contents.path_of(entry.content)):
            storage.contents.adopt(entry.content)
    with storage.copier() as copier, storage.store.transaction(durable=True):
        changes = [_change(entry, manifest, copier) for entry in manifest.entries]
        call = ObservedCall(
            id=manifest.call,
            session=manifest.session,
            summary=manifest.summary,
            time=manifest.saved_at,
            names=tuple(entry.path for entry in manifest.entries),
            loses=True,
            is_restore=not manifest.session and manifest.summary.startswith(_UNDO_OF),
            began=journal.last_number,
            ended=journal.last_number + len(changes),
        )
        if call.is_restore and (first := journal.call(manifest.summary.removeprefix(_UNDO_OF))):
            paths = {change.path for change in changes}
            journal.mark_undone([one.number for one in journal.changes(first.began) if one.path in paths], call.id)
        storage.contents.add_small(copier.small)
        journal.add(changes)
        journal.save_call(call)


def _change(entry: _Entry, manifest: _Manifest, copier: Copier) -> Change:
    path, version = on_disk(entry.path), Version(entry.type, entry.content, entry.mode, entry.size)
    if entry.type == "ref":
        path = ref_path(path, on_disk(entry.ref), entry.content)
    elif entry.type == "link":
        target = raw(on_disk(entry.content))
        version = Version("link", copier.keep(target), size=len(target))
    return Change(path, version, None, manifest.saved_at, manifest.call)
