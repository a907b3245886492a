"""What a device remembers about its ledger. Every daemon imports this, so it stays light."""

import os

import msgspec
from msgspec import Struct

from wardkeep.clock import age
from wardkeep.documents.versions import refuse_newer
from wardkeep.errors import UnavailableError
from wardkeep.home import Home, write_whole
from wardkeep.store import Store

_REWRITTEN = "the ledger has rewritten or lost its history"


class Enrolment(Struct, frozen=True, kw_only=True):
    version: int = 1
    url: str
    ledger: str
    device: str
    seed: str
    """Signs requests. It is not the record's key, which may be rotated while the ledger is out of reach."""
    user_home: str = "~"
    variables: dict[str, str] | None = None
    """Where the clients' settings were when they were wired. The daemon has the environment of whatever started it."""

    @classmethod
    def load(cls, home: Home) -> "Enrolment | None":
        try:
            with open(_path(home), "rb") as file:
                content = file.read()
            refuse_newer(_path(home), content)
            return msgspec.json.decode(content, type=cls)
        except (FileNotFoundError, NotADirectoryError):
            return None
        except (OSError, ValueError) as error:
            raise UnavailableError(f"{_path(home)}: cannot read it ({error}); enrol again") from error

    def save(self, home: Home) -> None:
        write_whole(_path(home), msgspec.json.encode(self))

    @staticmethod
    def erase(home: Home) -> None:
        if os.path.exists(_path(home)):
            os.unlink(_path(home))


class Progress(Struct, frozen=True, kw_only=True):
    sent: int = 0
    """The last event with a receipt. The queue is the record after it."""
    head: str = ""
    sent_at: float = 0
    checkpoint: str = ""
    """The latest, which every later one must extend."""
    conflict: list[str] = []
    """Checkpoints that contradict each other. Nothing more is accepted from a ledger that signed them."""
    lease_from: float = 0
    lease_steady: float | None = None
    lease_seconds: float = 0
    policy: int = 0
    policy_digest: str = ""
    team_rules: list[str] | None = None
    """The ids of the rules in every policy of the team's that has applied here. The first release kept none."""
    trial: int = 0
    takes_remarks: bool = False
    delivery_problem: str = ""
    lease_problem: str = ""

    @property
    def is_record_refused(self) -> bool:
        return self.delivery_problem.startswith(refusal_prefix("broken"))

    @property
    def problem(self) -> str:
        if self.conflict:
            return _REWRITTEN
        return self.delivery_problem or self.lease_problem

    @property
    def lease_left(self) -> float:
        if not self.lease_seconds:
            return 0
        return max(0, self.lease_seconds - age(self.lease_from, self.lease_steady))


def refusal_prefix(code: str) -> str:
    """How a problem begins if it is the ledger's refusal."""
    return f"refused ({code}): "


def is_passing(problem: str) -> bool:
    """Whether a problem needs nobody to mend it, as when the device is merely offline. True of no problem."""
    lasting = [refusal_prefix(code) for code in ("revoked", "unknown", "fork", "broken", "clock")]
    return not problem.startswith((*lasting, _REWRITTEN))


def _path(home: Home) -> str:
    return home.file("keys", "enrolment.json")


_NO_PROGRESS = Progress()


def stored_progress(store: Store) -> Progress:
    return store.mapping("ledger", Progress).get("progress", _NO_PROGRESS)


def store_progress(store: Store, progress: Progress) -> None:
    store.mapping("ledger", Progress)["progress"] = progress
