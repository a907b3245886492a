"""The vocabulary that every part shares: calls, effects and verdicts."""

from typing import Annotated, Any, Literal

from msgspec import Meta, Struct
from msgspec.structs import replace

Decision = Literal["allow", "ask", "deny"]
STRICTNESS: dict[Decision, int] = {"allow": 0, "ask": 1, "deny": 2}

Kind = Literal[
    "file.read", "file.write", "file.delete", "secret.read", "net.fetch", "net.send",
    "db.read", "db.write", "db.destroy", "git.discard", "git.rewrite", "cloud.destroy",
    "money.spend", "message.send", "publish", "system.change", "process.run", "unknown",
]  # fmt: skip

IRREVERSIBLE: frozenset[Kind] = frozenset({
    "file.delete", "db.destroy", "git.discard", "git.rewrite", "cloud.destroy",
    "money.spend", "message.send", "publish", "system.change", "unknown",
})  # fmt: skip

READING: frozenset[Kind] = frozenset({"file.read", "secret.read", "net.fetch", "db.read"})

# What is true of an effect beyond its kind. Profiles are written in these; docs/effects.md explains each.
Trait = Literal[
    "workspace", "temp", "agent-notes", "outside", "remote", "vital", "startup", "guard", "credential-store",
    "recursive", "wildcard", "moved", "overwrite", "only-copy", "unresolved",
    "privileged", "opaque", "unread",
    "loopback", "http-delete", "browser", "secret", "doubtful-host", "drop", "migration",
    "starts-resource", "stops-resource",
]  # fmt: skip


class Origin(Struct, frozen=True, kw_only=True):
    """Who calls, and from where. The daemon takes none of this from its own process."""

    cwd: str
    home: str
    door: str = "check"
    client: str = ""
    conversation: str = ""
    """The client's own id for this run, where its hooks give one. For an app, the name in `wardkeep.session`."""
    app: str = ""
    """Of a call inside `wardkeep.session`: the app's name, or the folder that it was started in."""
    policy: str = ""
    """The file that the door's `WARDKEEP_POLICY` names."""
    connection: str = ""
    """Stands for one run of a proxy, across restarts of the daemon."""
    pid: int = 0
    env: dict[str, str] = {}
    """The few variables that locate things; never the whole environment."""
    roots: tuple[str, ...] = ()
    folders: tuple[str, ...] = ()
    """Folders named on the server's command line."""
    database: str = ""
    """The database that the server was started with, as a URL with no credentials."""
    confined: str = ""
    """The tier in which the proxy started its server."""
    is_nested: bool = False
    """Whether the call comes from inside a confined command."""


class RoutedTask(Struct, frozen=True):
    """The router's objection to a task, which the gate turns into a question or a refusal."""

    route: Literal["CONFIRM", "BLOCKED"]
    target: str
    """A grant binds this, so it stands for the whole task, its files and where they go."""
    because: str


class Declaration(Struct, frozen=True):
    """What an app says that its tool does. All but `effect` are names of arguments, which may be dotted."""

    effect: Kind | Literal["nothing"]
    target: tuple[str, ...] = ()
    amount: str = ""
    recipients: tuple[str, ...] = ()


class Pausing(Struct, frozen=True):
    """How a guarded function's call stands to the app's own questions. `gate/app_questions.py` explains."""

    can_ask: bool = False
    """Whether the app puts questions to its own user."""
    only_asks: bool = False
    """The call is not about to run. The app only wants its question, if it would raise one."""
    step: str = ""
    """The framework's step that makes the call, which the framework may run again."""
    repeat: int = 0
    """How often this run of the step has made the very same call before."""
    choice: Literal["once", "session", "deny"] | None = None
    shown: str = ""
    """With a choice, a digest of what the app was asked."""


class Call(Struct, frozen=True, kw_only=True):
    tool: str
    origin: Origin
    arguments: dict[str, Any] = {}
    server: str = ""
    id: str = ""
    deadline: float = 50.0
    """Seconds within which the door needs its verdict."""
    client_can_ask: bool = False
    """Whether the client has a prompt of its own, for when no channel reaches the person."""
    turn: str = ""
    """The client's id for the person's prompt that led to it."""
    transcript: str = ""
    """The file in which the client keeps the conversation."""
    resumes: str = ""
    """The call that this one continues, after the server asked for more input."""
    fault: str = ""
    """Why the door could not read the call. Such a call is only recorded as refused."""
    routed: RoutedTask | None = None
    declared: Declaration | None = None
    pausing: Pausing | None = None

    def with_arguments(self, arguments: object) -> "Call":
        """With the arguments as a peer sent them."""
        if isinstance(arguments, dict):
            return replace(self, arguments=arguments)
        return replace(self, fault=self.fault or "Its arguments cannot be read: they are not an object.")


class ToolDefinition(Struct, frozen=True, rename="camel"):
    """What a server says about one of its tools: a claim, not a fact."""

    name: str
    description: str | None = None
    input_schema: dict[str, Any] | None = None
    annotations: dict[str, Any] | None = None
    title: str | None = None
    output_schema: dict[str, Any] | None = None


