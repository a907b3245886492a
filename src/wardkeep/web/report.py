"""The report, as the page draws it."""

import time
from typing import Any

from msgspec import Struct
from msgspec.structs import asdict

from wardkeep.home import Home, near_home
from wardkeep.quantities import Duration, seconds
from wardkeep.record.events import timestamp
from wardkeep.record.tally import Tally
from wardkeep.views.report import TITLES, ProjectReport, Section, sections_of
from wardkeep.views.reporting import Wanted, report_on
from wardkeep.web.activity import project_choices
from wardkeep.web.shown import Verbatim

_MOST_ITEMS = 10


class Extent(Struct):
    project: str = ""
    within: Duration = "0"


def report(home: Home, extent: Extent) -> dict[str, Any]:
    length = seconds(extent.within)
    since = timestamp(max(0, time.time() - length) // 60 * 60) if length else ""
    found = report_on(home, Wanted(since, project=extent.project, most=_MOST_ITEMS, says_it_once=True))
    with Tally(home) as tally:
        known = project_choices(tally)
    return {
        "since": found.since,
        "summary": found.summary,
        "sections": [_section("unguarded", found.unguarded)] if found.unguarded.count else [],
        "projects": [_project(project) for project in found.projects],
        "controls": [_section("controls", found.controls)] if found.controls.count else [],
        "known": known,
    }


def _project(project: ProjectReport) -> dict[str, Any]:
    return {
        "name": project.name,
        "project": Verbatim(project.project),
        "folder": near_home(project.project),
        "summary": project.summary,
        "sections": [_section(name, section) for name, section in sections_of(project)],
    }


def _section(name: str, section: Section) -> dict[str, Any]:
    return asdict(section) | {"name": name, "title": TITLES[name]}
