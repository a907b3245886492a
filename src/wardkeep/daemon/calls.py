"""Serves the doors that carry calls themselves: the proxies, the gateway, guarded functions and the router."""

import asyncio
import contextlib
from typing import Any

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from wardkeep.daemon.background import Background
from wardkeep.daemon.peer import Incoming, Peer, WithPayload
from wardkeep.documents.lenient import decode_json
from wardkeep.gate.app_questions import TicketAnswer
from wardkeep.gate.gate import Gate, Judgement
from wardkeep.gate.verdicts import refusal_text
from wardkeep.ipc.messages import Asking, Finished, Judged
from wardkeep.message_limits import LARGE_BYTES, Buffer
from wardkeep.model import Call, Outcome, ToolDefinition
from wardkeep.privacy.secrets import mask


def _as_struct(message: Any) -> Any:
    """A Struct with the named tuple's fields. It is quicker to build, and is sent without those at their defaults."""
    defaults = message._field_defaults
    fields = [(name, Any, defaults.get(name, msgspec.NODEFAULT)) for name in message._fields]
    return msgspec.defstruct(message.__name__, fields, omit_defaults=True)


_Judged: type[Judged] = _as_struct(Judged)


class Listing(Struct):
    server: str


class Calls:
    def __init__(self, gate: Gate, background: Background) -> None:
        self._gate = gate
        self._background = background

    async def judge(self, incoming: Incoming, call: Call) -> WithPayload[Judged]:
        peer = incoming.peer
        if not peer.has_key:
            call = replace(call, origin=peer.vouched(call.origin))
        connection = call.origin.connection
        if connection and connection not in peer.on_close:
            peer.on_close[connection] = lambda: self._background.start(self._write_off(connection))
        judgement = await self._gate.judge(
            await _with_arguments(call, incoming.payload),
            on_question=lambda question: peer.say_asking(incoming.id, Asking(question.id, question.reason)),
            on_release=lambda released: peer.reply_now(incoming.id, self._reply_to(released)),
        )
        return self._reply_to(judgement)

    async def finish(self, incoming: Incoming, outcome: Outcome) -> WithPayload[Finished]:
        if outcome.of:
            outcome = replace(outcome, of=replace(outcome.of, origin=incoming.peer.vouched(outcome.of.origin)))
        completion = await self._gate.finish(outcome, incoming.payload)
        return WithPayload(Finished(completion.ends_session, completion.note), completion.replacement)

    def answer_ticket(self, _: Incoming, given: TicketAnswer) -> None:
        self._gate.app_questions.answer(given)

    def cancel(self, incoming: Incoming, request_id: str) -> None:
        # A turn later, so that a request which has not yet begun is still recorded.
        asyncio.get_running_loop().call_soon(self._withdraw, incoming.peer, request_id)

    async def listed(self, incoming: Incoming, listing: Listing) -> None:
        tools = []
        for tool in decode_json(incoming.payload):
            # A tool that is left out is judged by its name and arguments alone.
            with contextlib.suppress(msgspec.ValidationError):
                tools.append(msgspec.convert(tool, ToolDefinition))
        changes = await self._gate.memory.pins.take_listing(listing.server, tools)
        for name, change in changes.items():
            self._gate.record.note(
                "tool-changed",
                server=listing.server,
                tool=mask(name),
                difference=mask(change.difference),
                concerns=list(map(mask, change.concerns)),
            )

    def _reply_to(self, judgement: Judgement) -> WithPayload[Judged]:
        verdict = judgement.verdict
        arguments = msgspec.json.encode(judgement.arguments) if judgement.arguments else b""
        judged = _Judged(
            call=judgement.call,
            decision=verdict.decision if verdict.enforced else "allow",
            rule=verdict.rule,
            reason=verdict.reason,
            message=refusal_text(verdict) if verdict.refuses else "",
            notices=list(self._gate.contexts.policies.problems.values()),  # An older door needs it even if empty.
            review=judgement.needs_review,
            end=judgement.ends_session,
            malformed=verdict.author == "door",
            question=judgement.question if self._gate.questions.is_open(judgement.question) else "",
            for_app=msgspec.to_builtins(judgement.for_app),
            was_paused=judgement.was_paused,
            runs_once=judgement.runs_once,
            has_run_before=judgement.has_run_before,
        )
        return WithPayload(judged, arguments)

    def _withdraw(self, peer: Peer, request_id: str) -> None:
        peer.cancel(request_id)
        # Its release may have been on the way to the door. A door gives its request the id of the call.
        released = self._gate.open_calls.get(request_id)
        own_connections = peer.on_close.keys()  # A door may withdraw only its own calls.
        if released and released.origin.connection in own_connections:
            self._background.start(self._gate.finish(Outcome(status="cancelled", call=request_id), b""))

    async def _write_off(self, connection: str) -> None:
        """The proxy is gone, so nobody will say how its calls ended."""
        for call_id in self._gate.open_calls.on_connection(connection):
            await self._gate.finish(Outcome(status="lost", call=call_id), b"")


async def _with_arguments(call: Call, payload: Buffer) -> Call:
    try:
        is_large = len(payload) > LARGE_BYTES
        return call.with_arguments(await asyncio.to_thread(decode_json, payload) if is_large else decode_json(payload))
    except ValueError as error:
        return replace(call, fault=call.fault or f"Its arguments cannot be read: {error}.")