class Loss(Struct, frozen=True, omit_defaults=True):
    """What an effect would destroy on this machine."""

    files: int = 0
    only_copies: tuple[str, ...] = ()
    """Paths whose content exists nowhere else."""
    spare: tuple[str, ...] = ()
    """Paths that are committed or that this session made: worth saving, not worth a question."""
    size: int = 0
    """Bytes in the only copies."""
    refs: dict[str, str] = {}
    """Git refs and stashes that alone keep some commit alive, with that commit's id."""
    complete: bool = True
    """False when there was more than could be counted."""
    doubt: str = ""
    """Why git or the disk could not say what is there, if so."""

    @property
    def irreplaceable(self) -> set[str]:
        """The paths and the commits that are known to exist nowhere else."""
        return {*self.only_copies, *self.refs.values()}

    @property
    def may_be_final(self) -> bool:
        """Whether some of it may exist nowhere else."""
        return bool(self.only_copies or self.refs or not self.complete)


class Discard(Struct, frozen=True):
    """Which of a repository's work a git command throws away."""

    what: Literal["changes", "unstaged", "untracked", "ignored", "stash", "branch"]
    names: tuple[str, ...] = ()
    """Pathspecs, stashes or branches; none means all."""


TRACKED = "--update"
"""A pathspec for every file that git already has."""


class Push(Struct, frozen=True):
    """What a git push sends."""

    root: str
    remote: str
    revisions: tuple[str, ...]
    added: tuple[str, ...] | None = None
    """If the same call commits first, the pathspecs that it stages, in order. One with "!" in front is unstaged."""
    forced: tuple[str, ...] = ()
    """Those of them that it adds even if they are ignored."""


class Effect(Struct, frozen=True, omit_defaults=True):
    kind: Kind
    target: str
    path: str = ""
    """The real path, for an effect on this machine's files."""
    host: str = ""
    command: str = ""
    """The simple command that causes it."""
    traits: frozenset[Trait] = frozenset()
    source: str = ""
    """For a write that moves something, where it comes from."""
    amount: float | None = None
    recipients: tuple[str, ...] = ()
    discard: Discard | None = None
    push: Push | None = None
    loss: Loss | None = None

    @property
    def program(self) -> str:
        """The first word of its command."""
        return self.command.partition(" ")[0]


Author = Literal["nobody", "profile", "strict", "rule", "check", "lock", "door"]
"""Who says so. Behaviour hangs on this, and never on a rule's id, which is the user's to choose.

`nobody` is an allow that no rule speaks of; `strict` is that profile's refusal of the rest; `rule` is one in a policy
file; `check` is any other of the gate's checks; and `door` is a door that could not read the call.
"""

DEFAULT_RULE = "default"
"""What the record calls an allow that no rule speaks of."""


class Ruling(Struct, frozen=True, omit_defaults=True):
    """What one rule says about one effect."""

    decision: Decision
    rule: str
    because: str = ""
    instead: str = ""
    """A safer way, for the agent."""
    effect: Effect | None = None
    author: Author = "check"
    binding: bool = False
    """A team's question or denial, or the lock. It holds under `profile: observe`, a snooze and `away`."""
    needs_own_consent: bool = False
    """Trust in a whole server or tool does not answer it, having been given before there was this reason to doubt."""
    ends_session: bool = False
    about: Literal["call", "cap", "widening"] = "call"
    """`cap` is spending past the cap that the person left behind. No standing grant answers that.

    `widening` follows a confined command that was refused a path. No call waits for it.
    """

    def as_stored(self) -> "Ruling":
        """What questions and grants keep. The rest is worked out afresh for each call."""
        return Ruling(self.decision, self.rule, self.because, self.instead, self.effect, about=self.about)


class Flag(Struct, frozen=True):
    """A mark in the record and the feeds. It never changes the decision."""

    name: str
    remark: str = ""


Finding = Ruling | Flag


ApproverKind = Literal["person", "grant", "earlier", "snooze", "away", "undo", "own", "client"]


class Verdict(Struct, frozen=True, kw_only=True):
    decision: Decision
    rule: str
    reason: str
    because: str = ""
    """The deciding rule's part of the reason."""
    deed: str = ""
    """The rest of it: what the call would do, and what would be lost."""
    instead: str = ""
    effects: tuple[Effect, ...] = ()
    asks: tuple[Ruling, ...] = ()
    """Everything that a yes would consent to."""
    flags: tuple[str, ...] = ()
    approver: str = ""
    """Who or what answered the question, if there was one."""
    answered_by: ApproverKind | None = None
    """The kind of approver."""
    enforced: bool = True
    author: Author = "check"
    """Of the ruling that decided."""

    @property
    def refuses(self) -> bool:
        return self.enforced and self.decision == "deny"


OutcomeStatus = Literal["ok", "error", "cancelled", "lost", "paused"]


ModelUsage = dict[Literal["requests", "input_tokens", "output_tokens"], Annotated[int, Meta(ge=0, le=2**40)]]
"""What a task sent to a model cost, as the service reported it."""


class Outcome(Struct, frozen=True, kw_only=True):
    """How a released call ended. `paused` means that its result is still to come."""

    status: OutcomeStatus
    call: str = ""
    of: Call | None = None
    """The call itself, from a door that cannot remember its id."""
    usage: ModelUsage = {}
    in_background: bool = False
    """Whether the call only started something, which goes on."""


def split_tool_name(name: str) -> tuple[str, str]:
    """The server and the tool in `mcp__server__tool`. A client's own tool has no server."""
    server, separator, tool = name.removeprefix("mcp__").partition("__")
    if name.startswith("mcp__") and separator:
        return server, tool
    return "", name
