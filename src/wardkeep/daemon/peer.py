"""One connection to the daemon: frames in, operations run, frames out."""

import asyncio
import logging
import os
import sys
from collections.abc import Awaitable, Callable, Coroutine, Mapping
from types import CoroutineType
from typing import Any, Generic, NamedTuple, TypeVar, cast

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from wardkeep.daemon.background import Background
from wardkeep.errors import InputError, UnavailableError, WardkeepError
from wardkeep.ipc import frames
from wardkeep.ipc.messages import Asking, Operation
from wardkeep.message_limits import MAX_MESSAGE_BYTES, Buffer
from wardkeep.model import Origin

Params = TypeVar("Params")
Result = TypeVar("Result")

NESTED = "nested"
_NOT_FROM_INSIDE = (
    "Wardkeep confines this command, and only the user may do that. "
    "Do not work round this; tell the user, who can do it in a terminal of their own"
)
_MAX_HELLO_BYTES = 4096
_MAX_HEADER_BYTES = 16 * 1024 * 1024
# Escapes can make a message several times longer when a door writes its arguments out again.
_MAX_PAYLOAD_BYTES = 6 * MAX_MESSAGE_BYTES

log = logging.getLogger(__name__)


class _RequestHeader(Struct):
    op: str
    id: str = ""
    """Empty when the sender wants no reply."""
    params: msgspec.Raw = msgspec.Raw(b"null")


class Incoming(Struct, frozen=True):
    """A request, apart from its parameters."""

    peer: "Peer"
    id: str
    payload: Buffer


class WithPayload(Struct, Generic[Result], frozen=True):
    """What a handler returns to send bytes beside its result."""

    result: Result
    payload: bytes


class Served(NamedTuple):
    name: str
    decode: Callable[[msgspec.Raw], Any]
    handler: Callable[[Incoming, Any], Any]
    is_open: bool = False
    """Whether a confined command may use it."""


def served(
    operation: Operation[Any, Result],
    shape: Any,
    handler: Callable[[Incoming, Params], Result | Awaitable[Result | WithPayload[Result]]],
) -> Served:
    """The parameters are read as `shape`. The handler may be plain or async."""
    return Served(operation.name, msgspec.json.Decoder(shape).decode, handler)


class Service(NamedTuple):
    """What all of a daemon's peers share."""

    greet: Callable[["Peer", bytes], object]
    may_be_confined: Callable[["Peer"], bool]
    operations: Mapping[str, Served]
    background: Background
    peers: set["Peer"]
    log_file: str


_decode_header = msgspec.json.Decoder(_RequestHeader).decode


def _let_the_door_go_on() -> None:
    """The system often puts a door and the daemon on one core. An agent waits for the door, and not for our work."""
    if sys.platform != "win32":
        os.sched_yield()


