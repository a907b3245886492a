"""What a snapshot leaves out. It is bounded by files and bytes, and never by time."""

from functools import cache
from typing import NamedTuple

from wardkeep.documents import bundled

MAX_FILES = 200_000
"""The most that are followed in one workspace."""
MAX_READ_BYTES = 4 * 2**30
"""The most that one look reads of large files."""
MAX_OUTPUT_FILE_BYTES = 16 * 2**20
MAX_OUTPUT_BYTES = 64 * 2**20
"""The most that one look copies of what may well be a build's output."""
SHARE_OF_CAP = 4
"""One look copies at most this fraction of `undo.max_size`, so that one workspace does not crowd out the others."""
_PROGRAMS_START = (b"\x7fELF", b"\xcf\xfa\xed\xfe", b"\xca\xfe\xba\xbe")
"""How a compiled program begins, on Linux and on macOS."""


class Names(NamedTuple):
    """`bounds.yaml` explains each."""

    caches: frozenset[str]
    marks: frozenset[str]
    outputs: frozenset[str]
    products: frozenset[str]
    in_git: frozenset[str]
    readers: frozenset[str]
    git_readers: frozenset[str]
    plain_writers: frozenset[str]


@cache
def names() -> Names:
    table = bundled(__file__, "bounds.yaml", dict[str, str | list[str]])
    lines = {key: [value] if isinstance(value, str) else value for key, value in table.items()}
    return Names(**{key: frozenset(" ".join(value).split()) for key, value in lines.items()})


def is_output(path: str, root: str) -> bool:
    """Only the part inside the workspace counts: a project may itself lie in a folder called build."""
    *folders, name = path.removeprefix(root).split("/")
    return has_products_ending(name) or not names().outputs.isdisjoint(folders)


def has_products_ending(name: str) -> bool:
    _, dot, ending = name.rpartition(".")
    return bool(dot) and f".{ending}" in names().products


def is_product(path: str) -> bool:
    """Whether a tool surely made the file, as with a compiled program, a library or a log."""
    if has_products_ending(path):
        return True
    try:
        with open(path, "rb") as file:
            return file.read(4) in _PROGRAMS_START
    except OSError:
        return False


def is_gits_own(folder: str, name: str) -> bool:
    """Whether it is a part of a `.git` folder that is not followed as a file."""
    if folder.endswith("/.git"):
        return name not in names().in_git
    if folder.endswith("/.git/hooks"):
        return name.endswith(".sample")
    return name == "refs" and folder.endswith("/.git/info")
