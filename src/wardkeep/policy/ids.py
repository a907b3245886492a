"""Ids for the rules and limits that have none.

An id comes from the entry's content and not its position, so that grants and counts do not pass to another rule when
one is inserted. Those are stored under the id, so the text that it is made from must never change.

That text is `Name(field=value, field=value)`, with the fields in the order of their class. Plain values are written as
Python writes them, and lists as tuples. The fields in `_ALWAYS_WRITTEN` are always there. Any other field is left out
while it is empty or false, so adding one to a class changes no id.
"""

import hashlib
from typing import TypeVar

from msgspec import Struct
from msgspec.structs import asdict, replace

from wardkeep.policy.schema import Limit, Rule

Entry = TypeVar("Entry", Rule, Limit)

_ALWAYS_WRITTEN = {
    "Rule": ("id", "when", "unless", "require", "then", "redact", "because", "instead", "examples"),
    "Limit": ("id", "when", "unless", "max", "sum", "per", "then", "because"),
    "Match": ("effect", "trait", "path", "host", "target", "command", "tool", "server", "client", "arguments"),
    "Redaction": ("kinds", "sides"),
    "Examples": ("allow", "ask", "deny"),
    "ExampleCall": ("tool", "server", "client", "arguments"),
}


def with_ids(entries: tuple[Entry, ...], noun: str) -> tuple[Entry, ...]:
    """Each entry that has no id gets the noun, a dash, and the start of its text's SHA-256."""
    named = []
    digests: dict[str, str] = {}
    for entry in entries:
        if entry.id:
            named.append(entry)
            continue
        digest = hashlib.sha256(_text_of(entry).encode()).hexdigest()
        # Among thousands of rules, two begin alike by chance. A rule that is there twice keeps its id, and is reported.
        is_taken = digests.setdefault(digest[:6], digest) != digest
        named.append(replace(entry, id=f"{noun}-{digest[:16] if is_taken else digest[:6]}"))
    return tuple(named)


def _text_of(value: object) -> str:
    if isinstance(value, Struct):
        name = type(value).__name__
        fields = []
        for field, content in asdict(value).items():
            if content or field in _ALWAYS_WRITTEN[name]:
                fields.append(f"{field}={_text_of(content)}")
        return f"{name}({', '.join(fields)})"
    if isinstance(value, tuple):
        items = ", ".join(map(_text_of, value))
        return f"({items},)" if len(value) == 1 else f"({items})"
    return repr(value)
