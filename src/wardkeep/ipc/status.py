"""What `wardkeep status --json` prints."""

from msgspec import UNSET, Struct, UnsetType, field

from wardkeep.quantities import spell_duration
from wardkeep.snapshots.reports import SnapshotStatus


class SinkStatus(Struct):
    kind: str
    to: str
    age: int | None
    backlog: int
    problem: str


class LedgerStatus(Struct, kw_only=True):
    """If the enrolment cannot be read, there is only the problem."""

    url: str | UnsetType = UNSET
    key: str | UnsetType = UNSET
    device: str | UnsetType = UNSET
    backlog: int | UnsetType = UNSET
    age: int | UnsetType | None = UNSET
    lease: int | UnsetType = UNSET
    policy: int | UnsetType = UNSET
    problem: str


class TelegramStatus(Struct):
    bot: str
    user: str
    problem: str


class DesktopStatus(Struct):
    program: str | None
    problem: str


class PaidResource(Struct, frozen=True):
    what: str
    since: float
    session: str
    call: str
    project: str = ""
    client: str = ""
    name: str = ""
    """Or its id. Empty if neither is known."""
    stop: str = ""
    """The command that stops it, if that is known."""
    is_seen: bool = False
    """Whether the call that starts it was seen to succeed."""

    @property
    def title(self) -> str:
        """One call may start several, so each says which it is."""
        return f"{self.name}, from {self.what}" if self.name else self.what

    def standing(self, now: float) -> str:
        """In words."""
        age = spell_duration(now - self.since)
        return f"started {age} ago, not seen stopped" if self.is_seen else f"may have started {age} ago"


class ConfinementStatus(Struct, kw_only=True):
    clients: list[str] = []
    """Those for which it is on."""
    tier: str = ""
    """The best that this machine offers."""
    held: str = ""
    not_held: list[str] = []
    remedy: str = ""


class DaemonStatus(Struct, kw_only=True):
    running: bool = False
    version: str
    profile: str
    problems: list[str]
    locked: bool
    snoozed: int
    questions: int
    grants: int
    events: int
    record_bytes: int = 0
    lack_of_room: str = ""
    """Says so if the disk is too full to record calls."""
    notes: list[tuple[str, str]]
    """Labelled lines for a person, about all that follows."""
    desktop: DesktopStatus
    ledger: LedgerStatus | None
    anchors: list[SinkStatus]
    feeds: list[SinkStatus]
    paid_resources: list[PaidResource]
    changed_tools: list[str]
    telegram: TelegramStatus | None
    snapshots: SnapshotStatus = field(default_factory=SnapshotStatus)
    confinement: ConfinementStatus = field(default_factory=ConfinementStatus)
    pid: int | UnsetType = UNSET
    uptime: int | UnsetType = UNSET
