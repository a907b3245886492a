"""The credential stores that exist on this machine. `effects/places.yaml` says what they are."""

import os
import re
from functools import cache

from wardkeep.confine.table import Locator, choices, table
from wardkeep.effects.places import place_globs
from wardkeep.machine.disk import DISK

_CREDENTIAL = re.compile(r"(?i)auth|token|password|passphrase|secret|://[^/\s]+@")


def stores_of(locator: Locator) -> list[str]:
    """The real paths of the stores that this user could read."""
    left = locator.existing(table().not_stores)
    left += [path for path in locator.existing(table().often_plain) if not _holds_credential(path)]
    return [path for path in locator.existing(_templates()) if path not in left and os.access(path, os.R_OK)]


def _holds_credential(path: str) -> bool:
    text = DISK.text_of(path)
    return text is None or bool(_CREDENTIAL.search(text))


@cache
def _templates() -> tuple[str, ...]:
    """A store that may be anywhere is looked for at the top of the home folder alone."""
    globs = (one for glob in place_globs()["credential-store"] for one in choices(glob))
    at_home = (re.sub(r"^\*\*/", "~/", glob).removesuffix("/**") for glob in globs)
    return tuple(glob for glob in at_home if not glob.startswith("~/AppData"))
