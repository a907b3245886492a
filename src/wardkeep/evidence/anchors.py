"""Anchors kept at a path of the user's choosing."""

import os
import time

from wardkeep import globs
from wardkeep.documents.text import decode_text
from wardkeep.errors import InputError, WardkeepError
from wardkeep.evidence.appending import append_lines
from wardkeep.home import Home
from wardkeep.machine.disk import DISK
from wardkeep.policy_files.personal import own_policy, save_policy
from wardkeep.record.events import timestamp
from wardkeep.record.reader import Reader
from wardkeep.record.verify import Anchor
from wardkeep.record.writer import make_durable

MAX_ANCHORS_MIB = 128
"""About 750,000 anchors, which is one a minute for more than a year."""


def file_for(path: str, device: str) -> str:
    """In a folder each device has its own file, since every anchor in a file must hold for the one record."""
    path = os.path.expanduser(path)
    in_folder = os.path.isdir(path) or path.endswith(("/", os.sep))
    return os.path.join(path, f"wardkeep-anchors-{device}.txt") if in_folder else path


def present(home: Home) -> Anchor:
    """The anchor of the record's newest event, once that event is safely on disk."""
    with Reader(home) as record:
        if not (last := record.last()):
            raise WardkeepError("nothing is recorded yet, so there is nothing to anchor")
    make_durable(home)
    return Anchor.at(last)


def keep(home: Home, path: str, device: str, anchor: Anchor) -> None:
    _refuse_state_folder(home, os.path.expanduser(path))
    append_lines(file_for(path, device), f"{timestamp(time.time())} {anchor}\n".encode())


def given(text: str) -> list[Anchor]:
    """The anchors in what a person typed: a line, or the name of a file of them."""
    if "wardkeep-anchor:" in text and not os.path.exists(text):
        return Anchor.all_in(text)
    if os.path.isdir(text):
        raise InputError(f"{text}: a folder has a file of anchors for each device; name the one to check")
    try:
        with open(text, "rb") as file:
            stored = file.read(MAX_ANCHORS_MIB * 2**20 + 1)
    except OSError as error:
        raise InputError(
            f'"{text}" is not an anchor, nor a file of them ({error.strerror}); give a line from `wardkeep anchor`'
        ) from error
    if len(stored) > MAX_ANCHORS_MIB * 2**20:
        raise InputError(f"{text}: it is larger than {MAX_ANCHORS_MIB} MiB; give a file with its last anchors only")
    content = decode_text(stored)
    if '"wardkeep-bundle"' in content:
        raise InputError(f"{text}: a bundle cannot vouch for itself; give an anchor that was kept elsewhere")
    try:
        return Anchor.all_in(content)
    except InputError as error:
        raise InputError(f"{text}: {error}") from error


def _refuse_state_folder(home: Home, path: str) -> None:
    if globs.is_within(DISK.real_path(path), DISK.real_path(home.path)):
        raise InputError(f"{path}: an anchor in the state folder is lost with the record; choose another drive")


def schedule_to_path(home: Home, path: str | os.PathLike[str]) -> None:
    """Adds a scheduled anchor to the user's policy.yaml, unless it is there, and keeps their comments."""
    from wardkeep.policy_files.editing import amended  # The daemon imports this module, and has no use for the editor.

    path = os.path.abspath(os.path.expanduser(path))
    _refuse_state_folder(home, path)
    folder = path if os.path.isdir(path) else os.path.dirname(path)
    if not os.access(folder, os.W_OK) or not os.path.isdir(folder):
        raise InputError(f"{folder}: no such folder, or it cannot be written to; create it, or choose another")
    current = own_policy(home)
    if any(os.path.normpath(os.path.expanduser(anchor.path)) == path for anchor in current.file.evidence.anchors):
        return
    save_policy(home, amended(current, [("evidence.anchors", {"path": path})]))
