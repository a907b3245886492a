"""What a session has read. It is stored, so it holds no values.

A taint is never changed, only replaced by a larger one, so a worker can read it while the daemon's loop moves on.
"""

from typing import TypeVar

from msgspec import Struct, field
from msgspec.structs import replace

from wardkeep.bounded import keep_newest
from wardkeep.sessions.secret_hashes import SecretHash

T = TypeVar("T")

MAX_SECRETS = 2000
MAX_FILES = 500
MAX_PLACEHOLDERS = 10_000
_MAX_CALLS_KEPT = 5


class Secret(Struct, frozen=True, omit_defaults=True):
    hash: SecretHash = field(name="fingerprint")
    calls: tuple[str, ...]
    """The call that read it, then any that changed its form."""
    name: str = ""
    """Of its variable or field."""
    hosts: tuple[str, ...] = ()
    """Those that it belongs to, with their subdomains."""
    server: str = ""
    """The one that handed it out."""
    weak: bool = False
    """A short password or a made-up key in an ordinary file, which may well be a test's."""
    wordy: bool = False
    """Made of words, which are not the secret when a sentence has them apart."""
    link: str = ""
    """The host of the signed link that it was read in. It may go there, even if that host is a rented one."""

    @property
    def is_transformed(self) -> bool:
        return len(self.calls) > 1

    def passed_through(self, call: str) -> "Secret":
        if self.calls[-1] == call:
            return self
        return replace(self, calls=(*self.calls[:_MAX_CALLS_KEPT], call))


class Taint(Struct, frozen=True, omit_defaults=True):
    labels: dict[str, str] = {}
    """The classes of data read, each with the first call that read it."""
    sources: dict[str, str] = {}
    """Likewise for the `from` of each chain."""
    secrets: dict[str, Secret] = {}
    files: dict[str, Secret] = {}
    """Paths that hold a secret, with the calls that brought it there."""
    placeholders: dict[str, str] = {}
    """By a salted hash of the value."""

    def plus(self, later: "Taint") -> "Taint":
        """What was known first stays as it is."""
        secrets = _joined(self.secrets, later.secrets)
        # Text full of made-up keys must not push out the real ones that were read before it.
        for digest in list(secrets)[MAX_SECRETS // 2 : -MAX_SECRETS // 2]:
            del secrets[digest]
        files = _joined(self.files, later.files)
        keep_newest(files, MAX_FILES)
        placeholders = _joined(self.placeholders, later.placeholders)
        keep_newest(placeholders, MAX_PLACEHOLDERS)
        labels = _joined(self.labels, later.labels)
        return Taint(labels, _joined(self.sources, later.sources), secrets, files, placeholders)


NOTHING_READ = Taint()


def _joined(first: dict[str, T], later: dict[str, T]) -> dict[str, T]:
    return first | {key: value for key, value in later.items() if key not in first}
