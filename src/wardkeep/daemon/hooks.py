"""Serves clients' hooks: reads each in its client's dialect, takes the call through the gate, and answers in kind.

A hook's process ends with its answer, so what joins it to the next hook about the same call is kept here.
"""

import asyncio
import hashlib
import json
import os
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from wardkeep.bounded import BoundedDict
from wardkeep.client_table import HookStage
from wardkeep.clients.dialects import dialect_of
from wardkeep.clients.dialects.base import TEST_CONVERSATION, Dialect, HookEvent, HookReply
from wardkeep.clients.servers import is_wrapped, name_at, names_in_reach
from wardkeep.daemon.background_commands import goes_on_in_background
from wardkeep.daemon.peer import NESTED, Incoming, WithPayload
from wardkeep.daemon.upkeep import Upkeep
from wardkeep.documents.lenient import decode_json
from wardkeep.gate.checks import DeviceState
from wardkeep.gate.gate import Gate, Judgement
from wardkeep.gate.verdicts import refusal_text
from wardkeep.ipc.messages import Operation
from wardkeep.machine.disk import slashed
from wardkeep.message_limits import LARGE_BYTES, Buffer
from wardkeep.model import Call, Origin, Outcome
from wardkeep.record.events import canonical

if TYPE_CHECKING:
    from wardkeep.daemon.prompts import Prompts

_MAX_REMEMBERED = 1000
_CANNOT_REDACT = (
    'Wardkeep refused this call (rule "cannot-redact"). The policy redacts its {}, which this client\'s hooks cannot '
    "change. Tell the user."
)


class Hooked(Struct):
    """What `doors.hook` sends. The payload is the hook's stdin."""

    origin: Origin
    stage: HookStage
    deadline: float


HOOK = Operation[Hooked, int]("hook", int)
"""The result is the hook's exit status, and its payload what the hook is to print."""


class _Answer(NamedTuple):
    """What to tell the client, in no dialect."""

    call: str
    refusal: str = ""
    ends_session: bool = False
    question: str | None = None
    arguments: Any = None
    notice: str | None = None


class _Heard(NamedTuple):
    through: frozenset[str]
    """The clients in whose settings the hooks that brought the call are wired."""
    answer: asyncio.Future[_Answer]


