"""Gathers what the sources find, and makes one report of it."""

import hashlib
import os
from collections import Counter
from collections.abc import Iterable, Iterator

from msgspec.structs import replace

from wardkeep.documents.text import decode_text
from wardkeep.effects.tools.actions import ToolGroup
from wardkeep.machine.disk import slashed
from wardkeep.privacy.secrets import mask
from wardkeep.scan import walk
from wardkeep.scan.design import Rated, design_findings, shadowing
from wardkeep.scan.graph import chain_findings
from wardkeep.scan.model import (
    RANK,
    UNREAD_CODE,
    Ability,
    Declared,
    Finding,
    Gap,
    Mount,
    Place,
    Report,
    Server,
    Tool,
    Verb,
    finding,
    safe_to_show,
    verdict_on,
)
from wardkeep.scan.rating import data_words, rate
from wardkeep.visible import visible


class Collection:
    def __init__(self, base: str) -> None:
        self._base = os.path.join(os.path.abspath(base), "")
        self.files = 0
        self.servers: list[Server] = []
        self.declared: list[Declared] = []
        self.mounts: list[Mount] = []
        self.skills: list[Tool] = []
        self.findings: list[Finding] = []
        self.gaps: list[Gap] = []
        self.abilities: dict[tuple[str, Verb, str], Ability] = {}
        """By the folder of the package that has each."""
        self.vetted: dict[str, None] = {}
        """The pages and scripts that were read for their conduct."""
        self.boundaries: set[str] = set()
        """The real paths of the folders that were given to the scan."""
        self._shown_as: dict[str, str] = {}

    def show_as(self, folder: str, name: str) -> None:
        """For a scratch folder, whose files are shown under the archive or the address that they came from."""
        self._shown_as[os.path.join(folder, "")] = name

    def place(self, path: str, line: int = 1) -> Place:
        """Relative where it can be, so that a baseline holds in every checkout."""
        path = os.path.abspath(path)
        shown = path.removeprefix(self._base)
        for folder, name in self._shown_as.items():
            if os.path.join(path, "").startswith(folder):
                shown = name + path[len(folder) :]
        return Place(slashed(shown).encode(errors="replace").decode(), line)

    def stem(self, path: str) -> str:
        """What tools are grouped under when their file names no server."""
        return os.path.splitext(os.path.basename(self.place(path).file))[0]

    def skip(self, path: str, why: str) -> None:
        cause = why.removeprefix(f"{path}:").strip()
        self.gaps.append(Gap(self.place(path).file, visible(mask(cause))))

    def skip_code(self, path: str, why: str) -> None:
        """What can run and was not read fails the scan. A baseline accepts it only for as long as it is unchanged."""
        self.skip(path, why)
        self.findings.append(finding(UNREAD_CODE, self.place(path), f"{why} (content {_digest_of(path)})"))

    def note_ability(self, package: str, verb: Verb, target: str, place: Place) -> None:
        self.abilities.setdefault((package, verb, target), Ability(verb, safe_to_show(target), place))

    def may_read(self, path: str) -> bool:
        """Whether it is a file within the scan. An import must not lead the scan to the user's other files."""
        real = os.path.realpath(path)
        return os.path.isfile(real) and any(real.startswith(os.path.join(folder, "")) for folder in self.boundaries)

    def text_of(self, path: str) -> str:
        """Raises InputError past the limit, and OSError."""
        return decode_text(walk.read(path))

    def report(self, own: Iterable[ToolGroup] = ()) -> Report:
        rated = [Rated(declared, rate(declared, own)) for declared in self.declared]
        findings = list(_fingerprinted(dict.fromkeys((*self.findings, *self._design(rated)))))
        findings.sort(key=lambda found: (-RANK[found.severity], found.place, found.rule))
        condemned = {label: found for found in findings if found.severity == "critical" for label in found.tools}
        every_tool = [*(tool for _, tool in rated), *self.skills]
        tools = [_condemned_by(condemned.get(tool.label), tool) for tool in every_tool]
        gaps = list(dict.fromkeys(self.gaps))
        report = Report(files=self.files, servers=self.servers, tools=tools, findings=findings, not_inspected=gaps)
        report.verdict = verdict_on(findings)
        report.abilities = list(self.abilities.values())
        for kind in sorted({kind for tool in tools for kind in tool.data}):
            for framework in data_words()[kind].frameworks:
                report.frameworks.setdefault(framework, []).append(kind)
        return report

    def _design(self, rated: list[Rated]) -> Iterator[Finding]:
        by_server: dict[str, list[Rated]] = {}
        for item in rated:
            by_server.setdefault(item.tool.server, []).append(item)
        for tools in by_server.values():
            yield from design_findings(tools)
        # Two clients' tools never meet. Those that name no client may be any client's.
        for client in sorted({client for _, tool in rated for client in tool.clients}) or [""]:
            together = [item for item in rated if client in item.tool.clients or not item.tool.clients]
            yield from shadowing(together)
            yield from chain_findings([tool for _, tool in together])


def _condemned_by(found: Finding | None, tool: Tool) -> Tool:
    if found is None:
        return tool
    return replace(tool, risk="critical", reasons=(found.title.lower(), *tool.reasons))


def _digest_of(path: str) -> str:
    if os.path.islink(path):
        return "not seen"
    if os.path.isdir(path):
        files = walk.files_in(path, skip=lambda _place, _why: None)
        listing = [(slashed(os.path.relpath(file, path)), _digest_of(file)) for file in files]
        return hashlib.sha256(ascii(listing).encode()).hexdigest()[:16]
    if not (os.path.isfile(path) and os.access(path, os.R_OK)):
        return "not seen"
    with open(path, "rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()[:16]


def _fingerprinted(findings: Iterable[Finding]) -> Iterator[Finding]:
    """Lines are left out, so that an edit further up does not make a finding new. A second one like it is new."""
    seen = Counter[str]()
    for found in findings:
        key = "\0".join((found.rule, found.severity, found.place.file, found.evidence, *sorted(found.tools)))
        seen[key] += 1
        digest = hashlib.sha256(f"{seen[key]}\0{key}".encode(errors="replace")).hexdigest()
        yield replace(found, fingerprint=digest[:20])
