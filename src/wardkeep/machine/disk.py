"""The real disk, as `effects.scene.Machine`."""

import os
import stat
from functools import partial

from wardkeep.documents import decode_text
from wardkeep.effects.scene import FileType
from wardkeep.machine.git import GitError, Repository
from wardkeep.machine.names import as_text, on_disk
from wardkeep.slashpath import is_in_git_bash

MAX_TEXT_BYTES = 1024 * 1024

_TYPES: dict[int, FileType] = {stat.S_IFREG: "file", stat.S_IFDIR: "folder", stat.S_IFLNK: "link"}
# `lexists` learns the same from an exception, which costs more than the system call.
_is_there = (
    partial(os.access, mode=os.F_OK, follow_symlinks=False)
    if os.access in os.supports_follow_symlinks
    else os.path.lexists
)


def slashed(path: str) -> str:
    return path if os.sep == "/" else path.replace(os.sep, "/")


def change_stamp(path: str) -> object:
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


class Stamps:
    """The paths that something was worked out from, as they were just before."""

    def __init__(self) -> None:
        self._absent: list[str] = []
        self._present: dict[str, object] = {}

    def note(self, path: str) -> object:
        if (stamp := change_stamp(path)) is None:
            self._absent.append(path)
        else:
            self._present[path] = stamp
        return stamp

    def hold(self) -> bool:
        unchanged = list(map(change_stamp, self._present)) == list(self._present.values())
        return unchanged and not any(map(_is_there, self._absent))


def _is_real(path: str) -> bool:
    """Whether it is plainly its own real path, as most are. This takes a third of the time of `realpath`."""
    if not (path.isascii() and os.sep == path[:1] == "/" != path[1:2] and os.path.normpath(path) == path):
        return False
    end = 0
    try:
        while end >= 0:
            end = path.find("/", end + 1)
            if stat.S_ISLNK(os.lstat(path[:end] if end > 0 else path).st_mode):
                return False
    except OSError:
        pass  # Nothing under it can be reached either.
    return True


class Disk:
    def real_path(self, path: str) -> str:
        # C programs stop reading a path at its first NUL.
        path = path.partition("\0")[0]
        is_real = _is_real(path) or is_in_git_bash(path)
        return path if is_real else as_text(slashed(os.path.realpath(on_disk(path))))

    def type_of(self, path: str) -> FileType:
        try:
            return _TYPES.get(stat.S_IFMT(os.lstat(on_disk(path)).st_mode), "device")
        except (OSError, ValueError):
            return "absent"

    def names_in(self, folder: str) -> list[str]:
        try:
            return sorted(map(as_text, os.listdir(on_disk(folder))))
        except (OSError, ValueError):
            return []

    def text_of(self, path: str, limit: int = MAX_TEXT_BYTES) -> str | None:
        try:
            # Opening a pipe or a device could block, or set something off.
            if not os.path.isfile(path := on_disk(path)):
                return None
            with open(path, "rb") as file:
                content = file.read(limit + 1)
        except (OSError, ValueError):
            return None
        text = decode_text(content[:limit])
        return None if len(content) > limit or "\0" in text[:1024] else text

    def members_of(self, archive: str) -> list[str]:
        from wardkeep.machine import archives  # Seldom needed, and slow to import.

        return list(map(as_text, archives.members_of(on_disk(archive))))

    def symbolic_ref(self, root: str, name: str, home: str) -> str | None:
        try:
            return Repository(root, home).symbolic_ref(name)
        except GitError:
            return None


DISK = Disk()
