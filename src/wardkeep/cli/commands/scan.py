"""`wardkeep scan`."""

import os
import sys
from typing import TYPE_CHECKING, Annotated, Literal

import msgspec
from typer import Exit, Option

from wardkeep.cli.context import AsJson, examples, home, new_app
from wardkeep.cli.output import remark
from wardkeep.cli.scanning import Connect, ScanPath, run_scan, show_report
from wardkeep.errors import InputError
from wardkeep.home import write_whole

if TYPE_CHECKING:
    from wardkeep.scan.model import Report
    from wardkeep.scan.scanner import Reviewer

app = new_app()

Format = Literal["terminal", "json", "sarif", "mermaid", "html"]
_BY_EXTENSION: dict[str, Format] = {".json": "json", ".sarif": "sarif", ".mmd": "mermaid", ".html": "html"}


@app.command(epilog=examples("wardkeep scan --out report.html", "wardkeep scan ./new-skill --fail-on high"))
def scan(
    path: ScanPath = None,
    connect: Connect = False,
    form: Annotated[Format | None, Option("--format", help="By default terminal, or what --out's name says.")] = None,
    out: Annotated[str, Option("--out", "-o", metavar="FILE", help="Write the report here.")] = "",
    fail_on: Annotated[
        Literal["low", "medium", "high", "critical", "never"], Option(help="Exit 1 on a finding this severe.")
    ] = "critical",
    baseline: Annotated[str, Option(metavar="FILE", help="Leave out the findings saved in this file.")] = "",
    save_baseline: Annotated[str, Option(metavar="FILE", help="Accept today's findings, and save them here.")] = "",
    against: Annotated[
        str, Option(metavar="PATH", help="An earlier version, to show what this one can newly do.")
    ] = "",
    no_judge: Annotated[
        bool, Option("--no-judge", help="Do not show PATH's files to the policy's judge model.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Show what your agents can do, or what a package would do once installed. Nothing in it is run.

    Exits 1 on a finding as severe as --fail-on, or on code that could not be read.
    """
    from wardkeep.scan import baseline as baselines
    from wardkeep.scan.model import fails

    if as_json and form not in (None, "json"):
        raise InputError(f"--json and --format {form} name two formats; give one")
    form = "json" if as_json else form or _BY_EXTENSION.get(os.path.splitext(out)[1].lower(), "terminal")
    if out and form == "terminal":
        raise InputError(f"{out}: add --format, or end the name in one of {', '.join(_BY_EXTENSION)}")
    accepted = baselines.accepted_in(baseline) if baseline else set()
    if against and not path:
        raise InputError("--against compares two versions of a package; give the new one as PATH")
    report, _ = run_scan(path, connect=connect, reviewer=_judge() if path and not no_judge else None)
    if against:
        report = _compared(report, against)
    if save_baseline:
        baselines.save(save_baseline, report)
        remark(f"Saved the baseline in {save_baseline}.")
    report = baselines.without(accepted, report)
    if form == "terminal":
        show_report(report)
    else:
        _write(_rendered(report, form), out)
    raise Exit(fail_on != "never" and not save_baseline and fails(report, fail_on))


def _judge() -> "Reviewer | None":
    from wardkeep.policy_files.loading import own_policy_in_force

    if not (settings := own_policy_in_force(home()).settings.judge):
        return None
    from wardkeep.scan.judge import PackageJudge  # It imports httpx, which is slow.

    remark(f"The judge, {settings.model}, will see the pages and scripts too. --no-judge leaves it out.")
    return PackageJudge(home(), settings).review


def _compared(report: "Report", earlier: str) -> "Report":
    from wardkeep.scan.changes import with_changes
    from wardkeep.scan.fetching.remote import shown

    return with_changes(report, run_scan(earlier)[0], shown(earlier))


def _rendered(report: "Report", form: Format) -> bytes:
    from wardkeep.scan.reports import mermaid, page, sarif

    if form in ("json", "sarif"):
        return msgspec.json.format(msgspec.json.encode(report if form == "json" else sarif.sarif(report))) + b"\n"
    return (page.page(report) if form == "html" else mermaid.mermaid(report)).encode()


def _write(content: bytes, out: str) -> None:
    if not out:
        sys.stdout.buffer.write(content)
        return
    try:
        write_whole(os.path.realpath(out), content, 0o666)
    except OSError as error:
        raise InputError(f"{out}: {error.strerror}; name a file that you can write") from error
    remark(f"Wrote {out}.")
