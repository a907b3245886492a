"""Reads from a line's programs what they need beyond the workspace."""

import os
import re
import shutil
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

from wardkeep.confine.table import Need, table
from wardkeep.effects.analyser import Run

_SYSTEM_FOLDERS = ("/usr/", "/bin/", "/sbin/", "/opt/homebrew/")


class Wanted(NamedTuple):
    run: Run
    need: Need


class Needs(NamedTuple):
    wanted: list[Wanted]
    strangers: list[str]
    """Programs that could do anything. What one program of a line can see, they can see too."""
    running_other_code: list[str]
    """The strangers, and the known programs that run hooks or scripts."""

    @property
    def met(self) -> list[Wanted]:
        """The needs that are granted. A line with a stranger in it gets no credentials."""
        return [one for one in self.wanted if not (self.strangers and one.need.takes_trust)]

    @property
    def withheld(self) -> list[str]:
        """The programs whose needs are not met."""
        met = self.met
        return list(dict.fromkeys(one.run.name for one in self.wanted if one not in met))


def needs_of(runs: Sequence[Run], git_settings: str) -> Needs:
    wanted, strangers, with_hooks = [], [], []
    for run in runs:
        line = " ".join((run.name, *run.subcommands_first))
        needs = [need for pattern, need in _patterns() if pattern.match(line)]
        wanted += [Wanted(run, need) for need in needs if re.search(need.if_git_config, git_settings)]
        is_known = bool(needs) or run.name in _plain()
        if not is_known or _is_hijacked(run):
            strangers.append(run.name)
        elif run.name == "git" or any(map(_runs_scripts, needs)):
            with_hooks.append(run.name)
    return Needs(wanted, list(dict.fromkeys(strangers)), [*strangers, *with_hooks])


def prefix_of(run: Run, search_path: str) -> str:
    """The folder above the one that holds the program: a virtual environment, say. Empty if it is not found."""
    program = run.argv[0]
    if "/" in program:
        program = os.path.join(run.cwd, program)
    found = shutil.which(program, path=search_path)
    return os.path.dirname(os.path.dirname(os.path.normpath(found))) if found else ""


def _runs_scripts(need: Need) -> bool:
    return bool(need.shows or need.writes or need.installs or need.makes)


def _is_hijacked(run: Run) -> bool:
    """Whether other code may run under the program's name."""
    program = run.argv[0]
    if "/" in program and not os.path.normpath(program).startswith(_SYSTEM_FOLDERS):
        return True
    return any(map(_hijacks().search, (*run.argv[1:], *run.assignments)))


@cache
def _patterns() -> list[tuple[re.Pattern[str], Need]]:
    return [(re.compile(f"(?:{need.command})(?: |$)"), need) for need in table().needs]


@cache
def _plain() -> frozenset[str]:
    return frozenset(table().plain.split())


@cache
def _hijacks() -> re.Pattern[str]:
    return re.compile(table().hijacks, re.VERBOSE)