class Hooks:
    def __init__(self, gate: Gate, upkeep: Upkeep) -> None:
        self._gate = gate
        self._upkeep = upkeep
        self._heard = BoundedDict[str, _Heard](_MAX_REMEMBERED)
        self._released = BoundedDict[str, str](_MAX_REMEMBERED)
        """The ids of calls, by what the hook after each will say of it."""
        self._told: set[str] = set()

    async def serve(self, incoming: Incoming, hooked: Hooked) -> WithPayload[int]:
        hooked.origin = incoming.peer.vouched(hooked.origin)
        wired_as = hooked.origin.client
        payload, fault = await _read(incoming.payload)
        dialect = dialect_of(wired_as, payload, hooked.origin.env)
        event = dialect.read(payload)
        origin = self._origin(replace(hooked.origin, client=dialect.client), event)
        if event.names_server_in_tool:
            event = dialect.split_name(event, await asyncio.to_thread(names_in_reach, origin))
        call = await self._call(hooked, origin, event, fault)
        reply = HookReply()
        if hooked.stage == "before":
            reply = await self._before(dialect, event, call, wired_as)
        elif hooked.stage == "after":
            reply = await self._after(dialect, event, call)
        elif hooked.stage == "prompt":
            reply = await self._prompts.serve(dialect, payload, call, wired_as)
        elif hooked.stage == "end":
            # Shielded, since a hook need not wait for it.
            await asyncio.shield(self._end_turn(call.origin, event))
        return WithPayload(reply.status, reply.text)

    @cached_property
    def _prompts(self) -> "Prompts":
        from wardkeep.daemon.prompts import Prompts  # Most daemons never see a prompt, and need no router.

        return Prompts(self._gate)

    async def _end_turn(self, origin: Origin, event: HookEvent) -> None:
        await self._gate.end_turn(origin)
        if event.transcript:
            await self._upkeep.record_turn(origin, event.transcript)

    async def _call(self, hooked: Hooked, origin: Origin, event: HookEvent, fault: str) -> Call:
        if not (fault or event.tool):
            fault = "The client named no tool."
        return Call(
            tool=event.tool,
            server=await asyncio.to_thread(name_at, event.address, origin) if event.address else event.server,
            origin=origin,
            deadline=hooked.deadline,
            turn=event.turn,
            transcript=event.transcript,
            client_can_ask=event.can_ask,
            fault=fault,
        )

    def _origin(self, door: Origin, event: HookEvent) -> Origin:
        def located(folder: str) -> str:
            return slashed(os.path.normpath(os.path.join(door.cwd, folder)))

        if event.conversation == TEST_CONVERSATION:
            return door
        folder = located(event.folder or event.cwd)
        # Conversations that cannot be told apart share one session.
        conversation = event.conversation or f"{door.client} in {folder}"
        if door.is_nested:
            conversation = f"{NESTED} {conversation}"
        origin = replace(door, cwd=located(event.cwd), conversation=conversation)
        # This fixes the workspace, if it is not fixed yet, by a folder that the agent did not choose.
        self._gate.memory.sessions.of(replace(origin, cwd=folder, roots=tuple(map(located, event.roots))))
        return origin

    async def _before(self, dialect: Dialect, event: HookEvent, call: Call, wired_as: str) -> HookReply:
        if event.left_to_other_hook:
            return dialect.release()
        if event.conversation == TEST_CONVERSATION:
            verdict = await self._gate.assessor.try_out(replace(call, arguments=event.arguments), DeviceState())
            return dialect.refuse(f"{TEST_CONVERSATION}: {verdict.decision}")
        answer = await self._answer_once(event, call, wired_as)
        if answer.refusal:
            return dialect.halt(answer.refusal) if answer.ends_session else dialect.refuse(answer.refusal)
        arguments = event.arguments if answer.arguments is None else answer.arguments
        self._released[_key_after(event, arguments)] = answer.call
        if answer.arguments is not None and (heard := self._heard.get(_key_before(event, event.arguments))):
            self._heard[_key_before(event, arguments)] = heard  # The client's next hook may be given the new ones.
        return dialect.release(answer.arguments, answer.question, answer.notice)

    def _answer_once(self, event: HookEvent, call: Call, wired_as: str) -> asyncio.Future[_Answer]:
        """A client that also runs another's hooks brings each call twice, and must not be asked about it twice."""
        key = _key_before(event, event.arguments)
        heard = self._heard.get(key)
        if heard and (event.use_id or event.stamp) and wired_as not in heard.through and not heard.answer.cancelled():
            heard = _Heard(heard.through | {wired_as}, heard.answer)
        else:
            heard = _Heard(frozenset({wired_as}), asyncio.ensure_future(self._judge(event, call)))
        self._heard[key] = heard
        return heard.answer

    async def _judge(self, event: HookEvent, call: Call) -> _Answer:
        judgement = await self._gate.judge(call.with_arguments({} if event.arguments is None else event.arguments))
        verdict = judgement.verdict
        if verdict.refuses:
            return _Answer(judgement.call, refusal_text(verdict), judgement.ends_session)
        arguments = judgement.arguments
        if part := _part_the_hook_cannot_redact(judgement, event):
            if not await asyncio.to_thread(is_wrapped, call):
                await self._gate.finish(Outcome(status="cancelled", call=judgement.call), b"")
                return _Answer(judgement.call, _CANNOT_REDACT.format(part))
            arguments = None  # The proxy behind the hook does it.
        question = f"Wardkeep: {verdict.reason}" if verdict.decision == "ask" and verdict.enforced else None
        return _Answer(judgement.call, question=question, arguments=arguments, notice=self._new_notice())

    def _new_notice(self) -> str | None:
        """What is wrong with a policy file, the first time that there is a chance to say so."""
        problems = list(self._gate.contexts.policies.problems.values())
        news = [problem for problem in problems if problem not in self._told]
        self._told = set(problems)
        return " ".join(("Wardkeep:", *news)) if news else None

    async def _after(self, dialect: Dialect, event: HookEvent, call: Call) -> HookReply:
        if call.fault or event.conversation == TEST_CONVERSATION:
            return dialect.conclude()
        outcome = Outcome(status="error" if event.failed else "ok", in_background=goes_on_in_background(event))
        if call_id := self._released.get(_key_after(event, event.arguments)):
            if not (known := self._gate.open_calls.get(call_id)):
                return dialect.conclude()  # A proxy, or the client's other hook, has seen its result.
            outcome = replace(outcome, call=call_id)
            if event.failed and dialect.reports_declined_calls and known.state == "left_to_client":
                outcome = replace(outcome, status="cancelled")  # The failure may be its user's no.
        else:
            # An earlier daemon released it, so it has to be known again by what it says.
            outcome = replace(outcome, of=call.with_arguments(event.arguments or {}))
        completion = await asyncio.shield(self._gate.finish(outcome, msgspec.json.encode(event.result)))
        result = decode_json(completion.replacement) if completion.replacement else None
        return dialect.conclude(result, completion.note or None)


def _part_the_hook_cannot_redact(judgement: Judgement, event: HookEvent) -> Literal["arguments", "result"] | None:
    if judgement.arguments and not event.can_rewrite:
        return "arguments"
    if judgement.needs_review and not event.can_replace_result:
        return "result"
    return None


async def _read(raw: Buffer) -> tuple[dict[str, Any], str]:
    """What the client sent, or else why that cannot be read."""
    try:
        return await asyncio.to_thread(_decoded, raw) if len(raw) > LARGE_BYTES else _decoded(raw), ""
    except ValueError as error:
        return {}, f"What the client sent its hook cannot be read: {error}."


def _decoded(raw: Buffer) -> dict[str, Any]:
    # Windows shells put a byte order mark in front, and some of them write UTF-16.
    payload = decode_json(raw.decode(json.detect_encoding(raw)).encode())
    if not isinstance(payload, dict):
        raise ValueError("it is not an object")
    return payload


def _key(event: HookEvent, arguments: Any) -> str:
    return hashlib.sha256(canonical((event.conversation, event.use_id, event.tool, arguments))).hexdigest()


def _key_before(event: HookEvent, arguments: Any) -> str:
    return _key(event, arguments) + event.stamp


def _key_after(event: HookEvent, arguments: Any) -> str:
    """Clients may adjust a call's arguments on the way, so its id is the better guide, where it has one."""
    return _key(event, None if event.use_id else arguments or {})
