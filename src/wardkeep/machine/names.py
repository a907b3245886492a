"""File names that are not UTF-8, as text that JSON can carry, and back again."""

import os

_TO_TEXT = {0xDC00 + byte: 0xEF00 + byte for byte in range(0x80, 0x100)}
_TO_NAME = {text: name for name, text in _TO_TEXT.items()}


def as_text(name: str) -> str:
    """A file name that is not UTF-8, with private-use characters for its stray bytes, so that JSON can carry it."""
    return name if name.isascii() else name.translate(_TO_TEXT)


def on_disk(path: str) -> str:
    """Undoes `as_text`, unless those characters really are in the name."""
    return path if path.isascii() or os.path.lexists(path) else path.translate(_TO_NAME)
