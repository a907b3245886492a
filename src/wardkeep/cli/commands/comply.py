"""`wardkeep comply`."""

import os
import time
from typing import TYPE_CHECKING, Annotated

from typer import Exit, Option

from wardkeep.cli.consent import Yes, confirm
from wardkeep.cli.context import AsJson, examples, home, new_app
from wardkeep.cli.options import Project, chosen_project
from wardkeep.cli.output import diff_line, remark, say, say_json, say_table
from wardkeep.cli.progress import progress
from wardkeep.cli.timespec import moment
from wardkeep.errors import InputError
from wardkeep.model import ApproverKind
from wardkeep.quantities import counted

if TYPE_CHECKING:
    from collections.abc import Iterator

    from wardkeep.comply.period import Period
    from wardkeep.comply.review import Finding, Review

app = new_app()

_FRAMEWORKS = "hipaa, gdpr, sox, soc2, iso27001, pci-dss, dora, mifid2 or eu-ai-act."
_STYLES = {"pass": "green", "gap": "bold red", "outside": "dim"}
_REMEDIES: dict[ApproverKind | None, str] = {
    "grant": "A grant answers the question; `wardkeep grants revoke ID` takes it back.",
    "snooze": "Questions are snoozed; `wardkeep snooze off` ends that.",
}


@app.command(epilog=examples("wardkeep comply --framework hipaa --report hipaa.html"))
def comply(
    framework: Annotated[str, Option(metavar="NAME", help=_FRAMEWORKS, show_default=False)],
    fix: Annotated[bool, Option("--fix", help="Show a policy change that closes the gaps, and offer it.")] = False,
    yes: Yes = False,
    report: Annotated[str | None, Option(metavar="FILE.html", help="Write a page for an auditor.")] = None,
    anchor: Annotated[
        str | None, Option(metavar="ANCHOR", help="An anchor that the record must reach, or a file of them.")
    ] = None,
    since: Annotated[str, Option(metavar="TIME", help="Also require a record with no lapse from this time on.")] = "",
    until: Annotated[str, Option(metavar="TIME", help="The end of that period. By default, now.")] = "",
    project: Project = None,
    as_json: AsJson = False,
) -> None:
    """Gather evidence for a framework's controls. This is no certification.

    Exits 1 if there is a gap.
    """
    from wardkeep.comply.controls import framework_named
    from wardkeep.comply.report import as_data
    from wardkeep.comply.review import review
    from wardkeep.evidence import anchors

    name, period = framework_named(framework), _period(since, until)
    expected = [] if anchor is None else anchors.given(anchor)
    # An agent may run this command, so it must not be a way to overwrite a policy or a key.
    if report is not None and not os.path.realpath(os.path.expanduser(report)).lower().endswith((".html", ".htm")):
        raise InputError(f"{report}: the report is a web page; give a file name that ends in .html")

    folder = chosen_project(project)
    if folder and not os.path.isdir(folder):
        raise InputError(f"{folder}: that project is gone, so its settings cannot be checked; name another")

    def gather() -> "Review":
        with progress("Gathering evidence"):
            return review(home(), name, expected, period, folder)

    found = gather()
    if fix and _fix(found, yes):
        found = gather()
    if as_json:
        say_json(as_data(found))
    else:
        _show(found)
    if report is not None:
        _write(found, report)
    if not fix and (found.failed_trials or found.record.is_empty):
        remark(f"`wardkeep comply --framework {name} --fix` offers a change that closes the gaps.")
    raise Exit(bool(found.count("gap")))


def _period(since: str, until: str) -> "Period | None":
    from wardkeep.comply.period import Period
    from wardkeep.record.events import timestamp

    if until and not since:
        raise InputError("--until ends a period; give its start with --since")
    if not since:
        return None
    now = timestamp(time.time())
    period = Period(moment(since), min(moment(until, end_of_day=True) or now, now))
    if period.since >= period.until:
        raise InputError(f'the period from "{since}" is empty; give a start that lies before its end, and before now')
    return period


def _fix(found: "Review", yes: bool) -> bool:
    """Returns whether anything was done."""
    import difflib

    from wardkeep.comply.fix import apply, plan
    from wardkeep.comply.records import send_test_call

    fix = plan(home(), found)
    if fix.edited:
        remark(f"Already in your policy, and left as they are: {', '.join(fix.edited)}. Remove one to get it afresh.")
    if fix.after == fix.before and not found.record.is_empty:
        remark("No change of policy would close a gap." if found.count("gap") else "There is nothing to fix.")
        return False
    before, after = fix.before.expandtabs().splitlines(), fix.after.expandtabs().splitlines()
    for line in difflib.unified_diff(before, after, home().policy, home().policy, lineterm=""):
        remark(diff_line(line))
    for advice in fix.to_adjust:
        remark(("Yours to adjust: ", "yellow"), advice)
    if found.record.is_empty:
        remark("One test call will be sent through the daemon, so that there is a record to verify. It runs nothing.")
    if not yes:
        confirm("Make this change?", default=False)
    if fix.after != fix.before:
        apply(home(), fix)
    if found.record.is_empty:
        send_test_call(home())
    return True


def _show(found: "Review") -> None:
    from wardkeep.comply import DISCLAIMER
    from wardkeep.comply.report import tally

    say((found.framework.title, "bold"), f": {found.framework.instrument}")
    for finding in found.findings:
        say()
        say((f"{finding.standing:7}", _STYLES[finding.standing]), "  ", (finding.control.clause, "bold"))
        say_table(([line] for line in (finding.control.asks, *_evidence(finding))), indent=" " * 9)
    say()
    say(f"{tally(found)}.")
    say((DISCLAIMER, "dim"))


def _evidence(finding: "Finding") -> "Iterator[str | tuple[str, str]]":
    for one in finding.evidence:
        yield f"{one.kind.capitalize()}: {one.finding}", "dim" if one.holds else "red"
    for trial in finding.trials:
        if not trial.failed:
            yield f"{trial.shows} ({counted(len(trial.results), 'probe')} stopped)", "dim"
        for result in trial.failed:
            for miss in result.misses[:1]:
                got = f"{miss.via} gets {miss.outcome} by {miss.rule}, not {result.probe.expect}"
                yield f"{result.probe.title}: {got}. {_REMEDIES.get(miss.verdict.answered_by, '')}".strip(), "red"
    yield f"Not shown: {finding.control.beyond}", "dim"


def _write(found: "Review", path: str) -> None:
    from wardkeep.comply.report import as_page
    from wardkeep.home import write_whole
    from wardkeep.record.events import timestamp

    try:
        write_whole(os.path.realpath(os.path.expanduser(path)), as_page(found, timestamp(time.time())).encode(), 0o644)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}; name a file that can be written") from error
    remark(f"Wrote {path}.")
