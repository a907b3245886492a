"""`wardkeep doctor`."""

import os
from typing import TYPE_CHECKING, Annotated

from typer import Exit, Option

from wardkeep.approvals.call_line import call_line
from wardkeep.cli.context import AsJson, examples, new_app
from wardkeep.cli.enrolled import ledger_problem
from wardkeep.cli.options import Project, chosen_project
from wardkeep.cli.output import local_time, say, say_json, say_table
from wardkeep.cli.progress import progress
from wardkeep.cli.timespec import moment
from wardkeep.cli.wiring import Clients, show_health, wiring_here
from wardkeep.errors import InputError
from wardkeep.quantities import counted

if TYPE_CHECKING:
    from wardkeep.clients.wiring import Wiring

app = new_app()

_CALLS_SHOWN = 50


@app.command(epilog=examples("wardkeep doctor --coverage --since 2d"))
def doctor(
    client: Clients = None,
    coverage: Annotated[
        bool, Option("--coverage", help="List the calls in clients' transcripts that never reached the gate.")
    ] = False,
    since: Annotated[str, Option(metavar="TIME", help="For --coverage. By default, since the first `init`.")] = "",
    project: Project = None,
    as_json: AsJson = False,
) -> None:
    """Say what is guarded in each client, what is not, and how to fix it.

    Exits 1 if there is something to fix, or if a call bypassed the gate.
    """
    from wardkeep.client_table import clients_named

    if since and not coverage:
        raise InputError("--since is for --coverage; add that, or leave it out")
    folder = chosen_project(project)
    wiring, names = wiring_here(folder=folder), clients_named(client or [])
    if coverage:
        raise Exit(not _covered(wiring, names, moment(since), folder, as_json))
    raise Exit(not _healthy(wiring, names, folder, as_json))


def _healthy(wiring: "Wiring", names: list[str], project: str, as_json: bool) -> bool:
    from wardkeep.clients import health
    from wardkeep.ledger.enrolment import is_passing
    from wardkeep.ledger.team import trial_problem
    from wardkeep.machine.git_health import git_problem
    from wardkeep.policy_files.loading import own_policy_in_force
    from wardkeep.record.room import lack_of_room
    from wardkeep.views import standing
    from wardkeep.views.projects import project_at

    own_policy_in_force(wiring.home)  # A bad one is an error here, even where its last good version stands in.
    here = project or project_at(os.getcwd())
    policy = standing.policy_in(wiring.home, here)
    warnings = list(filter(None, (standing.observing_note(policy), standing.switch_note(wiring.home))))
    warnings += [f"Away: {away}." for away in standing.absences_in(wiring.home, here)]
    ledger = ledger_problem()
    if ledger:
        warnings.append(f"The team's ledger: {ledger}.")
    if trial := trial_problem(wiring.home):
        warnings.append(f"The team's ledger: {trial}.")
    if is_full := lack_of_room(wiring.home):
        warnings.insert(0, is_full)
    if git_trouble := git_problem(wiring.home, project or os.getcwd()):
        warnings.append(git_trouble)
    with progress("Testing", "clients") as track:
        reports = [health.tested(wiring, name) for name in track(names or wiring.site.present())]
    if as_json:
        say_json({"profile": policy.profile, "warnings": warnings, "clients": reports})
    else:
        for warning in warnings:
            say((warning, "bold yellow"))
        for report in reports:
            show_health(report, limits=True, is_enforced=policy.is_enforced)
        if not reports:
            say("No client's settings were found, so nothing is guarded; see `wardkeep init --help`.")
    if is_full or trial or not is_passing(ledger):
        return False
    return bool(reports) and not any(report.fixes for report in reports)


def _covered(wiring: "Wiring", names: list[str], since: str, project: str, as_json: bool) -> bool:
    from wardkeep.clients import coverage, transcripts
    from wardkeep.record.log import Filter, Log
    from wardkeep.views.projects import is_in_project

    since = since or wiring.receipts.since
    with progress("Reading", "transcripts") as track:
        found = list(transcripts.read(track(transcripts.find(wiring.site, since=since)), since))
    found = [one for one in found if one.calls and (not names or one.calls[0].client in names)]
    found = [one for one in found if is_in_project(one.folder, project)]
    with Log(wiring.home) as reader:
        result = coverage.compare(found, reader.calls(Filter(since=since)), since)
    if as_json:
        say_json(result)
        return not result.bypassed
    say_table(
        (
            local_time(call.time),
            call.client,
            os.path.basename(call.cwd),
            call_line(call.server, call.tool, call.arguments),
        )
        for call in result.bypassed[-_CALLS_SHOWN:]
    )
    period = f" since {local_time(since)}" if since else ""
    say(f"{len(result.bypassed):,} of {counted(result.calls, 'call')} in transcripts{period} bypassed the gate.")
    if result.bypassed:
        say("Restart clients that began before `init`, and run `wardkeep doctor` in the projects named.")
    return not result.bypassed
