"""Sorts a call's arguments by what they hold: paths, URLs, commands, amounts."""

import copy
import math
import re
import shlex
from collections import defaultdict
from collections.abc import Iterator, Mapping
from functools import cached_property
from typing import Any

from wardkeep.effects.files import Change
from wardkeep.effects.identifiers import snake_case, words_of
from wardkeep.effects.tools.descriptions import admitted_in, parameters_in
from wardkeep.effects.tools.vocabulary import Action, Role, role_of, vocabulary
from wardkeep.message_limits import MAX_MESSAGE_BYTES
from wardkeep.model import ToolDefinition
from wardkeep.policy.matching import as_list

_FORMATS: dict[str, Role] = {"uri": "url", "url": "url", "path": "path", "file-path": "path", "email": "recipient"}
_DESCRIBED: dict[Role, re.Pattern[str]] = {
    "sql": re.compile(r"(?i)(?:the |an? )?(?:raw |\w+ )?sql (?:query|statement|command|script|to )"),
    "shell": re.compile(r"(?i)(?:the |an? )?(?:shell|bash|terminal) (?:command|script)"),
    "path": re.compile(r"(?i)(?:the |an? )?(?:absolute|local) (?:file )?path"),
}
_OUTPUT_FORMATS = ("json", "yaml", "text", "table", "wide", "name", "markdown", "csv")
_PATH = re.compile(r"(?:~/|/|\.\./|[A-Za-z]:[/\\])[^\n\0]*")
_PATCH_LINE = re.compile(r"^[ \t]*\*\*\* (Add File|Update File|Delete File|Move to): *(.+?)\s*$", re.MULTILINE)
_EDIT_KEYS = (("old_string", "new_string"), ("oldString", "newString"), ("oldText", "newText"), ("old_str", "new_str"))


class Arguments:
    def __init__(self, values: Mapping[str, Any], definition: ToolDefinition | None = None) -> None:
        self.values = values
        self._by_role: dict[Role, list[str]] = defaultdict(list)
        self.declared = parameters_in(definition)
        for name, value in values.items():
            self._sort(_role(name, (self.declared or {}).get(name, {})), value, top=True)

    def declares(self, role: Role) -> bool:
        """A server ignores an argument that it does not take, so only a declared one is sure to have its effect."""
        return any(role_of(name) == role and self.values.get(name) for name in self.declared or ())

    def is_dry_run(self) -> bool:
        return self.declares("dry_run") and self.texts("dry_run") == ["True"]

    def telling(self, server: str) -> list[Action]:
        """What the arguments that are set, at any depth, show a change to be."""
        declared = self.declared or {}
        given = {name: schema.get("default") for name, schema in declared.items()} | dict(self.values)
        names = set(_settings_in(given))
        names |= {f"{word}:{name}" for word in words_of(server) for name in names}
        switches = [str(schema.get("description")) for name, schema in declared.items() if given[name] is True]
        admitted = [action for text in switches if (action := admitted_in(text))]
        return admitted + [action for action, telling in vocabulary().telling_arguments.items() if telling & names]

    def take_as_verbs(self) -> None:
        """For a tool whose `command` chooses among its own deeds, and is no shell text."""
        self._by_role["verb"] += self._by_role.pop("shell")

    def without(self, *roles: Role) -> "Arguments":
        rest = copy.copy(self)
        rest._by_role = {role: texts for role, texts in self._by_role.items() if role not in roles}
        return rest

    def has(self, *roles: Role) -> bool:
        return not self._by_role.keys().isdisjoint(roles)

    def texts(self, *roles: Role) -> list[str]:
        found: list[str] = []
        for role in roles:
            if role in self._by_role:
                found += filter(None, self._by_role[role])
        return found

    def first(self, *roles: Role) -> str:
        return next(iter(self.texts(*roles)), "")

    def body(self) -> str:
        """What a request would send."""
        return " ".join(str(value) for name, value in self.values.items() if name in ("body", "data", "json", "query"))

    def amount(self) -> float | None:
        """The product of the amounts given, so that neither price nor quantity can grow unseen."""
        try:
            numbers = [float(text.replace(",", "").lstrip("$€£")) for text in self.texts("amount")]
        except ValueError:
            return None
        product = abs(math.prod(numbers))
        return product if numbers and math.isfinite(product) else None

    @cached_property
    def change(self) -> Change:
        """What a write or an edit would make of a file."""
        edits = self.values.get("edits")
        parts = [part for part in (edits if isinstance(edits, list) else [self.values]) if isinstance(part, dict)]
        pairs = [(str(part[old]), str(part.get(new, ""))) for part in parts for old, new in _EDIT_KEYS if old in part]
        contents = self._by_role.get("content", [])

        def edited(text: str) -> str:
            for old, new in pairs:
                # An edit that does not match may still apply loosely; assume the worst of it.
                fits = len(text) + text.count(old) * len(new) <= MAX_MESSAGE_BYTES
                text = text.replace(old, new) if old and old in text and fits else new
            return text

        if pairs and not contents:
            return Change(" ".join(new for _, new in pairs), edited)
        if len(contents) == 1 and not pairs:
            return Change(contents[0], lambda _: contents[0])
        # With several texts, it is not known which of them the tool takes.
        return Change(str(self.values))

    def patched_files(self) -> Iterator[tuple[str, str]]:
        """The deeds and paths in a patch in Codex's format."""
        for value in self.values.values():
            for text in as_list(value):
                if isinstance(text, str):
                    yield from _PATCH_LINE.findall(text)

    def _sort(self, role: Role | None, value: Any, *, top: bool = False) -> None:
        if isinstance(value, dict):
            if role == "content":
                return
            for name, item in value.items():
                self._sort(role_of(name), item)
        elif isinstance(value, list):
            if role == "shell" and top and _is_argv(value):
                value = [shlex.join(value)]
            for item in value:
                self._sort(role, item)
        else:
            self._sort_one(role, value)

    def _sort_one(self, role: Role | None, value: Any) -> None:
        if role == "output" and value in _OUTPUT_FORMATS:
            return
        if role and value is not None and value is not False:
            self._by_role[role].append(text := str(value))
            if role in ("path", "source") and "://" in text:
                self._by_role["remote_path"].append(text)
        elif isinstance(value, str) and value[:5].lower() == "file:":
            self._by_role["url"].append(value)
        elif isinstance(value, str) and _PATH.fullmatch(value):
            self._by_role["loose_path"].append(value)


def _settings_in(arguments: Mapping[str, Any]) -> Iterator[str]:
    """Each argument that is set, at any depth: as its name, and for a text also as `name=value`."""
    waiting: list[Any] = [arguments]
    while waiting:
        value = waiting.pop()
        if isinstance(value, list):
            waiting += value
        elif isinstance(value, Mapping):
            waiting += value.values()
            for name, item in value.items():
                if item:
                    yield snake_case(name)
                if isinstance(item, str):
                    yield f"{snake_case(name)}={item[:20].lower()}"


def _is_argv(value: list[Any]) -> bool:
    """A list is one command's words, unless its first item is a whole command."""
    return bool(value) and all(isinstance(word, str) for word in value) and " " not in value[0].strip()


def _role(name: str, schema: Mapping[str, Any]) -> Role | None:
    """By its name, or else by what the server declares it to hold."""
    named = role_of(name)
    if named not in (None, "query", "content"):
        return named
    description = str(schema.get("description"))
    described = next((role for role, pattern in _DESCRIBED.items() if pattern.match(description)), None)
    return described or named or _FORMATS.get(str(schema.get("format")))
