"""Which language a file, a fenced block or an interpreter stands for, and which files are programs at all."""

import os
import re
from functools import cache
from typing import Literal

from msgspec import Struct

from wardkeep.documents import bundled

Language = Literal["shell", "python", "javascript", "windows", "other"]
"""Of `windows`, which is PowerShell and cmd, only the common forms are followed. Of `other`, nothing is."""

IN_FULL: tuple[Language, ...] = ("shell", "python", "javascript")

_SHEBANG = re.compile(r"#!(?:\S*/env +(?:-\S+ +)*)? *(?:\S*/)?([\w.-]+)")
# ELF, Mach-O in its four forms, Java's classes and WebAssembly. Windows' two letters are known by their NUL bytes.
_MACHINE_CODE = re.compile(rb"\x7fELF|[\xce\xcf]\xfa\xed\xfe|\xfe\xed\xfa[\xce\xcf]|\xca\xfe\xba\xbe|\0asm|MZ.{0,60}\0")


class _Names(Struct, frozen=True, forbid_unknown_fields=True):
    extensions: frozenset[str]
    fences: frozenset[str] = frozenset()
    programs: frozenset[str] = frozenset()


@cache
def _table() -> dict[Language, _Names]:
    return bundled(__file__, "languages.yaml", dict[Language, _Names])


def language_of(path: str, start: str) -> Language | None:
    """By the first line of its text, else by its name."""
    if shebang := _SHEBANG.match(start):
        return language_run_by(shebang[1]) or "other"
    extension = os.path.splitext(path)[1][1:].lower()
    return next((language for language, names in _table().items() if extension in names.extensions), None)


def language_of_fence(label: str) -> Language | None:
    return next((language for language, names in _table().items() if label.lower() in names.fences), None)


def language_run_by(program: str) -> Language | None:
    bare = program.lower().rstrip("0123456789.")
    return next((language for language, names in _table().items() if bare in names.programs), None)


def is_machine_code(start: bytes) -> bool:
    return _MACHINE_CODE.match(start) is not None
