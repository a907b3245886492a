"""Reads one large JSON object a member at a time, however it is spaced, holding only the value at hand."""

import json
import re
from collections.abc import Iterator
from typing import Any, TextIO

_READ_CHARACTERS = 64 * 1024
_MAX_VALUE_CHARACTERS = 256 * 1024 * 1024
_LONGEST_TOKEN = 32
_SPACE = re.compile(r"[ \t\r\n]*")


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    # Otherwise a person could read one value while the other is the one that was checked.
    if len(members := dict(pairs)) != len(pairs):
        raise ValueError("a key appears twice")
    return members


_decode = json.JSONDecoder(object_pairs_hook=_without_repeats).raw_decode


class JsonStream:
    """Raises ValueError where the text is not JSON."""

    def __init__(self, file: TextIO) -> None:
        self._file = file
        self._text = ""
        self._at = 0

    def keys(self) -> Iterator[str]:
        """After each, take its value with `value` or `items`."""
        seen = set()
        for _ in self._members("{", "}"):
            key = self.value()
            if not isinstance(key, str):
                raise ValueError("a key is not text")
            if key in seen:
                raise ValueError("a key appears twice")
            seen.add(key)
            self._take(":")
            yield key
        if self._peek():
            raise ValueError("more text follows its end")

    def items(self) -> Iterator[Any]:
        return (self.value() for _ in self._members("[", "]"))

    def value(self) -> Any:
        self._peek()
        while True:
            try:
                value, end = _decode(self._text, self._at)
            except json.JSONDecodeError as error:
                # An error near the end of what has been read may only mean that the rest has yet to come.
                left = 0 if error.msg.startswith("Unterminated") else len(self._text) - error.pos
                if left > _LONGEST_TOKEN or not self._read_more():
                    raise ValueError(error.msg.lower() if left else "it is cut short") from error
            except RecursionError as error:
                raise ValueError("it nests too deeply") from error
            else:
                # A number near the end may go on, even after a cut in its `.5` or `e+5`.
                if end + len("e+") < len(self._text) or not self._read_more():
                    self._at = end
                    return value

    def _members(self, opening: str, closing: str) -> Iterator[None]:
        """Pauses before each member of an object or an array, for the caller to read it."""
        self._take(opening)
        if self._peek() == closing:
            self._take(closing)
            return
        yield
        while self._take("," + closing) == ",":
            yield

    def _take(self, wanted: str) -> str:
        """The next character, which must be one of `wanted`."""
        if not (found := self._peek()) or found not in wanted:
            raise ValueError(f"expecting {' or '.join(wanted)}" if found else "it is cut short")
        self._at += 1
        return found

    def _peek(self) -> str:
        """The next character that is not a space. Empty at the end."""
        while True:
            self._at = _SPACE.match(self._text, self._at).end()  # type: ignore[union-attr]
            if self._at < len(self._text) or not self._read_more():
                return self._text[self._at : self._at + 1]

    def _read_more(self) -> bool:
        held = len(self._text) - self._at
        if held > _MAX_VALUE_CHARACTERS:
            raise ValueError("a value is too large")
        # Doubling keeps the retries on one large value linear.
        if more := self._file.read(max(_READ_CHARACTERS, held)):
            self._text = self._text[self._at :] + more
            self._at = 0
        return bool(more)
