"""The sentences that every report shares."""

from collections import Counter
from typing import get_args

from wardkeep.quantities import counted
from wardkeep.scan.model import RANK, Ability, Changes, Report, Verb, Verdict

_VERDICTS: dict[Verdict, str] = {
    "harmful": "Harmful. Do not install or use it until you have read the critical findings.",
    "unread": "Not vetted. Some of what it can run could not be read.",
    "doubtful": "Read the findings before you trust it.",
    "clear": "Nothing harmful was found in what was read.",
}


def verdict(report: Report) -> str:
    return _VERDICTS[report.verdict]


def by_verb(abilities: list[Ability]) -> dict[Verb, list[Ability]]:
    """Each target once, though several packages may have it."""
    grouped: dict[Verb, dict[str, Ability]] = {verb: {} for verb in get_args(Verb)}
    for ability in abilities:
        grouped[ability.verb].setdefault(ability.target, ability)
    return {verb: list(targets.values()) for verb, targets in grouped.items() if targets}


def change_lines(changes: Changes) -> list[tuple[str, str, str]]:
    """Each has a verb, its object and a place."""
    lines = [(found.severity, found.evidence, str(found.place)) for found in changes.findings]
    abilities = (ability for alike in by_verb(changes.abilities).values() for ability in alike)
    others = [(str(ability.verb), ability.target, str(ability.place)) for ability in abilities]
    return [*lines, *others, *(("offers", tool, "") for tool in changes.tools)]


def headline(report: Report) -> str:
    skills = sum(tool.kind == "skill" for tool in report.tools)
    servers = {server.name for server in report.servers} | {t.server for t in report.tools if t.kind == "tool"}
    return (
        f"Scanned {counted(report.files, 'file')}: {counted(len(servers), 'server')}, "
        f"{counted(len(report.tools) - skills, 'tool')}, {counted(skills, 'skill')}."
    )


def tally(report: Report) -> str:
    counts = Counter(found.severity for found in report.findings)
    parts = ", ".join(f"{counts[severity]} {severity}" for severity in reversed(RANK) if counts[severity])
    sentences = ["No findings."]
    if parts:
        sentences = [f"{counted(len(report.findings), 'finding')}: {parts}."]
    if report.in_baseline:
        sentences.append(f"{report.in_baseline} more in the baseline.")
    if report.not_inspected:
        sentences.append(f"{len(report.not_inspected)} not inspected.")
    return " ".join(sentences)


def comply_lines(report: Report) -> list[tuple[str, str]]:
    return [
        (f"{' and '.join(data).replace('card', 'cardholder').capitalize()} data", f"wardkeep comply --framework {name}")
        for name, data in report.frameworks.items()
    ]
