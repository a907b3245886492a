"""Masks secrets in what Wardkeep records or shows. It errs towards masking: nothing here changes a call."""

import re

from wardkeep.privacy.quick import QuickScanner
from wardkeep.privacy.rule import Span
from wardkeep.privacy.secret_rules import SECRET_RULES

MASK = "[masked]"
MAX_TEXT = 16_384

_SHORTEST = len("://:x@")
_SCANNER = QuickScanner(SECRET_RULES, checked=False)
_LONGEST_REMEMBERED = 512
_MAX_REMEMBERED = 64
_clean: set[str] = set()
"""Texts that were found to hold no secret. A call's path or command is masked in several places."""


def mask(text: str) -> str:
    """`text` with its secrets masked, cut to `MAX_TEXT` characters."""
    if len(text) < _SHORTEST or text in _clean:
        return text
    # The margin lets a secret that straddles the cut be seen whole.
    with_margin = text[: MAX_TEXT + 4096].encode(errors="replace").decode()
    masked = with_margin[:MAX_TEXT]
    for span in reversed(_SCANNER.find(with_margin)):
        if span.start < MAX_TEXT:
            masked = masked[: span.start] + MASK + masked[span.end :]
    if masked == text and len(text) <= _LONGEST_REMEMBERED:
        if len(_clean) >= _MAX_REMEMBERED:
            _clean.clear()
        _clean.add(text)
    return masked if len(text) <= MAX_TEXT else f"{masked[:MAX_TEXT]}… [{len(text):,} characters]"


def mask_lines(text: str) -> str:
    """`text` with its secrets masked. Nothing is cut, and every line stays where it is."""
    pieces = []
    done = 0
    for span in _SCANNER.find(text):
        pieces += [text[done : span.start], re.sub(r"[^\n]+", MASK, text[span.start : span.end])]
        done = span.end
    return "".join([*pieces, text[done:]])


def secrets_in(text: str) -> list[Span]:
    return _SCANNER.find(text)


def holds_secret(text: str) -> bool:
    return bool(secrets_in(text))
