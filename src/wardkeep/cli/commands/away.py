"""`wardkeep away`."""

from typing import Annotated

from typer import Argument, Option

from wardkeep.approvals.away import Away, Cap, Leaving, current_absences, length_of_absence
from wardkeep.cli.context import AsJson, examples, home, new_app, request
from wardkeep.cli.options import Project
from wardkeep.cli.output import local_time, remark, say, say_json
from wardkeep.errors import InputError
from wardkeep.ipc import controls
from wardkeep.record.events import timestamp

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
        absences = current_absences(home())
        _show(absences, as_json)
        if not (absences or as_json):
            remark("Not away.")
        return
    from wardkeep.cli import restoring  # Slow, and `--help` does not need it.

    folder = None if everywhere else restoring.project(project)
    if duration == "off":
        _come_back(folder, as_json)
    else:
        _leave(duration, folder, None if cap is None else Cap.read(cap), as_json)


def _leave(duration: str, project: str | None, cap: Cap | None, as_json: bool) -> None:
    length = length_of_absence(duration)
    if project == "":
        raise InputError("that folder is no project; run this in one, or give --all")
    former_caps = [one.cap for one in current_absences(home()) if one.project == project and one.cap]
    started = request(controls.GO_AWAY, Leaving(seconds=length, project=project, cap=cap))
    if as_json:
        _show([started], as_json)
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
    _show(current_absences(home()), as_json)


def _show(absences: list[Away], as_json: bool) -> None:
    for one in absences:
        if as_json:
            since, until = timestamp(one.since), timestamp(one.since + one.seconds)
            say_json({"project": one.project, "since": since, "until": until, "cap": one.cap, "spent": one.spent})
        else:
            say(f"Away: {one}.")
