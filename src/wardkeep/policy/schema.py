"""The shape of a policy file. The JSON Schema for editors is generated from it."""

from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta

from wardkeep.policy.constraints import Constraint
from wardkeep.policy.settings import Section, Text
from wardkeep.policy.settings.channels import Channels
from wardkeep.policy.settings.data import Data, Evasion, Redaction
from wardkeep.policy.settings.evidence import Evidence
from wardkeep.policy.settings.match import Match
from wardkeep.policy.settings.reviewers import Judge, Module
from wardkeep.policy.settings.router import Router
from wardkeep.quantities import DURATION_PATTERN, Duration, Size, seconds

Profile = Literal["balanced", "strict", "observe"]
Period = Annotated[
    str, Meta(pattern=f"^(?:session|day|{DURATION_PATTERN})$", title='"session", "day" or a duration such as 1m')
]


class ExampleCall(Section, frozen=True):
    """A tool call, where a shell command will not do."""

    tool: Text
    server: str = ""
    client: str = ""
    arguments: dict[str, Any] = {}


class Examples(Section, frozen=True):
    """Calls and the verdicts that they must get. `wardkeep policy check` judges them and runs nothing."""

    allow: tuple[str | ExampleCall, ...] = ()
    ask: tuple[str | ExampleCall, ...] = ()
    deny: tuple[str | ExampleCall, ...] = ()


class Rule(Section, frozen=True, kw_only=True):
    """What to do about the effects that `when` selects."""

    id: str = ""
    when: Match
    unless: tuple[Match, ...] = ()
    require: dict[str, Constraint] = {}
    then: Literal["allow", "ask", "deny", "flag", "redact"]
    redact: Redaction = Redaction()
    because: str = ""
    instead: str = ""
    examples: Examples = Examples()


class Limit(Section, frozen=True, kw_only=True):
    """Caps the number of matching calls, or the sum of one of their arguments."""

    id: str = ""
    when: Match
    unless: tuple[Match, ...] = ()
    max: Annotated[float, Meta(ge=0, title="a number, zero or more")]
    sum: str = ""
    per: Period
    shared: bool = False
    """Whether the sessions that an app names share one count. Otherwise each has its own."""
    then: Literal["ask", "deny"] = "deny"
    because: str = ""

    @property
    def unit(self) -> str:
        return f"in {self.sum}" if self.sum else "calls"

    @property
    def window(self) -> float:
        """For how many seconds a use counts. No session is remembered for as long as its window here."""
        return seconds({"session": "30d", "day": "1d"}.get(self.per, self.per))


class Approval(Section, frozen=True):
    """How long a question waits, and what happens when nobody answers."""

    timeout: Duration = "45s"
    unanswered: Literal["deny", "allow-if-saved"] = "deny"


class Workspace(Section, frozen=True):
    """More folders that count as the workspace."""

    also: tuple[Text, ...] = ()


class Confine(Section, frozen=True):
    """What a confined command may reach, beyond the workspace, temp and caches."""

    writable: tuple[Text, ...] = ()
    readable: tuple[Text, ...] = ()
    hidden: tuple[Text, ...] = ()
    servers: tuple[Text, ...] = ()
    tier: Literal["best", "full", "landlock"] = "best"
    required: bool = False
    """Refuse a command that would run unconfined."""


class Undo(Section, frozen=True):
    """What snapshots keep."""

    snapshots: bool = True
    """False saves only what a call is predicted to lose."""
    leave_out: tuple[str, ...] = ()
    """Names of folders."""
    max_file: Size = "100MiB"
    max_size: Size = "2GiB"
    max_age: Duration = "14d"


class PolicyFile(Section, frozen=True):
    """A Wardkeep policy."""

    version: Literal[1] = 1
    profile: Profile | None = None
    extends: str = ""
    approval: Approval = Approval()
    workspace: Workspace = Workspace()
    confine: Confine = Confine()
    undo: Undo = Undo()
    data: Data = Data()
    evasion: Evasion = Evasion()
    judge: Judge | None = None
    wasm: tuple[Module, ...] = ()
    evidence: Evidence = Evidence()
    channels: Channels = Channels()
    router: Router = Router()
    rules: tuple[Rule, ...] = ()
    limits: tuple[Limit, ...] = ()


def json_schema() -> dict[str, Any]:
    return {"$schema": "https://json-schema.org/draft/2020-12/schema", **_as_read(msgspec.json.schema(PolicyFile))}


def _as_read(node: Any) -> Any:
    """A part of the schema, made to accept just what the reader does."""
    if isinstance(node, list):
        return [_as_read(item) for item in node]
    if not isinstance(node, dict):
        return node
    node = {key: _as_read(value) for key, value in node.items() if key != "default"}
    if node.get("type") == "object" and "properties" in node:
        node["additionalProperties"] = False
    if node.get("type") != "array":
        return node
    # One value stands for a list of one.
    return {"anyOf": [node, node.get("items") or {"type": ["string", "number", "boolean"]}]}
