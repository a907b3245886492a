"""`wardkeep status`."""

from collections.abc import Iterator
from typing import Annotated

import msgspec
from typer import Option

from wardkeep.cli import restoring
from wardkeep.cli.context import AsJson, examples, home, new_app, request
from wardkeep.cli.options import Project
from wardkeep.cli.output import Part, say_json, say_table
from wardkeep.daemon.status import read_status
from wardkeep.home import near_home
from wardkeep.ipc import controls
from wardkeep.ipc.status import DaemonStatus
from wardkeep.quantities import counted, spell_duration, spell_size
from wardkeep.views.here import Here, here_and_now
from wardkeep.views.standing import Guarding

app = new_app()

_ABOUT_CONFINEMENT = ("confined", "not held", "full tier", "unconfined")


@app.command(epilog=examples("wardkeep status --json"))
def status(
    forget: Annotated[
        str, Option(metavar="CALL", help="Take a paid resource that you stopped yourself off the list.")
    ] = "",
    project: Project = None,
    as_json: AsJson = False,
) -> None:
    """Say what is guarded, confined and protected here, now; then the daemon, and what is waiting."""
    if forget:
        request(controls.FORGET_RESOURCE, forget)
    report = read_status(home())
    here = here_and_now(home(), restoring.project(project), report)
    if as_json:
        say_json(msgspec.to_builtins(report) | {"profile": here.profile, "here": here})
    else:
        say_table([*opening(here, report), *_rows(report)])


def opening(here: Here, report: DaemonStatus) -> Iterator[tuple[Part, Part]]:
    """`wardkeep` alone says this much too."""
    yield "here", near_home(here.project) or "no project"
    if report.lack_of_room:
        yield ("disk", "bold red"), report.lack_of_room
    yield from _guarded(here.guarding)
    if here.policy_note:
        yield ("profile", "bold red"), here.policy_note
    else:
        yield "profile", here.profile
    if report.locked:
        yield ("locked", "bold red"), "every call is refused until `wardkeep unlock`"
    if report.snoozed:
        yield ("snoozed", "yellow"), f"questions are allowed for another {spell_duration(report.snoozed)}"
    for away in here.away:
        yield ("away", "yellow"), away
    confinement = [note for note in report.notes if note[0] in _ABOUT_CONFINEMENT]
    yield from confinement or [("confined", "nothing")]
    yield ("protected", "" if here.protected else "yellow"), here.protection


def _guarded(guarding: Guarding) -> Iterator[tuple[Part, Part]]:
    if guarding.why_unknown:
        yield ("guarded", "bold red"), guarding.alarms[0]
        return
    if guarding.guards_nothing:
        yield ("guarded", "bold red"), guarding.alarms[0]
    elif guarding.door_in_use:
        yield "guarded", f"no client is wired, but a door that was set up by hand ({guarding.door_in_use}) is in use"
    else:
        yield "guarded", ", ".join([*guarding.guarded, *(f"{title} in part" for title in guarding.partly_guarded)])
    for lapse in guarding.lapses:
        yield ("not guarded", "bold red"), f"{lapse.title}. {lapse.what}; {lapse.fix}"


def _rows(report: DaemonStatus) -> Iterator[tuple[Part, Part]]:
    if report.running:
        yield "daemon", f"running for {spell_duration(report.uptime or 0)} (process {report.pid}, {report.version})"
    else:
        yield "daemon", "not running; the first call starts it"
    yield "state", home().path
    for problem in report.problems:
        yield ("problem", "bold red"), problem
    yield "questions", f"{report.questions} open"
    yield "grants", str(report.grants)
    yield "record", f"{counted(report.events, 'event')}, {spell_size(report.record_bytes)}"
    yield from (note for note in report.notes if note[0] not in _ABOUT_CONFINEMENT)
