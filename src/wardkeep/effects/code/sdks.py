"""What a call on a service's own library does, from `sdks.yaml`."""

import re
from functools import cache

from msgspec import Struct

from wardkeep.documents import bundled
from wardkeep.effects.identifiers import snake_case
from wardkeep.model import Kind


class _Sdk(Struct, frozen=True, forbid_unknown_fields=True):
    packages: list[str]
    deeds: dict[Kind, str]


@cache
def _sdks() -> dict[str, _Sdk]:
    return {package: sdk for sdk in bundled(__file__, "sdks.yaml", list[_Sdk]) for package in sdk.packages}


def is_named_in(code: str) -> bool:
    return any(package in code for package in _sdks())


def package_of(name: str) -> str:
    """The package that a dotted name comes from. Empty if it is none in the table."""
    parts = name.split(".")
    return next((start for start in (parts[0], ".".join(parts[:2])) if start in _sdks()), "")


def deed_of(package: str, name: str) -> Kind | None:
    ending = ".".join(map(snake_case, name.split(".")[-2:]))
    deeds = _sdks()[package].deeds.items()
    return next((kind for kind, pattern in deeds if re.search(rf"(?:^|\.)(?:{pattern})$", ending)), None)
