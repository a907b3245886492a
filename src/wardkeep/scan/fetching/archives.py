"""Unpacks zip and tar files within limits. Only plain files come out, and only inside the folder that is given."""

import lzma
import os
import re
import stat
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from functools import partial
from typing import IO, NamedTuple

from wardkeep.errors import InputError
from wardkeep.quantities import spell_size

MAX_DEPTH = 3
"""Archives inside one another, the outermost included."""
MAX_MEMBERS = 50_000
MAX_BYTES = 512 * 2**20
"""This and the members are counted over all the archives of one scan."""

_ZIP = b"PK\x03\x04"
_COMPRESSED = (b"\x1f\x8b", b"BZh", b"\xfd7zXZ")
_UNSUPPORTED = (b"7z\xbc\xaf\x27\x1c", b"Rar!\x1a\x07", b"\x28\xb5\x2f\xfd")
_NAMES = (".whl", ".egg", ".zip", ".tar", ".tgz", ".tar.gz", ".tar.xz", ".tar.bz2", ".mcpb", ".dxt", ".skill", ".vsix")
_COMPRESSED_DATA = re.compile(r"(?i)\.(?:[ct]sv|jsonl?|txt|vcf|fast[aq]|f[aq]|log|xml|bed|nii|svg|npy)\.(?:gz|bz2|xz)$")
_BROKEN = (
    zipfile.BadZipFile, tarfile.TarError, zlib.error, lzma.LZMAError, EOFError, OSError, RuntimeError, ValueError,
)  # fmt: skip


class _Member(NamedTuple):
    name: str
    size: int
    open: Callable[[], IO[bytes] | None] | None
    """None for a link or a device."""


def is_named_archive(path: str) -> bool:
    return path.lower().endswith(_NAMES)


def is_archive(path: str, start: bytes) -> bool:
    """By its first bytes too, since a name proves nothing."""
    if _COMPRESSED_DATA.search(path) and not tarfile.is_tarfile(path):
        return False
    return is_named_archive(path) or start.startswith((_ZIP, *_COMPRESSED, *_UNSUPPORTED)) or start[257:262] == b"ustar"


class Unpacker:
    def __init__(self) -> None:
        self._members = 0
        self._bytes = 0

    def unpack(self, archive: str, folder: str) -> list[str]:
        """Returns what is wrong with each member that it left out. Raises InputError if it cannot go on."""
        try:
            problems = [self._extract(member, folder) for member in _members_of(archive)]
        except _BROKEN as error:
            cause = "it has a password" if "password" in str(error) else "it is damaged, or neither zip nor tar"
            raise InputError(f"an archive that cannot be unpacked: {cause}") from error
        return list(filter(None, problems))

    def _extract(self, member: _Member, folder: str) -> str:
        # Neither format's reader gives more bytes than a member declares, so the limits hold before any is written.
        self._members += 1
        self._bytes += member.size
        if self._members > MAX_MEMBERS or self._bytes > MAX_BYTES:
            raise InputError(f"more than {MAX_MEMBERS:,} files or {spell_size(MAX_BYTES)} once unpacked")
        parts = [part for part in re.split(r"[/\\]", member.name) if part not in ("", ".")]
        if not parts and member.size == 0:
            return ""
        if ".." in parts or not parts or ":" in parts[0] or member.name.startswith(("/", "\\")):
            return f"{member.name} would be unpacked outside its folder"
        path = os.path.join(folder, *parts)
        if member.open is None:
            return f"{member.name} is a link or a device"
        if os.path.lexists(path):
            return f"{member.name} is in it twice"
        os.makedirs(os.path.dirname(path), exist_ok=True)
        with open(path, "xb") as file:
            content = member.open()
            while content and (piece := content.read(2**20)):
                file.write(piece)
        return ""


def _members_of(archive: str) -> Iterator[_Member]:
    if tarfile.is_tarfile(archive):
        with tarfile.open(archive) as tar:
            for entry in tar:
                if not entry.isdir():
                    yield _Member(entry.name, entry.size, partial(tar.extractfile, entry) if entry.isfile() else None)
        return
    with zipfile.ZipFile(archive) as zipped:
        for info in zipped.infolist():
            if not info.filename.endswith("/"):  # `is_dir` fails on an empty name.
                is_link = stat.S_ISLNK(info.external_attr >> 16)
                yield _Member(info.filename, info.file_size, None if is_link else partial(zipped.open, info))
