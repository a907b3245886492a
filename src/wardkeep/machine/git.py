"""Asks git about a repository without running anything that the repository configures."""

import hashlib
import os
import re
import subprocess
from collections.abc import Iterable
from contextlib import suppress
from functools import cache, cached_property

from wardkeep.machine.abandonment import stop_if_abandoned
from wardkeep.machine.names import as_text, on_disk

OLDEST = (2, 31)
"""An older git ignores the settings that keep a repository's own programs from running, so it is never used."""
_MAX_PATHSPECS = 20
_MAX_LFS_BYTES = 512 * 1024 * 1024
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
    @property
    def reason(self) -> str:
        """The first line of what git said."""
        return as_text(str(self)).partition("\n")[0].removeprefix("fatal: ")


class Repository:
    def __init__(self, root: str, home: str) -> None:
        self.root = root
        self._home = home

    def status(self, pathspecs: Iterable[str] = (), *, ignored: bool = False) -> list[tuple[str, str]]:
        """Each path that is not as committed, after its two letters from `git status --porcelain`."""
        options = ["--untracked-files=all", "--ignore-submodules=all", "--no-renames"]
        if ignored:
            options.append("--ignored=matching")
        entries = self.run("status", "--porcelain", "-z", *options, "--", *pathspecs, settings=self._no_filters)
        found = [(entry[:2], f"{self.root}/{entry[3:].rstrip('/')}") for entry in entries.split("\0") if entry]
        unchanged = self._unchanged_in_lfs([path for letters, path in found if letters == " M"])
        return [(letters, path) for letters, path in found if path not in unchanged]

    def _unchanged_in_lfs(self, paths: list[str]) -> set[str]:
        """With filters off, git compares a large file with its pointer. The pointer names the content's hash."""
        if not paths or "filter.lfs.clean" not in self._no_filters:
            return set()
        options = ("--cached", "-z", "--no-color", "--no-line-number", "--no-column", "--no-recurse-submodules", "-E")
        listed = self.run("grep", *options, "^oid sha256:[0-9a-f]{64}$", "--", ":(attr:filter=lfs)", accept=1)
        hashes = {f"{self.root}/{name}": oid for name, oid in re.findall(r"(?s)(.*?)\0oid sha256:(\w+)\n", listed)}
        unchanged, bytes_left = set(), _MAX_LFS_BYTES
        for path in filter(hashes.__contains__, paths):
            with suppress(OSError):
                bytes_left -= os.lstat(on_disk(path)).st_size
                if bytes_left >= 0 and _sha256(path) == hashes[path]:
                    unchanged.add(path)
        return unchanged

    def committed(self, paths: list[str]) -> set[str]:
        """The files at or under `paths` whose present content is in a commit."""
        pathspecs = _covering(paths)
        entries = self.run("ls-files", "-v", "-z", "--", *pathspecs).split("\0")
        # Any tag but H means that git was told not to look at the file, and may have missed a change.
        tracked = {f"{self.root}/{entry[2:]}" for entry in entries if entry.startswith("H ")}
        if not tracked:
            return set()
        return tracked - {path for _, path in self.status(pathspecs)}

    def id_in_head(self, path: str) -> str:
        """Empty if the last commit has no such file, or there is no commit yet."""
        try:
            listed = self.run("ls-tree", "-z", "HEAD", "--", f":(literal){path}").split()
        except GitError:
            if self.run("rev-parse", "--verify", "--quiet", "HEAD", accept=1):
                raise
            return ""
        return listed[2] if listed else ""  # After the mode and the type.

    def ignored(self, paths: list[str]) -> set[str]:
        return set(self.run("check-ignore", "--stdin", "-z", stdin="\0".join(paths), accept=1).split("\0"))

    def ignored_under(self, paths: list[str]) -> set[str]:
        """The ignored files and folders at or under `paths`. A folder stands for all that is in it."""
        return {path for letters, path in self.status(_covering(paths), ignored=True) if letters == "!!"}

    def is_switched_on(self, setting: str) -> bool:
        return self.run("config", "--type=bool", "--get", setting, accept=1) == "true\n"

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
        refs = dict(line.split(" ") for line in self._lines("for-each-ref", "--format=%(refname) %(objectname)"))
        doomed = {ref: refs[ref] for name in names if (ref := f"refs/heads/{name}") in refs}
        others = "".join(f"^{commit}\n" for ref, commit in refs.items() if ref not in doomed and ref != "refs/stash")
        return {
            ref: tip for ref, tip in doomed.items() if self.run("rev-list", "-1", "--stdin", stdin=f"{tip}\n{others}")
        }

    def unpushed(self, revisions: Iterable[str]) -> list[tuple[str, str]]:
        """The path and id of each version of a file that these revisions have and no remote has."""
        options = ("--objects", "--ignore-missing", f"--max-count={_MAX_COMMITS}")
        lines = self._lines("rev-list", *options, *revisions, "--not", "--remotes", "--")
        objects = (line.partition(" ") for line in lines)
        return [(f"{self.root}/{path}", blob) for blob, _, path in objects if path]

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

    def _lines(self, *arguments: str) -> list[str]:
        """A name may hold what Python takes for a space or the end of a line, and git does not."""
        return self.run(*arguments).split("\n")[:-1]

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
    stop_if_abandoned()
    require_git()
    # Through the environment, since `-c` cannot name a filter that has "=" in its name.
    config = {**_HARMLESS, **(settings or {})}
    environment = _locating_variables()
    environment |= {**variables, "GIT_NO_LAZY_FETCH": "1", "GIT_CONFIG_COUNT": str(len(config))}
    # An older git fetches what a partial clone lacks, and a repository's settings can outrank `protocol.allow`.
    environment["GIT_ALLOW_PROTOCOL"] = "none"
    for index, (key, value) in enumerate(config.items()):
        environment |= {f"GIT_CONFIG_KEY_{index}": key, f"GIT_CONFIG_VALUE_{index}": value}
    return _run(["--no-optional-locks", *arguments], environment, stdin, accept)


