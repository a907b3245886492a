"""A repository's files: the working tree of one on this machine, or the last commit of one elsewhere.

Nothing is checked out, so none of its hooks, filters, links or submodules come to life.
"""

import os
import posixpath
import re
import stat
import subprocess
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple

from wardkeep.effects.places import Places
from wardkeep.effects.secret_files import is_named_secret
from wardkeep.errors import InputError, UnavailableError
from wardkeep.machine.disk import DISK
from wardkeep.machine.git import GitError, Repository
from wardkeep.machine.names import on_disk
from wardkeep.machine.workspace import git_root, project_root
from wardkeep.privacy.secrets import mask

MAX_FILE_BYTES = 256 * 1024
MAX_READ_BYTES = 256 * 1024 * 1024

_CLONE_SECONDS = 600
_REMOTE = re.compile(r"(?:https?|ssh|git|file)://|[\w.-]+@[\w.-]+:")
_REGULAR_MODES = ("100644", "100755")
_GENERATED = re.compile(
    r"(?:^|/)(?:node_modules|vendor|dist|\.venv)/|\.min\.\w+$|[.-]lock(?:\.json|\.yaml)?$|\.(?:map|svg|sum)$"
)
# These would point git at another repository than the one that is named.
_LOCATING = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_OBJECT_DIRECTORY", "GIT_COMMON_DIR")
# Some repositories are a home's dotfiles, so each is judged as if it were a home.
_AS_A_HOME = Places("/home/user")


class Tree(NamedTuple):
    root: str
    """Empty for a repository that is not on this machine."""
    stamps: dict[str, str]
    """For each file that may be read, a text that changes when the file does."""
    left_out: dict[str, str]
    """Each other path, with the reason."""
    read: Callable[[str], bytes | None]
    """None if the file has gone, or is no longer a plain one."""


class _Entry(NamedTuple):
    path: str
    is_regular: bool
    size: int
    stamp: str


def folder_of(source: str) -> str:
    """The repository's root on this machine; empty for a URL."""
    if _REMOTE.match(source):
        return ""
    path = DISK.real_path(os.path.expanduser(source))
    if not os.path.isdir(path):
        raise InputError(f"{mask(source)}: no such folder; give a git repository's path or URL")
    return project_root(path)


def is_secret_in_repository(path: str) -> bool:
    return is_named_secret(_AS_A_HOME, posixpath.join("/home/user", path))


def tree_of(source: str) -> Tree:
    if root := folder_of(source):
        return _working_tree(root)
    with tempfile.TemporaryDirectory(prefix="wardkeep-", ignore_cleanup_errors=True) as folder:
        return _last_commit(source, folder)


def _working_tree(root: str) -> Tree:
    """What git tracks or would offer to add, as it is on disk now."""
    if not git_root(root):
        raise InputError(f"{mask(root)}: not a git repository; run `git init` there, or name another with --repo")
    try:
        git = Repository(root, os.path.expanduser("~"))
        listed = git.run("ls-files", "-z", "--cached", "--others", "--exclude-standard")
    except GitError as error:
        raise UnavailableError(f"{mask(root)}: git cannot list its files ({error}); check `git status`") from error
    entries = (_entry_on_disk(root, path) for path in set(listed.split("\0")) if path)
    stamps, left_out = _sorted_out([entry for entry in entries if entry])
    return Tree(root, stamps, left_out, partial(_content_on_disk, root))


def _entry_on_disk(root: str, path: str) -> _Entry | None:
    try:
        facts = os.lstat(on_disk(f"{root}/{path}"))
    except OSError:
        return None  # Deleted, and not yet committed.
    stamp = f"{facts.st_size} {facts.st_mtime_ns} {facts.st_ctime_ns}"
    return _Entry(path, stat.S_ISREG(facts.st_mode), facts.st_size, stamp)


def _content_on_disk(root: str, path: str) -> bytes | None:
    whole = f"{root}/{path}"
    if DISK.real_path(whole) != whole:
        return None  # A folder on the way has become a link.
    try:
        with Path(on_disk(whole)).open("rb") as file:
            content = file.read(MAX_FILE_BYTES + 1)
    except OSError:
        return None
    return content if len(content) <= MAX_FILE_BYTES else None


def _last_commit(source: str, folder: str) -> Tree:
    try:
        _git("clone", "--quiet", "--bare", "--depth=1", "--no-local", "--template=", "--", source, folder)
    except InputError as error:
        raise InputError(f"cannot clone {mask(source)}: {error}; check the address, and your access to it") from None
    if not _git("-C", folder, "rev-list", "--all"):
        raise InputError(f"{mask(source)}: no commits; commit the files that the model should see")
    lines = _git("-C", folder, "ls-tree", "-rlz", "HEAD").decode(errors="replace").split("\0")[:-1]
    blobs, left_out = _sorted_out([_entry_in_commit(line) for line in lines])
    batch = _git("-C", folder, "cat-file", "--batch", stdin="\n".join(blobs.values()))
    # Each blob comes as a line of "hash kind size", then that many bytes, then a line feed.
    contents = {}
    place = 0
    for path in blobs:
        start = batch.index(b"\n", place) + 1
        end = start + int(batch[place:start].split()[2])
        contents[path] = batch[start:end]
        place = end + 1
    return Tree("", blobs, left_out, contents.get)


def _entry_in_commit(line: str) -> _Entry:
    details, _, path = line.partition("\t")
    mode, _, blob, size = details.split()
    if mode not in _REGULAR_MODES:
        return _Entry(path, False, 0, blob)
    return _Entry(path, True, int(size), blob)


def _sorted_out(entries: list[_Entry]) -> tuple[dict[str, str], dict[str, str]]:
    """The stamps of those to read, and the reasons for the rest. If room runs out, the deepest are left."""
    stamps = {}
    left_out = {}
    room = MAX_READ_BYTES
    for entry in sorted(entries, key=lambda entry: (entry.path.count("/"), entry.path)):
        if why := _objection(entry, room):
            left_out[entry.path] = why
        else:
            stamps[entry.path] = entry.stamp
            room -= entry.size
    return stamps, left_out


def _objection(entry: _Entry, room: int) -> str:
    if not entry.is_regular:
        return "link"
    if is_secret_in_repository(entry.path):
        return "secret"
    if _GENERATED.search(entry.path):
        return "generated"
    if entry.size > min(MAX_FILE_BYTES, room):
        return "too large"
    return ""


def _git(*arguments: str, stdin: str = "") -> bytes:
    # The user's own settings stay, since they hold the way to a private repository.
    environment = {name: value for name, value in os.environ.items() if name not in _LOCATING}
    environment |= {"GIT_ALLOW_PROTOCOL": "file:git:http:https:ssh", "GIT_NO_LAZY_FETCH": "1"}
    command = ["git", "-c", f"core.hooksPath={os.devnull}", "-c", "safe.bareRepository=all", *arguments]
    try:
        done = subprocess.run(
            command, input=stdin.encode(), env=environment, capture_output=True, timeout=_CLONE_SECONDS, check=False
        )
    except OSError as error:
        raise UnavailableError(f"cannot run git ({error.strerror}); install it") from error
    except subprocess.TimeoutExpired:
        raise InputError(f"git took more than {_CLONE_SECONDS} s") from None
    if done.returncode:
        complaint = done.stderr.decode(errors="replace").strip().partition("\n")[0]
        raise InputError(mask(complaint.removeprefix("fatal: ")))
    return done.stdout
