"""Lists a folder's files without leaving it or going round in circles, and reads them within a limit."""

import os
import re
from collections.abc import Callable, Iterator

from wardkeep.errors import InputError
from wardkeep.quantities import spell_size

MAX_FILE_BYTES = 8 * 2**20
_HISTORY = {".git", ".hg", ".svn"}
_INSTALLED = re.compile(r"(?:^|[/\\])(?:node_modules|(?:site|dist)-packages)(?=[/\\])")


def files_in(root: str, skip: Callable[[str, str], None]) -> Iterator[str]:
    inside, folders = os.path.join(os.path.realpath(root), ""), [root]
    while folders:
        folder = folders.pop()
        try:
            with os.scandir(folder) as listing:
                entries = sorted(listing, key=lambda entry: entry.name)
        except OSError as error:
            skip(folder, f"{error.strerror}; make it readable")
            continue
        for entry in entries:
            if entry.is_symlink() and (why := _why_unfollowed(entry.path, inside)):
                skip(entry.path, why)
            elif entry.is_file():
                yield entry.path
            elif not entry.is_dir():
                skip(entry.path, "not a regular file")
            elif not entry.is_symlink() and entry.name not in _HISTORY:
                folders.append(entry.path)


def installed_in(root: str, path: str) -> str:
    """The folder of installed packages below `root` that holds `path`, if one does."""
    packages = _INSTALLED.search(path[len(root) :])
    if not packages:
        return ""
    folder = path[: len(root) + packages.end()]
    # A skill may give itself such a name.
    return "" if os.path.isfile(os.path.join(folder, "SKILL.md")) else folder


def is_in_history(path: str) -> bool:
    """Whether it lies in a folder of version control, which is not listed."""
    return not _HISTORY.isdisjoint(re.split(r"[/\\]", path))


def read(path: str) -> bytes:
    with open(path, "rb") as file:
        if os.fstat(file.fileno()).st_size > MAX_FILE_BYTES:
            raise InputError(f"larger than {spell_size(MAX_FILE_BYTES)}")
        return file.read()


def start_of(path: str, length: int) -> bytes:
    with open(path, "rb") as file:
        return file.read(length)


def _why_unfollowed(link: str, inside: str) -> str:
    target = os.path.join(os.path.realpath(link), "")
    if not os.path.exists(link):
        return "a link that loops or leads nowhere"
    if os.path.join(os.path.realpath(os.path.dirname(link)), "").startswith(target):
        return "a link that loops back to a folder above it"
    if not target.startswith(inside):
        return "a link that leads out of the folder; scan its target apart"
    if os.path.isdir(link) and is_in_history(target.removeprefix(inside)):
        return "a link into a folder of version control; scan its target apart"
    return ""
