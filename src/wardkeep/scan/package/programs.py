"""A package's files that can run. Each is read, or fails the scan."""

import importlib.util
import os

from wardkeep.scan.languages import is_machine_code, language_of
from wardkeep.scan.package.examiner import Examiner, Occasion
from wardkeep.scan.package.layout import Package

_BY_TIMESTAMP = b"\0\0\0\0"
"""The flags of Python's own cache. One that goes by a hash can be made elsewhere, from other code, and still load."""


def read_program(examiner: Examiner, package: Package, path: str, start: bytes) -> None:
    """`start` is the file's first bytes. A file that is no program is passed over."""
    if examiner.has_covered(path) or path.endswith((".d.ts", ".d.mts", ".d.cts")):
        return
    if is_machine_code(start):
        examiner.found.skip_code(path, "a compiled program")
    elif language_of(path, start.decode(errors="replace")) and not _is_cache(path, start, package):
        examiner.examine_file(path, Occasion(package, rule_for_code(package), "script"))


def rule_for_code(package: Package) -> str:
    return "dangerous-skill" if package.kind == "skill" else "dangerous-code"


def _is_cache(path: str, start: bytes, package: Package) -> bool:
    """Whether it is what Python leaves beside a script that has run here. In a download, none has."""
    if not path.endswith(".pyc") or package.is_fetched or start[4:8] != _BY_TIMESTAMP:
        return False
    try:
        return os.path.isfile(importlib.util.source_from_cache(path))
    except ValueError:
        return False
