"""Whether one file is as the last commit has it.

Every edit asks, and an agent edits the same files again and again. So what git said of a file is kept until HEAD moves.
"""

import hashlib
import os
from functools import lru_cache

from wardkeep.effects.repositories import git_folder
from wardkeep.machine.disk import DISK, file_version
from wardkeep.machine.git import Repository
from wardkeep.machine.names import on_disk
from wardkeep.machine.workspace import common_folder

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


def _version_of_head(root: str) -> tuple[object, ...]:
    """Differs after HEAD has moved. Git keeps a branch in a file of its own, in `packed-refs` or in a reftable."""
    own, common = git_folder(root, DISK), common_folder(root)
    branch = (DISK.text_of(f"{own}/HEAD") or "").removeprefix("ref:").strip()
    paths = [f"{own}/{name}" for name in ("HEAD", "reftable/tables.list")]
    paths += [f"{common}/{name}" for name in (branch, "packed-refs", "reftable/tables.list")]
    return tuple(file_version(on_disk(path)) for path in paths)


def _small_file(path: str) -> bytes | None:
    if not os.path.isfile(on_disk(path)) or os.path.islink(on_disk(path)):
        return None
    try:
        with open(on_disk(path), "rb") as file:
            content = file.read(_SMALL_BYTES + 1)
    except OSError:
        return None
    return content if len(content) <= _SMALL_BYTES else None
