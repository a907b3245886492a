"""One path's part in a restore."""

from typing import Literal

from msgspec import Struct

from wardkeep.snapshots.journal import Change
from wardkeep.snapshots.versions import Version

RefFate = Literal["", "moved", "made-again", "renamed", "elsewhere", "stays"]
"""`git_plan` explains each."""


class Step(Struct, frozen=True):
    path: str
    now: Version
    target: Version
    changes: list[Change]
    """Those that it takes back."""
    contest: Literal["", "changed-since", "overlapped"] = ""
    """Why what is there now may be someone else's work."""
    moved_to: str = ""
    """Where a file with no copy is now. It is moved back from there."""
    is_moved_away: bool = False
    """Whether this is that other path."""
    ref_fate: RefFate = ""
