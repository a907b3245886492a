"""The name under which the gate will hear of a server that a scan knows only from its code."""

import os
import re
from collections.abc import Iterable

from msgspec.structs import replace

from wardkeep.clients.servers import Server as Entry
from wardkeep.scan.model import Place, Report, Server, Tool


def with_gate_names(report: Report, entries: Iterable[Entry], base: str) -> Report:
    """Where a client's entry starts the file that makes a server, its tools take that entry's name."""
    starts = {file: entry for entry in entries for file in _files_started_by(entry)}
    servers = {server.name: server for server in report.servers}
    labels: dict[str, str] = {}
    tools: list[Tool] = []
    for tool in report.tools:
        entry = starts.get(os.path.realpath(os.path.join(base, tool.made_in))) if tool.made_in else None
        tools.append(replace(tool, server=entry.name) if entry else tool)
        labels[tool.label] = tools[-1].label
        if entry:
            servers[entry.name] = Server(entry.name, Place(entry.file, entry.line))
    findings = [replace(one, tools=tuple(labels.get(label, label) for label in one.tools)) for one in report.findings]
    return replace(report, servers=list(servers.values()), tools=tools, findings=findings)


def _files_started_by(entry: Entry) -> list[str]:
    folder = os.path.dirname(entry.file)
    # `fastmcp run` takes FILE:OBJECT.
    words = (re.sub(r"\.py:.*", ".py", word) for word in (entry.command, *entry.args))
    return [os.path.realpath(os.path.join(folder, word)) for word in words if word]
