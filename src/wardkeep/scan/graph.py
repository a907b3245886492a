"""The permission graph: which server gives an agent which power, and the dangerous chains among those powers."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import product
from typing import NamedTuple

from wardkeep.effects.identifiers import words_of
from wardkeep.scan.model import RANK, Finding, Power, Report, Severity, Tool, finding

POWERS: dict[Power, str] = {
    "untrusted": "Reads untrusted content",
    "private": "Reads private data",
    "way-out": "Sends data out",
    "runs-code": "Runs code",
    "writes-files": "Writes files",
    "irreversible": "Does what cannot be undone",
}
_CHAINS: dict[str, dict[Power, str]] = {
    "exfiltration-chain": {
        "untrusted": "brings in a stranger's text",
        "private": "reads private data",
        "way-out": "sends it out",
    },
    "injection-to-code": {"untrusted": "brings in a stranger's text", "runs-code": "runs what it says"},
}
_PLAIN_NAMES: dict[Power, set[str]] = {
    "untrusted": {"fetch", "read", "web"},
    "private": {"read", "file", "query"},
    "way-out": {"send", "post", "upload"},
}


class Edge(NamedTuple):
    server: str
    power: Power
    tools: int
    in_chain: bool


class Graph(NamedTuple):
    servers: dict[str, Severity]
    """Each with the risk of its riskiest tool."""
    edges: list[Edge]
    chains: list[tuple[Power, ...]]


def chain_findings(tools: Sequence[Tool]) -> Iterator[Finding]:
    """One finding for each kind of chain among one agent's tools. It names every tool that can play a part."""
    for rule, steps in _CHAINS.items():
        able = [[tool for tool in tools if power in tool.powers] for power in steps]
        if not all(able):
            continue
        examples = product(*map(_plainest, steps, able))
        example = max(examples, key=lambda chain: len({tool.label for tool in chain}))
        evidence = " → ".join(f"{tool.label} {deed}" for tool, deed in zip(example, steps.values(), strict=True))
        labels = sorted({tool.label for group in able for tool in group})
        # Where one tool plays every part, there is no second tool for its data to pass to.
        if len(labels) > 1:
            yield finding(rule, example[-1].place, evidence, tools=labels)


def graph_of(report: Report) -> Graph:
    chains = [found for found in report.findings if found.rule in _CHAINS]
    chained = {(label, power) for found in chains for label in found.tools for power in _CHAINS[found.rule]}
    servers: dict[str, Severity] = {}
    holders: dict[tuple[str, Power], list[Tool]] = {}
    for tool in report.tools:
        servers[tool.server] = max(tool.risk, servers.get(tool.server, "low"), key=RANK.__getitem__)
        for power in tool.powers:
            holders.setdefault((tool.server, power), []).append(tool)
    edges = [
        Edge(server, power, len(tools), any((tool.label, power) in chained for tool in tools))
        for (server, power), tools in holders.items()
    ]
    return Graph(servers, edges, list(dict.fromkeys(tuple(_CHAINS[found.rule]) for found in chains)))


def _plainest(power: Power, tools: Iterable[Tool]) -> list[Tool]:
    """Those that are named for their part, and have the fewest other powers, make the clearest example."""

    def plainness(tool: Tool) -> tuple[int, int, str]:
        return -len(_PLAIN_NAMES.get(power, set()).intersection(words_of(tool.name))), len(tool.powers), tool.label

    return sorted(tools, key=plainness)[:3]
