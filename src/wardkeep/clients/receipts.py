"""Writes clients' files, and keeps what it takes to give each one back."""

import contextlib
import hashlib
import os
import stat
import sys
import time

import msgspec
from msgspec import Struct

from wardkeep.clients.config import read_bytes
from wardkeep.documents.versions import refuse_newer
from wardkeep.errors import InputError, UnavailableError
from wardkeep.home import Home, write_whole
from wardkeep.record.events import timestamp

FORMAT_VERSION = 1


class Receipt(Struct, kw_only=True):
    """What `init` did to one file. It has nothing to do with a ledger's receipts."""

    client: str
    keys: tuple[str, ...] = ()
    """Where the file keeps its servers."""
    personal: bool = True
    """False for a project's file."""
    ours: bool = False
    """The whole file is Wardkeep's."""
    backup: str = ""
    """The copy from before Wardkeep's entries; none if there was no file."""
    written: str = ""
    """The hash of what `init` left there. It shows whether the file has been edited since."""
    folders: list[str] = []
    """Made for this file, innermost first."""
    added: list[tuple[str, ...]] = []
    """Settings that nothing marks as ours."""


class _Stored(Struct):
    version: int
    files: dict[str, Receipt]
    since: str = ""


def path_in(home: Home) -> str:
    return home.file("wired.json")


def digest(content: bytes | None) -> str:
    return hashlib.sha256(content or b"").hexdigest()


class Receipts:
    def __init__(self, home: Home) -> None:
        self._home = home
        self.path = path_in(home)
        try:
            content = read_bytes(self.path) or b""
            refuse_newer(self.path, content, FORMAT_VERSION, InputError)
            stored = msgspec.json.decode(content, type=_Stored) if content else _Stored(FORMAT_VERSION, {})
        except msgspec.MsgspecError as error:
            raise InputError(f"{self.path}: damaged ({error}); move it aside and try again") from error
        self.files = stored.files
        self.since = stored.since if stored.files else ""
        """When the first of them was wired."""

    def original(self, receipt: Receipt) -> bytes | None:
        return read_bytes(self._home.file("backups", receipt.backup)) if receipt.backup else None

    def write(self, path: str, receipt: Receipt, original: bytes | None, content: bytes) -> None:
        """The receipt comes first, so that a crash leaves no change without one."""
        receipt.written = digest(content)
        receipt.backup = "" if original is None else f"{digest(original)[:12]}-{os.path.basename(path)}"
        folder = os.path.dirname(path)
        while not os.path.lexists(folder):
            receipt.folders.append(folder)
            folder = os.path.dirname(folder)
        self.files[path] = receipt
        self.since = self.since or timestamp(time.time())
        self._save(receipt.backup, original)
        _replace(path, content)

    def give_back(self, path: str, content: bytes | None) -> None:
        """Write the content, or remove the file for None, and drop its receipt."""
        if content != read_bytes(path):
            _replace(path, content)
        if receipt := self.files.pop(path, None):
            with contextlib.suppress(OSError):  # A folder that holds something else by now stays.
                for folder in receipt.folders:
                    os.rmdir(folder)
            self._save()

    def _save(self, backup: str = "", original: bytes | None = None) -> None:
        stored = msgspec.json.encode(_Stored(FORMAT_VERSION, self.files, self.since))
        self._home.create()
        try:
            if original is not None:
                write_whole(self._home.file("backups", backup), original)
            write_whole(self.path, msgspec.json.format(stored))
        except OSError as error:
            raise self._home.unusable(error) from error


def _replace(path: str, content: bytes | None) -> None:
    """A link into a dotfiles repository stays a link, and a file keeps its mode and owner."""
    real = os.path.realpath(path)
    try:
        before = os.stat(real) if os.path.exists(real) else None
        if before and not before.st_mode & stat.S_IWUSR:
            raise PermissionError(0, "it is read-only")
        if content is None:
            os.unlink(real)
            return
        write_whole(real, content)
        if before:
            os.chmod(real, stat.S_IMODE(before.st_mode))
        if sys.platform != "win32" and before and before.st_uid != os.stat(real).st_uid:
            os.chown(real, before.st_uid, before.st_gid)
    except OSError as error:
        raise UnavailableError(
            f"{path}: cannot change it ({error.strerror}); make it writable and try again"
        ) from error
