"""What one command may do with files and signals."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Literal

Access = Literal["write", "read", "hidden"]


@dataclass
class Plan:
    """Every path is real. The nearest rule at or above a path decides, and with none the path is read-only."""

    home: str
    rules: dict[str, Access] = field(default_factory=dict)
    ajar: set[str] = field(default_factory=set)
    """Folders that are writable only so that one name in them can be made, replaced or removed."""
    opened: set[str] = field(default_factory=set)
    """Those names."""
    absent: set[str] = field(default_factory=set)
    """Protected paths that do not exist. Linux cannot mount on those without planting a file."""
    watched: list[str] = field(default_factory=list)
    """Settings in the workspace, which not every plan or tier can protect."""
    may_signal: bool = False
    """Whether it may signal processes that it did not start."""
    withheld: list[str] = field(default_factory=list)
    """The programs that did not get what they need, because of `strangers`."""
    strangers: list[str] = field(default_factory=list)

    def access(self, path: str) -> Access:
        rule = self.rule_for(path)
        return self.rules[rule] if rule else "read"

    def rule_for(self, path: str) -> str | None:
        if path in self.rules:
            return path
        return self.rule_above(path)

    def rule_above(self, path: str) -> str | None:
        return next((folder for folder in parents(path) if folder in self.rules), None)

    def paths(self, access: Access) -> list[str]:
        """A folder comes before what is in it."""
        return sorted(path for path, given in self.rules.items() if given == access)

    def pinned(self) -> set[str]:
        """The writable parents of protected paths. If one could be renamed, it could be made anew."""
        protected = (path for path, access in self.rules.items() if access != "write")
        return {folder for path in protected for folder in parents(path) if self.access(folder) == "write"}


def parents(path: str) -> Iterator[str]:
    """Nearest first, and without the root."""
    while path := path.rpartition("/")[0]:
        yield path
