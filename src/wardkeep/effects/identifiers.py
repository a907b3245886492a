"""Splits the name of a tool, an argument or a method into words, however it is spelled."""

import re


def words_of(name: str) -> list[str]:
    return [word.lower() for word in re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+", name[:200])]


def snake_case(name: str) -> str:
    """An operator such as MongoDB's `$out` stays as it is."""
    return name if name.startswith("$") else "_".join(words_of(name))
