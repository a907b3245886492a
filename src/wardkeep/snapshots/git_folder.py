"""Git, on one repository, with none of the user's settings and none of the repository's hooks or filters."""

import os

from wardkeep.effects.repositories import git_folder
from wardkeep.machine.disk import DISK
from wardkeep.machine.git import run_git
from wardkeep.machine.names import as_text, on_disk

_NO_SETTINGS = {"GIT_CONFIG_NOSYSTEM": "1", "GIT_CONFIG_GLOBAL": os.devnull, "GIT_NO_REPLACE_OBJECTS": "1"}


class GitFolder:
    """`own` has a worktree's HEAD and index, and `common` the refs and objects that all worktrees share."""

    def __init__(self, own: str, root: str = "") -> None:
        self.own = own
        self.root = root
        shared = (DISK.text_of(as_text(f"{own}/commondir")) or "").strip()
        self.common = os.path.realpath(os.path.join(own, on_disk(shared))) if shared else own

    @classmethod
    def of(cls, root: str) -> "GitFolder":
        return cls(on_disk(git_folder(as_text(root), DISK)), root)

    def run(
        self,
        *arguments: str,
        stdin: bytes = b"",
        accept: int = 0,
        settings: dict[str, str] | None = None,
        borrowing: str = "",
    ) -> bytes:
        """`borrowing` is one more folder to find objects in. Raises GitError."""
        variables = _NO_SETTINGS | {"GIT_DIR": self.own}
        if borrowing:
            quoted = borrowing.replace("\\", "\\\\").replace('"', '\\"')
            variables["GIT_ALTERNATE_OBJECT_DIRECTORIES"] = f'"{quoted}"'
        where = ["-C", self.root, f"--work-tree={self.root}"] if self.root else []
        return run_git([*where, *arguments], variables, stdin, settings, accept)

    def text(self, *arguments: str, accept: int = 0) -> str:
        return os.fsdecode(self.run(*arguments, accept=accept)).removesuffix("\n")

    def commit_of(self, name: str) -> str:
        """Empty if there is none."""
        return self.text("rev-parse", "--quiet", "--verify", name, accept=1)

    def create(self, object_id: str) -> None:
        """Make an empty repository, for objects with ids like this one."""
        options = ["--object-format=sha256"] if len(object_id) == 64 else []
        run_git(["init", "--quiet", "--bare", "--template=", *options, self.own], _NO_SETTINGS)
