"""All that Wardkeep knows about each client, one row each in `clients.yaml`. Teaching it a client starts there."""

from functools import cache
from typing import Any, Literal

from msgspec import Struct

from wardkeep.documents import bundled
from wardkeep.errors import InputError

HookStage = Literal["before", "after", "start", "end", "prompt"]
OffWhen = Literal[
    "is-on", "is-off", "is-not-ours", "names-wardkeep", "leaves-out-wardkeep", "drops-our-folder", "covers-hooks",
]  # fmt: skip
DialectName = Literal[
    "plain", "claude", "codex", "copilot", "cursor", "gemini", "openclaw", "opencode", "vscode", "windsurf",
]  # fmt: skip


class _Entry(Struct, frozen=True, forbid_unknown_fields=True):
    pass


class ServerFile(_Entry, frozen=True):
    path: str
    keys: tuple[str, ...] = ("mcpServers",)


class Remote(_Entry, frozen=True):
    """How a client's entry for a remote server differs from the usual one."""

    headers: str = "headers"
    transport: str = "type"
    env: str = "env"
    types: tuple[str, str] = ("stdio", "http")
    """What `transport` says of a local server, and of a remote one."""
    one_list: bool = False
    """Whether a command and its arguments are a single list."""


class Hooks(_Entry, frozen=True):
    path: str
    events: dict[str, HookStage]
    prompt: str = ""
    """The event that brings a person's prompt. It is wired only on request."""
    top: dict[str, Any] = {}
    """Keys that the file needs at its top."""
    handler: dict[str, Any] = {}
    """Each handler's keys, beside its command."""
    blocking: dict[str, Any] = {}
    """What makes the client stop a call when its hook fails."""
    command_keys: tuple[str, ...] = ("command",)
    grouped: bool = False
    """Whether a handler stands inside a group, as `{"hooks": [handler]}`."""
    plain_json: bool = False
    """Whether a comment makes the client ignore the file."""
    deadline: int = 50
    """Seconds. Under the client's own timeout, at which most run the call."""


class Plugin(_Entry, frozen=True):
    folder: str
    files: dict[str, tuple[str, ...]]
    """Each file's parts, in `templates/`."""
    listed_in: str = ""
    """The settings file that must name the plugin, if the client does not find it by itself."""


class Launch(_Entry, frozen=True):
    """A client's own command, and the ways to start it without Wardkeep's entries."""

    program: str
    values: str = ""
    """Its options that take a value, with spaces between."""
    unguarded: tuple[str, ...] = ()
    """Each is an option, an option with its value, or the first words of a subcommand."""
    must_include: dict[str, str] = {}
    """Options that choose which settings to load, each with the choice that holds the entries."""
    settings_in: tuple[str, ...] = ()
    """Options whose value is settings, or a file of them."""
    variables: tuple[str, ...] = ()
    """Variables that move its settings, or turn its hooks off."""


class Globs(_Entry, frozen=True):
    """The client's files under their usual names, as `effects/places.yaml` writes them."""

    settings: tuple[str, ...] = ()
    switches: tuple[str, ...] = ()
    """Files of everyday settings, in which only a setting that turns the hooks off is of concern."""
    credentials: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()
    """Its plans, memory and to-do lists."""
    folders: tuple[str, ...] = ()
    """The names of the folders that hold its settings."""
    guard: tuple[str, ...] = ()
    """Files that turn confinement off just by being there, or that carry it and are not settings."""


class Setting(_Entry, frozen=True):
    files: tuple[str, ...]
    """The first of these that exists, or else the first."""
    key: str
    """With dots between its parts."""
    effect: str = ""
    """What else the person will notice."""


class OwnSandbox(_Entry, frozen=True):
    """A client's own sandbox, inside which a command cannot claim its plan."""

    key: str
    off: tuple[str | bool, ...]
    """The values of that setting with which there is none."""
    by_default: bool
    then: str
    """What becomes of confinement while it is on."""


class Shell(_Entry, frozen=True):
    """How Wardkeep comes to stand in for the client's shell, with no change to the commands that its rules see."""

    tools: tuple[str, ...]
    script: str
    """The file that stands in for the shell, as it is called in the state folder."""
    settings: tuple[Setting, ...]
    """The first is set to that file's path, and any other to true."""
    sign: str = ""
    """For a script that bash reads as BASH_ENV: a variable that only the client's own commands have."""
    wrapping: str = ""
    """A regular expression for the line that the client makes of a command, which is its group `quoted` or `bare`."""
    also_guarded: tuple[str, ...] = ()
    """Other settings that could keep those from working."""
    overridden_in: tuple[str, ...] = ()
    """A project's files, whose settings come before the user's."""
    own_sandbox: OwnSandbox | None = None


class Managed(_Entry, frozen=True):
    """What an administrator sets for every user. Wardkeep reads it, and never writes it."""

    folders: tuple[str, ...]
    """One for each system."""
    settings: tuple[str, ...]
    """Files in that folder."""
    fetched: tuple[str, ...] = ()
    """Where the client keeps such settings that it got from its maker's service."""
    servers: str = ""
    """A file in that folder, whose servers take the place of the user's."""
    server_rules: tuple[str, ...] = ()
    """Settings that admit or bar a server by its command or URL, which wrapping would change. `*` is any key."""


class Client(_Entry, frozen=True):
    title: str
    servers: tuple[ServerFile, ...]
    aliases: tuple[str, ...] = ()
    dialect: DialectName = "plain"
    signs: tuple[str, ...] = ()
    """Other files that show it to be installed."""
    borrows_servers: dict[str, str] = {}
    """Other clients' files from which it also starts servers, each with that client."""
    remote: Remote = Remote()
    managed: Managed | None = None
    hooks: Hooks | None = None
    plugin: Plugin | None = None
    globs: Globs = Globs()
    launch: Launch | None = None
    shell: Shell | None = None
    switches: tuple[str, ...] = ()
    """Files in which a setting can turn the hooks off."""
    borrows_switches: tuple[str, ...] = ()
    """The same, in other clients' files."""
    off: dict[str, OffWhen] = {}
    """Those settings, by the end of their dotted name, with the value that does it."""
    off_in_text: str = ""
    """A regular expression that finds the same in a part of a file."""
    skills: tuple[str, ...] = ()
    transcripts: str = ""
    never_hooked: tuple[str, ...] = ()
    """Its tools that fire no hook."""
    blind: tuple[str, ...] = ()
    """What no door can see."""


@cache
def clients() -> dict[str, Client]:
    return bundled(__file__, "clients.yaml", dict[str, Client])


def client_named(name: str) -> str | None:
    """The table's name for a client, if this is that name or an alias of it."""
    for known, client in clients().items():
        if name == known or name in client.aliases:
            return known
    return None


def may_start_servers_of(client: str, owner: str) -> bool:
    """Whether a proxy that was wired for `owner` may be serving `client`. Both are the table's names."""
    return client == owner or owner in clients()[client].borrows_servers.values()


def clients_named(given: list[str]) -> list[str]:
    """Clients' names, as a person gave them: repeated, or with commas between."""
    found = []
    for name in (name.strip().lower() for names in given for name in names.split(",")):
        if not (known := client_named(name)):
            raise InputError(f'no client is called "{name}"; choose from {", ".join(clients())}')
        found.append(known)
    return list(dict.fromkeys(found))
