"""Gathers the evidence for each control of a framework. What a policy says counts for nothing; what it stops does."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

from wardkeep.comply.controls import Control, Framework, frameworks, safeguards
from wardkeep.comply.enforcement import Enforcement, check_enforcement
from wardkeep.comply.records import RecordCheck, check_record
from wardkeep.home import Home
from wardkeep.policy.evaluate import Policy
from wardkeep.probe.probes import catalogue
from wardkeep.probe.runner import Result, Runner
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


class Finding(NamedTuple):
    control: Control
    trials: list[Trial]
    record: RecordCheck | None
    enforcement: Enforcement

    @property
    def standing(self) -> Standing:
        if not (self.trials or self.record):
            return "outside"
        if not self.enforcement.holds or any(trial.failed for trial in self.trials):
            return "gap"
        return "gap" if self.record and not self.record.holds else "pass"


class Review(NamedTuple):
    name: str
    framework: Framework
    findings: list[Finding]
    policy: Policy
    record: RecordCheck
    enforcement: Enforcement
    tools: list[str]
    """The user's own tools that probes could be put to."""

    def count(self, standing: Standing) -> int:
        return sum(finding.standing == standing for finding in self.findings)

    @property
    def failed_trials(self) -> list[Trial]:
        return list({trial.name: trial for one in self.findings for trial in one.trials if trial.failed}.values())


def review(home: Home, name: str, anchors: Sequence[Anchor] = ()) -> Review:
    """The user's own probes play no part, since one of them can replace a probe of the catalogue."""
    framework, runner = frameworks()[name], Runner(home)
    used = {one: safeguards()[one].probes for control in framework.controls for one in control.safeguards}
    wanted = {probe for probes in used.values() for probe in probes}
    results = {result.probe.id: result for result in runner.play([one for one in catalogue() if one.id in wanted])}
    trials = {one: Trial(one, [results[probe] for probe in probes]) for one, probes in used.items()}
    record = check_record(home, runner.policy, anchors)
    enforcement = check_enforcement(home)
    findings = [
        Finding(control, [trials[one] for one in control.safeguards], record if control.record else None, enforcement)
        for control in framework.controls
    ]
    return Review(name, framework, findings, runner.policy, record, enforcement, sorted(runner.toolbox.real))
