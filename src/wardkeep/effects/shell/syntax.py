"""Shell text as a tree, and the limits on reading it."""

from typing import Literal

from msgspec import Struct

MAX_BYTES = 1024 * 1024
MAX_TOKENS = 20_000
MAX_NESTING = 24
MAX_PIPELINE = 64
"""The grammar's time and memory grow with the square of a pipeline's length."""

DECLARERS = ("export", "local", "declare", "typeset", "readonly")
"""Commands whose arguments may be assignments."""


class TooMuchError(Exception):
    """A stated limit was passed. The call is asked about, unread."""


class Text(Struct, frozen=True):
    text: str
    quoted: bool = True


class Parameter(Struct, frozen=True):
    """`$name`, or `${name<operator><operand>}`. With no name, something whose value cannot be worked out."""

    name: str
    quoted: bool
    operator: str = ""
    operand: "Word" = ()


class Substitution(Struct, frozen=True):
    opener: Literal["$(", "<(", ">("]
    body: "Node"
    quoted: bool
    source: str


class Pattern(Struct, frozen=True):
    """Arithmetic, or an extended glob: some name or number. Its parts can still run commands."""

    parts: "Word"


Part = Text | Parameter | Substitution | Pattern
Word = tuple[Part, ...]


class Assignment(Struct, frozen=True):
    name: str
    values: tuple[Word, ...]
    appends: bool = False
    is_array: bool = False


class Redirect(Struct):
    operator: str
    descriptor: str = ""
    target: Word = ()
    """For a heredoc, its body, filled in once the scanner reaches it."""


class Simple(Struct, frozen=True):
    tokens: tuple[Word | Assignment, ...]


class Redirected(Struct, frozen=True):
    body: "Node"
    redirects: tuple[Redirect, ...]


class Pipeline(Struct, frozen=True):
    stages: tuple["Node", ...]


class Sequence(Struct, frozen=True):
    steps: tuple["Node", ...] = ()


class AndOr(Struct, frozen=True):
    """Commands joined by && and ||, each after its operator. The first has none."""

    links: tuple[tuple[str, "Node"], ...]


class Negated(Struct, frozen=True):
    body: "Node"


class Subshell(Struct, frozen=True):
    body: "Node"


class If(Struct, frozen=True):
    condition: "Node"
    then: "Node"
    otherwise: "Node"


class Case(Struct, frozen=True):
    subject: Word
    branches: tuple[tuple[tuple[Word, ...], "Node"], ...]


class For(Struct, frozen=True):
    name: str
    values: tuple[Word, ...]
    body: "Node"


class While(Struct, frozen=True):
    condition: "Node"
    body: "Node"


class Function(Struct, frozen=True):
    name: Word
    body: "Node"


class Unreadable(Struct, frozen=True):
    """Text that is not valid as it stands, with the simple commands that could be made out in it."""

    remains: "Node"


Node = (
    Simple
    | Redirected
    | Pipeline
    | Sequence
    | AndOr
    | Negated
    | Subshell
    | If
    | Case
    | For
    | While
    | Function
    | Unreadable
)
Token = Word | Assignment | Redirect
