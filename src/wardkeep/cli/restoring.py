"""What `changes`, `undo` and `rewind` share: naming a scope, and showing a restore."""

import os
from collections.abc import Sequence

from wardkeep.cli.options import chosen_project
from wardkeep.cli.output import Part, say
from wardkeep.cli.timespec import moment
from wardkeep.errors import InputError
from wardkeep.globs import is_within
from wardkeep.home import near_home
from wardkeep.machine.disk import DISK, slashed
from wardkeep.machine.names import as_text
from wardkeep.record.events import seconds_of
from wardkeep.snapshots.reports import Restoration
from wardkeep.views.projects import project_at

_MOST_SHOWN = 200


def project(name: str | None = None) -> str:
    """The one that `--project` names, else the one that the person is in. In the home folder there is none."""
    return chosen_project(name) or project_at(_here())


def located(paths: Sequence[str]) -> tuple[str, ...]:
    """Each path as an absolute one. A link stands for itself, and not for what it leads to."""
    if "" in paths:  # As an unset variable leaves it. It must not stand for this whole folder.
        raise InputError("a path is empty; name a file or a folder, or leave it out")
    parts = (os.path.split(os.path.abspath(_expanded(path))) for path in paths)
    return tuple(as_text(slashed(os.path.join(os.path.realpath(folder), name))) for folder, name in parts)


def _expanded(path: str) -> str:
    """The report's lines write the home folder as `~`, and not every shell expands that."""
    return path if os.path.lexists(path) else os.path.expanduser(path)


def seconds_at(text: str) -> float | None:
    return seconds_of(moment(text)) if text else None


def near(path: str) -> str:
    """Relative to the current folder if it lies there, and otherwise with `~` for the home folder."""
    here = _here()
    if path != here and is_within(path, here) and here not in ("/", os.path.expanduser("~")):
        return path.removeprefix(f"{here}/")
    return near_home(path)


def show(report: Restoration) -> None:
    """Print what a restore did or, for a dry run, would do."""
    restored, removed, failed = (
        ("restore ", "remove  ", "cannot  ") if report.dry_run else ("restored", "removed ", "failed  ")
    )
    _each((restored, "green"), report.restored)
    _each((removed, "yellow"), report.removed)
    for name, why in report.failed.items():
        say((failed, "bold red"), f" {near_home(name)}: {why}")
    _each(("left    ", "dim"), report.left, ": changed by someone else")
    if not (report.restored or report.removed or report.failed):
        say("Nothing of the agent's is left to take back." if report.left else "Everything is already as it was.")
    for note in report.notes:
        say(note)
    if report.lasting:
        say(("Not taken back:", "bold"))
    for effect in report.lasting:
        doubt = "" if effect.ran == "yes" else ", which was not seen to run"
        say(f"  {effect.kind}  {effect.target}  ", (f"call {effect.call}{doubt}", "dim"))
    if report.reverse:
        say(f"What stood there is saved: `wardkeep undo {report.reverse}` brings it back.")


def _each(label: Part, names: Sequence[str], ending: str = "") -> None:
    for name in names[:_MOST_SHOWN]:
        say(label, f" {near_home(name)}{ending}")
    if names[_MOST_SHOWN:]:
        say(label, f" {len(names) - _MOST_SHOWN:,} more, which --json lists")


def _here() -> str:
    try:
        return DISK.real_path(as_text(os.getcwd()))
    except FileNotFoundError:
        return os.environ.get("PWD", "/")  # The very folder may be what was deleted.
