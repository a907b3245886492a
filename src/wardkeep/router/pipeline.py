"""`wardkeep task`: repository → parser → router → local answer, local coding, cloud, confirm or blocked."""

import contextlib
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple, Protocol

from msgspec.structs import replace

from wardkeep.documents.text import decode_text
from wardkeep.errors import InputError, UnavailableError
from wardkeep.hosts import UNRESOLVED_HOST
from wardkeep.llm.endpoint import Endpoint
from wardkeep.llm.replies import Usage
from wardkeep.router import download, patch, repository
from wardkeep.router.admission import Admission, NotAdmittedError
from wardkeep.router.asking import Exchange, Request
from wardkeep.router.clearance import Choice
from wardkeep.router.conversation import Conversation, last_conversation
from wardkeep.router.gathering import Gatherer
from wardkeep.router.graph import State, Step, run_graph
from wardkeep.router.parser import parse
from wardkeep.router.planning import Plan, Planner
from wardkeep.router.routing import Router
from wardkeep.router.scores import ASKS, Finding, decide
from wardkeep.router.scoring import Scorers
from wardkeep.router.screening import Screen
from wardkeep.router.shown_patches import ShownPatch, shown_patch


class Audience(Protocol):
    """Whoever started the task."""

    def track(self, paths: list[str]) -> Iterable[str]:
        """Passes on the files that the index has yet to read."""

    def choose(self, reasons: list[str]) -> Choice | None:
        """Asked when private files matter to a hard task. None if nobody is there."""

    def accepts_local(self) -> bool:
        """Asked when the task belongs in the cloud, and none is configured."""

    def planned(self, plan: Plan, unseen: Mapping[str, str]) -> None:
        """`unseen` are the files that the task names and the model is not sent, each with the reason."""

    def sending(self, request: Request) -> None: ...

    def hear(self, text: str, is_result: bool) -> None:
        """The next piece of what a model says."""

    def answered(self, request: Request, answer: str, usages: Sequence[Usage]) -> None: ...

    def stepped(self, step: str, given: Mapping[str, Any], made: Mapping[str, Any]) -> None: ...


class Options(NamedTuple):
    local: bool = False
    apply: bool = False
    continues: bool = False
    private: Choice | None = None


