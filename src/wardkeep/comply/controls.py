"""The frameworks, their controls, and the safeguards that controls rest on. All of them are tables."""

import os
import re
from functools import cache
from typing import Any, Literal

from msgspec import Struct

from wardkeep.documents import bundled
from wardkeep.documents.shapes import suggestion
from wardkeep.errors import InputError
from wardkeep.machine.disk import DISK


class Safeguard(Struct, frozen=True, forbid_unknown_fields=True):
    shows: str
    probes: tuple[str, ...]
    add: dict[str, list[dict[str, Any]]] = {}
    """Entries for a policy, by the dotted name of their list."""
    adjust: str = ""
    """What the user must still decide about those entries."""


class Control(Struct, frozen=True, forbid_unknown_fields=True, kw_only=True):
    clause: str
    asks: str
    """What the clause asks for, in our words."""
    checked: Literal["text", "quotation", "number"]
    """Whether the clause was read in a copy of the instrument, as others quote it, or not at all."""
    safeguards: tuple[str, ...] = ()
    record: bool = False
    beyond: str
    """What Wardkeep cannot show. For a control with no evidence, that is all of it."""


class Framework(Struct, frozen=True, forbid_unknown_fields=True, kw_only=True):
    title: str
    spellings: tuple[str, ...] = ()
    instrument: str
    scope: str
    controls: tuple[Control, ...]


@cache
def safeguards() -> dict[str, Safeguard]:
    return bundled(__file__, "safeguards.yaml", dict[str, Safeguard])


@cache
def frameworks() -> dict[str, Framework]:
    names = DISK.names_in(os.path.join(os.path.dirname(__file__), "frameworks"))
    return {name.removesuffix(".yaml"): bundled(__file__, f"frameworks/{name}", Framework) for name in names}


def framework_named(spelling: str) -> str:
    for name, framework in frameworks().items():
        if _bare(spelling) in map(_bare, (name, framework.title, *framework.spellings)):
            return name
    raise InputError(f'no framework "{spelling}"; {suggestion(spelling, frameworks())}')


def _bare(spelling: str) -> str:
    return re.sub(r"[\W_]", "", spelling).lower()
