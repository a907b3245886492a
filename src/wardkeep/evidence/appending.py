"""Adds lines to a file that something else may read, rotate or have left half written."""

import os

from wardkeep.syncing import sync_to_drive


def append_lines(path: str, lines: bytes) -> None:
    """On disk when it returns. A missing folder is an error: it may be a drive that is not mounted."""
    with open(os.path.expanduser(path), "a+b", opener=lambda name, flags: os.open(name, flags, 0o640)) as file:
        if file.seek(0, os.SEEK_END):
            file.seek(-1, os.SEEK_END)
            if file.read(1) != b"\n":
                lines = b"\n" + lines
        file.write(lines)
        file.flush()
        sync_to_drive(file.fileno())
