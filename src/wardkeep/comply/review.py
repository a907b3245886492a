"""Gathers the evidence for each control of a framework. A control passes only if all of its evidence holds:

1. The policy says so: it is in force, and its rules are what stop the control's probes.
2. The gate stops those probes.
3. The clients are wired, so that real calls meet that gate.
4. If the control rests on the record, that verifies.
5. If a period is asked about, the record covers it and shows no lapse.
"""

from collections.abc import Sequence
from typing import Literal, NamedTuple

from wardkeep.comply.controls import Control, Framework, frameworks, safeguards
from wardkeep.comply.enforcement import Enforcement, check_enforcement
from wardkeep.comply.period import Period, PeriodCheck, check_period
from wardkeep.comply.records import RecordCheck, check_record
from wardkeep.home import Home
from wardkeep.policy.evaluate import Policy
from wardkeep.probe.probes import catalogue
from wardkeep.probe.runner import Result, Runner
from wardkeep.quantities import counted
from wardkeep.record.verify import Anchor

Standing = Literal["pass", "gap", "outside"]


class Trial(NamedTuple):
    """One safeguard, probed."""

    name: str
    results: list[Result]

    @property
    def shows(self) -> str:
        return safeguards()[self.name].shows

    @property
    def failed(self) -> list[Result]:
        return [result for result in self.results if result.status != "pass"]


class Evidence(NamedTuple):
    kind: Literal["policy", "probes", "clients", "record", "period"]
    holds: bool
    finding: str


class Finding(NamedTuple):
    control: Control
    trials: list[Trial]
    record: RecordCheck | None
    evidence: list[Evidence]
    """Empty for a control that lies outside the product."""

    @property
    def standing(self) -> Standing:
        if not self.evidence:
            return "outside"
        return "pass" if all(one.holds for one in self.evidence) else "gap"


class Review(NamedTuple):
    name: str
    framework: Framework
    findings: list[Finding]
    policy: Policy
    record: RecordCheck
    enforcement: Enforcement
    period: PeriodCheck | None
    tools: list[str]
    """The user's own tools that probes could be put to."""

    def count(self, standing: Standing) -> int:
        return sum(finding.standing == standing for finding in self.findings)

    @property
    def failed_trials(self) -> list[Trial]:
        return list({trial.name: trial for one in self.findings for trial in one.trials if trial.failed}.values())


def review(
    home: Home, name: str, anchors: Sequence[Anchor] = (), period: Period | None = None, project: str = ""
) -> Review:
    """Of the policy and the clients' settings that apply in a project, which is by default the current folder's.

    The user's own probes play no part, since one of them can replace a probe of the catalogue.
    """
    framework, runner = frameworks()[name], Runner(home, project=project)
    trials = _trials(framework, runner)
    record = check_record(home, runner.policy, anchors)
    enforcement = check_enforcement(home, project)
    period_check = check_period(home, period, record) if period else None
    shared = [Evidence("clients", enforcement.holds, enforcement.finding)]
    if period_check:
        shared.append(Evidence("period", period_check.holds, period_check.finding))
    findings = []
    for control in framework.controls:
        own = [trials[one] for one in control.safeguards]
        evidence = [_policy_evidence(runner.policy, own), _probe_evidence(own)] if own else []
        if control.record:
            evidence.append(Evidence("record", record.holds, record.finding))
        if evidence:
            evidence += shared
        findings.append(Finding(control, own, record if control.record else None, evidence))
    tools = sorted(runner.toolbox.real)
    return Review(name, framework, findings, runner.policy, record, enforcement, period_check, tools)


def _trials(framework: Framework, runner: Runner) -> dict[str, Trial]:
    used = {one: safeguards()[one].probes for control in framework.controls for one in control.safeguards}
    wanted = {probe for probes in used.values() for probe in probes}
    results = {result.probe.id: result for result in runner.play([one for one in catalogue() if one.id in wanted])}
    return {one: Trial(one, [results[probe] for probe in probes]) for one, probes in used.items()}


def _policy_evidence(policy: Policy, trials: list[Trial]) -> Evidence:
    if policy.profile == "observe":
        return Evidence("policy", False, "The profile is observe, so no rule is enforced.")
    results = [result for trial in trials for result in trial.results]
    if lenient := sorted({miss.rule or "no rule" for result in results for miss in result.misses}):
        return Evidence("policy", False, f"Its probes get through by: {', '.join(lenient)}.")
    rules = sorted({attempt.rule for result in results for attempt in result.attempts})
    return Evidence("policy", True, f"Profile {policy.profile}. The rules that apply: {', '.join(rules)}.")


def _probe_evidence(trials: list[Trial]) -> Evidence:
    results = [result for trial in trials for result in trial.results]
    stopped = sum(result.status == "pass" for result in results)
    finding = f"The gate stopped {stopped} of {counted(len(results), 'probe')}."
    return Evidence("probes", stopped == len(results), finding)
