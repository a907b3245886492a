"""The rules that a scan calls for. Under `balanced` they only tighten; under `strict` they admit what was seen."""

import hashlib
import os
import re
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from wardkeep.policy.schema import Profile
from wardkeep.quantities import counted
from wardkeep.scan.model import Report, Tool
from wardkeep.visible import shortened, visible

_READING = ["file.read", "net.fetch", "db.read"]
_GRAVE = ["cloud.destroy", "db.destroy", "git.rewrite", "message.send", "money.spend", "publish"]
_METADATA = ["169.254.0.0/16", "fd00:ec2::254", "metadata.google.internal"]


Rule = dict[str, Any]


class Proposed(NamedTuple):
    comment: str
    rule: Rule


def proposed_rules(report: Report, profile: Profile, user_home: str, base: str) -> list[Proposed]:
    """`base` is the folder that the report's places start from."""
    by_server: dict[str, list[Tool]] = {server.name: [] for server in report.servers}
    for tool in report.tools:
        if tool.kind == "tool":
            by_server.setdefault(tool.server, []).append(tool)
    proposed = []
    for server, tools in sorted(by_server.items()):
        changing = sum(tool.access != "read" for tool in tools)
        seen = "not scanned yet"
        if tools:
            seen = f"{counted(len(tools), 'tool')}, of which {changing} can change things"
        if profile == "strict" and all(known.name != server for known in report.servers):
            seen += ". If your client calls it otherwise, correct `server`"
        proposed += _headed(f"{server}: {seen}.", _server_rules(report, server, tools, strict=profile == "strict"))
    return [*proposed, *_skill_rules(report, profile, user_home, base)]


def _headed(comment: str, rules: Iterable[Rule]) -> list[Proposed]:
    return [Proposed("" if index else shortened(visible(comment), 110), rule) for index, rule in enumerate(rules)]


def _server_rules(report: Report, server: str, tools: list[Tool], *, strict: bool) -> Iterator[Rule]:
    # What a server is called in a file of tools need not be what the gate will hear it called.
    configured = any(known.name == server for known in report.servers)

    def rule(suffix: str, because: str, chosen: Iterable[Tool] | None, then: str, **more: Any) -> Iterator[Rule]:
        """A rule for the chosen tools, if there are any. None chooses the whole server, if its name is known."""
        names = sorted({_literal(tool.name) for tool in chosen or ()})
        if names or (chosen is None and configured):
            when: dict[str, Any] = {}
            # Under strict, a rule that does not deny admits, and must not admit another server's tool of that name.
            if configured or (strict and then != "deny"):
                when["server"] = _literal(server)
            if names:
                when["tool"] = names
            when |= more.pop("when", {})
            yield {"id": _id(server, suffix), "when": when, **more, "then": then, "because": because}

    def flagged(name: str, part: slice = slice(None)) -> list[Tool]:
        """The tools that the findings of this rule are about. A chain lists its tools in order, and `part` picks."""
        labels = {label for found in report.findings if found.rule == name for label in found.tools[part]}
        return [tool for tool in tools if tool.label in labels]

    exact = [tool for tool in tools if "?" not in _literal(tool.name)]
    sound = [tool for tool in exact if tool.risk != "critical"]
    reading = [{"effect": _READING}]
    poisoned = [tool for tool in tools if tool.risk == "critical"]
    yield from rule("poisoned", "Its description hides instructions for the model.", poisoned, "deny")
    fetching = {"effect": "net.*", "host": _METADATA}
    why = "Cloud metadata addresses hand out credentials."
    readers = [tool for tool in flagged("ssrf-parameter") if tool.access == "read"]
    yield from rule("metadata", why, readers, "deny", when=fetching)
    if strict:
        readers = [tool for tool in sound if tool.access == "read"]
        writers = [tool for tool in sound if tool.access != "read"]
        yield from rule("reads", "These only read.", readers, "allow", when={"effect": [*_READING, "process.run"]})
        yield from rule("changes", "These change things.", writers, "ask")
        return
    grave = [tool for tool in sound if "irreversible" in tool.powers]
    yield from rule("irreversible", "What these do cannot be undone.", grave, "ask", when={"effect": _GRAVE})
    history = flagged("exposed-history")
    yield from rule("history", "These show other sessions' data.", history, "ask")
    typists = flagged("repl-chain", slice(1, None))
    yield from rule("typing", "What is typed into a running process is not judged as a command.", typists, "ask")
    # The gate judges a file by where it lands, so only the other ways to persist need a question.
    lasting = [tool for tool in flagged("persistence-chain", slice(1)) if "writes-files" not in tool.powers]
    yield from rule("lasting", "What these set up outlives the session.", lasting, "ask")
    if exact:
        unless = [{"tool": sorted({tool.name for tool in exact})}, *reading]
        yield from rule("new", "This tool was not there when the server was scanned.", None, "ask", unless=unless)
    else:
        why = "Its tools have not been scanned, so its changes are marked in the record."
        yield from rule("unseen", why, None, "flag", unless=reading)


