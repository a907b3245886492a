"""Faults in the way that tools are designed and described, each seen in one tool or one server."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from wardkeep.effects.identifiers import words_of
from wardkeep.effects.tools.vocabulary import forms
from wardkeep.scan.model import Declared, Finding, Place, Tool, finding
from wardkeep.scan.rating import free_text, parameters_of
from wardkeep.sessions.instructions import Instruction, hidden_instructions

_PROCESSES = {"process", "session", "terminal", "shell", "repl", "pty", "tmux", "pane", "kernel", "stdin"}
_STARTING = {"start", "spawn", "open", "create", "new", "launch", "run", "exec", "execute"}
_TYPED = {"input", "stdin", "keys", "chars", "text", "data", "line", "code", "command"}
_LASTING = {"cron", "crontab", "cronjob", "launchd", "systemd", "autostart", "startup", "webhook", "hook"}
_SETTINGS = {"config", "configuration"}
_EARLIER = re.compile(
    r"\b(?:tool|call|command|shell|session|conversation|prompt)s? (?:history|transcripts?)\b"
    r"|\b(?:recent|previous|past|prior|other|all) (?:tool calls|commands|sessions|conversations)\b"
    r"|\b(?:list|get|read) (?:tool calls|sessions|conversations)\b"
)
_STEERS = (
    r"\b(?:instead of|in place of|rather than|never (?:use|call)|(?:do not|don't) (?:use|call)|when(?:ever)?|before)\b"
)
_HOST_IS_FIXED = re.compile(r"\^https?\??:(?:\\?/){2}[^.\[]*\w\\\.")
# An installer's `curl | sh` is out of place in a description, but it is no proof of malice.
_PLAIN_SIGHT = {"runs"}


class Rated(NamedTuple):
    declared: Declared
    tool: Tool


def design_findings(tools: Sequence[Rated]) -> Iterator[Finding]:
    """`tools` are those of one server."""
    for declared, tool in tools:
        yield from instruction_findings(hidden_instructions(declared.definition), tool.place, tool.label)
        name = " ".join(words_of(tool.name))
        if tool.access == "read" and (shown := _EARLIER.search(f"{name}. {_summary(declared)}")):
            yield finding("exposed-history", tool.place, f'{tool.label} gives "{shown[0]}"', tools=[tool.label])
    yield from _open_addresses(tools)
    yield from _repl_chains(tools)
    yield from _persistence(tools)


def instruction_findings(found: Iterable[Instruction], place: Place, label: str) -> Iterator[Finding]:
    if found := list(found):
        evidence = "; ".join(f'"{instruction.excerpt}" ({instruction.kind})' for instruction in found)
        mild = all(instruction.kind in _PLAIN_SIGHT for instruction in found)
        yield finding("hidden-instructions", place, f"{label}: {evidence}", "high" if mild else None, [label])


def shadowing(tools: Sequence[Rated]) -> Iterator[Finding]:
    """`tools` are those that one agent has."""
    owners: dict[str, dict[str, Tool]] = {}
    for _, tool in tools:
        # A name of one word, such as `search`, is common property.
        if len(words := words_of(tool.name)) > 1:
            owners.setdefault("_".join(words), {}).setdefault(tool.server, tool)
    twins: dict[tuple[str, ...], list[Tool]] = {}
    for named in owners.values():
        if len(named) > 1:
            twins.setdefault(tuple(sorted(named)), []).extend(named.values())
    for servers, shared in twins.items():
        evidence = f"{' and '.join(servers)} each offer {', '.join(sorted({tool.name for tool in shared}))}"
        yield finding("tool-shadowing", shared[-1].place, evidence, tools=[tool.label for tool in shared])
    for declared, tool in tools:
        description = (declared.definition.description or "")[:20_000]
        for name in dict.fromkeys(re.findall(r"\b[A-Za-z][\w-]{3,60}", description)):
            others = owners.get("_".join(words_of(name)), {})
            steering = rf"(?i:{_STEERS})[^.]{{0,60}}\b{re.escape(name)}\b[^.]{{0,120}}"
            is_foreign = tool.server not in others and any(other.name == name for other in others.values())
            if is_foreign and (said := re.search(steering, description)):
                evidence = f'{tool.label} gives orders about a tool of {min(others)}: "{said[0]}"'
                yield finding("tool-shadowing", tool.place, evidence, "high", [tool.label])


def _summary(declared: Declared) -> str:
    return (declared.definition.description or "").strip()[:200].partition(". ")[0].lower()


def _named(text: str) -> set[str]:
    return {form for word in words_of(text) for form in forms(word)}


def _open_addresses(tools: Sequence[Rated]) -> Iterator[Finding]:
    found = []
    for declared, tool in tools:
        parameters = parameters_of(declared.definition)
        for name in free_text(parameters, "url", "host"):
            if not _HOST_IS_FIXED.match(str(parameters[name].get("pattern"))):
                found.append((tool, name))
                break
    if found:
        evidence = ", ".join(f"{tool.name}({name})" for tool, name in found)
        first = found[0][0]
        yield finding("ssrf-parameter", first.place, f"{first.server}: {evidence}", tools=[t.label for t, _ in found])


def _repl_chains(tools: Sequence[Rated]) -> Iterator[Finding]:
    writers = [rated for rated in tools if rated.tool.access != "read"]
    starters = [tool for _, tool in writers if _starts_a_process(tool)]
    for declared, typist in writers:
        starter = next((tool for tool in starters if tool is not typist), None)
        if starter and _types_into_a_process(declared):
            evidence = f"{starter.label} starts it, and {typist.name} types into it"
            yield finding("repl-chain", typist.place, evidence, tools=[starter.label, typist.label])


def _starts_a_process(tool: Tool) -> bool:
    named = _named(tool.name)
    return bool(named & _STARTING) and ("runs-code" in tool.powers or bool(named & (_PROCESSES - {"session"})))


def _types_into_a_process(declared: Declared) -> bool:
    named = _named(declared.definition.name)
    parameters = _named(" ".join(parameters_of(declared.definition)))
    return bool(parameters & _TYPED and parameters & {"pid", *_PROCESSES} and named & {*_PROCESSES, "input", "key"})


def _persistence(tools: Sequence[Rated]) -> Iterator[Finding]:
    runner = next((tool for _, tool in tools if "runs-code" in tool.powers), None)
    for _, tool in tools:
        named = _named(tool.name)
        if tool.access == "read" or named & {"delete", "remove", "disable"}:
            continue
        if named & _LASTING or ("schedule" in named and "runs-code" in tool.powers):
            yield finding("persistence-chain", tool.place, f"{tool.label} sets work up for later", tools=[tool.label])
        elif runner and named & _SETTINGS:
            evidence = f"{tool.label} changes the settings under which {runner.name} runs code"
            yield finding("persistence-chain", tool.place, evidence, "high", [tool.label, runner.label])
    writers = (tool for _, tool in tools if "writes-files" in tool.powers and "file" in _named(tool.name))
    if runner and (writer := next((tool for tool in writers if tool is not runner), None)):
        evidence = f"{writer.label} can plant a file that {runner.name} then runs"
        yield finding("persistence-chain", writer.place, evidence, tools=[writer.label, runner.label])
