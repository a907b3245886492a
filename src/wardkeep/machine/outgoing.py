"""The text that a push would newly hand to its remote."""

from collections.abc import Iterator
from typing import NamedTuple

from wardkeep.machine.disk import DISK
from wardkeep.machine.git import Repository
from wardkeep.machine.pushes import yet_to_be_committed
from wardkeep.model import Push

_MAX_COMMITS = 200
_MAX_FILES = 500
# With these, git runs no program of the repository's, and no setting changes what it prints.
_PLAIN_PATCH = (
    "--patch", "--unified=0", "--no-ext-diff", "--no-textconv", "--no-color", "--no-show-signature", "--no-notes",
    "--src-prefix=a/", "--dst-prefix=b/", "--ignore-submodules",
)  # fmt: skip


class Step(NamedTuple):
    """What one commit does."""

    added: dict[str, str]
    """By the path within the repository."""
    removed: str


def steps_pushed(push: Push, home: str) -> Iterator[Step]:
    """Oldest first, and last what the same call would commit. Raises GitError."""
    git = Repository(push.root, home)
    options = ("--format=%x00", "--reverse", "--ignore-missing", f"--max-count={_MAX_COMMITS}", *_PLAIN_PATCH)
    yield from map(_step_in, git.run("log", *options, *push.revisions, "--not", "--remotes", "--").split("\0"))
    for path in list(yet_to_be_committed(git, push))[:_MAX_FILES]:
        name = path.removeprefix(f"{push.root}/")
        yield Step({name: DISK.text_of(path) or ""}, _as_committed(git, name))


def _as_committed(git: Repository, name: str) -> str:
    blob = git.run("rev-parse", "--verify", "--quiet", f"HEAD:{name}", accept=1).strip()
    return git.small_blob(blob) if blob else ""


def _step_in(patch: str) -> Step:
    added: dict[str, str] = {}
    removed: list[str] = []
    for change in patch.split("\ndiff --git ")[1:]:
        heading, _, hunks = change.partition("\n@@")
        lines = hunks.split("\n")
        name = heading.rpartition("\n+++ ")[2].strip('"\t').removeprefix("b/")
        added[name] = "\n".join(line[1:] for line in lines if line.startswith("+"))
        removed += (line[1:] for line in lines if line.startswith("-"))
    return Step(added, "\n".join(removed))
