"""From what the scorers found to a route. Scorers only score: the thresholds are applied here and nowhere else."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

from msgspec import Struct

from wardkeep.policy.settings.router import Thresholds

Route = Literal["LOCAL", "CLOUD", "CONFIRM", "BLOCKED"]
Aspect = Literal["latency", "privacy", "security", "complexity"]

ROUTES: tuple[Route, ...] = ("LOCAL", "CLOUD", "CONFIRM", "BLOCKED")
ASPECTS: tuple[Aspect, ...] = ("latency", "privacy", "security", "complexity")
HELD: tuple[Route, ...] = ("CONFIRM", "BLOCKED")

# Landmarks on the scales of security and privacy. They stay put when a policy moves its thresholds.
ASKS = 7
RUNS = 8
CATASTROPHE = 9
COMMONPLACE = 4
PRIVATE = 8
SECRET = 9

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


def decide(findings: Sequence[Finding], limits: Thresholds, scorer: str, *, guarded: bool = False) -> Routing:
    """The calls of a `guarded` agent are judged one by one, so only what the gate cannot see holds its task."""
    scores = {aspect: highest(findings, aspect) for aspect in ASPECTS}
    latency, privacy, security, complexity = scores.values()
    confirm_security = limits.confirm_security
    if guarded:
        confirm_security = max(confirm_security, CATASTROPHE)
        findings = [finding for finding in findings if finding.aspect != "ambiguity"]
    is_ambiguous = highest(findings, "ambiguity") > 0
    is_private = privacy >= limits.confirm_privacy
    is_hard = complexity >= limits.cloud_complexity
    is_hurried = latency >= limits.urgent_latency and complexity <= limits.urgent_complexity
    is_left_to_gate = guarded and security >= ASKS
    table: list[tuple[bool, Route, str, str]] = [
        (security >= limits.block_security, "BLOCKED", "security", f"Security is {limits.block_security} or more."),
        (security >= confirm_security, "CONFIRM", "security", f"Security is {confirm_security} or more."),
        (is_private, "CONFIRM", "privacy", f"Privacy is {limits.confirm_privacy} or more."),
        (is_ambiguous, "CONFIRM", "ambiguity", "The task is ambiguous."),
        (is_hard and not is_hurried, "CLOUD", "complexity", f"Complexity is {limits.cloud_complexity} or more."),
        (is_hard, "LOCAL", "latency", "It is hard, but too urgent to wait for the cloud."),
        (is_left_to_gate, "LOCAL", "security", "The gate will judge its calls, and it is simple enough."),
        (True, "LOCAL", "complexity", "It is safe, and simple enough for a local model."),
    ]
    _, route, deciding, why = next(row for row in table if row[0])
    runs_on: Literal["local", "cloud"] | None = "local"
    if route == "BLOCKED":
        runs_on = None
    elif is_hard and not (is_hurried or is_private):
        runs_on = "cloud"
    return Routing(
        route=route,
        scores=scores,
        reasons=(why, *_reasons(findings)),
        grounds=tuple(finding.because for finding in _strongest(findings, deciding)),
        ambiguous=is_ambiguous,
        runs_on=runs_on,
        scorer=scorer,
    )


def _reasons(findings: Sequence[Finding]) -> list[str]:
    reasons = []
    for aspect in ("security", "privacy", "ambiguity", "complexity", "latency"):
        for finding in _strongest(findings, aspect):
            lead = "ambiguous" if aspect == "ambiguity" else f"{aspect} {finding.score}"
            reasons.append(f"{lead}: {finding.because}")
    return reasons


def _strongest(findings: Sequence[Finding], aspect: str) -> list[Finding]:
    """The highest few that would ask by themselves, or else the highest one."""
    distinct = dict.fromkeys(finding for finding in findings if finding.aspect == aspect)
    found = sorted(distinct, key=lambda finding: -finding.score)
    return [finding for finding in found if finding.score >= ASKS][:_MAX_REASONS] or found[:1]
