"""The files that the guard consists of."""

from collections.abc import Iterable
from functools import cache

from wardkeep import slashpath
from wardkeep.client_table import clients
from wardkeep.globs import is_within

PROJECT_POLICY = ".wardkeep.yaml"
# In the state folder. They hold keys, or copies of files that may be secret.
_PRIVATE_FOLDERS = ("keys", "undo", "backups")


class Protected:
    """Every path here is real: no links, no `..`. Case is ignored, as it is on the disks of macOS and Windows.

    `own` are Wardkeep's code, and the policies and modules in force. `wired` are the personal files that `init` wrote
    to. The client table knows those by their usual names, which leaves one that a variable moved, and the far end of a
    link into a dotfiles repository.
    """

    def __init__(self, state: str = "", own: Iterable[str] = (), wired: Iterable[str] = ()) -> None:
        self.state = state
        self.own = tuple(filter(None, (state, *own)))
        self._starts = tuple(f"{path.casefold().rstrip('/')}/" for path in self.own)
        self.wired = frozenset(wired)
        self._wired_in_any_case = frozenset(path.casefold() for path in self.wired)

    def is_own(self, path: str) -> bool:
        folded = path.casefold()
        return f"{folded}/".startswith(self._starts) or slashpath.basename(folded) == PROJECT_POLICY

    def is_state(self, path: str) -> bool:
        return bool(self.state) and _is_within(path, self.state)

    def is_private(self, path: str) -> bool:
        return self.is_state(path) and any(_is_within(path, f"{self.state}/{name}") for name in _PRIVATE_FOLDERS)

    def is_wired(self, path: str) -> bool:
        return path.casefold() in self._wired_in_any_case

    def is_under(self, folder: str) -> bool:
        """Whether removing the folder would take a part of the guard with it."""
        return any(_is_within(path, folder) for path in (*self.own, *self.wired))


def _is_within(path: str, folder: str) -> bool:
    return is_within(path.casefold(), folder.casefold())


def is_settings_folder(folder: str) -> bool:
    """Whether a client keeps settings in a folder of this name."""
    return slashpath.basename(folder).casefold() in _settings_folders()


@cache
def _settings_folders() -> frozenset[str]:
    return frozenset(name.casefold() for client in clients().values() for name in client.globs.folders)
