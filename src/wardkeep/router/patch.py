"""Turns a model's edits into a patch that is known to apply. Models quote text far better than they count lines."""

import difflib
import os
import posixpath
import re
from collections.abc import Callable
from pathlib import Path
from typing import Literal, NamedTuple

from wardkeep.errors import UnavailableError, WardkeepError
from wardkeep.home import write_whole
from wardkeep.machine.disk import DISK
from wardkeep.router.repository import is_secret_in_repository
from wardkeep.router.texts import lines_of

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
_HEADINGS = {
    "Add": "diff --git a/{path} b/{path}\nnew file mode 100644\n--- /dev/null\n+++ b/{path}\n",
    "Delete": "diff --git a/{path} b/{path}\ndeleted file mode 100644\n--- a/{path}\n+++ /dev/null\n",
    "Update": "diff --git a/{path} b/{path}\n--- a/{path}\n+++ b/{path}\n",
}
_BYTE_ORDER_MARK = "\ufeff"

Reader = Callable[[str], str | None]
"""A file's text, or None if it is absent."""


class PatchError(WardkeepError):
    """The message is for the model too, which gets one more try."""


class Change(NamedTuple):
    path: str
    before: str | None
    after: str | None

    @property
    def deed(self) -> Literal["Add", "Delete", "Update"]:
        if self.before is None:
            return "Add"
        if self.after is None:
            return "Delete"
        return "Update"


def changes_in(answer: str, read: Reader) -> list[Change]:
    found: dict[str, Change] = {}
    for name, old, new, deleted in _EDIT.findall(answer.replace("\r\n", "\n")):
        path = _checked(deleted or name)
        if path not in found:
            text = read(path)
            found[path] = Change(path, text, text)
        change = found[path]
        if change.after is None and (deleted or old):
            raise PatchError(f"{path} does not exist")
        after = None if deleted else _edited(path, change.after or "", old, new)
        found[path] = change._replace(after=after)
    changes = [change for change in found.values() if change.before != change.after]
    if not changes:
        raise PatchError("the answer holds no edit in the SEARCH and REPLACE form")
    return changes


def reader_of(root: str) -> Reader:
    def read(path: str) -> str | None:
        whole = f"{root}/{path}"
        if DISK.real_path(whole) != whole:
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
    parts = (f"*** {change.deed} File: {change.path}\n{_hunks(change)}" for change in changes)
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
            elif before is None:
                file.parent.mkdir(parents=True, exist_ok=True)
                write_whole(str(file), after.encode(), 0o666)
            else:
                mode = file.stat().st_mode & 0o777
                write_whole(str(file), after.encode(), mode)
                file.chmod(mode)  # The umask may have taken some of it.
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
    mark = _BYTE_ORDER_MARK if text.startswith(_BYTE_ORDER_MARK) else ""
    # SEARCH holds whole lines, and the file's last one may lack its ending.
    padding = "" if text.endswith("\n") else ending
    lines = f"\n{text.removeprefix(mark)}{padding}"
    count = len(re.findall(f"\n(?={re.escape(old)})", lines))  # Unlike `count`, this sees a line that is repeated.
    if count != 1:
        raise PatchError(f"the SEARCH lines occur {count} times in {path}, and must occur once")
    return mark + lines.replace(f"\n{old}", f"\n{new}")[1:].removesuffix(padding)


def _file_diff(change: Change) -> str:
    return _HEADINGS[change.deed].format(path=change.path) + _hunks(change)


def _hunks(change: Change) -> str:
    lines = list(difflib.unified_diff(lines_of(change.before or ""), lines_of(change.after or "")))[2:]
    return "".join(line if line.endswith("\n") else f"{line}\n\\ No newline at end of file\n" for line in lines)
