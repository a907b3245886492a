"""Edits to JSON text that leave all else alone: comments, order and spacing.

Throughout, `indent` is that of the line on which a value starts, and `step` is one level of the file's indentation.
"""

import json
import re
from typing import Any

from wardkeep.documents.jsontext import Node, parse

_COMMENT_TO_LINE_END = re.compile(r"[ \t]*(?://[^\r\n]*|/\*[^\n]*?\*/[ \t]*(?=\r?\n))")


def rewritten(text: str, value: Any) -> str:
    """`text`, changed as little as it takes to hold `value`."""
    root = parse(text)
    step = _indent_at(text, root.children[0].lead) if root.children else ""
    return text[: root.start] + _changed(text, root, value, "", step or "  ") + text[root.end :]


def _changed(text: str, node: Node, new: Any, indent: str, step: str) -> str:
    """The node's own text, with its children changed, then removed, then added."""
    old = node.value
    if old == new and type(old) is type(new):
        return text[node.start : node.end]
    if type(old) is not type(new) or not isinstance(new, dict | list):
        return _spelled(new, indent, step)
    kept, added = _aligned(node, new)
    pieces, position = [], node.start
    for index, value in kept.items():
        child = node.children[index]
        pieces += [text[position : child.start], _changed(text, child, value, _indent_at(text, child.lead), step)]
        position = child.end
    text = "".join((*pieces, text[position : node.end]))
    for index in reversed(range(len(node.children))):
        if index not in kept:
            text = _without(text, index)
    for index, key, value in added:
        text = _with(text, index, key, value, indent, step)
    return text


def _aligned(node: Node, new: Any) -> tuple[dict[int, Any], list[tuple[int, str | None, Any]]]:
    """The new value of each child that stays, and the position, key and value of each that comes."""
    old = node.value
    if isinstance(new, dict):
        kept = {index: new[child.key] for index, child in enumerate(node.children) if child.key in new}
        return kept, [(index, key, value) for index, (key, value) in enumerate(new.items()) if key not in old]
    if len(old) == len(new):
        return dict(enumerate(new)), []
    kept, added, unused = {}, [], len(old)
    # From the end, since a wrapper's words come before a command's own.
    for index, value in reversed(list(enumerate(new))):
        if value in old[:unused]:
            unused -= old[:unused][::-1].index(value) + 1
            kept[unused] = value
        else:
            added.append((index, None, value))
    return dict(sorted(kept.items())), list(reversed(added))


def _with(text: str, index: int, key: str | None, value: Any, indent: str, step: str) -> str:
    """The text of an object or a list, with one more member, laid out as its first one is."""
    children = parse(text).children
    if not children:
        return _with_first(text, key, value, indent, step)
    first = children[0]
    is_minified = key is not None and text[first.start - 1] == ":"
    space = "" if is_minified else " "
    is_on_lines = "\n" in text[: first.lead]
    if is_on_lines:
        inner = _indent_at(text, first.lead)
        gap, member = f"\n{inner}", _member(key, space, _spelled(value, inner, step))
    else:
        gap, member = space, _member(key, space, _spelled(value))
    if index == 0:
        return f"{text[: first.lead]}{member},{gap}{text[first.lead :]}"

    before = children[min(index, len(children)) - 1]
    end = before.comma or before.end
    # A comment at the end of the line belongs to the member before, so the new one goes after it.
    comment = _COMMENT_TO_LINE_END.match(text, end) if is_on_lines else None
    split = comment.end() if comment else end
    if before.comma:
        return f"{text[:split]}{gap}{member},{text[split:]}"
    return f"{text[:end]},{text[end:split]}{gap}{member}{text[split:]}"


def _with_first(text: str, key: str | None, value: Any, indent: str, step: str) -> str:
    if key is None and not isinstance(value, dict):
        return text[0] + _spelled(value) + text[1:]
    member = _member(key, " ", _spelled(value, indent + step, step))
    return f"{text[:-1].rstrip()}\n{indent}{step}{member}\n{indent}{text[-1]}"


def _member(key: str | None, space: str, spelled: str) -> str:
    return spelled if key is None else f"{_spelled(key)}:{space}{spelled}"


def _without(text: str, index: int) -> str:
    """The text of an object or a list, with one member fewer."""
    children = parse(text).children
    child = children[index]
    head, tail = text[: child.lead], text[child.comma or child.end :]
    if index == 0 and len(children) > 1:
        return head + tail.lstrip()
    if index and not child.comma:  # The one before it is now the last, and loses its comma.
        comma = children[index - 1].comma
        head = head[: comma - 1] + head[comma:]
    # What follows must not be pulled up into a line comment.
    if tail.lstrip(" \t\r").startswith("\n") or "//" not in head.rstrip().rpartition("\n")[2]:
        head = head.rstrip()
    only_brackets_are_left = len(head) == 1 and len(tail.strip()) == 1
    return head + (tail.lstrip() if only_brackets_are_left else tail)


def _spelled(value: Any, indent: str = "", step: str | None = None) -> str:
    flat = isinstance(value, list) and not any(isinstance(item, dict | list) for item in value)
    return json.dumps(value, ensure_ascii=False, indent=None if flat else step).replace("\n", f"\n{indent}")


def _indent_at(text: str, position: int) -> str:
    line = text[text.rfind("\n", 0, position) + 1 : position]
    return line[: len(line) - len(line.lstrip(" \t"))]
