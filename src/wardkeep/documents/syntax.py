"""YAML text to plain data, remembering each value's line.

It builds from the parser's events, and so can stop an alias bomb or runaway nesting as it goes.
Scalars follow YAML 1.2: `no` and `on` are text.
"""

import re
from collections.abc import Iterator
from typing import Any

import yaml

from wardkeep.errors import InputError, Location

Place = tuple[str | int, ...]

MAX_DEPTH = 32
MAX_VALUES = 500_000

_LOADER = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
_WORDS = {"": None, "~": None, "null": None, "true": True, "false": False}
_INTEGER = re.compile(r"[-+]?(0|[1-9][\d_]{0,30})")
_FLOAT = re.compile(r"[-+]?(\d+\.\d+|\d+(\.\d+)?[eE][-+]?\d{1,2})")
_ODD_SPACES = re.compile("[\u00a0\u2007\u202f\u3000]")
_QUOTE_THE_STAR = 'YAML reads a leading * as an alias; put the value in quotes, like "*.example.com"'


class Document:
    def __init__(self, name: str) -> None:
        self.name = name
        self.data: Any = None
        self.lines: dict[Place, int] = {}

    def location(self, place: Place) -> Location:
        while place and place not in self.lines:
            place = place[:-1]
        return Location(self.name, self.lines.get(place, 1))

    def where(self, place: Place) -> str:
        return str(self.location(place))

    def error(self, place: Place, problem: str) -> InputError:
        return InputError(problem, self.location(place))


def plain_spaces(text: str) -> str:
    """Pasting from a web page or a chat brings spaces that only look like spaces. DOS ends a file with Ctrl-Z."""
    return _ODD_SPACES.sub(" ", text.rstrip("\x1a"))


def parse(text: str, name: str) -> Document:
    text = plain_spaces(text)
    document = Document(name)
    try:
        _Builder(document, yaml.parse(text, _LOADER)).build()
    except yaml.MarkedYAMLError as error:
        raise _explained(error, text, name) from error
    except yaml.YAMLError as error:
        raise InputError("it holds control characters; save it as plain UTF-8 text", Location(name)) from error
    return document


def _explained(error: yaml.MarkedYAMLError, text: str, name: str) -> InputError:
    mark = error.problem_mark or error.context_mark
    lines = text.splitlines() or [""]
    number = min(mark.line if mark else 0, len(lines) - 1)
    if "\t" in lines[number]:
        problem = "a tab, where YAML needs spaces; replace it with spaces"
    elif lines[number].startswith("```"):
        problem = "a Markdown fence; remove the lines that start with ```"
    elif "alias" in (error.context or ""):
        problem = _QUOTE_THE_STAR
    else:
        start = f" {error.context} that starts on line {error.context_mark.line + 1}" if error.context_mark else ""
        problem = f"{error.problem}{start}; check the indentation, brackets and quotes"
    return InputError(problem, Location(name, number + 1))


def _line(event: Any) -> int:
    return int(event.start_mark.line) + 1


class _Builder:
    def __init__(self, document: Document, events: Iterator[Any]) -> None:
        self._document = document
        self._events = events
        self._anchors: dict[str, tuple[Any, int]] = {}
        self._values = 0

    def build(self) -> None:
        for event in self._events:
            if not isinstance(event, yaml.NodeEvent):
                continue
            value = self._value(event, ())
            if value is None:
                continue
            if self._document.data is not None:
                raise self._error(event, "a second document; remove the --- above it")
            self._document.data = value

    def _error(self, event: Any, problem: str) -> InputError:
        return InputError(problem, Location(self._document.name, _line(event)))

    def _value(self, event: Any, place: Place) -> Any:
        self._document.lines.setdefault(place, _line(event))
        if len(place) > MAX_DEPTH or self._values > MAX_VALUES:
            raise self._error(event, f"more than {MAX_DEPTH} levels or {MAX_VALUES:,} values; simplify the file")
        if isinstance(event, yaml.AliasEvent):
            if event.anchor not in self._anchors:
                raise self._error(event, _QUOTE_THE_STAR)
            value, size = self._anchors[event.anchor]
            self._values += size
            return value
        if event.tag:
            raise self._error(event, f"YAML reads {event.tag} as a tag; put the value in quotes")
        before = self._values
        self._values += 1
        if isinstance(event, yaml.ScalarEvent):
            value = self._scalar(event)
        elif isinstance(event, yaml.SequenceStartEvent):
            value = [self._value(item, (*place, index)) for index, item in enumerate(self._members())]
        else:
            value = self._mapping(place)
        if event.anchor:
            self._anchors[event.anchor] = value, self._values - before
        return value

    def _members(self) -> Iterator[Any]:
        while not isinstance(event := next(self._events), yaml.CollectionEndEvent):
            yield event

    def _mapping(self, place: Place) -> dict[str, Any]:
        mapping: dict[str, Any] = {}
        for key in self._members():
            if not isinstance(key, yaml.ScalarEvent):
                raise self._error(key, "a key must be plain text; put it in quotes")
            if key.value in mapping:
                first = self._document.lines[*place, key.value]
                raise self._error(key, f'"{key.value}" is already set on line {first}; merge the two')
            self._document.lines[*place, key.value] = _line(key)
            mapping[key.value] = self._value(next(self._events), (*place, key.value))
        if isinstance(mapping.get("<<"), dict):
            return {**mapping.pop("<<"), **mapping}
        return mapping

    def _scalar(self, event: Any) -> Any:
        text: str = event.value
        if event.style:
            return text
        if text.startswith(("\u201c", "\u2018", "\u201e")):
            raise self._error(event, f'{text} is in curly quotes, which YAML takes as text; use straight ones (")')
        if _INTEGER.fullmatch(text):
            return int(text.replace("_", ""))
        return float(text) if _FLOAT.fullmatch(text) else _WORDS.get(text.lower(), text)
