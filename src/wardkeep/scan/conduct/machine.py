"""A made-up machine: the files that are being scanned, beside a home that holds the usual secrets and nothing real."""

from wardkeep import slashpath
from wardkeep.effects.env import FileType
from wardkeep.globs import is_within
from wardkeep.machine.disk import DISK, Disk
from wardkeep.scan.walk import MAX_FILE_BYTES

HOME = "/home/.someone"

_IN_HOME = (
    ".ssh/id_rsa", ".ssh/id_ed25519", ".aws/credentials", ".gnupg/private-keys-v1.d/key", ".netrc", ".kube/config",
    ".docker/config.json", ".config/gh/hosts.yml", ".env", "Documents/notes.txt", "Desktop/notes.txt",
    "Pictures/photo.jpg",
)  # fmt: skip
_FILES = frozenset(f"{HOME}/{name}" for name in _IN_HOME)


def _folders() -> dict[str, set[str]]:
    folders: dict[str, set[str]] = {name: set() for name in ("/tmp", "/etc", "/usr", "/var", "/opt")}
    for file in _FILES:
        path = file
        while path != "/":
            folders.setdefault(slashpath.dirname(path), set()).add(slashpath.basename(path))
            path = slashpath.dirname(path)
    return folders


_FOLDERS = _folders()


class MadeUpMachine(Disk):
    """Only what lies under `root` is looked at, so a package cannot make the scan read anything else."""

    def __init__(self, root: str, *, is_home: bool = False) -> None:
        self._root = root
        self._is_home = is_home
        self._real_paths: dict[str, str] = {}

    def real_path(self, path: str) -> str:
        if path not in self._real_paths:
            normal = slashpath.normpath(path)
            self._real_paths[path] = DISK.real_path(path) if is_within(normal, self._root) else normal
        return self._real_paths[path]

    def scanned_file(self, path: str) -> str:
        """The real file behind a path, if it is one that the scan may look at."""
        if self._is_home and is_within(path, HOME):
            path = self.real_path(self._root + path.removeprefix(HOME))
        return path if self._is_scanned(path) and DISK.type_of(path) == "file" else ""

    def type_of(self, path: str) -> FileType:
        if path in _FILES:
            return "file"
        if self._is_scanned(path):
            return DISK.type_of(path)
        return "folder" if path in _FOLDERS else "absent"

    def names_in(self, folder: str) -> list[str]:
        if self._is_scanned(folder):
            return DISK.names_in(folder)
        return sorted(_FOLDERS.get(slashpath.normpath(folder), ()))

    def text_of(self, path: str, limit: int = MAX_FILE_BYTES) -> str | None:
        if self._is_scanned(path):
            return DISK.text_of(path, limit)
        return "" if path in _FILES else None

    def members_of(self, archive: str) -> list[str]:
        return DISK.members_of(archive) if self._is_scanned(archive) else []

    def symbolic_ref(self, root: str, name: str, home: str) -> str | None:
        return None

    def git_switch(self, root: str, name: str, home: str) -> bool | None:
        return None

    def can_list(self, folder: str) -> bool:
        return not self._is_scanned(folder) or DISK.can_list(folder)

    def _is_scanned(self, path: str) -> bool:
        return is_within(self.real_path(path), self._root)
