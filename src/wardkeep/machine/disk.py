"""The real disk, as `effects.env.Machine`."""

import os
import stat

from wardkeep.documents.text import decode_text
from wardkeep.effects.env import FileType
from wardkeep.machine.git import GitError, Repository
from wardkeep.machine.names import as_text, on_disk
from wardkeep.slashpath import is_in_git_bash

MAX_TEXT_BYTES = 1024 * 1024

_TYPES: dict[int, FileType] = {stat.S_IFREG: "file", stat.S_IFDIR: "folder", stat.S_IFLNK: "link"}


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
        return unchanged and not any(map(os.path.lexists, self._absent))


class Disk:
    def real_path(self, path: str) -> str:
        # C programs stop reading a path at its first NUL.
        path = path.partition("\0")[0]
        if is_in_git_bash(path):
            return path
        return as_text(slashed(os.path.realpath(on_disk(path))))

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
