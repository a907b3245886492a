"""Rates one tool: its access, the data that it touches, and its risk. The gate's classifier says what it is for."""

from collections.abc import Iterable, Iterator
from functools import cache
from itertools import pairwise
from typing import Any

from msgspec import Struct

from wardkeep.documents import bundled
from wardkeep.effects.identifiers import words_of
from wardkeep.effects.tools.actions import READS, Purpose, ToolGroup, purpose_of, verb_in
from wardkeep.effects.tools.vocabulary import Action, Role, forms, gravest, role_of
from wardkeep.model import ToolDefinition
from wardkeep.scan.model import RANK, Access, Data, Declared, Power, Severity, Tool

Parameters = dict[str, dict[str, Any]]

_IRREVERSIBLE: dict[Action, str] = {
    "delete": "deletes",
    "spend": "spends money",
    "send": "sends messages",
    "publish": "publishes",
    "merge": "changes shared history",
}
_ONLY_ADDS = (_IRREVERSIBLE["send"], _IRREVERSIBLE["publish"])
_PRIVATE: frozenset[Data] = frozenset(
    {"files", "database", "messages", "credentials", "notes", "personal", "health", "financial", "card"}
)
_RISKS: dict[Power, Severity] = {
    "runs-code": "high",
    "irreversible": "high",
    "writes-files": "medium",
    "private": "medium",
    "way-out": "medium",
    "untrusted": "low",
}
# A browser's file arguments are screenshots and PDFs.
_ON_FILES: tuple[Action, ...] = ("append", "change", "copy", "edit", "write", "move", "browse")
_MAX_PARAMETERS = 500


class DataWords(Struct, frozen=True, forbid_unknown_fields=True):
    named: frozenset[str] = frozenset()
    said: frozenset[str] = frozenset()
    frameworks: tuple[str, ...] = ()


@cache
def data_words() -> dict[Data, DataWords]:
    return bundled(__file__, "data.yaml", dict[Data, DataWords])


def parameters_of(definition: ToolDefinition) -> Parameters:
    """Each parameter's schema by its name, nested ones too."""
    found: Parameters = {}
    schemas: list[Any] = [definition.input_schema]
    for schema in schemas:
        if isinstance(schema, dict) and len(schemas) < _MAX_PARAMETERS:
            properties = schema.get("properties")
            if not isinstance(properties, dict):
                properties = {}
            for name, inner in properties.items():
                found.setdefault(str(name), inner if isinstance(inner, dict) else {})
                schemas.append(inner)
            schemas.append(schema.get("items"))
    return found


def free_text(parameters: Parameters, *roles: Role) -> list[str]:
    """The parameters in these roles that take whatever text the model likes."""
    return [
        name
        for name, schema in parameters.items()
        if (role_of(name) in roles or ("url" in roles and schema.get("format") in ("uri", "url")))
        and schema.get("type") not in ("boolean", "integer", "number", "object")
        and schema.keys().isdisjoint(("enum", "const"))
    ]


def rate(declared: Declared, own: Iterable[ToolGroup] = ()) -> Tool:
    definition, parameters = declared.definition, parameters_of(declared.definition)
    purpose = _at_its_gravest(purpose_of(declared.server, definition.name, definition, own), definition, parameters)
    data = _data(declared, purpose, parameters)
    powers = dict([*_powers(purpose, definition, parameters, data), *declared.does])
    change = _change_by(purpose.action)
    # A message cannot be taken back, yet it destroys nothing.
    destroys = "runs-code" in powers or ("irreversible" in powers and powers["irreversible"] not in _ONLY_ADDS)
    return tool_with(declared, data, powers, change, destroys=destroys)


def _change_by(action: Action) -> str:
    if action in READS:
        return ""
    return "nothing shows what it does" if action == "unknown" else "changes something"


def tool_with(declared: Declared, data: list[Data], powers: dict[Power, str], change: str, *, destroys: bool) -> Tool:
    """With the access and risk that follow from these. `change` says why it is more than a read, if no power does."""
    risks: list[tuple[Severity, str]] = [(_RISKS[power], why) for power, why in powers.items()]
    explained = not powers.keys().isdisjoint(("writes-files", "runs-code", "irreversible"))
    access: Access = "read"
    if destroys:
        access = "destructive"
    elif change or explained:
        access = "write"
    if change and not explained:
        risks.append(("medium", change))
    if "credentials" in data:
        risks.append(("high", "handles credentials"))
    risks = sorted(risks or [("low", "only reads")], key=lambda risk: -RANK[risk[0]])
    return Tool(
        name=declared.definition.name,
        server=declared.server,
        access=access,
        risk=risks[0][0],
        reasons=tuple(dict.fromkeys(why for _, why in risks)),
        data=tuple(data),
        powers=tuple(powers),
        place=declared.place,
        clients=declared.clients,
        made_in=declared.made_in,
    )


