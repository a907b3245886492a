"""All text goes through here on its way to the page, which sets it as text and never as markup."""

import re
from typing import Any

import msgspec

from wardkeep.visible import visible

# A run of blank lines could push the rest of a command out of sight.
_BLANK_LINES = re.compile(r"\n(?: *\n){2,}")


class Verbatim(str):
    """Text that the page sends back, and so must get unchanged: the person's policy, or a project's folder."""


class Lines(str):
    """Text that the page sets in a box of its own, where a line break can stay one."""


def shown(value: Any) -> Any:
    """`value` as plain JSON data, with the hidden characters of every string spelled out."""
    match value:
        case Verbatim():
            return str(value)
        case Lines():
            return _BLANK_LINES.sub(lambda blank: visible(blank[0]), visible(str(value), keep="\n"))
        case str():
            return visible(value)
        case msgspec.Struct():
            return shown(msgspec.structs.asdict(value))
        case dict():
            return {shown(key): shown(item) for key, item in value.items()}
        case list() | tuple() | frozenset():
            return [shown(item) for item in value]
    return value


def fields(arguments: Any) -> list[tuple[str, Lines]]:
    """A call's arguments as names and text."""
    return [(name, Lines(_as_text(value))) for name, value in (arguments or {}).items()]


def _as_text(value: Any) -> str:
    return value if isinstance(value, str) else msgspec.json.format(msgspec.json.encode(value)).decode()
