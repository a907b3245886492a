"""`wardkeep report`."""

import sys
from typing import TYPE_CHECKING, Annotated, Literal

from typer import Option

from wardkeep.cli.context import AsJson, examples, home, new_app
from wardkeep.cli.options import Project, Session, Since, Until, chosen_project
from wardkeep.cli.output import local_time, say, say_json
from wardkeep.cli.timespec import moment, period
from wardkeep.errors import InputError
from wardkeep.home import near_home
from wardkeep.visible import shortened

if TYPE_CHECKING:
    from wardkeep.views.report import Item, Report, Section

app = new_app()

Format = Literal["text", "markdown", "json"]

_MOST = {"text": 5, "markdown": 20, "json": 100}
_LONGEST_SUBJECT = 120
_STYLES = {"unguarded": "bold red", "harms": "bold red", "paid": "bold yellow", "waiting": "bold yellow"}
_ONE_LINE_EACH = ("changed", "controls")
"""These sections' items are short, and one command serves them all."""


@app.command(epilog=examples("wardkeep report", "wardkeep report --project . --since 22:00 --format markdown"))
def report(
    since: Since = "",
    until: Until = "",
    project: Project = None,
    session: Session = "",
    output: Annotated[Format, Option("--format", help="Markdown suits a pull request.")] = "text",
    as_markdown: Annotated[bool, Option("--markdown", help="The same as --format markdown.")] = False,
    as_json: AsJson = False,
    most: Annotated[
        int | None, Option("--last", "-n", metavar="N", min=1, max=10**6, help="List up to N items of each kind.")
    ] = None,
) -> None:
    """Say what the agents did in each project, and what needs you.

    It covers the last 24 hours, or more if you were away by then, or all of one --session.
    Each item has the line that acts on it.
    """
    from wardkeep.views.report_markdown import markdown
    from wardkeep.views.reporting import Wanted, report_on

    output = _one_format(output, as_markdown, as_json)
    start, end = period(since, until)
    if start > moment("now"):
        raise InputError(f"--since {since} is still to come; give a time in the past")
    wanted = Wanted(
        start, end, chosen_project(project), most or _MOST[output], says_it_once=output != "json", session=session
    )
    found = report_on(home(), wanted)
    if output == "json":
        say_json(found)
    elif output == "markdown":
        sys.stdout.write(f"{markdown(found)}\n")
    else:
        _show(found)


def _one_format(output: Format, as_markdown: bool, as_json: bool) -> Format:
    named: set[Format] = {output} - {"text"}
    if as_markdown:
        named.add("markdown")
    if as_json:
        named.add("json")
    if len(named) > 1:
        raise InputError("a report is either Markdown or JSON; ask for one")
    return named.pop() if named else "text"


def _show(found: "Report") -> None:
    from wardkeep.views.report import sections_of

    say((f"From {local_time(found.since)[:-3]} to {local_time(found.until)[:-3]}. ", "dim"), found.summary)
    if found.unguarded.count:
        say()
        _show_section("unguarded", found.unguarded, "")
    for project in found.projects:
        say()
        say((project.name, "bold underline"), (f"  {near_home(project.project)}", "dim"), f"  {project.summary}")
        for name, section in sections_of(project):
            _show_section(name, section, "  ")
    if found.controls.count:
        say()
        _show_section("controls", found.controls, "")


def _show_section(name: str, section: "Section", indent: str) -> None:
    from wardkeep.views.report import TITLES

    say(indent, (TITLES[name], _STYLES.get(name, "bold")), f" ({section.summary or format(section.count, ',')})")
    for item in section.items:
        _show_item(item, f"{indent}  ", is_brief=name in _ONE_LINE_EACH)
    if more := section.count - len(section.items):
        say(f"{indent}  and {more:,} more  ", (section.command, "cyan"))
    elif name in _ONE_LINE_EACH:
        say(f"{indent}  ", (section.command, "cyan"))


def _show_item(item: "Item", indent: str, *, is_brief: bool) -> None:
    when = (f"{local_time(item.time)[5:-3]}  " if item.time else "", "dim")
    if is_brief:
        say(indent, when, f"{item.says:10}{item.subject}".rstrip())
        return
    if item.subject:
        # A yes must not be given to a call whose end was cut off.
        say(indent, when, item.subject if item.question else shortened(item.subject, _LONGEST_SUBJECT))
        say(f"{indent}  {item.says}  ", (item.command, "cyan"))
    else:
        say(indent, when, f"{item.says}  ", (item.command, "cyan"))
