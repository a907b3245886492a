"""Reads YAML, JSON and plain text as people save them, with errors that name the line."""

import os
from typing import TypeVar

import msgspec

from wardkeep.documents.shapes import conform
from wardkeep.documents.syntax import parse

T = TypeVar("T")


def bundled(beside: str, name: str, shape: type[T]) -> T:
    """A table that ships with Wardkeep, next to the module whose `__file__` is `beside`."""
    with open(os.path.join(os.path.dirname(beside), name), encoding="utf-8") as file:
        document = parse(file.read(), name)
    try:
        return msgspec.convert(document.data, shape)
    except msgspec.ValidationError:
        # Slower, but it takes one value for a list of one, and names the line of a mistake.
        return conform(document, shape)
