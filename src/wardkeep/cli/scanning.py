"""What `scan`, `configure` and `init` share: running a scan, and showing it and the policy that it calls for."""

import difflib
import os
from collections import Counter
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from wardkeep.cli.context import home
from wardkeep.cli.output import Part, diff_line, remark, say, say_table
from wardkeep.cli.progress import progress
from wardkeep.cli.wiring import wiring_here
from wardkeep.policy.schema import Profile
from wardkeep.quantities import counted
from wardkeep.visible import shortened

if TYPE_CHECKING:
    from wardkeep.scan.amendment import Amendment
    from wardkeep.scan.model import Finding, Report
    from wardkeep.scan.scanner import Reviewer

ScanPath = Annotated[
    str | None,
    Argument(
        metavar="PATH",
        help="A folder, a file, an archive, a git URL, npm:NAME or pypi:NAME. By default, all that your clients load.",
    ),
]
Connect = Annotated[
    bool, Option("--connect", help="Start the configured servers to ask what they offer. That runs their code.")
]

_STYLES = {"low": "dim", "medium": "yellow", "high": "red", "critical": "bold reverse red"}
_VERDICT_STYLES = {"harmful": "bold red", "unread": "bold yellow", "doubtful": "bold yellow", "clear": "bold green"}
_BRIEF = 5
_ABILITIES_SHOWN = 25


def run_scan(
    path: str | None, *, connect: bool = False, project: bool = True, reviewer: "Reviewer | None" = None
) -> tuple["Report", str]:
    """The report, and the folder that its places start from."""
    from wardkeep.scan.scanner import scan_machine, scan_path

    if connect:
        remark("Starting the configured servers, to ask for their tools.")
    with progress("Scanning", "files") as track:
        if path:
            report = scan_path(os.path.expanduser(path), home(), connect=connect, progress=track, reviewer=reviewer)
            return report, os.getcwd()
        site = wiring_here(project=project).site
        return scan_machine(site, home(), connect=connect, progress=track), site.project or os.getcwd()


def show_report(report: "Report") -> None:
    from wardkeep.scan.model import RANK
    from wardkeep.scan.reports.summary import comply_lines, headline, tally, verdict

    say((verdict(report), _VERDICT_STYLES[report.verdict]))
    say()
    _show_changes(report)
    _show_abilities(report)
    for server in dict.fromkeys(tool.server for tool in report.tools):
        say((server, "bold"))
        tools = sorted((tool for tool in report.tools if tool.server == server), key=lambda tool: -RANK[tool.risk])
        rows = (
            (_severity(t.risk), t.name, t.access, ", ".join(t.data) or "-", ("; ".join(t.reasons), "dim"))
            for t in tools
        )
        say_table(rows, indent="  ")
        say()
    for found in report.findings:
        _show_finding(found)
        say("          ", (found.remedy, "dim"))
        say()
    for title, lines in (
        ("Not inspected", [(gap.place, gap.why) for gap in report.not_inspected]),
        ("Regulated data is within reach", comply_lines(report)),
    ):
        if lines:
            say((title, "bold"))
            say_table(lines, indent="  ")
            say()
    say(headline(report), " ", (tally(report), "bold"))


def _show_changes(report: "Report") -> None:
    from wardkeep.scan.reports.summary import change_lines

    if report.changes:
        say((f"New since {report.changes.against}", "bold"))
        lines = change_lines(report.changes) or [("Nothing new was found.", "", "")]
        for verb, what, place in lines:
            say(f"  {verb:8}  {what}", (f"  {place}", "dim"))
        say()


def _show_abilities(report: "Report") -> None:
    from wardkeep.scan.reports.summary import by_verb

    for verb, abilities in by_verb(report.abilities).items():
        say((verb.capitalize(), "bold"))
        shown = abilities[:_ABILITIES_SHOWN]
        say_table(((shortened(one.target, 70), (str(one.place), "dim")) for one in shown), indent="  ")
        if len(abilities) > len(shown):
            say((f"  and {len(abilities) - len(shown):,} more; --json and --out report.html have all", "dim"))
        say()


def show_summary(report: "Report") -> None:
    from wardkeep.scan.reports.summary import comply_lines, headline, tally

    say(headline(report), " ", (tally(report), "bold"))
    if report.tools:
        counts = Counter(tool.access for tool in report.tools)
        say(f"{counts['read']} only read, {counts['write']} can write, and {counts['destructive']} can destroy.")
    for found in report.findings[:_BRIEF]:
        _show_finding(found)
    say_table(comply_lines(report))
    if unseen := [server.name for server in report.servers if not server.inspected]:
        say(f"The tools of {counted(len(unseen), 'server')} are not known yet: {', '.join(unseen)}.")
        say("Run `wardkeep configure` once your agents have used them, or now with --connect.")
    if report.findings or report.not_inspected:
        say(("`wardkeep scan` gives the details and the remedies.", "dim"))


def propose_policy(
    profile: Profile, path: str | None = None, *, connect: bool = False, project: bool = True
) -> "Amendment":
    """Scans, and shows the risks and then the change to the policy. Nothing is written until it is applied."""
    from wardkeep.clients.servers import configured
    from wardkeep.scan.amendment import amendment
    from wardkeep.scan.gate_names import with_gate_names
    from wardkeep.scan.proposal import proposed_rules

    report, base = run_scan(path, connect=connect, project=project)
    show_summary(report)
    if path:
        site = wiring_here(project=project).site
        report = with_gate_names(report, configured(site.user_home, site.project)[0], base)
    change = amendment(home(), profile, proposed_rules(report, profile, os.path.expanduser("~"), base))
    if change.after != change.before:
        say()
        say(("Proposed for ", "bold"), (home().policy, "bold"))
        for line in list(difflib.unified_diff(change.before.splitlines(), change.after.splitlines(), n=1))[2:]:
            if not line.startswith("@@"):
                say(diff_line(line))
    if change.kept:
        say(f"Left as you have them: {', '.join(change.kept)}.")
    return change


def _severity(severity: str) -> Part:
    return f"{severity:8}", _STYLES[severity]


def _show_finding(found: "Finding") -> None:
    say(_severity(found.severity), "  ", (found.title, "bold"), (f"  {found.place}  {found.rule}", "dim"))
    say("          ", found.evidence)
