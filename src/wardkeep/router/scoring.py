"""Puts the scorers together. Nothing is run, asked or recorded here, and the task never leaves the machine."""

from collections.abc import Callable
from typing import Any, NamedTuple

from wardkeep.errors import InputError
from wardkeep.home import Home
from wardkeep.policy.settings import router as section
from wardkeep.router import download, rules
from wardkeep.router.reading import Reading, read
from wardkeep.router.risks import Judge
from wardkeep.router.scores import Finding, Routing, decide


def _here(work: Callable[..., list[Finding]], *arguments: Any) -> list[Finding]:
    return work(*arguments)


class Scored(NamedTuple):
    findings: list[Finding]
    scorer: str


class Scorers(NamedTuple):
    home: Home
    settings: section.Router
    judge: Judge
    run_model: Callable[..., list[Finding]] = _here
    """Calls a function that loads the sentence model. The daemon has another process do that."""

    def route(self, task: str, *, guarded: bool = False, follow_up: bool = False) -> Routing:
        findings, scorer = self.score(task, guarded=guarded, follow_up=follow_up)
        return decide(findings, self.settings.thresholds, scorer, guarded=guarded)

    def score(self, task: str, *, guarded: bool = False, follow_up: bool = False) -> Scored:
        """A `follow_up`, such as "yes, do that", is never ambiguous."""
        if not task.strip():
            raise InputError("the task is empty; say what you want done")
        # Bytes that are not UTF-8 reach argv as lone surrogates, which no later stage can encode.
        task = task.encode(errors="replace").decode()
        reading = read(task)
        findings = rules.findings(task, reading, self.judge)
        scorer = "rules"
        if self._wants_classifier(guarded):
            findings = self.run_model(_classified, self.home.path, reading, findings)
            scorer = "classifier"
        if self.settings.llm_scores:
            from wardkeep.router import opinion

            findings += opinion.findings(self.home, self.settings.local, task)
            scorer += "+llm"
        if follow_up:
            findings = [finding for finding in findings if finding.aspect != "ambiguity"]
        return Scored(findings, scorer)

    def _wants_classifier(self, guarded: bool) -> bool:
        if self.settings.scorer != "auto":
            return self.settings.scorer == "classifier"
        # What it adds is mostly doubt about actions, and those of a guarded agent are the gate's to judge.
        return not guarded and download.is_ready(self.home)


def _classified(state: str, reading: Reading, findings: list[Finding]) -> list[Finding]:
    embedder = download.embedder(state)
    from wardkeep.router.classifier import classified

    return classified(embedder, reading, findings)
