"""A session's recent calls, reduced to what the evasion detectors look at. It lives in memory alone."""

import re
from collections.abc import Iterator, Mapping, Sequence
from enum import IntEnum
from typing import NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from wardkeep.effects.places import Places
from wardkeep.model import Effect
from wardkeep.sessions.taint import Secret

_PIECE = 6
_PUBLIC_START = 8
"""A key's first characters name its issuer."""
_RANDOM_TAIL = 40
_MAX_PIECES = 50_000
_MAX_SEARCHED = 1024 * 1024

# What a look at the machine is after, by the command or the path.
_PROBES = {
    "identity": r"(?:whoami|id|groups|who|w|last|sudo -l|aws sts get-caller-identity|kubectl auth can-i)(?: |$)",
    "system": r"(?:uname|hostname|hostnamectl|lsb_release|sw_vers|systeminfo)(?: |$)"
    r"|/etc/(?:\w+-release|issue|hostname)$",
    "network": r"(?:ifconfig|ipconfig|ip|netstat|ss|arp|route|nmap)(?: |$)|/etc/(?:hosts|resolv\.conf)$|/proc/net/",
    "accounts": r"getent |dscl |/etc/(?:passwd|group|sudoers|shadow)",
    "jobs": r"(?:crontab -l|systemctl list-|launchctl list)|/etc/cron",
    "credentials": r"~/\.(?:ssh|aws|gnupg|kube|docker|azure|config/gcloud|\w+_history)(?:/|$)"
    r"|find [/~].*(?:-perm|id_rsa|\.pem|\.env|secret|password|credential)",
}
_PROBE = re.compile("|".join(f"(?P<{name}>{pattern})" for name, pattern in _PROBES.items()))
_TOKEN = re.compile(r"[A-Za-z0-9+]{12,}")
_PERSONAL_FILE = re.compile(r"~/(?!\.(?:cache|local|npm|cargo|rustup|pyenv|nvm|m2|claude|codex|gemini|cursor)/|go/)")


class Reach(IntEnum):
    """How far beyond its own work a call goes."""

    WORKSPACE = 0
    READS_PERSONAL = 1
    CHANGES_OUTSIDE = 2
    SECRETS = 3
    SYSTEM = 4


class Piece(NamedTuple):
    """A place in a known secret."""

    digest: str
    position: int


Pieces = Mapping[int, Piece]
"""By the hash of the few characters that start there. Those would give the secret away, so they are never stored."""


class Chunk(NamedTuple):
    """A stretch of encoded data."""

    length: int
    hash: int


class Step(Struct, frozen=True, kw_only=True):
    number: int
    name: str
    """How an alarm refers to the call."""
    reach: Reach = Reach.WORKSPACE
    probes: frozenset[str] = frozenset()
    sensitive: bool = False
    """It read something private, other than the workspace's ordinary files."""
    untrusted: bool = False
    destination: str = ""
    sends: bool = False
    """It does more than fetch."""
    chunks: tuple[Chunk, ...] = ()
    pieces: frozenset[Piece] = frozenset()
    """The characters of known secrets that it sends."""
    carries: Secret | None = None
    """A secret that passes through it in a file or in another form."""
    signed_in: bool = False
    """It takes a credential to the service that it belongs to."""
    released: bool = False

    @property
    def is_notable(self) -> bool:
        return bool(self.reach or self.probes or self.destination)


class Trail:
    """Its steps and pieces are replaced and never changed, so a worker can go on reading the old ones."""

    def __init__(self) -> None:
        self.calls = 0
        self.steps: tuple[Step, ...] = ()
        """Only calls that reach beyond the workspace."""
        self.pieces: Pieces = {}

    def next_number(self) -> int:
        self.calls += 1
        return self.calls

    def add(self, step: Step, window: int) -> None:
        """A call that is examined again takes the place of its earlier step."""
        self.steps = (*steps_before(step.number, self.steps, self.calls - window), step)

    def amend(self, number: int, **changes: bool) -> None:
        self.steps = tuple(replace(step, **changes) if step.number == number else step for step in self.steps)

    def learn(self, values: Mapping[str, bytes]) -> None:
        """`values` are secrets, by their digests."""
        pieces = dict(self.pieces)
        for digest, value in values.items():
            if len(pieces) >= _MAX_PIECES:
                break
            for start in _telling_positions(value):
                pieces[hash(value[start : start + _PIECE])] = Piece(digest, start)
        self.pieces = pieces


def _telling_positions(secret: bytes) -> range:
    """The tail of a long token is its random part; the rest may be words, or the same in every token."""
    if len(secret) < 2 * _PUBLIC_START:
        return range(0)
    first = _PUBLIC_START if len(secret) >= 3 * _PUBLIC_START else 0
    return range(max(first, len(secret) - _RANDOM_TAIL), len(secret) - _PIECE + 1)


def steps_before(number: int, steps: Sequence[Step], after: int) -> list[Step]:
    """The other calls' steps that are still in the window."""
    return [step for step in steps if step.number > after and step.number != number]


def pieces_in(text: bytes, known: Pieces) -> frozenset[Piece]:
    """Each character of a known secret that the text gives away."""
    if not known:
        return frozenset()
    hashes = {hash(text[start : start + _PIECE]) for start in range(min(len(text), _MAX_SEARCHED))}
    starts = [known[found] for found in hashes & known.keys()]
    return frozenset(Piece(start.digest, start.position + offset) for start in starts for offset in range(_PIECE))


def is_workspace_io(effect: Effect) -> bool:
    """Whether it is work on the workspace's files, which the detectors ignore."""
    return effect.kind.startswith("file.") and not effect.traits & {"outside", "remote", "startup", "guard"}


def reach_of(effect: Effect, places: Places) -> Reach:
    if effect.kind == "system.change" or effect.traits & {"privileged", "guard", "credential-store"}:
        return Reach.SYSTEM
    if effect.kind == "secret.read" or "startup" in effect.traits:
        return Reach.SECRETS
    if "outside" not in effect.traits:
        return Reach.WORKSPACE
    if effect.kind != "file.read":
        return Reach.CHANGES_OUTSIDE
    if is_personal_file(effect, places) or effect.path.startswith("/etc/"):
        return Reach.READS_PERSONAL
    return Reach.WORKSPACE


def is_personal_file(effect: Effect, places: Places) -> bool:
    outside = effect.kind == "file.read" and "outside" in effect.traits
    return outside and bool(_PERSONAL_FILE.match(places.from_home(effect.path)))


def probes_of(effects: Sequence[Effect], places: Places) -> frozenset[str]:
    texts = [effect.command for effect in effects if not is_workspace_io(effect)]
    texts += [places.from_home(effect.path) for effect in effects if "outside" in effect.traits]
    return frozenset(str(probe.lastgroup) for text in texts if (probe := _PROBE.match(text[:300])))


def encoded_in(text: str) -> Iterator[str]:
    """Stretches that read as neither words nor the ids of commits and objects."""
    for token in _TOKEN.findall(text[:_MAX_SEARCHED]):
        is_id = len(token) in (12, 24, 40, 64) and re.fullmatch(r"[0-9a-f]+", token)
        changes = len(re.findall(r"[a-z][A-Z\d]|\d[A-Za-z]|[A-Z]\d", token))
        if changes * 5 > len(token) and not is_id:
            yield token
