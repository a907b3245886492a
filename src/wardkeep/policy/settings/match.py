"""How every part of a policy selects effects."""

from functools import lru_cache
from typing import Annotated, Any, get_args

from msgspec import Meta

from wardkeep import globs
from wardkeep.model import Kind, Trait
from wardkeep.policy.constraints import Constraint
from wardkeep.policy.settings import Section, Text

KINDS: tuple[Kind, ...] = get_args(Kind)
GLOB_FIELDS = ("path", "host", "target", "command", "tool", "server", "client")

Globs = Annotated[tuple[Text, ...], Meta(min_length=1)]


class Match(Section, frozen=True):
    """Selects effects. Every field must hold; a list means any of its values."""

    effect: Globs = ()
    trait: Annotated[tuple[Trait, ...], Meta(min_length=1)] = ()
    path: Globs = ()
    host: Globs = ()
    target: Globs = ()
    command: Globs = ()
    tool: Globs = ()
    server: Globs = ()
    client: Globs = ()
    project: Globs = ()
    arguments: dict[str, Constraint | tuple[Any, ...]] = {}


@lru_cache(maxsize=1024)
def kinds_named(patterns: tuple[str, ...]) -> frozenset[Kind]:
    """With no patterns, every kind."""
    return frozenset(filter(globs.any_of(patterns or ("*",)).matches, KINDS))