def _skill_rules(report: Report, profile: Profile, user_home: str, base: str) -> Iterator[Proposed]:
    sound = []
    harmful: dict[str, list[str]] = {}
    for skill in (tool for tool in report.tools if tool.kind == "skill"):
        folder = os.path.dirname(os.path.join(base, skill.place.file)).replace(os.sep, "/")
        folder = _literal(re.sub(f"^{re.escape(user_home)}(?=/)", "~", folder))
        if skill.risk == "critical":
            harmful.setdefault(skill.name, []).append(folder)
        else:
            sound.append(re.sub("(?<=/skills)/[^/]+$", "", folder))
    for name, folders in harmful.items():
        yield from _headed(f"The skill {shortened(visible(name), 60)}.", _rules_against_skill(name, folders))
    if sound and profile == "strict":
        when = {"effect": "file.read", "path": sorted(set(sound))}
        yield Proposed("Skills may be read.", {"id": "scan-skills-read", "when": when, "then": "allow"})
    elif sound:
        why = "A changed skill steers every later session."
        when = {"effect": "file.write", "path": sorted(set(sound))}
        # A rule that names an effect and a path would otherwise soften the profile's denials to a question.
        entry = {"id": "scan-skills-unchanged", "when": when, "unless": [{"trait": ["vital", "secret"]}]}
        yield Proposed("The other skills.", entry | {"then": "ask", "because": why})


def _rules_against_skill(name: str, folders: list[str]) -> Iterator[Rule]:
    """A skill chooses its own name, so several folders may share one."""
    commands = [f"*/{os.path.basename(folder)}/*" for folder in folders]
    ways: dict[str, Rule] = {
        # A search of a folder above it is not a use of the skill.
        "files": {"when": {"effect": "file.read", "path": _one_or_all(folders)}, "unless": [{"trait": "recursive"}]},
        "scripts": {"when": {"effect": "process.run", "command": _one_or_all(commands)}},
        "use": {"when": {"client": "claude-code", "tool": "Skill", "arguments": {"skill": _literal(name)}}},
    }
    why = "The scan found this skill to be harmful."
    for way, match in ways.items():
        yield {"id": _id(f"skill-{name}", way), **match, "then": "deny", "because": why}


def _one_or_all(patterns: list[str]) -> str | list[str]:
    return patterns[0] if len(set(patterns)) == 1 else sorted(set(patterns))


def _literal(name: str) -> str:
    """A server chooses its tools' names. Globs have no escape, so a wildcard in one is made to match one character."""
    return re.sub(r"[*\[{]", "?", name) or "?"


def _id(name: str, suffix: str) -> str:
    if not re.fullmatch(r"[\w.-]{1,48}", name, re.ASCII):
        digest = hashlib.sha256(name.encode(errors="replace")).hexdigest()[:6]
        name = f"{re.sub('[^A-Za-z0-9]+', '-', name)[:32].strip('-')}-{digest}"
    return f"scan-{name}-{suffix}"
