"""The shape of a program's table. docs/effects.md explains each key."""

import re
from collections.abc import Iterator, Mapping
from functools import cache, cached_property
from typing import Literal, cast, get_args

from msgspec import Struct, field
from msgspec.structs import asdict, replace

from wardkeep import protection
from wardkeep.client_table import clients
from wardkeep.documents import bundled
from wardkeep.model import Kind, Trait

Role = Literal[
    "skip", "dir", "list", "read", "tree", "load", "touch", "folder", "write", "edit", "wipe", "unlink", "delete",
    "clear", "own", "url", "method", "header", "data", "upload", "address", "command", "line", "package",
    "recipient", "setting",
]  # fmt: skip
"""What an operand or an option's value is to the program."""

Deed = Literal[Kind, "nothing", "guard"]
Output = Literal[
    "derived", "text", "none", "quiet", "filter", "listing", "setup", "fetched", "name",
    "secret", "named", "settings", "environment", "variables", "field",
]  # fmt: skip

_TABLES = (
    "files", "running", "building", "packages", "git", "forges", "network", "messages", "credentials", "databases",
    "containers", "cloud", "hosting", "system",
)  # fmt: skip
ROLES: tuple[Role, ...] = get_args(Role)
# A version, an ending, or the name of a helper: python3.12, mkfs.ext4, prisma@latest, git-credential-store.
_AFTER_THE_NAME = re.compile(r"(?<=.)(-?[\d.]+|[.@].*|(?:(?<=-credential)|(?<=^create))-.*)$")
_SCRIPT = re.compile(r"\.((ba|z)?sh|py|[cm]?[jt]s|rb|pl)$")


class Program(Struct, frozen=True, forbid_unknown_fields=True, dict=True):
    """Keys of `options`, `with`, `commands` and `anywhere` may hold several names, with spaces between."""

    values: str = ""
    options: dict[str, Role] = {}
    single_dash: bool = False
    dry: str = ""
    does: Deed | None = None
    traits: tuple[Trait, ...] = ()
    operands: str = ""
    output: Output = "derived"
    handler: str = ""
    hooks: str = ""
    """Variables whose value it runs as a command."""
    is_client: bool = False
    """Whether it starts an agent, and so could start one without the guard."""
    with_options: "dict[str, Entry]" = field(name="with", default_factory=dict)
    commands: "dict[str, Entry]" = {}
    anywhere: "dict[str, Entry]" = {}
    leading: int = 6
    """How many of its first operands `anywhere` looks at."""

    @cached_property
    def option_roles(self) -> Mapping[str, Role]:
        """Every option that takes a value."""
        named: dict[str, Role] = {name: role for names, role in self.options.items() for name in names.split()}
        return {**dict.fromkeys(self.values.split(), "skip"), **named}

    @cached_property
    def subcommands(self) -> Mapping[str, "Program"]:
        """Each inherits the options of its parent, and nothing else."""
        base = Program(self.values, self.options, self.single_dash, self.dry)
        return {name: base.overlaid(entry) for names, entry in self.commands.items() for name in names.split()}

    @cached_property
    def wraps(self) -> bool:
        """Whether its own options end where the command that it runs begins."""
        return any(role in self.operands for role in ("command", "line", "package"))

    @property
    def has_subcommands(self) -> bool:
        return bool(self.commands or self.anywhere)

    def overlaid(self, entry: "Entry") -> "Program":
        """With what the entry sets in place of its own. Options add up."""
        if isinstance(entry, str):
            return replace(self, does=entry, traits=(), operands="", handler="", output="derived")
        given = {name: value for name, value in asdict(entry).items() if value != getattr(_BLANK, name)}
        if entry.operands:
            given.setdefault("handler", "")
        if entry.output == "secret":
            given.setdefault("does", "nothing")
        joined = {name: f"{getattr(self, name)} {getattr(entry, name)}" for name in ("values", "dry")}
        return replace(self, **given | joined | {"options": self.options | entry.options})

    def roles_of(self, operands: list[str]) -> Iterator[tuple[Role, list[str]]]:
        """Pairs roles with operands. The role that ends in * takes all that the others leave."""
        roles, start = self.operands.split(), 0
        for index, role in enumerate(roles):
            count = max(0, len(operands) - start - (len(roles) - index - 1)) if role.endswith("*") else 1
            if taken := operands[start : start + count]:
                yield cast(Role, role.rstrip("*")), taken
            start += count


Entry = Deed | Program

_BLANK = Program()


def by_name(table: Mapping[str, Entry]) -> dict[str, Program]:
    programs = ((names, Program(does=entry) if isinstance(entry, str) else entry) for names, entry in table.items())
    return {name: program for names, program in programs for name in names.split()}


def table_for(name: str, own: Mapping[str, Program]) -> Program | None:
    """`own` holds the user's tables, which come before Wardkeep's."""
    if program := own.get(name) or known_programs().get(name):
        return program
    if _SCRIPT.search(name):
        return None
    lower = name[:255].lower()  # Some systems ignore case.
    for spelling in (lower, _AFTER_THE_NAME.sub("", lower)):
        if program := own.get(spelling) or known_programs().get(spelling):
            return program
    return None


@cache
def known_programs() -> Mapping[str, Program]:
    tables = [bundled(__file__, f"programs/tables/{name}.yaml", dict[str, Entry]) for name in _TABLES]
    tables.append(bundled(protection.__file__, "commands.yaml", dict[str, Entry]))
    programs = {name: program for table in tables for name, program in by_name(table).items()}
    for launch in (client.launch for client in clients().values() if client.launch):
        own = programs.get(launch.program, _BLANK)
        programs[launch.program] = replace(own, values=launch.values, is_client=True)
    return programs
