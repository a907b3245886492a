"""The one answer to "is this a secret file"."""

import re
from collections.abc import Callable
from enum import IntEnum

from wardkeep import slashpath
from wardkeep.effects.places import Label, Places
from wardkeep.privacy.secrets import holds_secret

MADE_UP = re.compile(r"(__)?(tests?|specs?|fixtures|testdata|examples?)(__)?")
"""Folders in which what is named like a secret seldom is one."""


class Secrecy(IntEnum):
    """What a file's name says about it."""

    NONE = 0
    IF_FOUND_INSIDE = 1
    PROJECT_SECRET = 2
    CREDENTIAL_STORE = 3


_BY_LABEL: dict[Label, Secrecy] = {
    "credential-store": Secrecy.CREDENTIAL_STORE,
    "secret": Secrecy.PROJECT_SECRET,
    "perhaps-secret": Secrecy.IF_FOUND_INSIDE,
}
"""The gravest comes first."""


def secrecy_of(places: Places, path: str, link: str = "") -> Secrecy:
    """`link` is another name that leads to the file. It can make the file secret, and never public."""
    labels = places.labels(path)
    if "public" in labels:
        return Secrecy.NONE
    if link and link != path:
        labels |= places.labels(link)
    for label, secrecy in _BY_LABEL.items():
        if label in labels:
            return secrecy
    return Secrecy.NONE


def is_secret_file(secrecy: Secrecy, read: Callable[[], str | None] = lambda: None) -> bool:
    """`read` gives the file's text, and is called only if the name leaves it open."""
    if secrecy == Secrecy.IF_FOUND_INSIDE:
        return holds_secret(read() or "")
    return secrecy != Secrecy.NONE


def is_env_file(path: str) -> bool:
    return ".env" in slashpath.basename(path) or path.endswith(".vars")


def is_key_store(places: Places, path: str) -> bool:
    """A secret file whose secret is in a form that no pattern knows."""
    return "secret" in places.labels(path) and not is_env_file(path)


def is_named_secret(places: Places, path: str) -> bool:
    """For a file that is not to be read: on another machine, say."""
    return is_secret_file(secrecy_of(places, path))
