"""Scores a task and routes it. Nothing is run, asked or recorded here, and the task never leaves the machine."""

import os
from collections.abc import Iterable
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING

from wardkeep.errors import InputError
from wardkeep.gate.described import shell_call
from wardkeep.gate.rehearsal import Rehearsal, run_apart
from wardkeep.home import Home
from wardkeep.machine.workspace import real_folder, roots_for
from wardkeep.model import Verdict
from wardkeep.policy.settings import router as section
from wardkeep.router import download, rules
from wardkeep.router.reading import Reading, read
from wardkeep.router.scores import Finding, Routing, decide

if TYPE_CHECKING:
    from wardkeep.router.classifier import Classifier


def route(task: str, *, cwd: str | os.PathLike[str] = "") -> Routing:
    """The task's `route` (LOCAL, CLOUD, CONFIRM or BLOCKED), its four `scores` from 0 to 10, and the `reasons`."""
    return _router(Home().path, os.path.abspath(cwd)).route(task)


class Router:
    """`scorer` and `policy` stand in for the user's own. Edits to the policy apply at once."""

    def __init__(
        self, home: Home, cwd: str = "", scorer: section.Scorer | None = None, policy: str | None = None
    ) -> None:
        self.home = home
        self._scorer = scorer
        self._rehearsal = Rehearsal(home, policy, remembers=not policy)
        self._origin = shell_call("", cwd).origin
        self._roots = tuple(roots_for(self._origin))

    @property
    def settings(self) -> section.Router:
        policy = self._rehearsal.policies.in_force(real_folder(self._origin.home), self._roots, self._roots)
        return policy.settings.router

    def route(self, task: str, known: Iterable[Finding] = (), *, follow_up: bool = False) -> Routing:
        """`known` is what was found in the task's files. A `follow_up`, such as "yes, do that", is never ambiguous."""
        if not task.strip():
            raise InputError("the task is empty; say what you want done")
        # Bytes that are not UTF-8 reach argv as lone surrogates, which no later stage can encode.
        task = task.encode(errors="replace").decode()
        settings, reading = self.settings, read(task)
        findings, scorer = [*self.ruled(task, reading), *known], "rules"
        wanted = self._scorer or settings.scorer
        if wanted == "classifier" or (wanted == "auto" and download.is_ready(self.home)):
            findings, scorer = self._classifier.revise(reading, findings), "classifier"
        if settings.llm_scores:
            from wardkeep.router import opinion

            findings, scorer = [*findings, *opinion.findings(self.home, settings.local, task)], f"{scorer}+llm"
        findings = [finding for finding in findings if not (follow_up and finding.aspect == "ambiguity")]
        return decide(findings, settings.thresholds, scorer)

    def ruled(self, task: str, reading: Reading) -> list[Finding]:
        return rules.findings(task, reading, self._judge)

    @cached_property
    def _classifier(self) -> "Classifier":
        folder = download.sentence_model(self.home)
        from wardkeep.router.classifier import Classifier

        return Classifier(folder)

    def _judge(self, command: str) -> Verdict:
        return run_apart(self._rehearsal.check(shell_call(command, self._origin.cwd)))


@lru_cache(maxsize=4)
def _router(state: str, cwd: str) -> Router:
    return Router(Home(state), cwd)
