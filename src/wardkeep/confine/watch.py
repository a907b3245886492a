"""Looks, after a command, at the files that no mount could protect.

A protected path that does not exist has nothing to mount on. Git's config is open to git's own commands, a checkout may
replace a client's settings, and Landlock alone protects nothing in the workspace. A file that would turn the guard off,
or lead a program past confinement, is moved aside, and what was there before is put back. The rest is only reported.
"""

import os
import re
import shutil
from collections.abc import Iterator
from typing import NamedTuple

from wardkeep.confine.plan import Plan
from wardkeep.effects.places import Places
from wardkeep.home import write_whole
from wardkeep.ids import new_id
from wardkeep.machine.disk import DISK
from wardkeep.machine.workspace import common_folder
from wardkeep.protection.settings import disarms

_RUNS_CODE = re.compile(
    r"(?im)^\s*(?:\[[^\]\n]*\]\s*)?((?:hookspath|fsmonitor|sshcommand|editor|pager|askpass|clean|smudge|process|textconv"
    r"|external|command|driver|program|uploadpack|receivepack|gitproxy|path)\s*=.*|[\w-]+\s*=\s*\"?!.*)$"
)


class Finding(NamedTuple):
    path: str
    what: str


class Watch:
    """Made just before the command starts."""

    def __init__(self, plan: Plan, places: Places, targets: list[str]) -> None:
        self._places = places
        self._absent = sorted(plan.absent)
        self._targets = targets
        configs = (f"{common_folder(root)}/config" for root in places.workspace[:1])
        self._configs = {path: _code_in(path) for path in configs if path not in targets}
        files = (file for path in plan.watched for file in self._files_at(path))
        self._settings = {file: DISK.text_of(file) or "" for file in files if "client-config" in places.labels(file)}
        self._watched = plan.watched
        # No mount can hold a link in its place.
        beside = (f"{folder}/{name}" for folder in plan.ajar for name in DISK.names_in(folder))
        self._links = {path: os.readlink(path) for path in beside if os.path.islink(path) and path not in plan.opened}

    def findings(self) -> list[Finding]:
        """Each is given once."""
        found = [self._moved_aside(path) for path in list(self._planted())]
        found += [self._relinked(path) for path, target in self._links.items() if _link_at(path) != target]
        for path, before in self._configs.items():
            self._configs[path] = _code_in(path)
            gained = sorted(self._configs[path] - before)
            found += [Finding(path, f"gained `{line}`, which git will act on outside confinement") for line in gained]
        return found

    def _planted(self) -> Iterator[str]:
        for path in (path for path in self._absent if os.access(path, os.F_OK)):
            yield from (file for file in self._files_at(path) if self._disarms(file) or self._leads_astray(file))
        for path in self._watched:
            yield from filter(self._disarms, self._files_at(path))

    def _files_at(self, path: str) -> list[str]:
        paths = (path, *(f"{path}/{name}" for name in DISK.names_in(path)))
        return [file for file in paths if os.path.isfile(file) and file not in self._targets]

    def _disarms(self, path: str) -> bool:
        if "client-config" not in self._places.labels(path):
            return False
        text = DISK.text_of(path)
        if text is None:
            return path not in self._settings  # What cannot be read may hold anything.
        return disarms(self._settings.get(path, ""), text, text)

    def _leads_astray(self, path: str) -> bool:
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
            if path in self._settings:
                write_whole(path, self._settings[path].encode(), 0o644)
        except OSError as error:
            return Finding(path, f"was written, and could not be moved aside ({error.strerror}); remove it")
        return Finding(path, f"was written so as to reach past confinement, and that was moved to {kept}")


def _link_at(path: str) -> str:
    return os.readlink(path) if os.path.islink(path) else ""


def _code_in(config: str) -> set[str]:
    return {line.strip() for line in _RUNS_CODE.findall(DISK.text_of(config) or "")}
