"""The difference between two versions of a path, as text that holds no secret."""

import difflib
import os
import re
from collections.abc import Iterator, Sequence

from wardkeep.effects.places import Places
from wardkeep.effects.secret_files import Secrecy, secrecy_of
from wardkeep.machine.names import as_text
from wardkeep.privacy.secrets import MASK, mask_lines
from wardkeep.quantities import spell_size
from wardkeep.snapshots.journal import Change
from wardkeep.snapshots.storage import Storage
from wardkeep.snapshots.versions import GAPS, Version

MAX_BYTES = 512 * 1024
MAX_LINES = 10_000
_CONTEXT_LINES = 3
_SETTING = re.compile(r"\s*(?:export )?[A-Z][A-Z0-9]*(?:_[A-Z0-9]+)*=(?=[^=])")
_STAGED = re.compile(rb"\d+ (\w{7})\w* \d\t")


class _NoTextError(Exception):
    pass


def secret_contents(storage: Storage, changes: Sequence[Change]) -> set[str]:
    """Those of the changes' contents that a secret file has, or had. A copy of `.env` is as secret as `.env`."""
    places = Places(os.path.expanduser("~"))
    held = [
        (change.path, version.content) for change in changes for version in (change.before, change.after) if version
    ]
    held += storage.present.holding({content for _, content in held})
    return {content for path, content in held if content and secrecy_of(places, as_text(path)) != Secrecy.NONE}


def diff(storage: Storage, before: Version, after: Version, *, is_secret: bool) -> str:
    """Unified, without the lines that name the file. A line that starts with a backslash is a remark."""
    lines = []
    if before.is_there and after.is_there and before.kind != after.kind:
        lines.append(f"\\ a {before.kind} became a {after.kind}")
    elif before.is_there and after.is_there and before.mode != after.mode:
        lines.append(f"\\ mode {before.mode:o} became {after.mode:o}")
    if before.content != after.content:
        try:
            lines += _hunks(_text(storage, before), _text(storage, after), is_secret)
        except _NoTextError as error:
            lines.append(f"\\ {error}: {spell_size(before.size)} before, {spell_size(after.size)} after")
    return "\n".join(lines)


def _text(storage: Storage, version: Version) -> str:
    if version.gap:
        raise _NoTextError(GAPS[version.gap])
    if not version.has_bytes:
        return f"{version.content}\n" if version.content else ""
    if version.size > MAX_BYTES:
        raise _NoTextError("too large to compare")
    content = storage.bytes_of(version)
    if content is None:
        raise _NoTextError("a copy is gone")
    if version.kind == "index":
        content = _STAGED.sub(rb"\1 ", content).replace(b"\0", b"\n")
    if b"\0" in content:
        raise _NoTextError("not text")
    if content.count(b"\n") > MAX_LINES:
        raise _NoTextError("too long to compare")
    return content.decode(errors="backslashreplace") + ("\n" if version.kind == "link" else "")


def _hunks(before: str, after: str, is_secret: bool) -> Iterator[str]:
    """The real lines are compared and the masked ones shown, so a secret that was changed is still seen to be."""
    old, new = _shown(before, is_secret), _shown(after, is_secret)
    matcher = difflib.SequenceMatcher(None, _lines(before), _lines(after))
    for group in matcher.get_grouped_opcodes(_CONTEXT_LINES):
        (_, old_start, _, new_start, _), (_, _, old_end, _, new_end) = group[0], group[-1]
        yield f"@@ -{_span(old_start, old_end)} +{_span(new_start, new_end)} @@"
        for tag, old_from, old_to, new_from, new_to in group:
            if tag == "equal":
                yield from _marked(" ", _hidden_in_either(old[old_from:old_to], new[new_from:new_to]))
            else:
                yield from _marked("-", old[old_from:old_to])
                yield from _marked("+", new[new_from:new_to])


def _lines(text: str) -> list[str]:
    return re.findall(r"[^\n]*\n|[^\n]+", text)


def _shown(text: str, is_secret: bool) -> list[str]:
    if not is_secret:
        return _lines(mask_lines(text))
    return [_name_only(line) for line in _lines(text)]


def _name_only(line: str) -> str:
    if not line.strip():
        return line
    name = _SETTING.match(line.rstrip())
    return f"{name[0] if name else ''}{MASK}\n"


def _hidden_in_either(old: list[str], new: list[str]) -> list[str]:
    """A line of a key is known for one only by the lines around it, which one side may lack."""
    return [before if MASK in before else after for before, after in zip(old, new, strict=True)]


def _marked(sign: str, lines: list[str]) -> Iterator[str]:
    for line in lines:
        yield sign + line.removesuffix("\n")
        if not line.endswith("\n"):
            yield "\\ No newline at end of file"


def _span(start: int, end: int) -> str:
    """Lines count from 1, but an empty span goes by the line before it."""
    first = start + 1 if end > start else start
    return f"{first},{end - start}"