def data_in(names: str, description: str) -> list[Data]:
    named, said = _terms(names), _terms(description)
    return [kind for kind, words in data_words().items() if words.named & named or words.said & (named | said)]


def _terms(text: str) -> set[str]:
    words = [word for piece in text[:4000].split() for word in words_of(piece)]
    return {form for term in (*words, *map(" ".join, pairwise(words))) for form in forms(term)}


def _at_its_gravest(purpose: Purpose, definition: ToolDefinition, parameters: Parameters) -> Purpose:
    """The gate sees which action a call chooses. A scan must assume the worst on offer."""
    offered = [
        str(choice)
        for name, schema in parameters.items()
        if role_of(name) in ("verb", "method") and isinstance(schema.get("enum"), list)
        for choice in schema["enum"]
    ]
    # The gate lets an agent keep notes in peace, but keeping them is still a write.
    names = [*offered, definition.name] if purpose.action == "nothing" else offered
    actions = [action for name in names if (action := verb_in(words_of(name) or [""]))]
    worst = gravest([purpose.action, *actions])
    return purpose if worst == purpose.action else purpose._replace(action=worst, remote=worst)


def _data(declared: Declared, purpose: Purpose, parameters: Parameters) -> list[Data]:
    definition = declared.definition
    # A parameter called `password` or `message` is what the tool is given, not what it reaches.
    regulated = data_in(" ".join(parameters), "")
    found = data_in(f"{declared.server} {definition.name}", definition.description or "")
    found += [kind for kind in regulated if data_words()[kind].frameworks]
    moved: tuple[Role, ...] = ("source", "destination") if purpose.action in ("move", "copy") else ()
    shown: dict[Data, object] = {
        "files": free_text(parameters, "path", "output", *moved) and not free_text(parameters, "container"),
        "database": "database" in purpose.sorts and free_text(parameters, "sql", "query"),
        "web": "browser" in purpose.sorts or free_text(parameters, "url"),
    }
    return [kind for kind in data_words() if kind in found or shown.get(kind)]


def _powers(
    purpose: Purpose, definition: ToolDefinition, parameters: Parameters, data: list[Data]
) -> Iterator[tuple[Power, str]]:
    reads = purpose.action in READS
    if code := _code_parameters(purpose, definition, parameters):
        yield "runs-code", f'runs whatever is put in "{code[0]}"'
    if deed := _IRREVERSIBLE.get(purpose.action) or _IRREVERSIBLE.get(purpose.remote):
        yield "irreversible", deed
    outputs = [name for name in free_text(parameters, "output") if "_" in name or not name.islower()]
    if outputs or ("files" in data and purpose.action in _ON_FILES):
        yield "writes-files", "writes files"
    if (reads or code) and (private := [kind for kind in data if kind in _PRIVATE]):
        yield "private", f"reads private data ({', '.join(private)})"
    if purpose.remote in READS and {"web", "messages"}.intersection(data):
        yield "untrusted", "brings in text that strangers wrote"
    if urls := free_text(parameters, "url"):
        yield "way-out", f'can carry data out in "{urls[0]}"'
    elif purpose.remote in ("send", "publish", "act") or (not reads and "web" in data):
        yield "way-out", "can carry data out"


def _code_parameters(purpose: Purpose, definition: ToolDefinition, parameters: Parameters) -> list[str]:
    found = free_text(parameters, "shell")
    if purpose.action not in READS and "shell" in purpose.sorts:
        found += [name for name in parameters if name in ("input", "stdin")]
    if purpose.action in ("run", "unknown"):
        found += free_text(parameters, "code")
    runs_queries = purpose.action in ("run", "unknown", "write") or purpose.is_query
    only_reads = "read" in words_of(definition.name) or "read-only" in (definition.description or "").lower()
    if runs_queries and not only_reads:
        roles: tuple[Role, ...] = ("sql", "query") if "database" in purpose.sorts else ("sql",)
        found += free_text(parameters, *roles)
    return found
