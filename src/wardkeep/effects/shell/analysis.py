"""What the analysis of one call has gathered so far."""

from collections.abc import Callable, Iterable, Mapping
from typing import NamedTuple

from wardkeep.effects.env import AnalysisEnv
from wardkeep.effects.shell.budget import Budget
from wardkeep.effects.shell.overlay import FileOverlay
from wardkeep.effects.shell.state import Value
from wardkeep.effects.shell.syntax import TooMuchError
from wardkeep.effects.shell.values import LISTING_BASE, SECRET_BASE, listings_in, secrets_in
from wardkeep.model import Effect

MAX_EFFECTS = 10_000


class Listing(NamedTuple):
    """Paths that a command would print. They are only looked for if something destroys them."""

    root: str
    accepts: Callable[[str], bool] | None = None
    """None for a selection that cannot be worked out, so that anything under the root may be in it."""
    max_depth: int = 1000
    enters: Callable[[str], bool] | None = None
    """Whether it looks inside a folder. None if it always does."""

    def may_hold(self, path: str) -> bool:
        return self.accepts is None or self.accepts(path)


class Packed(NamedTuple):
    """What a call has put in an archive."""

    folder: str
    paths: tuple[str, ...]
    is_committed: bool = False
    """Whether they are as git has them, and not as they are on disk."""


class Analysis:
    def __init__(self, env: AnalysisEnv, environment: Mapping[str, str], call_text: str) -> None:
        self.env = env
        self.environment = environment
        """The variables that the call starts with."""
        self.call_text = call_text
        self.budget = Budget(env.allowance)
        self.files = FileOverlay(env.machine, self.budget)
        self.effects: dict[Effect, None] = {}
        """In order, and each once."""
        self.commands: set[str] = set()
        """Those that have an effect to their name."""
        self.on_success: dict[str, Value] = {}
        """What the program just followed makes true if it succeeds, as variables that no script can name."""
        self.swept: dict[str, str] = {}
        """Paths that came from a wildcard; for a bare `*`, with the folder that it empties."""
        self.archives: dict[str, list[str]] = {}
        """Those that have been listed, with their members."""
        self.packed: dict[str, Packed] = {}
        """The archives that the call makes, by path. The last one that went down a pipe is under `-`."""
        self.git_notes: dict[tuple[str | None, str], list[str]] = {}
        """For each repository, what the call has so far added, forced, committed and stashed."""
        self.dot_globs = False
        """Whether `*` has been told to match hidden files."""
        self._secrets: list[str] = []
        self._listings: list[Listing] = []

    def add(self, effect: Effect) -> None:
        self.commands.add(effect.command)
        self.effects[effect] = None
        if len(self.effects) > MAX_EFFECTS:
            raise TooMuchError(f"more than {MAX_EFFECTS:,} effects")

    def secret_mark(self, source: str) -> str:
        """The character that stands for a secret file's content, or for a secret that a command prints."""
        if source not in self._secrets:
            self._secrets.append(source)
        return chr(SECRET_BASE + self._secrets.index(source))

    def secret_paths(self, text: str) -> Iterable[str]:
        return (self._secrets[index] for index in secrets_in(text))

    def listing_mark(self, listing: Listing) -> str:
        """The character that stands for all the paths in a listing."""
        self._listings.append(listing)
        return chr(LISTING_BASE + len(self._listings) - 1)

    def listings_of(self, text: str) -> list[Listing]:
        return [self._listings[index] for index in listings_in(text)]
