"""Reads which paid resources a command or a tool's call starts or stops. `paid_providers.yaml` has the spellings."""

import re
import shlex
from collections.abc import Sequence
from functools import cache
from typing import Any, Literal

from msgspec import Struct

from wardkeep import slashpath
from wardkeep.documents import bundled

Verb = Literal["creates", "resumes", "halts", "deletes"]

_RELEASE_TRACKS = ("alpha", "beta")
_NAME_ENDINGS = ("name", "names", "id", "ids", "identifier")
_NOUNS = ("instance", "pod", "droplet", "vm", "cluster", "job", "gpu")
"""For a tool's name. The first that it holds is its kind."""
_ID_IN_JSON = r'(?i)"(?:id|{kind}_?id)": ?"?([\w.:/-]+)'


class Provider(Struct, frozen=True):
    """The table explains each field."""

    aliases: tuple[str, ...] = ()
    naming: tuple[str, ...] = ()
    modes: tuple[str, ...] = ()
    takes_source: bool = False
    outlives_failure: bool = False
    needs_id: bool = False
    redeploys: bool = False
    only_kind: str = ""
    only_to_create: tuple[str, ...] = ()
    ids: dict[str, str] = {}
    stops: dict[str, str] = {}


class _Table(Struct, frozen=True):
    verbs: dict[Verb, tuple[str, ...]]
    naming: tuple[str, ...]
    placing: dict[str, str]
    switches: tuple[str, ...]
    formats: tuple[str, ...]
    providers: dict[str, Provider]


class Operation(Struct, frozen=True, kw_only=True):
    """One start or stop, as far as its words tell."""

    provider: str
    """A program, or `mcp:` and a server."""
    verb: Verb | None = None
    kind: str = ""
    group: str = ""
    """The kind as the command spelled it."""
    names: tuple[str, ...] = ()
    place: dict[str, str] = {}
    is_plain: bool = False
    """Whether every option is understood, so that it touches nothing but `names`."""

    @property
    def habits(self) -> Provider:
        return _table().providers.get(self.provider, Provider())

    def ids_in(self, output: str) -> list[str]:
        """Those that the provider gave to what was made."""
        if self.provider.startswith("mcp:"):
            return re.findall(_ID_IN_JSON.format(kind=self.kind), output)[:1]
        pattern = self.habits.ids.get(self.kind)
        return list(dict.fromkeys(re.findall(pattern, output))) if pattern else []

    def line_that_stops(self, name: str, given_id: str) -> str:
        """Empty if it is not known."""
        if given_id or (self.verb == "creates" and self.habits.needs_id and self.kind in self.habits.ids):
            name = given_id
        template = self.habits.stops.get(self.kind) or self.habits.stops.get("*")
        if not (template and name) or name.startswith("-"):
            return ""
        line = template.format(name=shlex.quote(name), group=shlex.join(self.group.split()))
        return " ".join([line, *(shlex.join(option) for option in self.place.items())])


@cache
def _table() -> _Table:
    return bundled(__file__, "paid_providers.yaml", _Table)


def read_command(command: str) -> Operation:
    try:
        program, *words = shlex.split(command)
    except ValueError:
        return Operation(provider="")
    name = _provider_named(slashpath.basename(program))
    provider = _table().providers.get(name, Provider())
    operands, options = _split(words)
    at = next((index for index, word in enumerate(operands) if _verb_in(word)), None)
    if at is None:
        return Operation(provider=name)
    verb = _verb_in(operands[at])
    group = [word for word in operands[:at] if word not in _RELEASE_TRACKS]
    operands, noun = operands[at + 1 :], _without_verb(operands[at])
    if noun:
        group.append(noun)
    elif not group and operands and _singular(operands[0]) in _NOUNS:  # As in `runpodctl create pod`.
        group.append(operands.pop(0))
    kind = provider.only_kind or " ".join(map(_singular, group))
    names = [word for word in operands if word not in provider.modes]
    if verb == "creates" and provider.takes_source:
        names = []
    place, is_plain = {}, True
    for option, values in options:
        if option in provider.naming or _is_naming(option, kind):
            names = [*names, *values]
        elif option in _table().placing and values and option not in provider.only_to_create:
            place[_table().placing[option]] = values[0]
        elif option not in (*_table().switches, *_table().formats):
            is_plain = False
    return Operation(
        provider=name, verb=verb, kind=kind, group=" ".join(group), names=tuple(names), place=place, is_plain=is_plain
    )


def read_tool_call(server: str, tool_words: Sequence[str], arguments: dict[str, Any]) -> Operation:
    kind = next((noun for noun in _NOUNS if noun in map(_singular, tool_words)), "")
    names: list[str] = []
    place, is_plain = {}, True
    for key, value in arguments.items():
        option = "--" + re.sub(r"_|(?<=[a-z])(?=[A-Z])", "-", key).lower()
        if _is_naming(option, kind):
            names += map(str, value if isinstance(value, list) else [value])
        elif option in _table().placing:
            place[_table().placing[option]] = str(value)
        elif option not in _table().switches:
            is_plain = False
    verb = next(filter(None, map(_verb_in, tool_words)), None)
    return Operation(provider=f"mcp:{server}", verb=verb, kind=kind, names=tuple(names), place=place, is_plain=is_plain)


def _provider_named(program: str) -> str:
    return next((name for name, known in _table().providers.items() if program in known.aliases), program)


def _split(words: list[str]) -> tuple[list[str], list[tuple[str, list[str]]]]:
    """The operands, and each option with its values. One that is not known is taken to have a value."""
    operands: list[str] = []
    options: list[tuple[str, list[str]]] = []
    is_awaiting_value = False
    for word in words:
        if word.startswith("-"):
            option, equals, value = word.partition("=")
            options.append((option, [value] if equals else []))
            is_awaiting_value = not equals and option not in _table().switches
        elif is_awaiting_value:
            option, values = options[-1]
            values.append(word)
            is_awaiting_value = option.endswith("-ids")
        else:
            operands.append(word)
    return operands, options


def _verb_in(word: str) -> Verb | None:
    parts = re.split(r"[-.]", word)
    return next((verb for verb, words in _table().verbs.items() if parts[0] in words or parts[-1] in words), None)


def _without_verb(word: str) -> str:
    return "-".join(part for part in re.split(r"[-.]", word) if not _verb_in(part))


def _is_naming(option: str, kind: str) -> bool:
    noun = kind.rpartition(" ")[2]
    return option in _table().naming or any(option == f"--{noun}-{ending}" for ending in _NAME_ENDINGS)


def _singular(word: str) -> str:
    return word if word.endswith(("ss", "ks", "rds", "cs")) else word.removesuffix("s")
