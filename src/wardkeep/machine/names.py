"""File names that are not UTF-8, as text that JSON can carry, and back again."""

import os

_TO_TEXT = {0xDC00 + byte: 0xEF00 + byte for byte in range(0x80, 0x100)}
_TO_NAME = {text: name for name, text in _TO_TEXT.items()}
_REPLACED = "\ufffd"


def as_text(name: str) -> str:
    """A file name that is not UTF-8, with private-use characters for its stray bytes, so that JSON can carry it."""
    return name if name.isascii() else name.translate(_TO_TEXT)


def on_disk(path: str) -> str:
    """Undoes `as_text`, or a client's own replacing of stray bytes, unless those characters really are in the name."""
    if path.isascii() or os.path.lexists(path):
        return path
    path = path.translate(_TO_NAME)
    if _REPLACED not in path:
        return path
    found = ""
    names = path.split("/")
    for place, name in enumerate(names):
        if found and not os.path.isdir(found):  # Nothing further down can be listed.
            return found + "/".join(names[place:])
        found += _stray_name(found, name) if _REPLACED in name else name
        found += "/"
    return found[:-1]


def _stray_name(folder: str, replaced: str) -> str:
    """The name in a folder that a client would have written this way."""
    try:
        names = os.listdir(folder)
    except (OSError, ValueError):
        return replaced
    return next((name for name in names if os.fsencode(name).decode(errors="replace") == replaced), replaced)
