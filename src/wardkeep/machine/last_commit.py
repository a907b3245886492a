"""Whether one file is as the last commit has it.

Every edit asks, and an agent edits the same files again and again. So what git said of a file is kept until HEAD moves.
A wrong yes would let an only copy go unasked, so in any doubt git is asked again.
"""

import hashlib
import os
from functools import lru_cache

from wardkeep.effects.repositories import git_folder
from wardkeep.machine.disk import DISK, file_version
from wardkeep.machine.git import Repository
from wardkeep.machine.names import on_disk
from wardkeep.machine.workspace import common_folder_of

_SMALL_BYTES = 256 * 1024
_MAX_KEPT = 1024


def plainly_committed(root: str, path: str, home: str) -> set[str]:
    """As `Repository.committed`, with no index to read for a small file. What a filter converts counts as changed."""
    if (content := _small_file(path)) is None:
        return Repository(root, home).committed([path])
    committed_id = _committed_id(root, path, home, _version_of_head(root))
    for form in (content, content.replace(b"\r\n", b"\n")):
        blob = b"blob %d\0%b" % (len(form), form)
        if committed_id in (hashlib.new(kind, blob).hexdigest() for kind in ("sha1", "sha256")):
            return {path}
    return set()


@lru_cache(maxsize=_MAX_KEPT)
def _committed_id(root: str, path: str, home: str, _head: object) -> str:
    return Repository(root, home).id_in_head(path)


def _version_of_head(root: str) -> object:
    """Differs after HEAD has moved. Git keeps a branch in a file of its own, in `packed-refs` or in a reftable."""
    own = git_folder(root, DISK)
    common = common_folder_of(own)
    paths = [f"{own}/HEAD", f"{own}/reftable/tables.list", f"{common}/packed-refs", f"{common}/reftable/tables.list"]
    if branch := _ref_named_in(f"{own}/HEAD"):
        if not branch.startswith("refs/heads/") or _ref_named_in(f"{common}/{branch}"):
            return object()  # It leads on elsewhere, so git is asked each time.
        paths.append(f"{common}/{branch}")
    return tuple(file_version(on_disk(path)) for path in paths)


def _ref_named_in(path: str) -> str:
    """Empty unless the file is a symbolic ref."""
    text = DISK.text_of(path) or ""
    return text.removeprefix("ref:").strip() if text.startswith("ref:") else ""


def _small_file(path: str) -> bytes | None:
    if not os.path.isfile(on_disk(path)) or os.path.islink(on_disk(path)):
        return None
    try:
        with open(on_disk(path), "rb") as file:
            content = file.read(_SMALL_BYTES + 1)
    except OSError:
        return None
    return content if len(content) <= _SMALL_BYTES else None
