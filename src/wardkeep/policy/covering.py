"""Whether one match selects all that another does. It says yes only where the text proves it."""

from wardkeep import globs
from wardkeep.globs import pattern
from wardkeep.policy.matching import text_pattern
from wardkeep.policy.settings.match import GLOB_FIELDS, Match, kinds_named


def covers(broad: Match, narrow: Match) -> bool:
    return (
        all(_globs_cover(field, getattr(broad, field), getattr(narrow, field)) for field in GLOB_FIELDS)
        and kinds_named(broad.effect) >= kinds_named(narrow.effect)
        and _globs_cover("path", broad.project, narrow.project)
        and _traits_cover(broad, narrow)
        and all(narrow.arguments.get(name) == wanted for name, wanted in broad.arguments.items())
    )


def _globs_cover(field: str, broad: tuple[str, ...], narrow: tuple[str, ...]) -> bool:
    if not broad or (field == "tool" and "*" in broad):
        return True
    return bool(narrow) and all(any(_glob_covers(field, wide, glob) for wide in broad) for glob in narrow)


def _glob_covers(field: str, broad: str, narrow: str) -> bool:
    if broad == narrow:
        return True
    # A wildcard is replaced by text that only another wildcard, at least as wide, can match.
    sample = narrow.replace("**", "\0/\0").replace("*", "\0\0")
    if field != "path":
        return text_pattern(field, [broad]).matches(sample)
    if ".." in narrow.split("/") or _start(broad) not in ("anywhere", _start(narrow)):
        return False
    return pattern(f"{globs.translate(broad.rstrip('/'), path=True)}(?:/.*)?").matches(sample)


def _start(path: str) -> str:
    """Where a path in a policy starts from."""
    first, slash, _ = path.partition("/")
    if first in ("", ".", "..", "~", "$HOME", "${HOME}"):
        return first
    return "workspace" if slash and first != "**" else "anywhere"


def _traits_cover(broad: Match, narrow: Match) -> bool:
    if not broad.trait:
        return True
    return bool(narrow.trait) and set(broad.trait) >= set(narrow.trait)
