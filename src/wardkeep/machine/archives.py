"""Lists what a zip or tar file holds. Nothing is unpacked."""

import bz2
import gzip
import io
import lzma
import os
import re
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import islice

MAX_BYTES = 32 * 1024 * 1024
MAX_MEMBERS = 5000
_MAX_NAME = 4096

_OPENERS: dict[bytes, Callable[[str], io.BufferedIOBase]] = {
    b"\x1f\x8b\x08": gzip.GzipFile,
    b"BZh": bz2.BZ2File,
    b"\xfd7z": lzma.LZMAFile,
}
_DAMAGE = (
    OSError,
    ValueError,
    OverflowError,
    EOFError,
    RuntimeError,
    lzma.LZMAError,
    tarfile.TarError,
    zipfile.BadZipFile,
    zlib.error,
)


def members_of(path: str) -> list[str]:
    """The names of its files and links, as far as the limits and any damage allow."""
    if not os.path.isfile(path):  # Opening a pipe or a device could block.
        return []
    names: list[str] = []
    with suppress(*_DAMAGE):
        names.extend(islice(_members(path), MAX_MEMBERS))
    return names


def _members(path: str) -> Iterator[str]:
    with open(path, "rb") as file:
        magic = file.read(3)
    if magic != b"PK\3":
        with _OPENERS[magic](path) if magic in _OPENERS else open(path, "rb") as stream:
            yield from _in_tar(stream)
    elif os.path.getsize(path) <= MAX_BYTES:
        with zipfile.ZipFile(path) as zipped:
            yield from (name for name in zipped.namelist() if not name.endswith("/"))


def _in_tar(stream: io.BufferedIOBase) -> Iterator[str]:
    """tarfile's own walk trusts sizes, and before Python 3.11.10 takes quadratic time over a pax header."""
    start, long_name = 0, b""
    while stream.tell() <= start < MAX_BYTES:
        stream.seek(start)
        header = tarfile.TarInfo.frombuf(stream.read(tarfile.BLOCKSIZE), "utf-8", "surrogateescape")
        size = 0 if header.isdir() or header.issym() or header.islnk() else header.size
        start += tarfile.BLOCKSIZE + size + -size % tarfile.BLOCKSIZE
        if header.type in (tarfile.GNUTYPE_LONGNAME, tarfile.XHDTYPE):
            text = stream.read(max(0, min(size, _MAX_NAME)))
            if header.type == tarfile.GNUTYPE_LONGNAME:
                long_name = text.partition(b"\0")[0]
            elif named := re.search(rb"(?m)^\d+ path=(.*)", text):
                long_name = named[1]
        elif header.type not in (tarfile.GNUTYPE_LONGLINK, tarfile.XGLTYPE):
            if not header.isdir():
                yield long_name.decode(errors="surrogateescape") or header.name
            long_name = b""
