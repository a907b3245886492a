"""SARIF 2.1.0, for code scanning in CI."""

from pathlib import PurePath
from typing import Any
from urllib.parse import quote

import wardkeep
from wardkeep.scan.model import Finding, Report, Severity, rules

_LEVELS: dict[Severity, str] = {"low": "note", "medium": "warning", "high": "error", "critical": "error"}
_SCORES: dict[Severity, str] = {"low": "2.0", "medium": "5.5", "high": "8.0", "critical": "9.5"}


def sarif(report: Report) -> dict[str, Any]:
    described = [
        {
            "id": name,
            "shortDescription": {"text": _plain(rule.title)},
            "help": {"text": _plain(rule.remedy)},
            "defaultConfiguration": {"level": _LEVELS[rule.severity]},
            "properties": {"tags": ["security"], "security-severity": _SCORES[rule.severity]},
        }
        for name, rule in rules().items()
    ]
    gaps = [
        {"level": "warning", "message": {"text": _plain(f"Not inspected: {gap.place}: {gap.why}")}}
        for gap in report.not_inspected
    ]
    run = {
        "tool": {"driver": {"name": "Wardkeep", "version": wardkeep.__version__, "rules": described}},
        "invocations": [{"executionSuccessful": True, "toolExecutionNotifications": gaps}],
        "results": [_result(found) for found in report.findings],
    }
    return {"$schema": "https://json.schemastore.org/sarif-2.1.0.json", "version": "2.1.0", "runs": [run]}


def _result(found: Finding) -> dict[str, Any]:
    path = PurePath(found.place.file)
    location = {
        "artifactLocation": {"uri": path.as_uri() if path.is_absolute() else quote(found.place.file)},
        "region": {"startLine": found.place.line},
    }
    return {
        "ruleId": found.rule,
        "level": _LEVELS[found.severity],
        "message": {"text": _plain(f"{found.title}. {found.evidence}. {found.remedy}")},
        "locations": [{"physicalLocation": location}],
        "partialFingerprints": {"wardkeep/v1": found.fingerprint},
        "properties": {"severity": found.severity},
    }


def _plain(text: str) -> str:
    """Viewers turn `[text](target)` into a link, and take `{0}` for a placeholder (SARIF §3.11.5)."""
    text = text.replace("{", "{{").replace("}", "}}")
    return text.replace("\\", "\\\\").replace("[", "\\[").replace("]", "\\]")
