"""Text files as editors really save them: UTF-8, UTF-16 or UTF-32 with its mark, or the Windows code page."""

import logging
from typing import NamedTuple

# Latin-1 reads any bytes, and writes the same ones back.
_WITHOUT_A_MARK = ["utf-8", "windows-1252", "latin-1"]

logging.getLogger("bs4.dammit").setLevel(logging.ERROR)  # It warns of replaced characters in every empty file.


class TextFile(NamedTuple):
    text: str
    encoding: str
    mark: bytes

    def encode(self, text: str) -> bytes:
        """Other text, saved as this was. What the encoding lacks becomes an escape, as JSON and TOML write one."""
        return self.mark + text.encode(self.encoding, "backslashreplace")


def read_text(content: bytes) -> TextFile:
    from bs4.dammit import UnicodeDammit  # Slow to import, and a command with no file to read should not wait for it.

    decoded = UnicodeDammit(content, user_encodings=_WITHOUT_A_MARK)
    mark = content[: len(content) - len(decoded.markup)]
    return TextFile(decoded.unicode_markup or "", decoded.original_encoding or "utf-8", mark)


def decode_text(content: bytes) -> str:
    return read_text(content).text
