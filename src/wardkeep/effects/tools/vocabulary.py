"""The words that tool names and arguments are made of."""

import re
from collections.abc import Iterable, Mapping
from functools import cache, lru_cache
from typing import Literal, get_args

from msgspec import Struct

from wardkeep.documents import bundled
from wardkeep.effects.identifiers import snake_case, words_of

Action = Literal[
    "nothing", "list", "read", "search", "browse",
    "append", "change", "copy", "edit", "write", "patch", "move", "act", "run",
    "unknown", "send", "publish", "merge", "spend", "delete",
]  # fmt: skip
"""From the mildest to the gravest."""
GRAVITY = {action: rank for rank, action in enumerate(get_args(Action))}
CONJUNCTIONS = ("and", "or", "then")

Role = Literal[
    "shell", "words", "code", "sql", "query", "cwd", "source", "destination", "output", "path", "url", "method", "verb",
    "content", "recipient", "amount", "unit", "identifier", "container", "host", "dry_run", "loose_path", "remote_path",
]  # fmt: skip
"""The last two go by the value: a path under a name that says nothing, and a URL under the name of a path."""
Sort = Literal["shell", "database", "browser", "python", "javascript", "cloud", "machine", "container"]


class ObjectRow(Struct):
    action: Action
    words: frozenset[str]
    is_everyday: bool = False
    """Harmless only away from a cloud, and under a verb that is not weighty."""


class Vocabulary(Struct):
    verbs: dict[Action, frozenset[str]]
    weak_verbs: dict[Action, frozenset[str]]
    vague_verbs: frozenset[str]
    closing_verbs: frozenset[str]
    filing_verbs: frozenset[str]
    leading_verbs: frozenset[str]
    finishing_verbs: frozenset[str]
    fetching_verbs: frozenset[str]
    browsing_words: frozenset[str]
    remarks: frozenset[str]
    using_verbs: frozenset[str]
    not_doers: frozenset[str]
    servers: dict[Literal["reference", "workbench", "secrets", "forge"], frozenset[str]]
    weighty_verbs: frozenset[str]
    noun_like_verbs: frozenset[str]
    events: frozenset[str]
    tidying_verbs: frozenset[str]
    files: frozenset[str]
    trifles: frozenset[str]
    weighty_objects: frozenset[str]
    admissions: dict[Action, list[str]]
    shown_secrets: dict[Literal["named", "named_in_cloud", "described"], list[str]]
    makers: frozenset[str]
    renderings: frozenset[str]
    described_verbs: dict[Action, frozenset[str]]
    unspaced_verbs: dict[Action, frozenset[str]]
    objects: list[ObjectRow]
    sorts: dict[Sort, frozenset[str]]
    arguments: dict[Role, frozenset[str]]
    telling_arguments: dict[Action, frozenset[str]]


@cache
def vocabulary() -> Vocabulary:
    return bundled(__file__, "vocabulary.yaml", Vocabulary)


def gravest(actions: Iterable[Action]) -> Action:
    return max(actions, key=GRAVITY.__getitem__)


def lookup(table: Mapping[Action, frozenset[str]], words: set[str]) -> Action | None:
    return next((action for action, known in table.items() if known & words), None)


def fits_any(patterns: list[str], text: str) -> bool:
    return any(re.search(pattern, text, re.IGNORECASE) for pattern in patterns)


def forms(word: str) -> set[str]:
    """A word, and what it may be the plural or the third person of."""
    return {word, word.removesuffix("s"), word.removesuffix("es"), re.sub("ies$", "y", word)}


def all_forms(words: Iterable[str]) -> set[str]:
    return {form for word in words for form in forms(word)}


def stems(word: str) -> set[str]:
    """The verbs that a word may come from, as in `searcher`, `getter` and `retrieving`."""
    stem = re.sub("(?<=...)(?:er|or|ing)$", "", word)
    return forms(word) if stem == word else {word, stem, f"{stem}e", re.sub(r"(.)\1$", r"\1", stem)}


@lru_cache(maxsize=4096)
def role_of(argument: str) -> Role | None:
    """By its whole name, or else by its last word."""
    words = words_of(argument) or [""]
    for name in (snake_case(argument), f"*{words[-1]}"):
        for role, names in vocabulary().arguments.items():
            if name in names:
                return role
    return None
