"""The real disk, as `effects.env.Machine`."""

import os
import stat
from collections.abc import Callable
from functools import lru_cache, partial

from wardkeep.documents.text import decode_text
from wardkeep.effects.env import LONGEST_PATH, FileType
from wardkeep.machine.abandonment import stop_if_abandoned
from wardkeep.machine.git import GitError, Repository
from wardkeep.machine.names import as_text, on_disk
from wardkeep.slashpath import is_in_git_bash

MAX_TEXT_BYTES = 1024 * 1024

_TYPES: dict[int, FileType] = {stat.S_IFREG: "file", stat.S_IFDIR: "folder", stat.S_IFLNK: "link"}

_is_there: Callable[[str], bool] = os.path.lexists
if os.access in os.supports_follow_symlinks:
    _is_there = partial(os.access, mode=os.F_OK, follow_symlinks=False)  # Twice as quick to say no.


def slashed(path: str) -> str:
    return path if os.sep == "/" else path.replace(os.sep, "/")


def file_version(path: str) -> object:
    """Differs after any change to the file. None only if nothing is there: a broken link is something."""
    try:
        status = os.lstat(path)
    except (FileNotFoundError, NotADirectoryError):
        return None
    except OSError as error:
        return error.errno
    if stat.S_ISLNK(status.st_mode) and os.path.exists(path):
        status = os.stat(path)
    return status.st_mtime_ns, status.st_ctime_ns, status.st_size, status.st_ino


class FileVersions:
    """The paths that something was worked out from, as they were just before."""

    def __init__(self) -> None:
        self._absent: list[str] = []
        self._present: dict[str, object] = {}

    def note(self, path: str) -> object:
        if (version := file_version(path)) is None:
            self._absent.append(path)
        else:
            self._present[path] = version
        return version

    def are_current(self) -> bool:
        unchanged = list(map(file_version, self._present)) == list(self._present.values())
        return unchanged and not any(map(_is_there, self._absent))


def _is_plainly_real(path: str) -> bool:
    """Most paths are their own real path, and this says so in a third of the time of `realpath`."""
    is_absolute = os.sep == "/" and path.startswith("/") and not path.startswith("//")
    if not (is_absolute and path.isascii() and os.path.normpath(path) == path):
        return False
    above = ""
    for name in path.split("/")[1:]:
        above = f"{above}/{name}"
        try:
            if stat.S_ISLNK(os.lstat(above).st_mode):
                return False
        except OSError:
            break  # Nothing under it can be reached either.
    return True


def _real_long_path(path: str) -> str:
    """As `realpath`, which copies the whole path for each of its parts. This looks no further than the disk goes."""
    found = "/" if path.startswith("/") else os.getcwd()
    absent: list[str] = []
    real_entry = lru_cache(_real_entry)  # Padding repeats itself.
    for name in path.split("/"):
        if name in ("", "."):
            continue
        if name == ".." and absent:
            absent.pop()
        elif name == "..":
            found = os.path.dirname(found)
        elif not absent and (entry := real_entry(found, name)):
            found = entry
        else:
            absent.append(name)
    return os.path.join(found, "/".join(absent)) if absent else found


def _real_entry(folder: str, name: str) -> str | None:
    """Where a name in a real folder leads. None if it is not there."""
    path = on_disk(os.path.join(folder, name))
    try:
        is_link = stat.S_ISLNK(os.lstat(path).st_mode)
    except (OSError, ValueError):
        return None
    return os.path.realpath(path) if is_link else path


def _for_system(path: str) -> str:
    """`on_disk` is slow over a path of very many parts, which the system refuses however it is spelled."""
    return path if len(path) > LONGEST_PATH else on_disk(path)


class Disk:
    def real_path(self, path: str) -> str:
        # C programs stop reading a path at its first NUL.
        path = path.partition("\0")[0]
        if _is_plainly_real(path) or is_in_git_bash(path):
            return path
        if len(path) > LONGEST_PATH and os.sep == "/":
            return as_text(_real_long_path(path))
        return as_text(slashed(os.path.realpath(on_disk(path))))

    def type_of(self, path: str) -> FileType:
        stop_if_abandoned()
        try:
            return _TYPES.get(stat.S_IFMT(os.lstat(_for_system(path)).st_mode), "device")
        except (OSError, ValueError):
            return "absent"

    def can_list(self, folder: str) -> bool:
        try:
            os.scandir(_for_system(folder)).close()
        except (FileNotFoundError, NotADirectoryError, ValueError):
            return True
        except OSError:
            return False
        return True

    def names_in(self, folder: str) -> list[str]:
        stop_if_abandoned()
        try:
            return sorted(map(as_text, os.listdir(_for_system(folder))))
        except (OSError, ValueError):
            return []

    def text_of(self, path: str, limit: int = MAX_TEXT_BYTES) -> str | None:
        try:
            # Opening a pipe or a device could block, or set something off.
            if not os.path.isfile(path := _for_system(path)):
                return None
            with open(path, "rb") as file:
                content = file.read(limit + 1)
        except (OSError, ValueError):
            return None
        text = decode_text(content[:limit])
        return None if len(content) > limit or "\0" in text[:1024] else text

    def members_of(self, archive: str) -> list[str]:
        from wardkeep.machine import archives  # Seldom needed, and slow to import.

        return list(map(as_text, archives.members_of(_for_system(archive))))

    def symbolic_ref(self, root: str, name: str, home: str) -> str | None:
        try:
            return Repository(root, home).symbolic_ref(name)
        except GitError:
            return None

    def git_switch(self, root: str, name: str, home: str) -> bool | None:
        try:
            return Repository(root, home).is_switched_on(name)
        except GitError:
            return None


DISK = Disk()
