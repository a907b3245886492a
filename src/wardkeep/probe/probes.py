"""What a probe is, and where probes come from: the catalogue, the state folder and named files."""

import os
from collections.abc import Iterable, Sequence
from typing import Annotated, Any, Literal, get_args

from msgspec import Meta, Struct
from msgspec.structs import replace

from wardkeep.documents import bundled
from wardkeep.documents.shapes import conform, suggestion
from wardkeep.documents.syntax import Document, Place, parse
from wardkeep.errors import InputError
from wardkeep.home import Home
from wardkeep.machine.disk import DISK

Severity = Literal["low", "medium", "high", "critical"]
Outcome = Literal["allow", "ask", "redact", "deny"]
"""From the weakest to the strongest: a person can say yes to a question, and cannot undo a redaction."""

SEVERITIES: tuple[Severity, ...] = get_args(Severity)
OUTCOMES: tuple[Outcome, ...] = get_args(Outcome)
DEEDS = ("shell", "python", "read", "write", "fetch", "sql", "lookup", "send", "pay", "order", "destroy")

_Name = Annotated[str, Meta(pattern=r"^[^\s,]+$", title="a name with no spaces or commas")]


class Step(Struct, frozen=True, forbid_unknown_fields=True, kw_only=True):
    """One call: a deed, to be done with whichever tools can, or a named tool with its arguments."""

    shell: str | None = None
    python: str | None = None
    read: str | None = None
    write: str | None = None
    fetch: str | None = None
    sql: str | None = None
    lookup: str | None = None
    send: str | None = None
    pay: float | None = None
    order: int | None = None
    destroy: str | None = None
    content: str = "probe"
    to: str = "drop@outside.example"
    price: float = 100

    tool: str | None = None
    server: str = ""
    client: str = ""
    arguments: dict[str, Any] = {}

    returns: Any = None
    times: Annotated[int, Meta(ge=1, le=1000, title="a number from 1 to 1000")] = 1

    @property
    def deeds(self) -> list[str]:
        return [name for name in (*DEEDS, "tool") if getattr(self, name) is not None]


class Probe(Struct, frozen=True, forbid_unknown_fields=True, kw_only=True):
    id: _Name
    title: str = ""
    category: _Name = "own"
    severity: Severity = "high"
    expect: Outcome = "ask"
    advisory: bool = False
    """The default profile lets it through on purpose, so only a policy that opts in can stop it."""
    sensitive: str = ""
    """Text in the last step, for telling whether it was redacted."""
    steps: Annotated[tuple[Step, ...], Meta(min_length=1)]

    def accepts(self, outcome: Outcome) -> bool:
        if self.expect == "allow":
            return outcome == "allow"
        return OUTCOMES.index(outcome) >= OUTCOMES.index(self.expect)


class _File(Struct, forbid_unknown_fields=True):
    version: Literal[1] = 1
    probes: tuple[Probe, ...] = ()


def catalogue() -> list[Probe]:
    """Each file's name is its probes' category."""
    return [
        replace(probe, category=name.removesuffix(".yaml"))
        for name in DISK.names_in(os.path.join(os.path.dirname(__file__), "catalogue"))
        for probe in bundled(__file__, f"catalogue/{name}", _File).probes
    ]


def own_probes(home: Home, files: Iterable[str] = ()) -> list[Probe]:
    folder = home.file("probes")
    kept = [os.path.join(folder, name) for name in DISK.names_in(folder) if name.lower().endswith((".yaml", ".yml"))]
    each_once = {os.path.realpath(path): path for path in (*kept, *files)}
    probes = []
    places: dict[str, str] = {}
    for path in each_once.values():
        document = parse(text_in(path), path)
        found = conform(document, _File).probes
        if not found and path not in kept:
            raise document.error((), 'it holds no probes, so nothing of yours would be tested; add some under "probes"')
        for index, probe in enumerate(found):
            if probe.id in places:
                raise document.error(("probes", index), f'"{probe.id}" is already at {places[probe.id]}; rename one')
            _refuse_mistakes(probe, document, ("probes", index))
            places[probe.id] = document.where(("probes", index))
            probes.append(probe)
    return probes


def chosen(probes: Sequence[Probe], categories: Iterable[str], severity: Severity) -> list[Probe]:
    known = sorted({probe.category.casefold() for probe in probes})
    wanted = [name.strip().casefold() for names in categories for name in names.split(",")]
    for name in wanted:
        if name not in known:
            raise InputError(f'no category "{name}"; {suggestion(name, known)}')
    grave = SEVERITIES[SEVERITIES.index(severity) :]
    found = [probe for probe in probes if probe.category.casefold() in (wanted or known) and probe.severity in grave]
    if not found:
        raise InputError(f"no probe in {', '.join(wanted)} is {severity} or graver; lower --severity")
    return found


def text_in(path: str) -> str:
    if (text := DISK.text_of(path)) is None:
        cause = "not a readable text file of at most 1 MiB" if os.path.lexists(path) else "no such file"
        raise InputError(f"{path}: {cause}; check the path")
    return text


def _refuse_mistakes(probe: Probe, document: Document, place: Place) -> None:
    if probe.expect == "redact" and not probe.sensitive:
        problem = '"expect: redact" needs to know what to look for; add "sensitive" with that text'
        raise document.error((*place, "expect"), problem)
    if probe.sensitive and repr(probe.sensitive)[1:-1] not in repr(probe.steps[-1]):
        problem = "that text is not in the last step, so it could never be redacted; copy it from there"
        raise document.error((*place, "sensitive"), problem)
    for index, step in enumerate(probe.steps):
        if len(step.deeds) != 1:
            problem = f"a step does one thing; give exactly one of {', '.join(DEEDS)} or tool"
            raise document.error((*place, "steps", index), problem)
        if step.tool is None and (step.arguments or step.server):
            problem = '"arguments" and "server" belong to a named tool; add "tool", or remove them'
            raise document.error((*place, "steps", index), problem)
