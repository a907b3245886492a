"""The shape of `wardkeep report`. Its text, its Markdown, its JSON and the dashboard's view all come from this."""

from collections.abc import Iterator

from msgspec import Struct, field

from wardkeep.record.tally import LoggedProject


class Item(Struct, kw_only=True):
    """One statement."""

    subject: str = ""
    """A call, a path or a client. It may be an agent's own text."""
    says: str
    command: str
    """The line that acts on it. It works in any folder."""
    time: str = ""
    client: str = ""
    session: str = ""
    call: str = ""
    question: str = ""
    state: str = ""
    ran: str = ""
    path: str = ""


class Section(Struct):
    count: int = 0
    items: list[Item] = []
    """The first of them, if there are many."""
    command: str = ""
    """The line that shows them all."""
    summary: str = ""


class ProjectReport(LoggedProject, kw_only=True):
    name: str = ""
    summary: str = ""
    unguarded: Section = field(default_factory=Section)
    harms: Section = field(default_factory=Section)
    paid: Section = field(default_factory=Section)
    waiting: Section = field(default_factory=Section)
    refused: Section = field(default_factory=Section)
    far_reaching: Section = field(default_factory=Section)
    background: Section = field(default_factory=Section)
    left_to_client: Section = field(default_factory=Section)
    changed: Section = field(default_factory=Section)
    work: Section = field(default_factory=Section)


TITLES = {
    "unguarded": "Went unguarded",
    "harms": "Unexpected losses",
    "paid": "Costing money",
    "waiting": "Waiting for your answer",
    "refused": "Refused",
    "far_reaching": "Reached beyond the workspace",
    "background": "Started in the background",
    "left_to_client": "Left to the client's own prompt",
    "changed": "Files changed",
    "work": "Sessions",
    "controls": "Done to the guard",
}
"""The sections, with the most pressing first."""


class Report(Struct, kw_only=True):
    version: int = 1
    since: str
    until: str
    summary: str = ""
    unguarded: Section = field(default_factory=Section)
    """What holds for every project."""
    projects: list[ProjectReport] = []
    controls: Section = field(default_factory=Section)


def sections_of(project: ProjectReport) -> Iterator[tuple[str, Section]]:
    """Those that have something to say, each with its name."""
    for name in TITLES:
        section = getattr(project, name, None)
        if section and section.count:
            yield name, section
