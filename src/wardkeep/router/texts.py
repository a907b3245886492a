"""A file's text, if it is one that a model may be shown."""

import re
from typing import NamedTuple

from wardkeep.documents.text import decode_text
from wardkeep.privacy.redaction import chosen, find
from wardkeep.router.repository import Tree

_LINE = re.compile(r"[^\n]*\n|[^\n]+")


class FileText(NamedTuple):
    text: str = ""
    left_out: str = ""
    """Why there is no text, if there is none."""


def text_of(tree: Tree, path: str) -> FileText:
    content = tree.read(path)
    if content is None:
        return FileText(left_out="unreadable")
    text = decode_text(content)
    if "\0" in text:
        return FileText(left_out="binary")
    if find(f"{path}\n{text}", chosen("secret")):
        return FileText(left_out="secret")
    return FileText(text)


def lines_of(text: str) -> list[str]:
    """With their endings. Only a line feed ends one, as git and tree-sitter count."""
    return _LINE.findall(text)
