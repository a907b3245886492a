"""Keeps the patch that a task showed, so that `--apply` writes that one and asks no model for another."""

from typing import Literal

from msgspec import Struct

from wardkeep.home import Home
from wardkeep.privacy.redaction import redact
from wardkeep.router.kept_files import KeptFile
from wardkeep.router.patch import Change


class ShownPatch(Struct):
    changes: list[Change]
    version: Literal[1] = 1


def shown_patch(home: Home, root: str, task: str) -> KeptFile[ShownPatch]:
    """The place of one task's patch, for one repository. The task counts as a conversation keeps it: with no secret."""
    words = redact(task, ["secret"]).text.split()
    return KeptFile(home, "patches", " ".join([root, *words]), ShownPatch)
