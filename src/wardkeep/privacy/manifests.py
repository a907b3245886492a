"""Finds the values in a Kubernetes Secret. There every one is secret, whatever its name."""

import re
from collections.abc import Iterator

_KIND = re.compile(rb"""kind["']{0,2}: ?["']{0,2}Secret(?:List)?["']{0,2}(?![^\s,}])""")
_YAML_KIND = re.compile(rb"""(?:[ -]*|.*")kind: ["']{0,2}(\w+)""")
_YAML_DATA = re.compile(rb"[ -]*(?:data|stringData): *(?:\r?$|(\{[^{].*\}))")
_YAML_FLOW_VALUE = re.compile(rb""": +["']*([^\s"',}]+)""")
_YAML_VALUE = re.compile(
    rb""" *(?:["']{0,2}[\w.-]+["']{0,2}: +)?["']{0,2}([^\s"'](?:[^"]|"(?![",}\]]|\s*$))*(?<![\s']))"""
)
# A tool that shows a file puts a number before each line, and a diff puts a plus.
_YAML_LINE = re.compile(rb"(?: *\d+ ?[\t?]|\+)?([^\n]*)\n?")
# Python prints the same with single quotes. A value may be JSON itself, one level deep.
_JSON_PART = re.compile(
    rb"""(?P<data>["'](?:data|stringData)["']+\s*:\s*\{(?:[^{}]|\{[^{}]*+\})*+\})"""
    rb"""|["']kind["']+\s*:\s*["']+(?P<kind>\w+)|(?P<open>\{)|(?P<close>\})"""
)
_JSON_VALUE = re.compile(rb"""["']\s*:\s*["']{1,2}(\{[^{}]*\}|[^"']+)""")
_NO_VALUE = re.compile(rb"[|>][+-]?$|#|\$[{(]|\{\{|<.*>$|ENC\[|[\w.-]+:$|\[[A-Z_]+_\d+\]$")


def secret_values(data: bytes) -> Iterator[tuple[int, int]]:
    """The start and end of each, in YAML or JSON. `data` is folded text."""
    if b"Secret" not in data or not _KIND.search(data):
        return
    for start, end in (*_in_yaml(data), *_in_json(data)):
        if not _NO_VALUE.match(data, start, end):
            yield start, end


class _Object:
    """Its `kind` may come before its `data` or after."""

    def __init__(self, indent: int = 0) -> None:
        self.indent = indent
        self.kind = b""
        self.values: list[tuple[int, int]] = []


def _in_yaml(data: bytes) -> list[tuple[int, int]]:
    every: list[_Object] = []
    around: list[_Object] = []
    holder: _Object | None = None
    for line in _YAML_LINE.finditer(data):
        text = line[1]
        if not text.strip() or text.lstrip().startswith(b"#"):
            continue
        spaces, indent = len(text) - len(text.lstrip(b" ")), len(text) - len(text.lstrip(b" -"))
        if holder and spaces > holder.indent:
            if value := _YAML_VALUE.match(data, *line.span(1)):
                holder.values.append(value.span(1))
            continue
        # A dash begins another item of a list, or another document.
        deepest_kept = min(indent, spaces)
        while around and (around[-1].indent > deepest_kept or text.startswith(b"---")):
            around.pop()
        if not around or around[-1].indent < indent:
            around.append(_Object(indent))
            every.append(around[-1])
        opening = _YAML_DATA.match(data, *line.span(1))
        holder = around[-1] if opening else None
        if opening and opening[1]:
            around[-1].values += [value.span(1) for value in _YAML_FLOW_VALUE.finditer(data, *opening.span(1))]
        if kind := _YAML_KIND.match(text):
            around[-1].kind = kind[1]
    return _of_secrets(every)


def _in_json(data: bytes) -> list[tuple[int, int]]:
    around = [_Object()]
    every = list(around)
    for part in _JSON_PART.finditer(data):
        if part["open"]:
            around.append(_Object())
            every.append(around[-1])
        elif part["close"] and len(around) > 1:
            around.pop()
        elif part["kind"]:
            around[-1].kind = part["kind"]
        elif part["data"]:
            around[-1].values += [value.span(1) for value in _JSON_VALUE.finditer(data, *part.span())]
    return _of_secrets(every)


def _of_secrets(objects: list[_Object]) -> list[tuple[int, int]]:
    """The items of a SecretList name no kind of their own."""
    is_list = any(one.kind == b"SecretList" for one in objects)
    kinds = (b"Secret", b"") if is_list else (b"Secret",)
    return [value for one in objects if one.kind in kinds for value in one.values]
