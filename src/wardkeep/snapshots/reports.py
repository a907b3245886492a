"""What a person asks about changes, and is told. Paths are text here, as `machine.names` makes them."""

from typing import Literal

from msgspec import Struct

ChangeWord = Literal["added", "modified", "deleted"]
LAST = "last"


class Scope(Struct, frozen=True, kw_only=True):
    """All of the given fields must hold."""

    folder: str = ""
    """Where the person is, which says what "last" and "this project" mean. Empty for anywhere."""
    session: str = ""
    turn: str = ""
    call: str = ""
    since: float | None = None
    until: float | None = None
    """Only for a list of changes."""
    paths: tuple[str, ...] = ()


class PathChange(Struct, kw_only=True, omit_defaults=True):
    path: str
    change: ChangeWord
    kind: str
    calls: list[str]
    """Those during which it changed."""
    between_calls: bool = False
    """Whether it also changed while no call ran."""
    undone: bool = False
    """Whether it has been taken back since. Only one call's list has such changes."""
    not_saved: str = ""
    """Why what was there before cannot be brought back."""
    diff: str | None = None
    """Masked."""


class CallSummary(Struct):
    id: str
    session: str
    turn: int
    time: float
    summary: str


class ChangeList(Struct):
    changes: list[PathChange]
    calls: list[CallSummary]
    roots: list[str]


class SavedEntry(Struct, omit_defaults=True):
    path: str
    type: str
    content: str = ""
    mode: int = 0
    size: int = 0
    ref: str = ""


class SavedCall(Struct, kw_only=True):
    """A line of `wardkeep undo`. Its entries are what was there before."""

    id: str
    version: int = 1
    call: str
    session: str
    summary: str
    saved_at: float
    number: int
    undone: bool
    entries: list[SavedEntry]
    project: str = ""
    client: str = ""
    ran: str = "yes"
    """As the record says. A restore, which is no call of an agent's, did run."""


class Restoring(Struct, frozen=True, kw_only=True):
    scope: Scope
    is_rewind: bool = False
    """A rewind takes back all from its scope on. An undo takes back its scope alone."""
    include_others: bool = False
    dry_run: bool = False
    previewed: str = ""
    """The `plan` of the preview that the person agreed to."""


class LastingEffect(Struct):
    """Something that a call did, which no restore takes back."""

    call: str
    kind: str
    target: str
    ran: str = "yes"


class Restoration(Struct):
    """What a restore did or, as a preview, would do."""

    restored: list[str] = []
    removed: list[str] = []
    unchanged: list[str] = []
    failed: dict[str, str] = {}
    left: list[str] = []
    """What only others changed."""
    notes: list[str] = []
    lasting: list[LastingEffect] = []
    reverse: str = ""
    """The id under which what it replaced is saved."""
    plan: str = ""
    dry_run: bool = False


class Unprotected(Struct):
    path: str
    why: str


class WorkspaceStatus(Struct):
    root: str
    files: int
    has_baseline: bool
    problems: list[str]
    unprotected: list[Unprotected]
    left_out: list[str]
    """Dependencies and caches."""


class SnapshotStatus(Struct):
    size: int = 0
    workspaces: list[WorkspaceStatus] = []
    problem: str = ""
