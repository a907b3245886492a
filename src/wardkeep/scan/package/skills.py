"""A skill as one of the agent's tools, rated by the effects of its steps and scripts."""

import os

from msgspec.structs import replace

from wardkeep.model import IRREVERSIBLE, Effect, Kind, ToolDefinition
from wardkeep.scan.model import Declared, Place, Power, Tool
from wardkeep.scan.package.markdown import Markdown
from wardkeep.scan.rating import data_in, tool_with
from wardkeep.visible import shortened

SERVER = "skills"

_POWERS: dict[Kind, tuple[Power, str]] = {
    "net.fetch": ("untrusted", "fetches from the network"),
    "net.send": ("way-out", "sends to the network"),
    "secret.read": ("private", "reads secrets"),
    "db.read": ("private", "reads a database"),
    "file.write": ("writes-files", "writes files"),
}


def declared_by(page: Markdown, path: str, place: Place) -> Declared:
    name = page.front_matter.get("name") or _folder_name(place.file) or _folder_name(path)
    description = page.front_matter.get("description") or ""
    return Declared(SERVER, ToolDefinition(_encodable(name), _encodable(description)), place)


def rate_skill(declared: Declared, effects: list[Effect]) -> Tool:
    powers = dict(_POWERS[effect.kind] for effect in effects if effect.kind in _POWERS)
    lasting = (effect.kind for effect in effects if effect.traits.isdisjoint(("temp", "workspace")))
    if grave := sorted(IRREVERSIBLE.intersection(lasting) - {"unknown"}):
        powers["irreversible"] = f"has the effect {', '.join(grave)}"
    programs = dict.fromkeys(effect.program for effect in effects if effect.kind != "file.read")
    change = ""
    if programs:
        change = shortened(f"runs programs: {', '.join(filter(None, programs))}", 60)
    data = data_in(declared.definition.name, declared.definition.description or "")
    return replace(tool_with(declared, data, powers, change, destroys=bool(grave)), kind="skill")


def _folder_name(path: str) -> str:
    return os.path.basename(os.path.dirname(path))


def _encodable(value: object) -> str:
    """A file's name can hold bytes that are no text."""
    return str(value).encode(errors="replace").decode()
