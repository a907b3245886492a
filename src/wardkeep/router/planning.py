"""Decides where a task about a repository runs, and what is sent there. No model has seen anything yet."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from wardkeep.home import Home
from wardkeep.policy.settings import router as section
from wardkeep.router import excerpts
from wardkeep.router.asking import Request, room_for_files
from wardkeep.router.chat import Chat
from wardkeep.router.clearance import Choose, Clearance, clear
from wardkeep.router.conversation import Conversation
from wardkeep.router.disguise import Disguise
from wardkeep.router.relevance import Candidate
from wardkeep.router.repository import Tree
from wardkeep.router.scores import PRIVATE, Routing
from wardkeep.router.screening import Screen
from wardkeep.router.task_calls import TaskCall, task_call
from wardkeep.router.texts import text_of

_EARLIER_SHARE = 5
"""Earlier turns get at most one part in this many of a model's context."""


class Plan(NamedTuple):
    routing: Routing
    request: Request | None = None
    """None where no model is to get the task."""
    clearance: Clearance = Clearance()

    @property
    def files(self) -> list[str]:
        return excerpts.paths_of(self.request.excerpts) if self.request else []

    def as_call(self, task: str) -> TaskCall:
        if not self.request:
            return task_call(task, self.routing, "no model")
        return task_call(
            task,
            self.routing,
            self.request.chat.name,
            model=self.request.chat.settings.model,
            files=self.files,
            sent=[excerpt.for_record() for excerpt in self.request.excerpts],
            redacted=[path for path in self.clearance.redacted if path in self.files],
            withheld=list(self.clearance.withheld),
        )


class Planner(NamedTuple):
    home: Home
    settings: section.Router
    screen: Screen
    tree: Tree
    earlier: Conversation
    choose: Choose
    accepts_local: Callable[[], bool]
    """Asked when the task belongs in the cloud, and none is configured."""

    def plan(self, task: str, routing: Routing, candidates: Sequence[Candidate], *, local: bool) -> Plan:
        if routing.route == "BLOCKED":
            return Plan(routing)
        if routing.runs_on == "local" or local:
            return self._here(task, routing, candidates)
        if self._follows_private_data():
            why = ["it follows a task that held private data"]
            return self._here(task, routing, candidates, Clearance(stays_because=why))
        if self.settings.cloud:
            return self._in_the_cloud(Chat.cloud(self.home, self.settings.cloud), task, routing, candidates)
        if self.accepts_local():
            return self._here(task, routing, candidates)
        return Plan(routing)

    def _follows_private_data(self) -> bool:
        return self.earlier.is_private or any(map(self._has_become_private, self.earlier.files))

    def _has_become_private(self, path: str) -> bool:
        """A file may have been marked, or covered by the policy, since an earlier answer drew on it."""
        if self.screen.forbids_reading(path):
            return True
        if path not in self.tree.stamps:
            return any(self.screen.objections_to_path(path))
        return any(self.screen.objections_to_file(path, text_of(self.tree, path).text))

    def _here(
        self, task: str, routing: Routing, candidates: Sequence[Candidate], clearance: Clearance | None = None
    ) -> Plan:
        chat = Chat.local(self.home, self.settings.local)
        words = self._earlier_turns(chat) + f"Task: {task}"
        request = Request(chat, words, excerpts.fit(candidates, room_for_files(chat, words)), Disguise())
        return Plan(replace(routing, runs_on="local"), request, clearance or Clearance())

    def _in_the_cloud(self, chat: Chat, task: str, routing: Routing, candidates: Sequence[Candidate]) -> Plan:
        disguise = Disguise()
        words = self._earlier_turns(chat) + f"Task: {task}"
        clearance = clear(self.screen, disguise, words, candidates, self.choose)
        if clearance.needs_a_yes:
            routing = replace(routing, scores=routing.scores | {"privacy": max(PRIVATE, routing.scores["privacy"])})
            routing = _held(routing, "It is private, so a yes runs it on the local model.", clearance.stays_because)
        if clearance.stays_because:
            return self._here(task, routing, candidates, clearance)
        if clearance.questions:
            routing = _held(routing, "The policy asks before this is sent.", clearance.questions)
        words = disguise.without_contacts(words)
        request = Request(chat, words, excerpts.fit(clearance.candidates, room_for_files(chat, words)), disguise)
        return Plan(routing, request, clearance)

    def _earlier_turns(self, chat: Chat) -> str:
        return self.earlier.for_model(chat.settings.context // _EARLIER_SHARE)


def _held(routing: Routing, why: str, grounds: Sequence[str]) -> Routing:
    """Whatever it was held for already is still asked about."""
    earlier_grounds = routing.grounds if routing.route == "CONFIRM" else ()
    others = [reason for reason in routing.reasons[1:] if not reason.startswith("privacy 0")]
    return replace(routing, route="CONFIRM", reasons=(why, *grounds, *others), grounds=(*grounds, *earlier_grounds))