class Peer(asyncio.Protocol):
    def __init__(self, service: Service) -> None:
        self._service = service
        self._is_greeted = False
        self._buffer = bytearray()
        self._tasks: dict[str, asyncio.Task[None]] = {}
        self.on_close: dict[str, Callable[[], object]] = {}
        self.has_key = False

    def vouched(self, origin: Origin) -> Origin:
        """A confined command's calls are judged, but apart from its agent's, whose workspace they could widen."""
        if not self._service.may_be_confined(self):
            return origin
        connection = origin.connection and f"{NESTED} {origin.connection}"
        conversation = origin.conversation and f"{NESTED} {origin.conversation}"
        return replace(origin, pid=0, connection=connection, conversation=conversation, confined="", is_nested=True)

    def refuse_if_confined(self) -> None:
        if self._service.may_be_confined(self):
            raise UnavailableError(_NOT_FROM_INSIDE)

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self._transport = cast("asyncio.Transport", transport)
        # Otherwise uvloop keeps a reply back until every other task that is ready has had its turn.
        self._transport.set_write_buffer_limits(0)
        self._loop = asyncio.get_running_loop()
        self._service.peers.add(self)

    def connection_lost(self, exc: Exception | None) -> None:
        self._service.peers.discard(self)
        for task in self._tasks.values():
            task.cancel()
        for callback in self.on_close.values():
            callback()

    def data_received(self, data: bytes) -> None:
        self._buffer += data
        while len(self._buffer) >= frames.PREFIX_BYTES and not self._transport.is_closing():
            header_size, payload_size = frames.lengths(self._buffer)
            if not self._takes(header_size, payload_size):
                self._transport.abort()
                return
            if len(self._buffer) < frames.PREFIX_BYTES + header_size + payload_size:
                return
            self._dispatch(*self._cut_frame(header_size, payload_size))

    def say_asking(self, request_id: str, asking: Asking) -> None:
        self.push({"id": request_id, "asking": asking._asdict()})

    def reply_now(self, request_id: str, result: object) -> None:
        """For an async handler that has no more to wait for. What it goes on to return is not sent."""
        self._reply(request_id, result)
        self._tasks.pop(request_id, None)
        _let_the_door_go_on()

    def push(self, header: object, payload: bytes = b"") -> None:
        if not self._transport.is_closing():
            self._transport.write(frames.frame(msgspec.json.encode(header), payload))

    def cancel(self, request_id: str) -> None:
        if task := self._tasks.get(request_id):
            task.cancel()

    def close(self, why: str = "") -> None:
        """With a reason, requests in progress fail; without, the door sends them again to the next daemon."""
        if why:
            for request_id in self._tasks:
                self.push({"id": request_id, "error": why})
        self._transport.close()

    def _takes(self, header_size: int, payload_size: int) -> bool:
        # Until it has said hello, a peer on loopback may be another user's.
        if not self._is_greeted:
            return header_size <= _MAX_HELLO_BYTES and not payload_size
        return header_size <= _MAX_HEADER_BYTES and payload_size <= _MAX_PAYLOAD_BYTES

    def _cut_frame(self, header_size: int, payload_size: int) -> tuple[bytearray, bytearray]:
        """The buffer itself becomes the payload: copying 20 MB would hold up every other call."""
        payload = self._buffer
        start = frames.PREFIX_BYTES + header_size
        header = payload[frames.PREFIX_BYTES : start]
        self._buffer = payload[start + payload_size :]
        del payload[start + payload_size :]
        del payload[:start]
        return header, payload

    def _dispatch(self, raw: bytearray, payload: bytearray) -> None:
        request_id = ""
        try:
            header = _decode_header(raw)
            request_id = header.id
            if not request_id:  # A proxy reports a result just before passing it on.
                _let_the_door_go_on()
            result = self._handle(header, payload)
        except Exception as error:  # noqa: BLE001 (the door is told, and refuses)
            self._fail(request_id, error)
            if not self._is_greeted:
                self._transport.close()
            return
        if not isinstance(result, CoroutineType):
            self._reply(request_id, result)
        elif request_id:
            self._tasks[request_id] = self._loop.create_task(self._reply_when_done(request_id, result))
        else:
            self._service.background.start(result)

    def _handle(self, header: _RequestHeader, payload: bytearray) -> object:
        if not self._is_greeted:
            greeting = self._service.greet(self, bytes(header.params))
            self._is_greeted = True
            return greeting
        operation = self._service.operations.get(header.op)
        if not operation:
            raise WardkeepError(f'the daemon does not know "{header.op}"; run `wardkeep stop` and try again')
        if not operation.is_open:
            self.refuse_if_confined()
        return operation.handler(Incoming(self, header.id, payload), operation.decode(header.params))

    async def _reply_when_done(self, request_id: str, work: Coroutine[Any, Any, Any]) -> None:
        try:
            result = await work
            if request_id in self._tasks:
                self._reply(request_id, result)
        except Exception as error:  # noqa: BLE001 (as above)
            self._fail(request_id, error)
        finally:
            self._tasks.pop(request_id, None)

    def _reply(self, request_id: str, result: Any) -> None:
        if not request_id:
            return
        payload = b""
        if isinstance(result, WithPayload):
            result, payload = result.result, result.payload
        if isinstance(result, tuple):
            result = result._asdict()  # type: ignore[attr-defined]  # JSON would make a list of a door's message.
        self.push({"id": request_id, "result": result}, payload)

    def _fail(self, request_id: str, error: Exception) -> None:
        is_expected = isinstance(error, WardkeepError)
        if not (is_expected and request_id):
            log.error("a request failed", exc_info=error)
        unexpected = f"the daemon failed ({type(error).__name__}); see {self._service.log_file}"
        message = str(error) if is_expected else unexpected
        self.push({"id": request_id, "error": message, "input": isinstance(error, InputError)})
