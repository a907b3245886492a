"""`wardkeep away`."""

import contextlib
import os
from typing import Annotated

from typer import Argument, Option

from wardkeep.approvals.away import LONGEST_SECONDS, Absences, Away, Cap, Leaving
from wardkeep.cli.context import AsJson, examples, home, new_app, request
from wardkeep.cli.options import Project, chosen_project
from wardkeep.cli.output import local_time, remark, say, say_json
from wardkeep.errors import InputError
from wardkeep.ipc import controls
from wardkeep.quantities import seconds, spell_duration
from wardkeep.record.events import timestamp
from wardkeep.store import Store

app = new_app()


@app.command(epilog=examples("wardkeep away 8h", "wardkeep away 8h --all --cap 20usd", "wardkeep away off"))
def away(
    duration: Annotated[
        str, Argument(metavar="DURATION", help='How long; "off" ends it. With none, show what holds now.')
    ] = "",
    everywhere: Annotated[bool, Option("--all", help="For every project, and not only this one.")] = False,
    project: Project = None,
    cap: Annotated[str | None, Option(metavar="AMOUNT", help="Let calls spend this much in all, and no more.")] = None,
    as_json: AsJson = False,
) -> None:
    """Leave agents to work unattended. What undo can take back runs; the rest is kept as questions."""
    if everywhere and project:
        raise InputError("choose one of --all and --project")
    if cap and duration in ("", "off"):
        raise InputError("a cap goes with a duration, as in `wardkeep away 8h --cap 20`")
    if not duration:
        _show(_current(), as_json, "Not away.")
    elif duration == "off":
        _come_back(None if everywhere else _project(project), as_json)
    else:
        _leave(duration, None if everywhere else _project(project), None if cap is None else Cap.read(cap), as_json)


def _leave(duration: str, project: str | None, cap: Cap | None, as_json: bool) -> None:
    length = seconds(duration)
    if not 0 < length <= LONGEST_SECONDS:
        raise InputError(f"away lasts from a moment up to {spell_duration(LONGEST_SECONDS)}; `away off` ends it")
    if project == "":
        raise InputError("that folder is no project; run this in one, or give --all")
    former_caps = [one.cap for one in _current() if one.project == project and one.cap]
    started = request(controls.GO_AWAY, Leaving(seconds=length, project=project, cap=cap))
    if as_json:
        _show([started], as_json, "")
        return
    say(f"Away from {started.where} until {local_time(started.since + started.seconds)}.")
    say("What undo can take back runs. Anything else that would be asked about is refused, and kept as a question.")
    if cap:
        say(f"Calls that state their cost can spend {cap} in all.")
    elif former_caps:
        say(f"Your earlier cap of {former_caps[0]} has ended; to have one, run this again with --cap.")


def _come_back(project: str | None, as_json: bool) -> None:
    ended = request(controls.COME_BACK, project or None)
    if not as_json:
        say(f"Back in {' and '.join(one.where for one in ended)}." if ended else "You were not away here.")
    _show(_current(), as_json, "")


def _show(absences: list[Away], as_json: bool, if_none: str) -> None:
    for one in absences:
        if as_json:
            since, until = timestamp(one.since), timestamp(one.since + one.seconds)
            say_json({"project": one.project, "since": since, "until": until, "cap": one.cap, "spent": one.spent})
        else:
            say(f"Away: {one}.")
    if if_none and not absences and not as_json:
        remark(if_none)


def _current() -> list[Away]:
    with contextlib.closing(Store(home().state, write=False)) as store:
        return Absences(store).current()


def _project(name: str | None) -> str:
    """Empty where there is none, as in the home folder."""
    from wardkeep.views.projects import project_at  # Slow, and `--help` does not need it.

    return chosen_project(name) or project_at(os.getcwd())
