"""All that the analysis may know beyond the call itself."""

import re
from collections.abc import Callable, Hashable, Mapping, Sequence
from types import MappingProxyType
from typing import Literal, NamedTuple, Protocol

from wardkeep import slashpath
from wardkeep.effects.places import Places
from wardkeep.effects.program_table import Program
from wardkeep.policy.settings.data import Credential
from wardkeep.slashpath import DRIVE

UNKNOWN = "\ufdd0"
"""In a text, this mark stands for any text at all. How it was written follows, for display."""

LONGEST_PATH = 32_767 if slashpath.WINDOWS else 4096
"""The system looks nothing up by a longer path. Yet it may name a real file, to a server that shortens it first."""

FileType = Literal["file", "folder", "link", "device", "absent"]


class Allowance(NamedTuple):
    """How much work the analysis of one call may take."""

    steps: int
    """Commands followed and words made."""
    entries: int
    """Names seen in folders."""
    characters: int
    """What variables and outputs expand to. A few words can double a value again and again."""
    settings_bytes: int
    is_quick: bool = False


FULL = Allowance(steps=20_000, entries=400_000, characters=16 * 2**20, settings_bytes=16 * 2**20)
QUICK = Allowance(steps=40, entries=300, characters=80_000, settings_bytes=16 * 2**10, is_quick=True)
"""About a millisecond's work, which the daemon's loop can spare. Most calls need no more."""


class SlowError(Exception):
    """The quick allowance ran out. Read the call again with the full one, off the loop."""


class Machine(Protocol):
    """Facts about the disk. Paths are absolute, with forward slashes. No method raises."""

    def real_path(self, path: str) -> str: ...

    def type_of(self, path: str) -> FileType:
        """Of the path itself: a link is not followed."""

    def names_in(self, folder: str) -> list[str]: ...

    def can_list(self, folder: str) -> bool:
        """False for a folder that is there and cannot be read. `names_in` gives nothing for it, as for an empty one."""

    def text_of(self, path: str, limit: int = ...) -> str | None:
        """None for what is absent, binary or longer than `limit` bytes."""

    def members_of(self, archive: str) -> list[str]:
        """The names of the files in a zip or tar file; of a large one, the first."""

    def symbolic_ref(self, root: str, name: str, home: str) -> str | None:
        """The ref that a repository's `name` points to: empty if there is none, and None if git cannot say."""

    def git_switch(self, root: str, name: str, home: str) -> bool | None:
        """Whether a setting such as `submodule.recurse` is on. None if git cannot say."""


class AnalysisEnv(NamedTuple):
    machine: Machine
    places: Places
    page: str = ""
    """The host that the calling server's browser is on, if it has one."""
    programs: Mapping[str, Program] = MappingProxyType({})
    """The user's own tables."""
    credentials: Sequence[Credential] = ()
    """Where the policy says that credentials belong."""
    allowance: Allowance = FULL
    globs_fitting: Callable[[str], frozenset[Hashable]] = lambda _: frozenset()
    """The policy's globs that a read of a file would meet."""

    def absolute(self, path: str, cwd: str) -> str:
        """With `~` expanded. `..` is kept, since only the disk knows where it leads after a link."""
        if slashpath.WINDOWS or DRIVE.match(path) or DRIVE.match(cwd):
            path = slashpath.usual_spelling(path, cwd)
        if path == "~" or path.startswith("~/"):
            return self.places.home + path[1:]
        return path if DRIVE.match(path) else slashpath.join(cwd, path)

    def exists(self, path: str) -> bool:
        return self.machine.type_of(path) != "absent"


def variables_in(text: str) -> Mapping[str, str]:
    """The assignments in an env file."""
    pairs = re.findall(r"^[ \t]*(?:export +)?(\w+) *= *(\"[^\"\n]*\"|'[^'\n]*'|\S*)", text, re.MULTILINE)
    return {name: value.strip("\"'") for name, value in pairs}
