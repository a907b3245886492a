"""Reduces any text to one byte for each character, so that a match's offsets are the text's own.

Accents, full-width forms, other scripts' digits and typographic spaces and dashes become plain ASCII. Letters of other
scripts become bytes above 127. Patterns are folded in the same way, so they can name words in any script.
"""

import codecs
import unicodedata

_PLAIN = dict(zip("ßøØłŁđĐıæÆœ’‘“”„−。、〒°º№", 'soOlLdDiaAo\'\'"""-.,~oo#', strict=True))  # noqa: RUF001
_BY_CLASS = {"Zs": " ", "Cf": " ", "Zl": "\n", "Zp": "\n", "Pd": "-", "Mn": "e"}
# Text often arrives inside JSON. These keep its escapes out of the values beside them.
_ESCAPES = ((b"\\\\", b"//"), (b"\\n", b" \n"), (b"\\r", b" \r"), (b"\\t", b" \t"), (b'\\"', b'""'))


class _Folds(dict[int, str]):
    """A table for `str.translate` that works each character out when it is first met."""

    def __missing__(self, code: int) -> str:
        char = chr(code)
        base, group = unicodedata.normalize("NFKD", char)[0], unicodedata.category(char)
        if char in _PLAIN or group in _BY_CLASS:
            folded = _PLAIN.get(char) or _BY_CLASS[group]
        elif group == "Nd":
            folded = str(unicodedata.decimal(char))
        elif base.isascii() and group != "No":
            folded = base
        elif group.startswith("L"):
            folded = chr(128 + ord(char.lower()[0]) % 128)
        else:
            folded = "?"
        if code < 0x10000:  # Keeping every character that there is would take too much memory.
            self[code] = folded
        return folded


_FOLDS = _Folds()


def _fold_run(error: UnicodeError) -> tuple[bytes, int]:
    assert isinstance(error, UnicodeEncodeError)
    return error.object[error.start : error.end].translate(_FOLDS).encode("latin-1"), error.end


# As an error handler, it costs nothing for the ASCII in between.
codecs.register_error("wardkeep-fold", _fold_run)


def fold_pattern(pattern: str) -> bytes:
    return pattern.encode("ascii", "wardkeep-fold")


def fold(text: str) -> bytes:
    folded = text.encode("ascii", "wardkeep-fold")
    if "\\" in text:
        for escape, plain in _ESCAPES:
            folded = folded.replace(escape, plain)
    return folded
