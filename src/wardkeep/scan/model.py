"""What a scan finds: tools, findings, and the places that it could not look into."""

from collections.abc import Iterable, Sequence
from functools import cache
from typing import Literal, get_args

from msgspec import Struct

from wardkeep.documents import bundled
from wardkeep.model import ToolDefinition
from wardkeep.privacy.secrets import mask
from wardkeep.visible import shortened, visible

Severity = Literal["low", "medium", "high", "critical"]
Access = Literal["read", "write", "destructive"]
Data = Literal[
    "files", "database", "messages", "credentials", "notes", "web", "personal", "health", "financial", "trading", "card"
]  # fmt: skip
Power = Literal["private", "untrusted", "way-out", "runs-code", "writes-files", "irreversible"]
Verb = Literal["reads", "writes", "runs", "contacts"]
Verdict = Literal["harmful", "unread", "doubtful", "clear"]

UNREAD_CODE = "unread-code"
"""The rule whose findings fail a scan whatever their severity."""

RANK: dict[Severity, int] = {severity: rank for rank, severity in enumerate(get_args(Severity))}
_EVIDENCE_LENGTH = 300


class Place(Struct, frozen=True, order=True):
    file: str
    line: int = 1

    def __str__(self) -> str:
        return f"{self.file}:{self.line}"


class Declared(Struct, frozen=True):
    """A tool as its source gives it."""

    server: str
    definition: ToolDefinition
    place: Place
    clients: tuple[str, ...] = ()
    does: tuple[tuple[Power, str], ...] = ()
    """What its code shows, where that can be read, each with the call that shows it."""
    made_in: str = ""
    """For a tool that was read from code, the file that makes its server."""


class Mount(Struct, frozen=True):
    """One server's tools, served by another under a prefix. Each server is named by its file and its own name."""

    inner_file: str
    """The end of its path, as an import gives it."""
    inner: str
    """Empty if it is made in another file."""
    outer_file: str
    outer: str
    prefix: str


class Tool(Struct, frozen=True, kw_only=True):
    name: str
    server: str
    access: Access
    risk: Severity
    reasons: tuple[str, ...]
    data: tuple[Data, ...]
    powers: tuple[Power, ...]
    place: Place
    kind: Literal["tool", "skill"] = "tool"
    clients: tuple[str, ...] = ()
    made_in: str = ""

    @property
    def label(self) -> str:
        return f"{self.server}/{self.name}"


class Finding(Struct, frozen=True, kw_only=True):
    rule: str
    severity: Severity
    title: str
    place: Place
    evidence: str
    remedy: str
    tools: tuple[str, ...] = ()
    """The labels of the tools that it is about."""
    fingerprint: str = ""


class Gap(Struct, frozen=True):
    """Something that was not inspected."""

    place: str
    why: str


class Server(Struct, frozen=True):
    name: str
    place: Place
    clients: tuple[str, ...] = ()
    inspected: bool = True


class Ability(Struct, frozen=True):
    """Something that a package does, at the first place that shows it."""

    verb: Verb
    target: str
    place: Place


class Changes(Struct, kw_only=True):
    """What a version can do that an earlier one could not."""

    against: str
    abilities: list[Ability]
    tools: list[str]
    findings: list[Finding]


class Report(Struct, kw_only=True):
    version: Literal[1] = 1
    verdict: Verdict = "clear"
    files: int = 0
    abilities: list[Ability] = []
    changes: Changes | None = None
    servers: list[Server] = []
    tools: list[Tool] = []
    findings: list[Finding] = []
    not_inspected: list[Gap] = []
    frameworks: dict[str, list[Data]] = {}
    """Those of `wardkeep comply` that may apply, with the data that prompts each."""
    in_baseline: int = 0


class Rule(Struct, frozen=True, forbid_unknown_fields=True):
    title: str
    severity: Severity
    remedy: str


@cache
def rules() -> dict[str, Rule]:
    return bundled(__file__, "rules.yaml", dict[str, Rule])


def finding(
    rule: str, place: Place, evidence: str, severity: Severity | None = None, tools: Iterable[str] = ()
) -> Finding:
    entry = rules()[rule]
    return Finding(
        rule=rule,
        severity=severity or entry.severity,
        title=entry.title,
        place=place,
        evidence=safe_to_show(evidence),
        remedy=entry.remedy,
        tools=tuple(tools),
    )


def safe_to_show(text: str) -> str:
    return shortened(visible(" ".join(mask(text).split())), _EVIDENCE_LENGTH)


def line_of(text: str, piece: str) -> int:
    return text.count("\n", 0, max(text.find(piece), 0)) + 1


def verdict_on(findings: Sequence[Finding]) -> Verdict:
    if any(found.severity == "critical" for found in findings):
        return "harmful"
    if any(found.rule == UNREAD_CODE for found in findings):
        return "unread"
    if any(found.severity != "low" for found in findings):
        return "doubtful"
    return "clear"


def fails(report: Report, severity: Severity) -> bool:
    return any(found.rule == UNREAD_CODE or RANK[found.severity] >= RANK[severity] for found in report.findings)