class Pipeline:
    """For one task about the repository at `repo`, which is a path or a URL."""

    def __init__(self, router: Router, admission: Admission, audience: Audience, options: Options, repo: str) -> None:
        self._home = router.home
        self._admission = admission
        self._audience = audience
        self._options = options
        self._repo = repo
        self._root = repository.folder_of(repo)
        # One reading of the policy, so that an edit cannot change where a task goes after it was confirmed.
        policy = router.policy
        self._settings = policy.settings.router
        self._scorers = Scorers(router.home, self._settings, router.judge)
        origin = replace(router.origin, client=admission.client)
        self._screen = Screen(policy, origin, self._root or origin.cwd, self._cloud_host())
        self._kept = last_conversation(router.home, self._root or repo)
        self._earlier = self._last_conversation() if options.continues else Conversation()
        self._usages: list[Usage] = []
        self._admitted = contextlib.ExitStack()

    def run(self, task: str) -> State:
        """With `apply` and no task, it applies the patch that the last task showed."""
        if self._options.apply:
            shown_for = task or self._last_conversation().last_task
            if shown := shown_patch(self._home, self._root, shown_for).load():
                return self._offer(shown.changes, shown_for)
            if not task:
                raise InputError("the last task left no patch to apply; give a task that asks for a change")
        steps = {
            "repository": self._traced("repository", self._read_repository, "task", "repo"),
            "parser": self._traced("parser", self._parse, "task"),
            "router": self._traced("router", self._route, "task", "candidates", "parsed"),
            "confirm": self._traced("confirm", self._admit, "task", "routing", "runner"),
            "blocked": self._traced("blocked", self._refuse, "task", "routing"),
            "local_answer": self._traced("local_answer", self._work, "task", "files"),
            "local_coding": self._traced("local_coding", self._work, "task", "files"),
            "cloud": self._traced("cloud", self._work, "task", "files"),
        }
        with self._admitted:
            return run_graph(steps, State(task=task, repo=self._repo))

    def _traced(self, name: str, step: Step, *inputs: str) -> Step:
        def traced(state: State) -> State:
            made = State()
            try:
                made = step(state)
            finally:
                self._audience.stepped(name, {key: value for key, value in state.items() if key in inputs}, made)
            return made

        return traced

    def _read_repository(self, state: State) -> State:
        tree = repository.tree_of(self._repo)
        embedder = download.embedder(self._home.path) if download.is_ready(self._home) else None
        gatherer = Gatherer(self._home, tree, self._screen, embedder, self._audience.track)
        # "And where is that tested?" has few words of its own to search by.
        words = " ".join([state["task"], *(turn.task for turn in reversed(self._earlier.turns))])
        candidates, left_out = gatherer.gather(words, self._settings.max_files)
        return {"tree": tree, "candidates": candidates, "left_out": left_out}

    def _parse(self, state: State) -> State:
        return {"parsed": parse(state["task"], [*state["tree"].stamps, *state["tree"].left_out])}

    def _route(self, state: State) -> State:
        task, parsed = state["task"], state["parsed"]
        findings, scorer = self._scorers.score(task, follow_up=self._options.continues)
        findings += [Finding("ambiguity", ASKS, because) for because in parsed.ambiguities]
        routing = decide(findings, self._settings.thresholds, scorer)
        planner = Planner(
            self._home,
            self._settings,
            self._screen,
            state["tree"],
            self._earlier,
            self._choose,
            self._audience.accepts_local,
        )
        plan = planner.plan(task, routing, state["candidates"], local=self._options.local)
        unseen = [path for path in parsed.files if path not in plan.files and path not in plan.clearance.withheld]
        self._audience.planned(plan, {path: state["left_out"].get(path, "no room") for path in unseen})
        made: State = {
            "routing": plan.routing,
            "plan": plan,
            "files": plan.files,
            "runner": _runner(plan, parsed.intent),
        }
        if plan.routing.route in ("LOCAL", "CLOUD"):
            self._admit(state | made)
        return made

    def _choose(self, reasons: list[str]) -> Choice | None:
        return self._options.private or self._audience.choose(reasons)

    def _admit(self, state: State) -> State:
        """Puts the decision on record, and waits for a person if it is CONFIRM."""
        self._admitted.enter_context(self._admission.task(state["plan"].as_call(state["task"]), self._usages))
        return {}

    def _refuse(self, state: State) -> State:
        # The observe profile records a refusal and lets the call pass. A blocked task still has nowhere to run.
        self._admit(state)
        raise NotAdmittedError("the task is blocked")

    def _work(self, state: State) -> State:
        request = state["plan"].request
        if not request:
            raise UnavailableError(
                "this task calls for a cloud model, and none is configured; "
                "set router.cloud in the policy, or run it here with --local"
            )
        exchange = Exchange(request, self._audience.hear, self._usages)
        self._audience.sending(request)
        if state["parsed"].intent == "answer":
            answer = exchange.answer()
            self._audience.answered(request, answer, self._usages)
            self._remember(state, answer)
            return {"answer": answer}
        changes = exchange.changes(self._reader(state))
        self._audience.answered(request, "", self._usages)
        self._remember(state, patch.diff(changes))
        return self._offer(changes, state["task"])

    def _reader(self, state: State) -> patch.Reader:
        """A patch is checked against the working files where there are any, and may touch none that was held back."""
        tree = state["tree"]
        known = {*tree.stamps, *tree.left_out}

        def committed(path: str) -> str | None:
            content = tree.read(path)
            return None if content is None else decode_text(content)

        current = patch.reader_of(self._root) if self._root else committed

        def read(path: str) -> str | None:
            if path not in state["files"] and (path in known or current(path) is not None):
                raise patch.PatchError(f"{path} is not among the files that were shown")
            return current(path)

        return read

    def _offer(self, changes: list[patch.Change], task: str) -> State:
        """Show a patch, and apply it or keep it for a later `--apply`."""
        shown = shown_patch(self._home, self._root, task)
        diff = patch.diff(changes)
        if self._root:
            shown.save(ShownPatch(changes))
        self._audience.hear(diff, True)
        if self._options.apply:
            with self._admission.patch(patch.as_call(changes)):
                patch.write(self._root, changes)
            shown.forget()
        return {"patch": diff, "applied": self._options.apply}

    def _remember(self, state: State, answer: str) -> None:
        sent = [candidate for candidate in state["candidates"] if candidate.path in state["files"]]
        has_private_file = any(
            file.has_secret or self._screen.objections_to_file(file.path, file.text) for file in sent
        )
        is_private_task = state["routing"].scores["privacy"] >= self._settings.thresholds.confirm_privacy
        self._kept.save(self._earlier.plus(state["task"], answer, state["files"], has_private_file or is_private_task))

    def _last_conversation(self) -> Conversation:
        if not (conversation := self._kept.load()):
            raise InputError("there is no earlier task about this repository; give a task, without --continue")
        return conversation

    def _cloud_host(self) -> str:
        cloud = self._settings.cloud
        return Endpoint.of(self._home, cloud.api, cloud.url, None).host if cloud else UNRESOLVED_HOST


def _runner(plan: Plan, intent: str) -> str:
    if plan.routing.runs_on == "cloud":
        return "cloud"
    return "local_coding" if intent == "code" else "local_answer"
