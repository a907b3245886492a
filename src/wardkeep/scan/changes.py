"""What a version of a package can do that an earlier one could not."""

from msgspec.structs import replace

from wardkeep.scan.model import Changes, Finding, Report, Tool


def with_changes(report: Report, earlier: Report, name: str) -> Report:
    """Places are not compared, since the two versions lie in different folders and lines move."""
    abilities = {(ability.verb, ability.target) for ability in earlier.abilities}
    tools = set(map(_described, earlier.tools))
    findings = set(map(_essence, earlier.findings))
    changes = Changes(
        against=name,
        abilities=[ability for ability in report.abilities if (ability.verb, ability.target) not in abilities],
        tools=[_described(tool) for tool in report.tools if _described(tool) not in tools],
        findings=[found for found in report.findings if _essence(found) not in findings],
    )
    return replace(report, changes=changes)


def _described(tool: Tool) -> str:
    return f"{tool.name} ({', '.join((tool.access, *sorted(tool.powers)))})"


def _essence(found: Finding) -> tuple[str, str, str]:
    return found.rule, found.severity, found.evidence
