"""From what the scorers found to a route. Scorers only score: the thresholds are applied here and nowhere else."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

from msgspec import Struct

from wardkeep.policy.settings.router import Thresholds

Route = Literal["LOCAL", "CLOUD", "CONFIRM", "BLOCKED"]
Aspect = Literal["latency", "privacy", "security", "complexity"]

ROUTES: tuple[Route, ...] = ("LOCAL", "CLOUD", "CONFIRM", "BLOCKED")
ASPECTS: tuple[Aspect, ...] = ("latency", "privacy", "security", "complexity")
ASKS, RUNS, CATASTROPHE = 7, 8, 9
"""Landmarks on the scales. They stay put when a policy moves its thresholds."""

_MAX_REASONS = 3


class Finding(NamedTuple):
    aspect: Aspect | Literal["ambiguity"]
    score: int
    because: str


class Routing(Struct, frozen=True, kw_only=True):
    route: Route
    scores: dict[Aspect, int]
    reasons: tuple[str, ...]
    """Why this route, and then why each score."""
    grounds: tuple[str, ...]
    """What was found under the score that decided."""
    ambiguous: bool
    runs_on: Literal["local", "cloud"] | None
    """Where it would run, once confirmed if need be."""
    scorer: str


def highest(findings: Sequence[Finding], aspect: str) -> int:
    """An aspect's score. This is why no scorer can lower a risk that another found."""
    return max((finding.score for finding in findings if finding.aspect == aspect), default=0)


def decide(findings: Sequence[Finding], limits: Thresholds, scorer: str) -> Routing:
    scores = {aspect: highest(findings, aspect) for aspect in ASPECTS}
    latency, privacy, security, complexity = scores.values()
    ambiguous, private = highest(findings, "ambiguity") > 0, privacy >= limits.confirm_privacy
    hard = complexity >= limits.cloud_complexity
    hurried = latency >= limits.urgent_latency and complexity <= limits.urgent_complexity
    table: list[tuple[bool, Route, str, str]] = [
        (security >= limits.block_security, "BLOCKED", "security", f"Security is {limits.block_security} or more."),
        (security >= limits.confirm_security, "CONFIRM", "security", f"Security is {limits.confirm_security} or more."),
        (private, "CONFIRM", "privacy", f"Privacy is {limits.confirm_privacy} or more."),
        (ambiguous, "CONFIRM", "ambiguity", "The task is ambiguous."),
        (hard and not hurried, "CLOUD", "complexity", f"Complexity is {limits.cloud_complexity} or more."),
        (hard, "LOCAL", "latency", "It is hard, but too urgent to wait for the cloud."),
        (True, "LOCAL", "complexity", "It is safe, and simple enough for a local model."),
    ]
    _, route, deciding, why = next(row for row in table if row[0])
    return Routing(
        route=route,
        scores=scores,
        reasons=(why, *_reasons(findings)),
        grounds=tuple(finding.because for finding in _telling(findings, deciding)),
        ambiguous=ambiguous,
        runs_on=None if route == "BLOCKED" else "cloud" if hard and not (hurried or private) else "local",
        scorer=scorer,
    )


def _reasons(findings: Sequence[Finding]) -> list[str]:
    reasons = []
    for aspect in ("security", "privacy", "ambiguity", "complexity", "latency"):
        for finding in _telling(findings, aspect):
            lead = "ambiguous" if aspect == "ambiguity" else f"{aspect} {finding.score}"
            reasons.append(f"{lead}: {finding.because}")
    return reasons


def _telling(findings: Sequence[Finding], aspect: str) -> list[Finding]:
    """The highest few that would ask by themselves, or else the highest one."""
    found = sorted(dict.fromkeys(f for f in findings if f.aspect == aspect), key=lambda finding: -finding.score)
    return [finding for finding in found if finding.score >= ASKS][:_MAX_REASONS] or found[:1]
