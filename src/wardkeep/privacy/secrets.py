"""Masks secrets in what Wardkeep records or shows. It errs towards masking: nothing here changes a call."""

import re
import threading
from functools import lru_cache
from itertools import islice
from typing import Any

from wardkeep.bounded import BoundedDict
from wardkeep.privacy.fields import label_of
from wardkeep.privacy.quick import QuickScanner
from wardkeep.privacy.secret_rules import SECRET_NAME, SECRET_RULES

MASK = "[masked]"
MAX_TEXT = 16_384
MAX_ITEMS = 500

_SHORTEST = len("://:x@")
_SCANNER = QuickScanner(SECRET_RULES, checked=False)
_LONGEST_REMEMBERED = 512
_clean = BoundedDict[str, None](64)
"""Texts that were found to hold no secret. A call's path or command is masked in several places."""
_remembering = threading.Lock()
_SECRET_KEY = re.compile(rf"(?:{SECRET_NAME}|authorization|cookie|\bpass)$", re.IGNORECASE)
_HARMLESS_KEY = re.compile(r"(?:page|next|progress|continuation|cursor)[_-]?token$", re.IGNORECASE)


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
        with _remembering:
            _clean[text] = None
    return masked if len(text) <= MAX_TEXT else f"{masked[:MAX_TEXT]}… [{len(text):,} characters]"


def mask_lines(text: str) -> str:
    """`text` with its secrets masked. Nothing is cut, and every line stays where it is."""
    pieces = []
    done = 0
    for span in _SCANNER.find(text):
        pieces += [text[done : span.start], re.sub(r"[^\n]+", MASK, text[span.start : span.end])]
        done = span.end
    return "".join([*pieces, text[done:]])


def mask_arguments(value: Any, key: str = "") -> Any:
    """The same structure, with secrets masked and at most `MAX_ITEMS` items in each list or object."""
    if isinstance(value, dict):
        fields = islice(value.items(), MAX_ITEMS)
        kept = {mask(name): mask_arguments(item, label_of(name, value, key)) for name, item in fields}
        return kept if len(value) <= MAX_ITEMS else kept | {"…": f"[{len(value):,} keys]"}
    if isinstance(value, list):
        items = [mask_arguments(item, key) for item in value[:MAX_ITEMS]]
        return items if len(value) <= MAX_ITEMS else [*items, f"… [{len(value):,} items]"]
    if value and value is not True and _names_a_secret(key[-40:]):
        return MASK
    return mask(value) if isinstance(value, str) else value


@lru_cache(maxsize=1024)
def _names_a_secret(key: str) -> bool:
    return bool(_SECRET_KEY.search(key) and not _HARMLESS_KEY.search(key))


def holds_secret(text: str) -> bool:
    return bool(_SCANNER.find(text))
