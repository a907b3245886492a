"""The `evidence` section."""

from typing import Annotated

from msgspec import Meta

from wardkeep.policy.settings import KeyName, Section
from wardkeep.quantities import Duration

_PATH = r"(?:~?[/\\]|[A-Za-z]:[/\\]|~$)[^\x00]*"
_HOST = r"(?:[A-Za-z0-9][\w.-]*|\[[0-9A-Fa-f:.]+\])(?::(?:[1-5]?\d{1,4}|6[0-4]\d{3}|65[0-4]\d\d|655[0-2]\d|6553[0-5]))?"

EXAMPLE_ENTERPRISE = 32473
"""The enterprise number that RFC 5612 sets aside for examples. Wardkeep has none of its own."""

FullPath = Annotated[str, Meta(pattern=f"^{_PATH}$", title="a path that starts with / or ~/")]
Url = Annotated[str, Meta(pattern=rf"^https?://{_HOST}(?:/[!-~]*)?$", title="an address such as https://example.com")]
SyslogTarget = Annotated[
    str,
    Meta(
        pattern=f"^(?:{_PATH}|(?:udp|tcp|tls)://{_HOST}/?)$",
        title="a file's full path, or an address such as tls://logs.example.com:6514 (or tcp:// or udp://)",
    ),
]


class PathAnchor(Section, frozen=True):
    """A file that anchors are added to, or a folder to keep such a file in."""

    path: FullPath
    every: Duration = "1m"


class Stamps(Section, frozen=True):
    """A folder for anchors with OpenTimestamps proofs. With no calendars named, the public ones are used."""

    folder: FullPath
    every: Duration = "1d"
    calendars: tuple[Url, ...] = ()


class JsonLinesFeed(Section, frozen=True):
    """A file that gets one line for each event."""

    to: FullPath


class SyslogFeed(Section, frozen=True):
    """RFC 5424 messages. `ca`, and `certificate` with its key in the same file, are PEM files for TLS."""

    to: SyslogTarget
    ca: FullPath | None = None
    certificate: FullPath | None = None
    enterprise_number: Annotated[int, Meta(ge=1, le=2**32 - 1)] = EXAMPLE_ENTERPRISE
    """Your organisation's, from IANA. It names the element that holds the fields."""


class OtelFeed(Section, frozen=True):
    """OTLP logs over HTTP. `headers` names a file of `Name: value` lines in the state folder's keys/."""

    to: Url
    ca: FullPath | None = None
    headers: KeyName | None = None


class Feeds(Section, frozen=True):
    """Collectors that follow the record."""

    jsonl: tuple[JsonLinesFeed, ...] = ()
    syslog: tuple[SyslogFeed, ...] = ()
    otel: tuple[OtelFeed, ...] = ()


class Evidence(Section, frozen=True):
    """Where the record goes: anchors, a ledger and feeds."""

    anchors: tuple[PathAnchor, ...] = ()
    stamps: tuple[Stamps, ...] = ()
    feeds: Feeds = Feeds()
    keep: Duration | None = None
    """Erase the bodies of events that are older than this. By default nothing is erased."""
    require_lease: bool = False
    """Refuse irreversible effects unless this device holds a live lease from its ledger."""
