"""Recognises a value that was seen before, however it is now written, without keeping it."""

import base64
import binascii
import hashlib
import re
import string
import zlib
from collections.abc import Callable, Iterator
from functools import lru_cache
from typing import Any
from urllib.parse import unquote_to_bytes

import re2
from msgspec import Struct

MIN_LENGTH = 8

_LETTERS = string.ascii_lowercase.encode()
_NOT_PLAIN = bytes(set(range(256)) - set((string.ascii_letters + string.digits).encode()))
_ROT13 = bytes.maketrans(_LETTERS, _LETTERS[13:] + _LETTERS[:13])
_URL_SAFE = bytes.maketrans(b"-_", b"+/")
_ESCAPE = re.compile(rb"(?:\\x|\\u00|&#x)([0-9a-fA-F]{2});?|&#(\d{2,3});|\\[nrt]")
_HALVES = {"0": "acegikmoqsuwy02468", "1": "bdfhjlnprtvxz13579"}
_OUTLINED = 10
_DEPTH = 2
_MAX_INFLATED = 1024 * 1024


class SecretHash(Struct, frozen=True, omit_defaults=True):
    digest: str
    length: int
    anchor: str
    """Its last two characters, so that only the places where those occur need hashing."""
    outline: str = ""
    """For each of a few characters before those, the half of the alphabet that it is in. It narrows the places down."""

    @classmethod
    def of(cls, value: bytes, salt: str) -> "SecretHash":
        """`value` must have been through `plain`."""
        text = value.decode()
        outline = "".join("0" if char in _HALVES["0"] else "1" for char in text[:-2][-_OUTLINED:])
        return cls(_digest(value, salt), len(value), text[-2:], outline)


def occurring_in(text: bytes, hashes: frozenset[SecretHash], salt: str) -> set[str]:
    """The digests of the secrets that occur in the text. It is searched once for all of them."""
    if not hashes:
        return set()
    endings, by_anchor = _search_for(hashes)
    text = b" " * _OUTLINED + text
    found = set()
    match = endings.search(text)
    while match:
        end = match.end()
        for length, digests in by_anchor[text[end - 2 : end]].items():
            if end >= length and (digest := _digest(text[end - length : end], salt)) in digests:
                found.add(digest)
        match = endings.search(text, match.start() + 1)
    return found


@lru_cache(maxsize=16)
def _search_for(hashes: frozenset[SecretHash]) -> tuple[Any, dict[bytes, dict[int, set[str]]]]:
    """A pattern for the places where one may end, and their digests by anchor and length."""
    by_anchor: dict[bytes, dict[int, set[str]]] = {}
    endings = set()
    for one in hashes:
        by_anchor.setdefault(one.anchor.encode(), {}).setdefault(one.length, set()).add(one.digest)
        halves = "".join(f"[{_HALVES[half]}]" for half in one.outline)
        # All are of one length, so that no match hides another that starts at the same place.
        endings.add("." * (_OUTLINED - len(one.outline)) + halves + one.anchor)
    options = re2.Options()
    options.encoding, options.max_mem = re2.Options.Encoding.LATIN1, 64 << 20
    return re2.compile("|".join(sorted(endings)).encode(), options), by_anchor


def plain(text: bytes) -> bytes:
    """Letters and digits alone, so that case and whatever is put between them make no difference."""
    return text.translate(None, _NOT_PLAIN).lower()


def readings(text: str) -> list[bytes]:
    """All that the text could say: as it stands, decoded, reversed and rotated. Each reading is `plain`."""
    layer = [text.encode(errors="replace")]
    found = list(layer)
    for _ in range(_DEPTH):
        layer = [decoded for data in layer for decoded in _decodings(data) if decoded and decoded != data]
        found += layer
    return [form for data in map(plain, found) if data for form in (data, data[::-1], data.translate(_ROT13))]


def _digest(value: bytes, salt: str) -> str:
    return hashlib.blake2b(value, digest_size=12, key=salt.encode()[:64]).hexdigest()


def _from_base64(run: bytes) -> bytes:
    return base64.b64decode(run + b"A" * (-len(run) % 4))


def _from_base32(run: bytes) -> bytes:
    return base64.b32decode(run + b"A" * (-len(run) % 8), casefold=True)


def _from_hex(run: bytes) -> bytes:
    return binascii.unhexlify(run[: len(run) // 2 * 2])


# A run of an alphabet, what may break it up, how many characters make a group, and the decoder.
_ENCODINGS: list[tuple[re.Pattern[bytes], bytes, int, Callable[[bytes], bytes]]] = [
    (re.compile(rb"[\w+/-]{11}[\w+/\r\n-]*"), b"\r\n", 4, _from_base64),
    (re.compile(rb"[A-Z2-7]{13}[A-Z2-7.\r\n]*|[a-z2-7]{24}[a-z2-7.\r\n]*"), b".\r\n", 8, _from_base32),
    (re.compile(rb"(?:[0-9a-fA-F][ :.\r\n-]?){16,}+"), b" :.\r\n-", 2, _from_hex),
]


def _decodings(data: bytes) -> Iterator[bytes]:
    if b"%" in data:
        yield unquote_to_bytes(data)
    yield _ESCAPE.sub(_unescaped, data)
    for pattern, breaks, group, decode in _ENCODINGS:
        runs = [run.translate(None, breaks).translate(_URL_SAFE) for run in pattern.findall(data)]
        if not runs:
            continue
        # A run may begin with characters that are no part of the encoding, such as a URL's path.
        for skipped in range(group):
            yield b"\0".join(_inflated(decode(run[skipped:])) for run in runs)


def _unescaped(escape: re.Match[bytes]) -> bytes:
    hexadecimal, decimal = escape.groups()
    if hexadecimal:
        return bytes([int(hexadecimal, 16)])
    return bytes([int(decimal) % 256]) if decimal else b" "


def _inflated(data: bytes) -> bytes:
    start = 0 if data[:2] in (b"x\x9c", b"x\xda", b"x\x01") else data.find(b"\x1f\x8b\x08")
    try:
        limit = min(_MAX_INFLATED, 20 * len(data))
        return data if start < 0 else data + zlib.decompressobj(zlib.MAX_WBITS | 32).decompress(data[start:], limit)
    except zlib.error:
        return data
