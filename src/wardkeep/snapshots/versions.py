"""What is at a path at one moment."""

import errno
import os
import time
from typing import Literal

from msgspec import Struct

Kind = Literal["absent", "file", "link", "folder", "ref", "index"]
Gap = Literal["", "cache", "too-large", "too-much", "too-many", "no-room", "unreadable"]
"""Why there is no copy."""

GAPS: dict[Gap, str] = {
    "cache": "dependencies or a cache",
    "too-large": "too large",
    "too-much": "too much to copy at once",
    "too-many": "too many files",
    "no-room": "no room for a copy",
    "unreadable": "unreadable",
}

GIT_STATE = "/.git//"
"""Refs and the index go by paths that no file can have, such as `project/.git//refs/heads/main`."""

UNSURE = 0
_SECOND = 1_000_000_000
CLOCK_TICK_NS = 20_000_000
"""File times are no finer than this."""


class Version(Struct, frozen=True, array_like=True, omit_defaults=True, gc=False):
    """Stored as an array, so its fields keep their order."""

    kind: Kind
    content: str = ""
    """The SHA-256 of a file's bytes, a link's target or the staged entries. For a ref, what it points to."""
    mode: int = 0
    size: int = 0
    stamp: int = UNSURE
    """While the path has this stamp, it need not be read again."""
    in_git: str = ""
    """`repository:object`, where the content is an object that `git_objects` keeps alive."""
    gap: Gap = ""

    def is_like(self, other: "Version") -> bool:
        return (self.kind, self.mode, self.content) == (other.kind, other.mode, other.content)

    @property
    def is_there(self) -> bool:
        return self.kind != "absent"

    @property
    def is_followed_folder(self) -> bool:
        """Whether it is a folder whose contents are known."""
        return self.kind == "folder" and not self.gap

    @property
    def has_bytes(self) -> bool:
        return self.kind in ("file", "link", "index") and not self.gap


ABSENT = Version("absent")


def stamp_of(status: os.stat_result) -> int:
    """A number that changes when the path does.

    It is `UNSURE` for a path that has only just changed. File times are coarse, so that could change again unnoticed.
    """
    tick = CLOCK_TICK_NS if status.st_ctime_ns % _SECOND else 2 * _SECOND
    if abs(time.time_ns() - status.st_ctime_ns) < tick:
        return UNSURE
    return hash((status.st_mode, status.st_size, status.st_mtime_ns, status.st_ctime_ns, status.st_ino))


def status_of(path: str) -> os.stat_result | None:
    """None if nothing is there. Raises OSError if that cannot be told."""
    try:
        return os.lstat(path)
    except (FileNotFoundError, NotADirectoryError):
        return None


def leads_elsewhere(folder: str) -> bool:
    """Whether a link has taken its place, or that of a folder above it."""
    try:
        real = os.path.realpath(folder, strict=True)
    except OSError as error:
        real = "" if error.errno == errno.ELOOP else os.path.realpath(folder)
    return os.path.normpath(real) != os.path.normpath(folder)


def folder_of(path: str) -> str:
    return path.rpartition("/")[0]


def name_of(path: str) -> str:
    return path.rpartition("/")[2]
