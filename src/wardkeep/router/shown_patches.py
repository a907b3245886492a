"""Keeps the patch that a task showed, so that `--apply` writes that one and asks no model for another."""

import contextlib
import glob
import hashlib
import os
from typing import Literal

import msgspec
from msgspec import Struct

from wardkeep.documents.versions import refuse_newer
from wardkeep.errors import InputError
from wardkeep.home import Home, write_whole
from wardkeep.router.patch import Change

MAX_KEPT = 100


class _PatchFile(Struct):
    changes: list[Change]
    version: Literal[1] = 1


class ShownPatch:
    """The place of one task's patch, for one repository."""

    def __init__(self, home: Home, root: str, task: str) -> None:
        name = hashlib.sha256(os.fsencode(" ".join([root, *task.split()]))).hexdigest()
        self._home = home
        self._path = home.file("patches", f"{name}.json")

    def load(self) -> list[Change]:
        """Empty if this task has shown none."""
        try:
            with open(self._path, "rb") as file:
                content = file.read()
            refuse_newer(self._path, content)
            return msgspec.json.decode(content, type=_PatchFile).changes
        except FileNotFoundError:
            return []
        except (OSError, msgspec.MsgspecError) as error:
            raise InputError(f"{self._path}: the patch cannot be read; run the task again without --apply") from error

    def save(self, changes: list[Change]) -> None:
        try:
            write_whole(self._path, msgspec.json.encode(_PatchFile(changes)))
            kept = glob.glob(os.path.join(glob.escape(os.path.dirname(self._path)), "*.json"))
            for path in sorted(kept, key=os.path.getmtime)[:-MAX_KEPT]:
                os.unlink(path)
        except OSError as error:
            raise self._home.unusable(error) from error

    def forget(self) -> None:
        with contextlib.suppress(FileNotFoundError):
            os.unlink(self._path)
