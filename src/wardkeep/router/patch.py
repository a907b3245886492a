"""Turns a model's edits into a patch that is known to apply. Models quote text far better than they count lines."""

import difflib
import os
import posixpath
import re
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from wardkeep.errors import UnavailableError, WardkeepError
from wardkeep.home import write_whole
from wardkeep.machine.disk import DISK
from wardkeep.router.repository import is_secret_in_repository

FORMAT = """\
Make the change that the task asks for. Give each edit in exactly this form:

path/to/file
<<<<<<< SEARCH
lines copied exactly from the file, enough to occur only once
=======
the lines to put in their place
>>>>>>> REPLACE

For a new file, leave SEARCH empty. To delete a file, write a line: DELETE path/to/file"""

_EDIT = re.compile(
    r"^([^\n]+)\n(?:```\w*\n)?<{5,9} SEARCH *\n(?>(.*?)^={5,9} *\n)(.*?)^>{5,9} REPLACE|^DELETE (\S[^\n]*)$",
    re.MULTILINE | re.DOTALL,
)

Reader = Callable[[str], str | None]
"""A file's text, or None if it is absent."""


class PatchError(WardkeepError):
    """The message is for the model too, which gets one more try."""


class Change(NamedTuple):
    path: str
    before: str | None
    after: str | None


def changes_in(answer: str, read: Reader) -> list[Change]:
    found: dict[str, Change] = {}
    for name, old, new, deleted in _EDIT.findall(answer.replace("\r\n", "\n")):
        path = _checked(deleted or name)
        change = found.get(path) or Change(path, text := read(path), text)
        if change.after is None and (deleted or old):
            raise PatchError(f"{path} does not exist")
        found[path] = change._replace(after=None if deleted else _edited(path, change.after or "", old, new))
    if not (changes := [change for change in found.values() if change.before != change.after]):
        raise PatchError("the answer holds no edit in the SEARCH and REPLACE form")
    return changes


def reader_of(root: str) -> Reader:
    def read(path: str) -> str | None:
        if DISK.real_path(whole := f"{root}/{path}") != whole:
            raise PatchError(f"{path} is reached through a link")
        try:
            return Path(whole).read_bytes().decode() if os.path.lexists(whole) else None
        except (OSError, UnicodeDecodeError):
            raise PatchError(f"{path} is not a file of UTF-8 text") from None

    return read


def diff(changes: list[Change]) -> str:
    """As `git apply` takes it."""
    return "".join(_file_diff(change) for change in changes)


def as_call(changes: list[Change]) -> str:
    """In the form of the `apply_patch` tool, which the gate can read."""
    deeds = {
        change: "Add" if change.before is None else "Delete" if change.after is None else "Update" for change in changes
    }
    parts = (f"*** {deed} File: {change.path}\n{_hunks(change)}" for change, deed in deeds.items())
    return f"*** Begin Patch\n{''.join(parts)}*** End Patch\n"


def write(root: str, changes: list[Change]) -> None:
    """Only for changes that the gate has released."""
    read = reader_of(root)
    if moved := [change.path for change in changes if read(change.path) != change.before]:
        raise PatchError(
            f"{moved[0]} has changed since the patch was made, so nothing was written; "
            "run the task again without --apply for a new one"
        )
    for path, before, after in changes:
        file = Path(root, path)
        try:
            if after is None:
                file.unlink()
            else:
                file.parent.mkdir(parents=True, exist_ok=True)
                write_whole(str(file), after.encode(), 0o666 if before is None else file.stat().st_mode & 0o777)
        except OSError as error:
            raise UnavailableError(f"{file}: {error.strerror}; `wardkeep undo --last` takes back the rest") from error


def _checked(name: str) -> str:
    path = posixpath.normpath(name.strip("`*#: \t"))
    parts = set(path.lower().split("/"))
    if path[0] in "/~" or parts & {"..", ".", ".git"} or re.search(r'[\\:"]', path) or not path.isprintable():
        raise PatchError(f"{path} is not a path inside the repository")
    if is_secret_in_repository(path):
        raise PatchError(f"{path} is a secret file")
    return path


def _edited(path: str, text: str, old: str, new: str) -> str:
    if not old:
        if text:
            raise PatchError(f"{path} exists, so SEARCH must quote the lines to change")
        return new
    ending = "\r\n" if "\r\n" in text else "\n"
    old, new = (part.replace("\n", ending) for part in (old, new))
    # SEARCH holds whole lines, and the file's last one may lack its ending.
    padding = "" if text.endswith("\n") else ending
    lines = f"\n{text.removeprefix(mark := text[:1] if text[:1] == chr(0xFEFF) else '')}{padding}"
    if (count := lines.count(f"\n{old}")) != 1:
        raise PatchError(f"the SEARCH lines occur {count} times in {path}, and must occur once")
    return mark + lines.replace(f"\n{old}", f"\n{new}")[1:].removesuffix(padding)


def _file_diff(change: Change) -> str:
    old = "/dev/null" if change.before is None else f"a/{change.path}"
    new = "/dev/null" if change.after is None else f"b/{change.path}"
    mode = "new file mode 100644\n" if change.before is None else "deleted file mode 100644\n" * (change.after is None)
    return f"diff --git a/{change.path} b/{change.path}\n{mode}--- {old}\n+++ {new}\n{_hunks(change)}"


def _hunks(change: Change) -> str:
    before, after = (re.findall(r"[^\n]*\n|[^\n]+", text or "") for text in (change.before, change.after))
    lines = list(difflib.unified_diff(before, after))[2:]
    return "".join(line if line.endswith("\n") else f"{line}\n\\ No newline at end of file\n" for line in lines)
