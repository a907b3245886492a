"""Dependencies whose names are one slip of the finger from a well-known package's. No registry is asked."""

import os
import re
import tomllib
from collections.abc import Iterable, Iterator
from functools import cache
from typing import Any, Literal

from msgspec import Struct

from wardkeep.documents import bundled
from wardkeep.scan.collection import Collection
from wardkeep.scan.model import Finding, Place, finding, line_of
from wardkeep.scan.python_tree import Module
from wardkeep.scan.supply.hooks import manifest_of

Registry = Literal["pypi", "npm"]

_REQUIREMENT = re.compile(r"\s*([A-Za-z0-9][\w.-]*)\s*(?:$|[\[<>=!~;@#(\\])")
_ALIAS = re.compile(r"npm:(@?[^@]+)")
_NPM_SECTIONS = ("dependencies", "devDependencies", "optionalDependencies", "peerDependencies")
_PYTHON_SECTIONS = ("dependencies", "optional-dependencies", "dependency-groups", "requires", "dev-dependencies")
# Short names are all near one another, so for those only swapped letters count.
_SHORTEST = 6


class _Names(Struct):
    popular: frozenset[str]
    neighbours: frozenset[str]


@cache
def _known() -> dict[Registry, _Names]:
    return bundled(__file__, "popular.yaml", dict[Registry, _Names])


def read_requirements(found: Collection, path: str, text: str) -> None:
    _check(found, path, text, _required(text.splitlines()), "pypi")


def read_pyproject(found: Collection, path: str, text: str) -> None:
    _check(found, path, text, _required(_listed(tomllib.loads(text))), "pypi")


def read_setup(found: Collection, path: str, text: str) -> None:
    module = Module(text)
    lists = (module.argument(call, name) for call in module.calls for name in ("install_requires", "setup_requires"))
    lines = [line for listed in lists if isinstance(listed, list) for line in listed if isinstance(line, str)]
    _check(found, path, text, _required(lines), "pypi")


def read_package(found: Collection, path: str, text: str) -> None:
    sections = map(manifest_of(text).get, _NPM_SECTIONS)
    wanted = (item for section in sections if isinstance(section, dict) for item in section.items())
    _check(found, path, text, [_real_name(name, str(spec)) for name, spec in wanted], "npm")


def _real_name(name: str, spec: str) -> str:
    """`"a": "npm:b@1"` installs b."""
    alias = _ALIAS.match(spec)
    return alias[1] if alias else name


def typosquats(name: str, registry: Registry, place: Place) -> Iterator[Finding]:
    if meant := _mistaken_for(re.sub(r"[-_.]+", "-", name).lower() if registry == "pypi" else name, registry):
        yield finding("typosquat", place, f'"{name}" looks like "{meant}"')


@cache
def _mistaken_for(name: str, registry: Registry) -> str:
    known = _known()[registry]
    if name in known.popular or name in known.neighbours:
        return ""
    # Only a scope's owner can publish in it.
    scope = name.partition("/")[0] + "/"
    return min((other for other in known.popular if not other.startswith(scope) and _is_slip(name, other)), default="")


def _is_slip(name: str, other: str) -> bool:
    if abs(len(name) - len(other)) > 1:
        return False
    shared = len(os.path.commonprefix([name, other]))  # noqa: RUF071 (they are names, and no paths)
    ours, theirs = name[shared:], other[shared:]
    is_swapped = ours[:2] == theirs[:2][::-1] and ours[2:] == theirs[2:]
    if is_swapped:
        return len(other) > 3
    # A digit at the end marks a successor, as in `sqlite3`.
    if len(other) < _SHORTEST or ours.isdigit() or theirs.isdigit():
        return False
    is_added, is_changed, is_dropped = ours[1:] == theirs, ours[1:] == theirs[1:], ours == theirs[1:]
    return is_added or is_changed or is_dropped


def _check(found: Collection, path: str, text: str, names: Iterable[str], registry: Registry) -> None:
    for name in dict.fromkeys(names):
        found.findings += typosquats(name, registry, found.place(path, line_of(text, name)))


def _required(lines: Iterable[str]) -> list[str]:
    return [match[1] for line in lines if (match := _REQUIREMENT.match(line))]


def _listed(table: Any, *, within: bool = False) -> Iterator[str]:
    """Requirements, wherever a tool keeps them. Poetry's are the keys of a table."""
    if not isinstance(table, dict):
        return
    for key, value in table.items():
        wanted = within or key in _PYTHON_SECTIONS
        if wanted and isinstance(value, list):
            yield from (item for item in value if isinstance(item, str))
        elif within:
            yield key
        else:
            yield from _listed(value, within=wanted)
