"""Looks, after a command, at the files that no mount could protect.

A protected path that does not exist has nothing to mount on. Git's config is open to git's own commands, a checkout may
replace a client's settings, and Landlock alone protects nothing in the workspace. A file that would turn the guard off,
or lead a program past confinement, is moved aside, and what was there before is put back. A line that makes git
run something is commented out, if an unknown program had the config open to it. The rest is only reported.
"""

import os
import re
import shutil
import stat
from collections.abc import Iterator
from typing import NamedTuple

from wardkeep.confine import git
from wardkeep.confine.compiler import Order
from wardkeep.confine.plan import Plan
from wardkeep.home import write_whole
from wardkeep.ids import new_id
from wardkeep.machine.disk import DISK
from wardkeep.machine.workspace import common_folder
from wardkeep.protection.settings import disarms

_MAX_KEPT_BYTES = 16 * 1024 * 1024
_RUNS_CODE = re.compile(
    r"(?im)^\s*(?:\[[^\]\n]*\]\s*)?((?:hookspath|fsmonitor|sshcommand|editor|pager|askpass|clean|smudge|process|textconv"
    r"|external|command|driver|program|uploadpack|receivepack|gitproxy|path|helper|cmd)\s*=.*"
    r"|[\w-]+\s*=\s*\"?!.*)$"
)


class Finding(NamedTuple):
    path: str
    what: str


class Original(NamedTuple):
    text: str
    content: bytes
    mode: int


class Watch:
    """Notes how the files are just before a command starts, so that `findings` can compare afterwards."""

    def __init__(self, plan: Plan, order: Order) -> None:
        places = order.places
        targets = [effect.path for effect in order.effects if effect.kind != "file.read"]
        self._plan = plan
        self._can_mount = order.can_mount
        self._places = places
        self._absent = sorted(plan.absent)
        self._targets = targets
        configs = (f"{common_folder(root)}/config" for root in places.workspace[:1])
        self._exposes_config = bool(plan.strangers) and git.changes_config(order.runs)
        # A yes to one `git config` is no yes to what another program writes there.
        allowed = [path for path in targets if not (self._exposes_config and _only_git_writes(path, order))]
        self._configs = {path: _code_in(path) for path in configs if path not in allowed}
        self._keys_named = git.keys_named(order.runs)
        settings = (file for file in self._watched_files() if "client-config" in places.labels(file))
        self._settings = {file: original for file in settings if (original := _original(file))}
        # No mount can hold a link in its place.
        beside = (f"{folder}/{name}" for folder in plan.ajar for name in DISK.names_in(folder))
        self._links = {path: os.readlink(path) for path in beside if os.path.islink(path) and path not in plan.opened}

    def findings(self) -> list[Finding]:
        """Look, and undo what must not stay. A second look does not report the same thing again."""
        found = [self._moved_aside(path) for path in list(self._planted())]
        found += [self._relinked(path) for path, target in self._links.items() if _link_at(path) != target]
        for path, before in self._configs.items():
            found += [self._gained(path, line) for line in sorted(_code_in(path) - before)]
            self._configs[path] = _code_in(path)
        return found

    def _gained(self, config: str, line: str) -> Finding:
        key = line.partition("=")[0].strip().lower()
        if self._exposes_config and key not in self._keys_named and _comment_out(config, line):
            return Finding(config, f"gained `{line}` while an unknown program ran, and that was commented out")
        return Finding(config, f"gained `{line}`, which git will act on outside confinement")

    def _planted(self) -> Iterator[str]:
        for path in (path for path in self._absent if os.access(path, os.F_OK)):
            yield from (file for file in self._files_at(path) if self._disarms(file) or self._leads_astray(file))
        yield from filter(self._disarms, self._watched_files())

    def _watched_files(self) -> list[str]:
        """A change to a file that the command cannot write is the user's own, made meanwhile."""
        files = (file for path in self._plan.watched for file in self._files_at(path))
        return [file for file in files if not self._is_held(file)]

    def _is_held(self, file: str) -> bool:
        is_behind_link = os.path.realpath(file) != file
        return self._can_mount and not is_behind_link and self._plan.access(file) != "write"

    def _files_at(self, path: str) -> list[str]:
        paths = (path, *(f"{path}/{name}" for name in DISK.names_in(path)))
        return [file for file in paths if os.path.isfile(file) and file not in self._targets]

    def _disarms(self, path: str) -> bool:
        if "client-config" not in self._places.labels(path):
            return False
        text = DISK.text_of(path)
        if text is None:
            return path not in self._settings  # What cannot be read may hold anything.
        before = self._settings[path].text if path in self._settings else ""
        return disarms(before, text, text)

    def _leads_astray(self, path: str) -> bool:
        """Whether a new file would have a program that runs unconfined later take its orders from elsewhere."""
        labels = self._places.labels(path)
        name = os.path.basename(path)
        if name == "config.worktree":
            return bool(_code_in(path))
        # A project's new policy can only tighten. The others lead git, a shell or Gemini CLI to other settings.
        return name in (".git", "commondir", ".env") or ("startup" in labels and "/.git/" not in path)

    def _relinked(self, path: str) -> Finding:
        finding = self._moved_aside(path) if os.path.lexists(path) else Finding(path, "was removed, and is back")
        try:
            os.symlink(self._links[path], path)
        except OSError as error:
            return Finding(path, f"was a link to {self._links[path]}, and cannot be put back ({error.strerror})")
        return finding

    def _moved_aside(self, path: str) -> Finding:
        kept = f"{self._places.protected.state}/planted/{new_id()}-{os.path.basename(path)}"
        try:
            os.makedirs(os.path.dirname(kept), mode=0o700, exist_ok=True)
            shutil.move(path, kept)
            if original := self._settings.get(path):
                _write_with_mode(path, original.content, original.mode)
        except OSError as error:
            return Finding(path, f"was written, and could not be moved aside ({error.strerror}); remove it")
        return Finding(path, f"was written so as to reach past confinement, and that was moved to {kept}")


def _only_git_writes(path: str, order: Order) -> bool:
    writes = (effect for effect in order.effects if effect.path == path and effect.kind != "file.read")
    return all(effect.program == "git" for effect in writes)


def _original(path: str) -> Original | None:
    text = DISK.text_of(path)
    try:
        with open(path, "rb") as file:
            mode = stat.S_IMODE(os.fstat(file.fileno()).st_mode)
            content = file.read(_MAX_KEPT_BYTES + 1)
    except OSError:
        return None
    if len(content) > _MAX_KEPT_BYTES:
        return None
    return Original(text or "", content, mode)


def _write_with_mode(path: str, content: bytes, mode: int) -> None:
    write_whole(path, content)
    os.chmod(path, mode)  # The daemon's umask would narrow it.


def _comment_out(config: str, line: str) -> bool:
    """Put a `#` before a setting in git's config. Returns whether that could be done."""
    original = _original(config)
    if not original:
        return False
    setting = line.encode(errors="surrogateescape")
    start_of_setting = rb"(?m)^([ \t]*(?:\[[^\]\n]*\][ \t]*)?)(?=%s\s*$)" % re.escape(setting)
    content = re.sub(start_of_setting, rb"\1# ", original.content)
    try:
        _write_with_mode(config, content, original.mode)
    except OSError:
        return False
    return line not in _code_in(config)


def _link_at(path: str) -> str:
    return os.readlink(path) if os.path.islink(path) else ""


def _code_in(config: str) -> set[str]:
    return {line.strip() for line in _RUNS_CODE.findall(DISK.text_of(config) or "")}
