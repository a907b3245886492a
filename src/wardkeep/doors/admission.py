"""Gets a guarded call its permit, and puts any question about it to the app's `on_ask`.

The daemon holds nothing while the app asks. It replies with the question, and the door sends the call again with the
app's choice. If the call has come to do more in the meantime, the reply is a new question.
"""

import asyncio
import inspect
from collections.abc import Awaitable, Callable
from concurrent.futures import Future
from contextvars import copy_context
from threading import Thread
from typing import Any

from wardkeep.doors import steps
from wardkeep.doors.questions import CHOICES, OnAsk, Question
from wardkeep.errors import RefusedError
from wardkeep.ipc.gate_client import GateClient, Permit, Proposal
from wardkeep.ipc.messages import Judged, PausingFields, Reply

_MAX_QUESTIONS = 5


class Admission:
    """Admitting raises RefusedError, or whatever `on_ask` raises."""

    def __init__(self, gate: GateClient, proposal: Proposal, on_ask: OnAsk | None, repeat: int = 0) -> None:
        self.was_paused = False
        self.runs_once = False
        self.has_run_before = False
        """These three are as the daemon has said in `Judged`."""
        self._gate = gate
        self._proposal = proposal
        self._on_ask = on_ask
        self._pausing = PausingFields(step=steps.current_step(), repeat=repeat, can_ask=bool(on_ask))
        self._questions_put = 0

    def admit(self) -> Permit:
        while question := self._read(reply := self._gate.propose(self._next_proposal())):
            assert self._on_ask
            choice: object = self._on_ask(question)
            if inspect.isawaitable(choice):
                # This thread may be running a loop already, and no loop can be run inside another.
                choice = _in_thread(asyncio.run, _awaited(choice)).result()
            self._take(choice, reply)
        return self._permit(reply)

    async def admit_async(self) -> Permit:
        while question := self._read(reply := await self._gate.propose_async(self._next_proposal())):
            assert self._on_ask
            choice: object
            if inspect.iscoroutinefunction(self._on_ask):
                choice = self._on_ask(question)
            else:
                # It may wait for a person, and must not hold up the other conversations.
                choice = await asyncio.wrap_future(_in_thread(self._on_ask, question))
            self._take(await choice if inspect.isawaitable(choice) else choice, reply)
        return self._permit(reply)

    async def open_question(self) -> Question | None:
        """Post the question that the call would raise, if any. Nothing is released, and a refusal is left for later."""
        self._pausing |= PausingFields(can_ask=True, only_asks=True)
        return _question_in(await self._gate.propose_async(self._next_proposal()))

    def _next_proposal(self) -> Proposal:
        return self._proposal._replace(pausing=self._pausing) if any(self._pausing.values()) else self._proposal

    def _read(self, reply: Reply) -> Question | None:
        """Note what the reply says of the call's step, and return its question, if it has one."""
        if isinstance(reply.body, Judged):
            self.was_paused |= reply.body.was_paused
            self.runs_once = reply.body.runs_once
            self.has_run_before = reply.body.has_run_before
        return _question_in(reply)

    def _take(self, choice: object, reply: Reply) -> None:
        judged = reply.body
        assert isinstance(judged, Judged) and judged.for_app
        self._questions_put += 1
        if choice is None or self._questions_put > _MAX_QUESTIONS:
            raise RefusedError(judged.message, judged.rule)
        if choice not in CHOICES:
            raise ValueError(f'on_ask must return "once", "session", "deny" or None, not {_short(choice)}')
        self._pausing |= PausingFields(choice=str(choice), shown=judged.for_app["shown"])

    def _permit(self, reply: Reply) -> Permit:
        if self.was_paused and not self._questions_put:
            steps.skip_resume_value()
        return self._gate.permit(self._proposal, reply)


def _question_in(reply: Reply) -> Question | None:
    if isinstance(reply.body, Judged) and reply.body.for_app:
        return Question.from_dict(reply.body.for_app)
    return None


def _short(choice: object) -> str:
    """Only a short word is shown: the model may see the error, and the value may hold the ticket."""
    is_word = isinstance(choice, str) and len(choice) < 20
    return repr(choice) if is_word else f"a {type(choice).__name__}"


async def _awaited(choice: Awaitable[Any]) -> Any:
    return await choice


def _in_thread(work: Callable[[Any], Any], argument: object) -> Future[Any]:
    """A thread of its own: a pool would be used up by a few people who take their time."""
    outcome = Future[Any]()
    outcome.set_running_or_notify_cancel()

    def run() -> None:
        try:
            outcome.set_result(work(argument))
        except StopIteration as error:  # An async future cannot hold this one, and would never be done.
            failure = RuntimeError("on_ask raised StopIteration")
            failure.__cause__ = error
            outcome.set_exception(failure)
        except BaseException as error:  # noqa: BLE001 (the caller raises it)
            outcome.set_exception(error)

    Thread(target=copy_context().run, args=(run,), name="wardkeep on_ask", daemon=True).start()
    return outcome
