"""A task as structured data. No model takes part: nothing has been cleared to see the task yet."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterable
from typing import Literal

from msgspec import Struct

from wardkeep.router.reading import read
from wardkeep.router.vocabulary import pattern

_CHANGES = r"(?:<editing>|<composing>|delete|remove|drop|rewrite|get rid of)\b"
_PROSE = (
    r"\S+ (?:me )?(?:an? )?(?:\S+ )?(?:summary|overview|explanation|list|report|poem|haiku|description|e-?mail|plan)\b"
)
_NAME = re.compile(r"[\w./-]+")
_MAX_SHOWN = 3


class Parsed(Struct, frozen=True):
    intent: Literal["answer", "code"]
    requests: tuple[str, ...]
    files: tuple[str, ...]
    """The repository's files that it names."""
    commands: tuple[str, ...]
    ambiguities: tuple[str, ...]
    """Names that fit several files, in a task that would change one."""


def parse(task: str, paths: Iterable[str]) -> Parsed:
    reading = read(task)
    named = files_named(task, paths)
    changes = [request for request in reading.requests if pattern(_CHANGES).match(request)]
    wants_code = any(named or not pattern(_PROSE).match(change) for change in changes)
    unclear = []
    for name, found in named.items():
        if len(found) > 1:
            unclear.append(f"{name} could be {' or '.join(found[:_MAX_SHOWN])}")
    return Parsed(
        intent="code" if wants_code else "answer",
        requests=reading.requests,
        files=tuple(sorted(path for found in named.values() for path in found)),
        commands=reading.commands,
        ambiguities=tuple(unclear) if changes else (),
    )


def files_named(task: str, paths: Iterable[str]) -> dict[str, list[str]]:
    """For each file's name or path in the task, the paths that it may stand for."""
    words = {word.rstrip(".").removeprefix("./") for word in _NAME.findall(task)}
    names = {word for word in words if "." in word or "/" in word}
    found = defaultdict(list)
    for path in paths:
        for name in names & {path, posixpath.basename(path)}:
            found[name].append(path)
    return {name: [name] if name in some else some for name, some in found.items()}
