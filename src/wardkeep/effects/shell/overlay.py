"""The disk as it would be part of the way through a call: the real one, under what the call has made so far."""

from wardkeep import slashpath
from wardkeep.effects.env import UNKNOWN, Machine
from wardkeep.effects.shell.budget import Budget
from wardkeep.effects.shell.values import unmarked

_NAMES_PER_FOLDER = 5
"""Opening a folder takes as long as reading this many names."""


class FileOverlay:
    def __init__(self, machine: Machine, budget: Budget) -> None:
        self._machine = machine
        self._budget = budget
        self.written: dict[str, str] = {}
        self.folders: set[str] = set()
        self.links: dict[str, str] = {}
        self.moved: dict[str, str] = {}
        """Where each file that was moved into place came from."""

    def exists(self, path: str) -> bool:
        return path in self.written or path in self.folders or self._machine.type_of(path) != "absent"

    def is_folder(self, path: str) -> bool:
        real = self._machine.real_path(path)
        return real in self.folders or self._machine.type_of(real) == "folder"

    def names_in(self, folder: str) -> list[str]:
        on_disk = self._machine.names_in(folder)
        self._budget.see(_NAMES_PER_FOLDER + len(on_disk) + len(self.written) + len(self.folders))
        folder = slashpath.normpath(folder)
        made = [path for path in (*self.written, *self.folders) if slashpath.dirname(path) == folder]
        return list(dict.fromkeys([*on_disk, *map(slashpath.basename, made)]))

    def text_of(self, path: str) -> str | None:
        """None if there would be no such file, and UNKNOWN if it cannot be read."""
        real = self._machine.real_path(path)
        if real in self.written:
            return self.written[real]
        text = self._machine.text_of(real)
        if text is not None:
            self._budget.spend(len(text) // 1000)
            return unmarked(text)
        return None if self._machine.type_of(real) == "absent" else UNKNOWN

    def through_links(self, path: str) -> str:
        """`path`, after the links that this call itself makes."""
        for link, target in self.links.items():
            plain = slashpath.normpath(path)
            if plain.startswith(f"{link}/") or path.rstrip("/") == link:
                ending = "/" if path.endswith("/") else ""
                return target + plain[len(link) :] + ending
        return path
