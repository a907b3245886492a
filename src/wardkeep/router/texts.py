"""A file's text as a model may be shown it: with no secret in it."""

import re
from typing import NamedTuple

from wardkeep.documents.text import decode_text
from wardkeep.privacy.redaction import chosen, find
from wardkeep.privacy.rule import Span
from wardkeep.privacy.secrets import MASK
from wardkeep.router.repository import Tree

_LINE = re.compile(r"[^\n]*\n|[^\n]+")


class FileText(NamedTuple):
    text: str = ""
    left_out: str = ""
    """Why there is no text, if there is none."""
    has_secret: bool = False
    """The text has masks in their place."""


def text_of(tree: Tree, path: str) -> FileText:
    content = tree.read(path)
    if content is None:
        return FileText(left_out="unreadable")
    text = decode_text(content)
    if "\0" in text:
        return FileText(left_out="binary")
    if find(path, chosen("secret")):
        return FileText(left_out="secret")
    secrets = find(text, chosen("secret"))
    return FileText(_masked(text, secrets), has_secret=bool(secrets))


def _masked(text: str, secrets: list[Span]) -> str:
    """Most are samples in tests and manuals, whose other lines may hold the answer. Each line keeps its number."""
    pieces = []
    done = 0
    for span in secrets:
        pieces += [text[done : span.start], MASK, "\n" * text.count("\n", span.start, span.end)]
        done = span.end
    return "".join([*pieces, text[done:]])


def lines_of(text: str) -> list[str]:
    """With their endings. Only a line feed ends one, as git and tree-sitter count."""
    return _LINE.findall(text)
