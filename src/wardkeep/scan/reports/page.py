"""One HTML file with the graph drawn in it. It has no scripts, and loads nothing."""

import html
from collections.abc import Iterable, Iterator
from importlib.resources import files
from itertools import pairwise
from string import Template

from wardkeep.quantities import counted
from wardkeep.scan.graph import POWERS, Graph, graph_of
from wardkeep.scan.model import RANK, Finding, Power, Report
from wardkeep.scan.reports.summary import by_verb, change_lines, comply_lines, headline, tally, verdict
from wardkeep.visible import shortened, visible

_ROW, _BOX, _WIDTH = 44, 32, 230
_SERVERS_AT, _POWERS_AT = 150, 620


def page(report: Report) -> str:
    tools = sorted(report.tools, key=lambda tool: (-RANK[tool.risk], tool.label))
    rows = (
        f"<td>{_badge(tool.risk)}</td>" + _cells(tool.label, tool.access, ", ".join(tool.data), "; ".join(tool.reasons))
        for tool in tools
    )
    abilities = (ability for alike in by_verb(report.abilities).values() for ability in alike)
    sections = {
        "What it does": _table(("It", "What", "Where"), (_cells(a.verb, a.target, str(a.place)) for a in abilities)),
        "New in this version": _changes(report),
        "Permission graph": _drawing(graph_of(report)) if tools else "",
        "Findings": "".join(map(_finding, report.findings)),
        "Not inspected": _table(("Place", "Why"), (_cells(gap.place, gap.why) for gap in report.not_inspected)),
        "Regulated data": _table(("Data", "Check it with"), (_cells(*line) for line in comply_lines(report))),
        "Tools": _table(("Risk", "Tool", "Access", "Data", "Why"), rows),
    }
    template = Template(files(__package__).joinpath("page.html").read_text(encoding="utf-8"))
    body = "\n".join(f"<h2>{title}</h2>\n{content}" for title, content in sections.items() if content)
    return template.substitute(verdict=verdict(report), summary=_text(f"{headline(report)} {tally(report)}"), body=body)


def _changes(report: Report) -> str:
    if not report.changes:
        return ""
    table = _table(("It", "What", "Where"), (_cells(*line) for line in change_lines(report.changes)))
    return f"<p>Against {_text(report.changes.against)}.</p>{table or '<p>Nothing new was found.</p>'}"


def _text(text: str) -> str:
    return html.escape(visible(text))


def _badge(severity: str) -> str:
    return f'<span class="badge {severity}">{severity}</span>'


def _cells(*texts: str) -> str:
    return "".join(f"<td>{_text(text)}</td>" for text in texts)


def _table(headings: Iterable[str], rows: Iterable[str]) -> str:
    body = "\n".join(f"<tr>{row}</tr>" for row in rows)
    if not body:
        return ""
    head = "".join(f"<th>{heading}</th>" for heading in headings)
    return f"<table><tr>{head}</tr>\n{body}</table>"


def _finding(found: Finding) -> str:
    return (
        f"<article><h3>{_badge(found.severity)} {_text(found.title)}</h3>"
        f"<p class=place>{_text(str(found.place))} · {found.rule}</p>"
        f"<p><code>{_text(found.evidence)}</code></p><p>{_text(found.remedy)}</p></article>\n"
    )


def _drawing(graph: Graph) -> str:
    powers = [power for power in POWERS if any(edge.power == power for edge in graph.edges)]
    height = _ROW * max(len(graph.servers), len(powers))
    server_y = {server: height * (index + 0.5) / len(graph.servers) for index, server in enumerate(graph.servers)}
    power_y = {power: height * (index + 0.5) / len(powers) for index, power in enumerate(powers)}
    styles = {power: "critical" for chain in graph.chains for power in chain}
    shapes = [
        *(_curve(80, height / 2, _SERVERS_AT, y, "", "") for y in server_y.values()),
        *(
            _curve(
                _SERVERS_AT + _WIDTH, server_y[edge.server], _POWERS_AT, power_y[edge.power],
                "chain" if edge.in_chain else "", f"{edge.server}: {counted(edge.tools, 'tool')}",
            )
            for edge in graph.edges
        ),
        *_chains(graph, power_y),
        _box(2, height / 2, 78, "Agent", ""),
        *(_box(_SERVERS_AT, y, _WIDTH, server, graph.servers[server]) for server, y in server_y.items()),
        *(_box(_POWERS_AT, y, _WIDTH, POWERS[power], styles.get(power, "")) for power, y in power_y.items()),
    ]  # fmt: skip
    return (
        f'<svg viewBox="0 0 950 {height}" role="img" aria-label="What each server lets the agent do">'
        '<marker id="tip" viewBox="0 0 8 8" refX="8" refY="4" markerWidth="4" markerHeight="4" orient="auto">'
        f'<polygon points="0,0 8,4 0,8"/></marker>{"".join(shapes)}</svg>'
        "<p class=place>A server's outline shows its riskiest tool. Red lines are parts of a dangerous chain.</p>"
    )


def _chains(graph: Graph, power_y: dict[Power, float]) -> Iterator[str]:
    x = _POWERS_AT + _WIDTH
    for number, chain in enumerate(graph.chains, 1):
        for start, end in pairwise(chain):
            top, bottom, bend = power_y[start] + 5, power_y[end] - 5, x + 50 * number
            yield f'<path class="step" d="M{x},{top:.0f} C{bend},{top:.0f} {bend},{bottom:.0f} {x},{bottom:.0f}"/>'


def _curve(x1: float, y1: float, x2: float, y2: float, style: str, title: str) -> str:
    middle = (x1 + x2) / 2
    course = f"M{x1},{y1:.0f} C{middle},{y1:.0f} {middle},{y2:.0f} {x2},{y2:.0f}"
    return f'<path class="{style}" d="{course}"><title>{_text(title)}</title></path>'


def _box(x: float, y: float, width: float, label: str, style: str) -> str:
    return (
        f'<g class="{style}"><rect x="{x}" y="{y - _BOX / 2:.0f}" width="{width}" height="{_BOX}" rx="6"/>'
        f'<text x="{x + width / 2}" y="{y:.0f}">{_text(shortened(label, 28))}</text></g>'
    )
