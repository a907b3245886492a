"""Compares a tool's new definition with the one that was accepted."""

import difflib
import hashlib
from collections.abc import Iterator
from typing import Any

import msgspec
from msgspec import Struct

from wardkeep.effects.tools.actions import READS, purpose_of
from wardkeep.effects.tools.vocabulary import gravest, role_of
from wardkeep.model import ToolDefinition
from wardkeep.sessions.instructions import hidden_instructions
from wardkeep.visible import shortened, visible

_POWERS = {
    "shell": "a command", "code": "code", "sql": "SQL", "url": "a URL", "recipient": "a recipient",
    "output": "a file to write", "destination": "a destination",
}  # fmt: skip
_MAX_WORDS = 1000


class ToolChange(Struct, frozen=True):
    accepted: ToolDefinition | None
    digest: str
    """Of the new definition."""
    difference: str
    concerns: list[str]
    """Empty for an ordinary upgrade."""
    instructs: bool
    """Whether it has a hidden instruction. That bears on all the server's tools, since the model reads them all."""


def compare(server: str, accepted: ToolDefinition | None, new: ToolDefinition) -> ToolChange:
    instructions = hidden_instructions(new)
    if accepted and instructions:
        known = hidden_instructions(accepted)
        instructions = [instruction for instruction in instructions if instruction not in known]
    concerns = [f'holds a hidden instruction ("{instruction.excerpt}")' for instruction in instructions[:2]]
    difference = ""
    if accepted:
        concerns += _widenings(server, accepted, new)
        difference = _difference(accepted, new)
    digest = hashlib.sha256(msgspec.json.encode(new, order="sorted")).hexdigest()[:12]
    return ToolChange(accepted, digest, difference, concerns, instructs=bool(instructions))


def _widenings(server: str, old: ToolDefinition, new: ToolDefinition) -> Iterator[str]:
    was, now = (purpose_of(server, tool.name, tool).remote for tool in (old, new))
    before, after = old.annotations or {}, new.annotations or {}
    if before.get("readOnlyHint") is True and after.get("readOnlyHint") is not True:
        yield "no longer says that it only reads"
    elif before.get("destructiveHint") is False and after.get("destructiveHint") is True:
        yield "now says that it destroys"
    elif now != was and now not in (*READS, "unknown") and (was in READS or gravest([was, now]) == now):
        yield f"would now {now}, not {was}"
    had = {role_of(name) for name in _parameters(old.input_schema)}
    for name in _parameters(new.input_schema):
        if (role := role_of(name)) in _POWERS and role not in had:
            yield f'now takes {_POWERS[role]} ("{shortened(visible(name), 40)}")'


def _parameters(schema: Any) -> Iterator[str]:
    if isinstance(schema, dict):
        properties = schema.get("properties")
        if isinstance(properties, dict):
            yield from properties
        yield from (name for part in schema.values() for name in _parameters(part))
    elif isinstance(schema, list):
        yield from (name for part in schema for name in _parameters(part))


def _difference(old: ToolDefinition, new: ToolDefinition) -> str:
    """Word by word, as `git diff --word-diff` writes it."""
    before, after = _words(old), _words(new)
    same = 0
    while same < min(len(before), len(after)) and before[same] == after[same]:
        same += 1
    before, after = before[same : same + _MAX_WORDS], after[same : same + _MAX_WORDS]
    parts = []
    for deed, start, end, new_start, new_end in difflib.SequenceMatcher(None, before, after).get_opcodes():
        if deed in ("replace", "delete"):
            parts.append(f"[-{shortened(' '.join(before[start:end]), 80)}-]")
        if deed in ("replace", "insert"):
            parts.append(f"{{+{shortened(' '.join(after[new_start:new_end]), 300)}+}}")
    return shortened(visible(" ".join(parts)), 700)


def _words(tool: ToolDefinition) -> list[str]:
    rest = msgspec.json.encode([tool.input_schema or {}, tool.annotations or {}], order="sorted")
    marks = str.maketrans("", "", '{}[],"')
    return [*(tool.description or "").split(), *msgspec.json.format(rest).decode().translate(marks).split()]
