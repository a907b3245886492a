"""Finds and hides the parts of a text that give away a secret which the session has read, and no pattern would know."""

import re
from collections.abc import Callable, Iterable

from wardkeep.privacy.secrets import MASK

EVERYTHING = ""
"""As a fragment, it stands for the whole of any text."""

_WORD = re.compile(r"""[^\s"']{6,}""")
_PART = re.compile(r"[\w+%-]{6,}")
_MAX_WORDS = 2000


def secret_fragments(text: str, gives_away: Callable[[str], bool]) -> tuple[str, ...]:
    """The parts of `text` to hide so that it tells nothing, longest first. If it is spread about, that is all of it."""
    words = set(_WORD.findall(text))
    found = []
    if len(words) <= _MAX_WORDS:
        for word in filter(gives_away, words):
            parts = list(filter(gives_away, _PART.findall(word)[:_MAX_WORDS]))
            found += [word] if gives_away(hide(word, parts)) else parts
    found.sort(key=len, reverse=True)
    return (EVERYTHING,) if gives_away(hide(text, found)) else tuple(found)


def hide(text: str, fragments: Iterable[str]) -> str:
    for fragment in fragments:
        if fragment == EVERYTHING:
            return MASK if text else ""
        text = text.replace(fragment, MASK)
    return text
