"""Which package a file belongs to, and what it is to a client."""

import os
from collections.abc import Iterable
from functools import cache
from typing import Literal

from msgspec import Struct

from wardkeep.documents import bundled
from wardkeep.globs import PathLabels
from wardkeep.machine.disk import slashed
from wardkeep.model import Effect
from wardkeep.scan.model import Declared, Place

Kind = Literal["skill", "plugin", "download", "loose"]
"""A download is all that an archive or a registry gave. Loose files are a project's or the user's, in no package."""
Part = Literal["page", "prompt", "settings", "program"]

_PAGE_ENDINGS = (".md", ".mdx", ".markdown", ".txt", ".rst", ".adoc")


class _Layout(Struct, frozen=True, forbid_unknown_fields=True):
    manifests: dict[str, Kind]
    parts: dict[Part, list[str]]
    loaded: tuple[str, ...]


@cache
def layout() -> _Layout:
    return bundled(__file__, "layout.yaml", _Layout)


@cache
def _parts() -> PathLabels[Part]:
    return PathLabels(layout().parts)


class Package(Struct):
    kind: Kind
    folder: str
    boundary: str
    """The folder that was given to the scan. Code is followed no further."""
    plugin_folder: str = ""
    is_own: bool = False
    """Whether it is the user's own configuration."""
    is_fetched: bool = False
    """Whether it came out of an archive, a registry or a repository for this scan."""
    skill: Declared | None = None
    effects: list[Effect] = []

    @property
    def labels(self) -> tuple[str, ...]:
        """Those of the tools that its findings are about."""
        return (f"{self.skill.server}/{self.skill.definition.name}",) if self.skill else ()

    def file_at(self, path: str) -> str:
        """The path, if it is that of a file which the scan may look at."""
        is_inside = os.path.realpath(path).startswith(os.path.join(os.path.realpath(self.boundary), ""))
        return os.path.abspath(path) if is_inside and os.path.isfile(path) else ""

    def part(self, path: str) -> Part | None:
        if labels := _parts().of(slashed(path)):
            return min(labels)
        # An agent that is sent into a skill or a plugin may open any page there, named or not.
        if self.kind in ("skill", "plugin") and path.lower().endswith(_PAGE_ENDINGS):
            return "page"
        return None


class Packages:
    """Paths are absolute."""

    def __init__(self) -> None:
        self._by_folder: dict[str, Package] = {}

    def add(self, rest: Package, files: Iterable[str]) -> None:
        """Finds the packages among the files of one folder. `rest` takes the files that are in none of them."""
        self._by_folder.setdefault(rest.folder, rest)
        for folder, kind in sorted(filter(None, map(_made_by, files))):
            outer = self.of(os.path.join(folder, "any"))
            plugin_folder = folder if kind == "plugin" else outer.plugin_folder
            self._by_folder[folder] = Package(kind, folder, rest.boundary, plugin_folder, is_fetched=rest.is_fetched)

    def skills(self) -> list[tuple[Declared, list[Effect]]]:
        """Each with all its effects, those of the archives in it too."""
        found: dict[Place, tuple[Declared, list[Effect]]] = {}
        for package in self._by_folder.values():
            if package.skill:
                found.setdefault(package.skill.place, (package.skill, []))[1].extend(package.effects)
        return list(found.values())

    def of(self, path: str) -> Package:
        folder = os.path.dirname(path)
        while folder not in self._by_folder:
            if folder == os.path.dirname(folder):
                return Package("loose", os.path.dirname(path), os.path.dirname(path))
            folder = os.path.dirname(folder)
        return self._by_folder[folder]


def _made_by(path: str) -> tuple[str, Kind] | None:
    ending = slashed(path[-40:]).lower()
    for manifest, kind in layout().manifests.items():
        if ending.endswith(f"/{manifest.lower()}"):
            return path[: -len(manifest) - 1], kind
    # A plugin's manifest is optional. In a client's own folder, such as .github, these hooks are the project's.
    folder = os.path.dirname(os.path.dirname(path))
    if ending.endswith("/hooks/hooks.json") and not os.path.basename(folder).startswith("."):
        return folder, "plugin"
    return None
