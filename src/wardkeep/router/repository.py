"""A shallow clone that is never checked out, so none of its hooks, filters, links or submodules come to life."""

import os
import posixpath
import re
import subprocess
from typing import NamedTuple

from wardkeep.documents.text import decode_text
from wardkeep.effects.places import Places
from wardkeep.effects.secret_files import is_named_secret
from wardkeep.errors import InputError, UnavailableError
from wardkeep.machine.disk import DISK
from wardkeep.machine.workspace import project_root
from wardkeep.privacy.secrets import mask

MAX_FILE_BYTES = 256 * 1024
MAX_READ_BYTES = 64 * 1024 * 1024

_CLONE_SECONDS = 600
_REMOTE = re.compile(r"(?:https?|ssh|git|file)://|[\w.-]+@[\w.-]+:")
_REGULAR = ("100644", "100755")
_GENERATED = re.compile(
    r"(?:^|/)(?:node_modules|vendor|dist|\.venv)/|\.min\.\w+$|[.-]lock(?:\.json|\.yaml)?$|\.(?:map|svg|sum)$"
)
# These would point git at another repository than the one that is named.
_LOCATING = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_OBJECT_DIRECTORY", "GIT_COMMON_DIR")


class Clone(NamedTuple):
    texts: dict[str, str]
    left_out: dict[str, str]
    """Each other path, with the reason."""


def folder_of(source: str) -> str:
    """The repository's root on this machine; empty for a URL."""
    if _REMOTE.match(source):
        return ""
    path = DISK.real_path(os.path.expanduser(source))
    if not os.path.isdir(path):
        raise InputError(f"{mask(source)}: no such folder; give a git repository's path or URL")
    return project_root(path)


def is_secret_in_repository(path: str) -> bool:
    # Some repositories are a home's dotfiles.
    return is_named_secret(Places("/home/user"), posixpath.join("/home/user", path))


def clone(source: str, folder: str) -> Clone:
    """The last commit's files. `folder` is an empty one, for git's own use."""
    try:
        _git(
            "clone",
            "--quiet",
            "--bare",
            "--depth=1",
            "--no-local",
            "--template=",
            "--",
            folder_of(source) or source,
            folder,
        )
    except InputError as error:
        raise InputError(f"cannot clone {mask(source)}: {error}; check the address, and your access to it") from None
    if not _git("-C", folder, "rev-list", "--all"):
        raise InputError(f"{mask(source)}: no commits; commit the files that the model should see")
    blobs, left_out, room = {}, {}, MAX_READ_BYTES
    entries = _git("-C", folder, "ls-tree", "-rlz", "HEAD").decode(errors="replace").split("\0")[:-1]
    for details, _, path in sorted((entry.partition("\t") for entry in entries), key=lambda entry: entry[2].count("/")):
        mode, _, blob, size = details.split()
        if why := _objection(path, mode, size, room):
            left_out[path] = why
        else:
            blobs[path], room = blob, room - int(size)
    batch, place, texts = _git("-C", folder, "cat-file", "--batch", stdin="\n".join(blobs.values())), 0, {}
    for path in blobs:
        start = batch.index(b"\n", place) + 1
        end = start + int(batch[place:start].split()[2])
        text, place = decode_text(batch[start:end]), end + 1
        if "\0" in text:
            left_out[path] = "binary"
        else:
            texts[path] = text
    return Clone(texts, left_out)


def _objection(path: str, mode: str, size: str, room: int) -> str:
    if mode not in _REGULAR:
        return "link"
    if is_secret_in_repository(path):
        return "secret"
    if _GENERATED.search(path):
        return "generated"
    return "too large" if int(size) > min(MAX_FILE_BYTES, room) else ""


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
        raise InputError(mask(done.stderr.decode(errors="replace").strip().partition("\n")[0].removeprefix("fatal: ")))
    return done.stdout
