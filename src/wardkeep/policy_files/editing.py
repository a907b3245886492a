"""Edits a policy's text, and keeps its comments, quotes and line ends."""

import io
import re
from collections.abc import Iterable
from copy import deepcopy
from typing import Any

import yaml
from ruamel.yaml import YAML
from ruamel.yaml.comments import CommentedMap, CommentedSeq
from ruamel.yaml.error import YAMLError
from ruamel.yaml.scalarstring import SingleQuotedScalarString

from wardkeep.documents.syntax import plain_spaces
from wardkeep.errors import InputError
from wardkeep.policy.source import Source

_FIRST_ITEM = re.compile(r"(?m)^\w+:.*\n(?:\s*#.*\n|\n)*(?P<indent> *)- ")
"""Of a list at the top level. It shows how far the person indents lists."""


def amended(policy: Source, additions: Iterable[tuple[str, dict[str, Any]]], **settings: str) -> str:
    """Each addition is an entry, with the dotted name of the list that it joins, such as `rules.0.unless`.

    The result is a valid policy.
    """
    text = plain_spaces(policy.text).replace("\r\n", "\n")
    editor, out = YAML(), io.StringIO()
    editor.preserve_quotes, editor.width = True, 4096
    editor.brace_single_entry_mapping_in_flow_sequence = True
    first_item = _FIRST_ITEM.search(text)
    offset = len(first_item["indent"]) if first_item else 2
    editor.indent(mapping=2, sequence=offset + 2, offset=offset)
    try:
        document = editor.load(text)
    except YAMLError as error:
        raise InputError(f"{policy.name}: it cannot be edited with its comments kept; simplify its YAML") from error
    if not document:
        # ruamel.yaml drops the comments of a file that has nothing else.
        out.writelines(f"{line}\n" for line in text.splitlines() if line.lstrip().startswith("#"))
        document = CommentedMap(version=1)
    document.update(settings)
    first_lines: dict[str, str] = {}
    for section, entry in additions:
        key = next(iter(entry))
        first_lines.setdefault(section, f"{key}: {entry[key]}")
        _list_named(section, document).append({name: _laid_out(value) for name, value in entry.items()})
    editor.dump(document, out)
    edited = out.getvalue()
    for line in first_lines.values():
        edited = _above_the_gap(edited, line)
    edited = edited.replace("\n", "\r\n" if "\r\n" in policy.text else "\n")
    return Source(edited, policy.name, "personal").text


def lines_of_rules(text: str) -> dict[str, slice]:
    """Where each rule is in `text.splitlines()`, by its id. A rule between braces may share a line, and is left out."""
    found = {}
    for rule in _value_of("rules", yaml.compose(plain_spaces(text), yaml.BaseLoader), []):
        if isinstance(rule, yaml.MappingNode) and not rule.flow_style:
            found[_value_of("id", rule, "")] = slice(rule.start_mark.line, _last_line(rule) + 1)
    return found


def _value_of(key: str, mapping: yaml.Node | None, default: Any) -> Any:
    if not isinstance(mapping, yaml.MappingNode):
        return default
    return next((value.value for name, value in mapping.value if name.value == key), default)


def _last_line(node: yaml.Node) -> int:
    """A block's own end lies past the comments that follow it."""
    if not isinstance(node, yaml.CollectionNode) or node.flow_style:
        return int(node.end_mark.line) if node.end_mark.column else int(node.end_mark.line) - 1
    last = node.value[-1]
    return _last_line(last[1] if isinstance(node, yaml.MappingNode) else last)


def _list_named(section: str, holder: Any) -> list[Any]:
    *outer, key = section.split(".")
    for name in outer:
        if name.isdigit():
            holder = holder[int(name)] if isinstance(holder, list) else holder
        else:
            holder[name] = holder.get(name) or CommentedMap()
            holder = holder[name]
    if not isinstance(entries := holder.get(key) or [], list):
        entries = [entries]
    elif isinstance(entries, CommentedSeq) and entries.anchor.value:
        entries = deepcopy(list(entries))  # Its aliases must not grow with it.
    elif isinstance(entries, CommentedSeq):
        entries.fa.set_block_style()
    holder[key] = entries
    return entries


def _above_the_gap(text: str, first: str) -> str:
    """ruamel.yaml ties the heading of the next section to a list's last entry, and so adds new entries below it."""
    gap = r"^(?:#.*)?\n(?: *(?:#.*)?\n)*"
    added = rf"(?P<indent> *)- {re.escape(first)}\n(?:(?P=indent)[- ] .*\n)*"
    return re.sub(rf"(?m)({gap})({added})(?=.)", r"\2\1", text, count=1)


def _laid_out(value: Any) -> Any:
    is_matches = isinstance(value, list | tuple) and isinstance(value[0], dict)
    return [_on_one_line(match) for match in value] if is_matches else _on_one_line(value)


def _on_one_line(value: Any) -> Any:
    node: CommentedMap | CommentedSeq
    if isinstance(value, dict):
        node = CommentedMap({key: _on_one_line(item) for key, item in value.items()})
    elif isinstance(value, list | tuple):
        node = CommentedSeq([_on_one_line(item) for item in value])
    else:
        # Readers of YAML disagree about a bare ? or : between brackets.
        return SingleQuotedScalarString(value) if isinstance(value, str) and re.search(r"[?:*]", value) else value
    node.fa.set_flow_style()
    return node
