"""All that was seen while one piece of code was followed."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Literal, NamedTuple

from wardkeep.effects.env import UNKNOWN, AnalysisEnv
from wardkeep.effects.shell.analysis import Analysis
from wardkeep.effects.shell.values import CREDENTIAL, ENVIRONMENT
from wardkeep.model import Effect
from wardkeep.scan.languages import Language

SESSION = "what the agent is doing"
"""Stands for a hook's input, which is followed as a secret is."""

DECODED = "decoded"
"""Where code came from, if not from an address."""


class Source(NamedTuple):
    """Some code, and where it starts."""

    file: str
    line: int
    language: Language
    code: str


class Spot(NamedTuple):
    """Where something was seen. The shell's reader keeps no lines, so there the command is looked for afterwards."""

    source: Source
    offset: int | None
    command: str

    @property
    def line(self) -> int:
        if self.offset is not None:
            return self.source.line + self.offset
        words = self.command.split()[:12]
        lines = self.source.code.split("\n")

        def likeness(number: int) -> int:
            if lines[number].lstrip().startswith("#"):
                return -1
            return sum(len(word) for word in words if word in lines[number])

        return self.source.line + max(range(len(lines)), key=likeness)


class Sending(NamedTuple):
    """Text that goes to another machine, with the marks of the secrets in it."""

    address: str
    host: str
    content: str
    headers: str
    is_disguised: bool
    """Whether the host is unknown only because it is decoded first, or because the secret is part of its name."""
    is_astray: bool
    """Whether the gate would refuse it for carrying a secret."""


Oddity = Literal["runs-fetched", "opens-shell", "opens-socket", "copies-mail", "runs-unread"]
"""An act that matters to a scan, and that the gate has no effect for."""


class Learnt:
    """What one scan has found out so far. Many programs import the same files, which need not be read for each."""

    def __init__(self) -> None:
        self.files: set[str] = set()
        """Those that were followed whole."""
        self.imports: dict[tuple[str, str, str], str] = {}
        """For a folder, a language and a module's name, the package's file that it means, if any."""
        self.plain_functions: set[tuple[str, int]] = set()
        """By file and position, those that return no secret, download or path unless they are given one."""


class Trace(Analysis):
    def __init__(self, env: AnalysisEnv, source: Source, learnt: Learnt) -> None:
        super().__init__(env, {}, source.code[:200])
        self.learnt = learnt
        self.source = source
        self.offset: int | None = None
        """How many lines into the source the reader is, if it knows."""
        self.spots: dict[Effect, Spot] = {}
        self.programs: dict[str, Spot] = {}
        self.sendings: dict[Sending, Spot] = {}
        self.oddities: dict[tuple[Oddity, str], Spot] = {}
        self.writings: dict[tuple[str, str], Spot] = {}
        """Each path with a text that is put there."""
        self.scripts: dict[str, Language | None] = {}
        """The package's own files that it runs, with the language that each is run as."""
        self.sourced: dict[str, Source] = {}
        """The files that a shell has read into itself, whose commands it then runs as its own."""
        self.modules: set[str] = set()
        """The files that were followed whole, imported ones too."""
        self.unread: dict[str, str] = {}
        """Files that could not be followed to their end, with the cause."""
        self.last_fetched = DECODED
        self.last_saved = ""
        """The address of the latest download that was written to a file."""
        self.last_own_read = ""
        """The latest of the package's own files that was read as data."""
        self.output = ""

    def spot(self, command: str = "") -> Spot:
        program = command.partition(" ")[0]
        if self.offset is None and program not in self.source.code:
            for source in self.sourced.values():
                if program in source.code:
                    return Spot(source, None, command)
        return Spot(self.source, self.offset, command)

    def add(self, effect: Effect) -> None:
        super().add(effect)
        self.spots.setdefault(effect, self.spot(effect.command))
        if "unread" in effect.traits:
            self.unread.setdefault(self.source.file, effect.target.partition(":")[0])

    def note(self, oddity: Oddity, detail: str, command: str) -> None:
        self.oddities.setdefault((oddity, detail), self.spot(command))

    @property
    def has_met_secret(self) -> bool:
        return bool(self._secrets) or any(ENVIRONMENT in text for text in self.files.written.values())

    def session(self) -> str:
        return UNKNOWN + self.secret_mark(SESSION)

    @contextmanager
    def inside(self, source: Source) -> Iterator[None]:
        outer = self.source, self.offset
        self.source, self.offset = source, None
        try:
            yield
        finally:
            self.source, self.offset = outer


def is_one_value(text: str) -> bool:
    """Whether it holds a value that was picked out of a secret, and not all of it."""
    return CREDENTIAL in text
