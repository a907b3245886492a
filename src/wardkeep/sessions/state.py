"""One agent run, across all its doors. Only the daemon's loop changes a session; workers get a `SessionView`."""

from collections.abc import Iterable
from functools import cached_property
from typing import NamedTuple

from msgspec import Struct, field
from msgspec.structs import replace

from wardkeep.sessions.taint import NOTHING_READ, Secret, Taint
from wardkeep.sessions.trail import Pieces, Step, Trail

MAX_REMEMBERED_PATHS = 2000


class SessionView(NamedTuple):
    """A session as it was at one moment. Nothing in it changes."""

    id: str
    taint: Taint
    steps: tuple[Step, ...]
    pieces: Pieces
    calls: int


class Session(Struct, kw_only=True, dict=True, weakref=True):
    """The methods that change it return whether there is anything new to store."""

    id: str
    keys: list[str] = []
    """The conversations, connections and client processes that lead here."""
    roots: list[str] = []
    """The workspace, before worktrees and `workspace.also` are added."""
    made: list[str] = []
    """Files and folders that did not exist until this session wrote them."""
    pages: dict[str, str] = {}
    """For each browser server, the host that it is on."""
    exports: dict[str, str] = {}
    """What its shell may still hold that points to a remote database, with no passwords."""
    taint: Taint = field(default_factory=Taint)
    ended: str = ""
    """Why no more of its calls may run."""
    seen_at: float = 0.0
    is_named: bool = False
    """Whether an app named it, for one of its customers. It then has limits of its own."""

    @cached_property
    def trail(self) -> Trail:
        """Not a field, so that it is never stored."""
        return Trail()

    @property
    def project(self) -> str:
        """The first root of its workspace. Empty if it has none."""
        return self.roots[0] if self.roots else ""

    def view(self) -> SessionView:
        return SessionView(self.id, self.taint, self.trail.steps, self.trail.pieces, self.trail.calls)

    def add_made(self, paths: list[str]) -> bool:
        if paths:
            self.made = list(dict.fromkeys([*self.made, *paths]))[-MAX_REMEMBERED_PATHS:]
        return bool(paths)

    def visit(self, server: str, host: str) -> bool:
        if not host or self.pages.get(server) == host:
            return False
        self.pages[server] = host
        return True

    def add_taint(self, read: Taint) -> bool:
        if read == NOTHING_READ:
            return False
        before = self.taint
        self.taint = before.plus(read)
        return self.taint != before

    def write_secret(self, secret: Secret, paths: Iterable[str]) -> bool:
        """These files now hold this secret, whatever they held before."""
        files = dict.fromkeys(paths, secret)
        kept = {path: held for path, held in self.taint.files.items() if path not in files}
        self.taint = replace(self.taint, files=kept).plus(Taint(files=files))
        return bool(files)