def require_git() -> None:
    """Raises GitError, with the remedy, unless there is a git that is new enough."""
    _check_version(os.environ.get("PATH", ""))


@cache
def _check_version(_path: str) -> None:
    """Only a success is remembered, and only for that PATH."""
    said = _run(["--version"], _locating_variables()).decode(errors="replace").strip()
    if tuple(map(int, re.findall(r"\d+", said)[:2])) < OLDEST:
        raise GitError(f"{said} is too old; install git {OLDEST[0]}.{OLDEST[1]} or later")


def _locating_variables() -> dict[str, str]:
    return {name: os.environ[name] for name in ("PATH", "SYSTEMROOT") if name in os.environ}


def _run(arguments: list[str], environment: dict[str, str], stdin: bytes = b"", accept: int = 0) -> bytes:
    try:
        done = subprocess.run(
            ["git", *arguments], input=stdin, env=environment, capture_output=True, timeout=_STUCK_SECONDS, check=False
        )
    except FileNotFoundError as error:
        raise GitError("git is not on Wardkeep's PATH; install it, then run `wardkeep stop` in a terminal") from error
    except (OSError, ValueError, subprocess.TimeoutExpired) as error:
        raise GitError(str(error)) from error
    if done.returncode not in (0, accept):
        raise GitError(os.fsdecode(done.stderr).strip())
    return done.stdout


def _covering(paths: list[str]) -> list[str]:
    """git holds every pathspec against every file, so many give way to none, which stands for the whole tree."""
    return [f":(literal){path}" for path in paths] if len(paths) <= _MAX_PATHSPECS else []


def _sha256(path: str) -> str:
    if not os.path.isfile(on_disk(path)):
        return ""
    with open(on_disk(path), "rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def without_filters(listed: str) -> dict[str, str]:
    """The settings that turn off the filters which `LIST_FILTERS` has listed."""
    filters = [key.rpartition(".")[0] for key in listed.split("\0") if key]
    blanks = {"clean": "", "process": "", "required": "false"}
    return {f"{name}.{key}": value for name in filters for key, value in blanks.items()}
