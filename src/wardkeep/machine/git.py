"""Asks git about a repository without running anything that the repository configures."""

import hashlib
import os
import subprocess
from collections.abc import Iterable
from functools import cached_property

from wardkeep.machine.names import as_text, on_disk

_MAX_PATHSPECS = 200
_MAX_COMMITS = 1000
_SMALL_BYTES = 256 * 1024
# Only a stuck disk should ever reach this; the caller then takes everything for an only copy.
_STUCK_SECONDS = 30
_HARMLESS = {
    "core.fsmonitor": "false",
    "core.hooksPath": os.devnull,
    "core.untrackedCache": "false",
}
LIST_FILTERS = ("config", "-z", "--name-only", "--get-regexp", r"^filter\.")


class GitError(Exception):
    pass


class Repository:
    def __init__(self, root: str, home: str) -> None:
        self.root = root
        self._home = home

    def status(self, pathspecs: Iterable[str] = (), *, ignored: bool = False) -> list[tuple[str, str]]:
        """Each path that is not as committed, after its two letters from `git status --porcelain`."""
        options = ["--untracked-files=all", "--ignore-submodules=all", "--no-renames"]
        options += ["--ignored=matching"] if ignored else []
        entries = self.run("status", "--porcelain", "-z", *options, "--", *pathspecs, settings=self._no_filters)
        return [(entry[:2], f"{self.root}/{entry[3:].rstrip('/')}") for entry in entries.split("\0") if entry]

    def committed(self, paths: list[str]) -> set[str]:
        """The files at or under `paths` whose present content is in a commit."""
        pathspecs = [f":(literal){path}" for path in paths] if len(paths) <= _MAX_PATHSPECS else []
        entries = self.run("ls-files", "-v", "-z", "--", *pathspecs).split("\0")
        # Any tag but H means that git was told not to look at the file, and may have missed a change.
        tracked = {f"{self.root}/{entry[2:]}" for entry in entries if entry.startswith("H ")}
        return tracked and tracked - {path for _, path in self.status(pathspecs)}

    def plainly_committed(self, path: str) -> set[str]:
        """As `committed`, for one path and with no index to read. What a filter must convert counts as changed."""
        if (content := _small_file(path)) is None:
            return self.committed([path])
        listed = self.run("ls-tree", "-z", "HEAD", "--", f":(literal){path}").split()[2:3]
        blobs = [b"blob %d\0%b" % (len(form), form) for form in {content, content.replace(b"\r\n", b"\n")}]
        return {path for blob in blobs for kind in ("sha1", "sha256") if hashlib.new(kind, blob).hexdigest() in listed}

    def ignored(self, paths: list[str]) -> set[str]:
        return set(self.run("check-ignore", "--stdin", "-z", stdin="\0".join(paths), accept=1).split("\0"))

    def stashes(self) -> dict[str, str]:
        """Each stash's commit, by its name."""
        if not self.run("for-each-ref", "refs/stash"):
            return {}
        commits = self.run("rev-list", "--walk-reflogs", "refs/stash", "--").split()
        return {f"stash@{{{index}}}": commit for index, commit in enumerate(commits)}

    def symbolic_ref(self, name: str) -> str:
        """The ref that HEAD, or a remote's HEAD, points to. Empty if it points to none."""
        return self.run("symbolic-ref", "--quiet", name, accept=1).removesuffix("\n")

    def lone_branches(self, names: Iterable[str]) -> dict[str, str]:
        """Those of the branches that hold commits which no other branch, tag or remote does."""
        refs = dict(line.split() for line in self.run("for-each-ref", "--format=%(refname) %(objectname)").splitlines())
        doomed = {ref: refs[ref] for name in names if (ref := f"refs/heads/{name}") in refs}
        others = "".join(f"^{commit}\n" for ref, commit in refs.items() if ref not in doomed and ref != "refs/stash")
        return {
            ref: tip for ref, tip in doomed.items() if self.run("rev-list", "-1", "--stdin", stdin=f"{tip}\n{others}")
        }

    def unpushed(self, revisions: Iterable[str]) -> list[tuple[str, str]]:
        """The path and id of each version of a file that these revisions have and no remote has."""
        options = ("--objects", "--ignore-missing", f"--max-count={_MAX_COMMITS}")
        lines = self.run("rev-list", *options, *revisions, "--not", "--remotes", "--").splitlines()
        return [(f"{self.root}/{path}", blob) for blob, _, path in (line.partition(" ") for line in lines) if path]

    def small_blob(self, blob: str) -> str:
        """Empty for a large one, and for a folder."""
        kind, size = self.run("cat-file", "--batch-check", stdin=blob).split()[-2:]
        return self.run("cat-file", "blob", blob) if kind == "blob" and int(size) <= _SMALL_BYTES else ""

    def has_unpushed_work(self) -> bool:
        return bool(self.stashes() or self.run("rev-list", "-1", "--branches", "HEAD", "--not", "--remotes", "--"))

    def run(self, *arguments: str, stdin: str = "", settings: dict[str, str] | None = None, accept: int = 0) -> str:
        line = map(on_disk, ("-C", self.root, f"--work-tree={self.root}", *arguments))
        output = run_git(line, {"HOME": self._home}, os.fsencode(on_disk(stdin)), settings, accept)
        return as_text(os.fsdecode(output))

    @cached_property
    def _no_filters(self) -> dict[str, str]:
        return without_filters(self.run(*LIST_FILTERS, accept=1))


def run_git(
    arguments: Iterable[str],
    variables: dict[str, str],
    stdin: bytes = b"",
    settings: dict[str, str] | None = None,
    accept: int = 0,
) -> bytes:
    """`accept` is an exit status that is no failure. Raises GitError."""
    # Through the environment, since `-c` cannot name a filter that has "=" in its name.
    config = {**_HARMLESS, **(settings or {})}
    environment = {name: os.environ[name] for name in ("PATH", "SYSTEMROOT") if name in os.environ}
    environment |= {**variables, "GIT_NO_LAZY_FETCH": "1", "GIT_CONFIG_COUNT": str(len(config))}
    # An older git fetches what a partial clone lacks, and a repository's settings can outrank `protocol.allow`.
    environment["GIT_ALLOW_PROTOCOL"] = "none"
    for index, (key, value) in enumerate(config.items()):
        environment |= {f"GIT_CONFIG_KEY_{index}": key, f"GIT_CONFIG_VALUE_{index}": value}
    line = ["git", "--no-optional-locks", *arguments]
    try:
        done = subprocess.run(
            line, input=stdin, env=environment, capture_output=True, timeout=_STUCK_SECONDS, check=False
        )
    except (OSError, ValueError, subprocess.TimeoutExpired) as error:
        raise GitError(str(error)) from error
    if done.returncode not in (0, accept):
        raise GitError(os.fsdecode(done.stderr).strip())
    return done.stdout


def without_filters(listed: str) -> dict[str, str]:
    """The settings that turn off the filters which `LIST_FILTERS` has listed."""
    filters = [key.rpartition(".")[0] for key in listed.split("\0") if key]
    blanks = {"clean": "", "process": "", "required": "false"}
    return {f"{name}.{key}": value for name in filters for key, value in blanks.items()}


def _small_file(path: str) -> bytes | None:
    if not os.path.isfile(on_disk(path)) or os.path.islink(on_disk(path)):
        return None
    try:
        with open(on_disk(path), "rb") as file:
            content = file.read(_SMALL_BYTES + 1)
    except OSError:
        return None
    return content if len(content) <= _SMALL_BYTES else None
