"""Carries out a plan's steps on files, links and folders. It never follows a link."""

import contextlib
import errno
import os
import stat
from collections import defaultdict
from collections.abc import Callable, Iterator
from typing import IO

from msgspec.structs import replace

from wardkeep.machine.names import as_text
from wardkeep.snapshots import databases
from wardkeep.snapshots.contents import copy_bytes
from wardkeep.snapshots.listing import DROPPED
from wardkeep.snapshots.plan import Look
from wardkeep.snapshots.steps import Step
from wardkeep.snapshots.storage import Storage
from wardkeep.snapshots.store import named
from wardkeep.snapshots.versions import UNSURE, Version, folder_of, leads_elsewhere

_USUAL_FOLDER_MODE = 0o755
_OWNERS = stat.S_IRWXU


class FileRestore:
    """`former_mode` gives the mode that a missing folder last had, if that is known."""

    def __init__(self, storage: Storage, look: Look, former_mode: Callable[[str], int | None]) -> None:
        self._storage = storage
        self._look = look
        self._former_mode = former_mode
        self._modes: dict[str, int] = {}
        """For folders, set last of all, since a read-only one has to be filled first."""
        self._through_sqlite: set[str] = set()
        self.failed: dict[str, str] = {}
        self.kept_folders: list[str] = []
        """Folders that were to be removed, and stay because something else is in them."""

    def run(self, steps: list[Step]) -> None:
        """`steps` are in the order of their paths."""
        for step in steps:
            if step.moved_to:
                self._try(step, self._move_back)
        for step in reversed(steps):
            if step.now.is_there and step.now.kind != step.target.kind and not step.is_moved_away:
                self._try(step, self._remove)
        for step in steps:
            if step.target.kind == "folder":
                self._try(step, self._make_folder)
        self._write_all([step for step in steps if step.target.has_bytes])
        self._set_modes()
        for step in steps:
            if step.path not in self.kept_folders:
                self._try(step, self._verify)

    def _set_modes(self) -> None:
        for folder, mode in sorted(self._modes.items(), reverse=True):
            with contextlib.suppress(OSError):  # Verifying finds it.
                if not os.path.islink(folder):
                    os.chmod(folder, mode)

    def _try(self, step: Step, action: Callable[[Step], object]) -> None:
        if step.path in self.failed:
            return
        try:
            action(step)
        except OSError as error:
            self.failed[step.path] = as_text(error.strerror or str(error))

    def _move_back(self, step: Step) -> None:
        for path in (step.path, step.moved_to):
            self._open_folder(folder_of(path))
        _check_vacant(step.path)
        os.rename(step.moved_to, step.path)
        os.chmod(step.path, step.target.mode)

    def _remove(self, step: Step) -> None:
        self._open_folder(folder_of(step.path))
        if step.now.kind != "folder":
            self._check_unchanged(step)
            if databases.is_database(step.path):
                databases.remove(step.path)  # Its copy holds what its log does.
            else:
                os.unlink(step.path)
            return
        try:
            os.rmdir(step.path)
        except OSError as error:
            if error.errno != errno.ENOTEMPTY:
                raise
            if step.target.is_there:
                raise OSError(
                    "a folder stands there now, with other files in it; move it aside and try again"
                ) from None
            self.kept_folders.append(step.path)
        else:
            self._modes.pop(step.path, None)

    def _make_folder(self, step: Step) -> None:
        self._open_folder(step.path)
        self._modes[step.path] = step.target.mode

    def _write_all(self, steps: list[Step]) -> None:
        by_target: dict[Version, list[Step]] = defaultdict(list)
        for step in steps:
            by_target[step.target].append(step)
        for target, content in self._storage.read(list(by_target)):
            for step in by_target.pop(target):
                content.seek(0)
                self._try(step, lambda step: self._write(step, content))  # noqa: B023 (it is called at once)
        for missing in by_target.values():
            self.failed |= {step.path: DROPPED for step in missing}

    def _write(self, step: Step, content: IO[bytes]) -> None:
        self._open_folder(folder_of(step.path))
        with _draft_beside(step.path) as draft:
            if step.target.kind == "link":
                os.symlink(named(content.read()), draft)
            else:
                _write_file(content, draft, step.target)
            if step.now.kind == step.target.kind:
                self._check_unchanged(step)
            else:
                _check_vacant(step.path)
            self._put_in_place(draft, step)

    def _put_in_place(self, draft: str, step: Step) -> None:
        if (
            step.now.content != step.target.content
            and databases.is_database(draft)
            and databases.is_database(step.path)
        ):
            # A database that is too damaged for SQLite to write to cannot be in use either.
            with contextlib.suppress(databases.DamagedDatabaseError):
                os.chmod(step.path, step.target.mode | stat.S_IWUSR)
                databases.put_back(draft, step.path)
                os.chmod(step.path, step.target.mode)
                self._through_sqlite.add(step.path)
                return
        if step.now.content == step.target.content and step.now.kind == step.target.kind == "file":
            os.chmod(step.path, step.target.mode)
            return
        if databases.is_database(draft) or databases.is_database(step.path):
            databases.remove_sidecars(step.path)  # SQLite would replay them into the wrong file.
        os.replace(draft, step.path)

    def _verify(self, step: Step) -> None:
        if step.path in self._through_sqlite and databases.has_sidecar(step.path):
            is_back = self._has_same_pages(step)
        else:
            # With no stamp to go by, the file is read again.
            is_back = self._look(step.path, replace(step.target, stamp=UNSURE)).is_like(step.target)
        if not is_back:
            raise OSError("it is not as it was; something may be writing to it")

    def _has_same_pages(self, step: Step) -> bool:
        """Compare without the header, whose counters keep changing while the database is in use."""
        with self._storage.contents.draft() as draft:
            databases.copy_whole(step.path, draft)
            with open(draft, "rb") as now:
                return any(
                    databases.digest_of_pages(now) == databases.digest_of_pages(saved)
                    for _, saved in self._storage.read([step.target])
                )

    def _check_unchanged(self, step: Step) -> None:
        if not self._look(step.path, step.now).is_like(step.now):
            raise OSError("it changed just now, after its copy was made; try again")

    def _open_folder(self, folder: str) -> None:
        """See that it is there, is no link and lies below none, and can be written to."""
        if folder in ("", "/") or folder.endswith(":"):
            return
        if not os.path.lexists(folder):
            self._open_folder(folder_of(folder))
            os.mkdir(folder, _OWNERS)
            self._modes[folder] = self._former_mode(folder) or _USUAL_FOLDER_MODE
            return
        if leads_elsewhere(folder):
            raise OSError(f"a link now leads from there to {os.path.realpath(folder)}; remove it and try again")
        mode = os.lstat(folder).st_mode
        if not stat.S_ISDIR(mode):
            raise OSError(f"{folder} is no longer a folder; move it aside and try again")
        if mode & _OWNERS != _OWNERS:
            self._modes.setdefault(folder, stat.S_IMODE(mode))
            os.chmod(folder, mode | _OWNERS)


def _check_vacant(path: str) -> None:
    if os.path.lexists(path):
        raise OSError("something has been put there just now; try again")


@contextlib.contextmanager
def _draft_beside(path: str) -> Iterator[str]:
    draft = f"{folder_of(path)}/.wardkeep-{os.urandom(4).hex()}"
    try:
        yield draft
    finally:
        databases.remove(draft)


def _write_file(content: IO[bytes], path: str, version: Version) -> None:
    with open(path, "xb") as file:
        digest, _ = copy_bytes(content, file)
    if digest != version.content:
        raise OSError("the saved copy is damaged")
    os.chmod(path, version.mode)
