"""`wardkeep status`."""

from collections.abc import Iterator
from typing import Annotated

from typer import Option

from wardkeep.cli.context import AsJson, examples, home, new_app, request
from wardkeep.cli.output import Part, say_json, say_table
from wardkeep.daemon.status import read_status
from wardkeep.ipc import controls
from wardkeep.ipc.status import DaemonStatus
from wardkeep.quantities import counted, spell_duration

PANEL = "Daemon"
app = new_app()


@app.command(epilog=examples("wardkeep status --json"))
def status(
    forget: Annotated[
        str, Option(metavar="CALL", help="Take a paid resource that you stopped yourself off the list.")
    ] = "",
    as_json: AsJson = False,
) -> None:
    """Show the daemon, the policy, the switches and what is waiting."""
    if forget:
        request(controls.FORGET_RESOURCE, forget)
    report = read_status(home())
    if as_json:
        say_json(report)
    else:
        say_table(_rows(report))


def _rows(report: DaemonStatus) -> Iterator[tuple[Part, Part]]:
    if report.running:
        yield "daemon", f"running for {spell_duration(report.uptime or 0)} (process {report.pid}, {report.version})"
    else:
        yield "daemon", "not running; the first call starts it"
    yield "state", home().path
    yield "profile", report.profile or "none"
    for problem in report.problems:
        yield ("problem", "bold red"), problem
    if report.locked:
        yield ("locked", "bold red"), "every call is refused until `wardkeep unlock`"
    if report.snoozed:
        yield ("snoozed", "yellow"), f"questions are allowed for another {spell_duration(report.snoozed)}"
    yield "questions", f"{report.questions} open"
    yield "grants", str(report.grants)
    yield "record", counted(report.events, "event")
    yield from report.notes
