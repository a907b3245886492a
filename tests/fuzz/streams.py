"""Properties of what reads from a peer: the MCP relay, server-sent events, the daemon's frames and hooks' payloads."""

import asyncio
import json
import re

import msgspec

from wardkeep.client_table import clients
from wardkeep.clients.dialects import dialect_of
from wardkeep.clients.dialects.base import HookEvent
from wardkeep.daemon.background import Background
from wardkeep.daemon.peer import Peer, Service
from wardkeep.documents.lenient import decode_json
from wardkeep.doors.mcp.commands import ToClient, ToDaemon, ToServer
from wardkeep.doors.mcp.relay import Relay
from wardkeep.ipc.frames import PREFIX_BYTES, lengths
from wardkeep.ipc.messages import JUDGE, Failure, Judged, Reply
from wardkeep.sse import read_events

_ANSWERS = {
    b"Y": (Judged("1", "allow"), b""),
    b"R": (Judged("1", "allow", review=True), b'{"redacted": true}'),
    b"N": (Judged("1", "deny", message="No."), b""),
    b"E": (Failure("the disk is full"), b""),
}


def relay(content):
    """Each line begins with who speaks: the Client, the Server, or the daemon, with one of `_ANSWERS`.

    The server hears no more calls than were allowed, and both sides hear only whole lines of JSON.
    """
    relayed, waiting, allowed = Relay("files", {}), [], 0
    for line in content.split(b"\n"):
        who, commands = line[:1], []
        if who in (b"C", b"S"):
            commands = (relayed.from_client if who == b"C" else relayed.from_server)(line[1:] + b"\n")
        elif who in _ANSWERS and waiting:
            asked, (body, payload) = waiting.pop(len(line) % len(waiting)), _ANSWERS[who]
            allowed += asked.operation is JUDGE and who in b"YR"
            commands = relayed.from_daemon(Reply(asked.id, body, payload))
        for command in commands:
            if isinstance(command, ToDaemon):
                json.dumps(command.request.params, allow_nan=False)
                waiting += [command.request] * bool(command.request.id)
            elif isinstance(command, ToServer | ToClient):
                assert command.line.index(b"\n") == len(command.line) - 1
                sent = json.loads(command.line.decode("utf-8-sig", "replace"), strict=False, parse_int=str)
                for message in (sent if isinstance(sent, list) else [sent]) if isinstance(command, ToServer) else ():
                    allowed -= message.get("method") in ("tools/call", "resources/read")
                    assert allowed >= 0


def _events(chunks):
    async def source():
        for chunk in chunks:
            yield chunk

    async def collected():
        return [event async for event in read_events(source())]

    return asyncio.run(collected())


def _pieces(content):
    return [content[start : start + 1] for start in range(len(content))]


def server_events(content):
    """However the stream is cut up, its data is what the HTML standard says, and stays so when it is passed on."""
    expected, data = [], []
    for line in re.split(rb"\r\n|\r|\n", content.removeprefix(b"\xef\xbb\xbf"))[:-1]:
        name, _, value = line.partition(b":")
        data += [value.removeprefix(b" ")] * (name == b"data")
        if data and not line:
            expected, data = [*expected, b"\n".join(data)], []
    events = _events([content])
    assert _events(_pieces(content)) == events
    for heard in (events, _events(event.encode() for event in events)):
        assert [event.data for event in heard if event.data is not None] == expected


class _Transport:
    def __init__(self):
        self.written, self.closed = b"", False

    def write(self, content):
        self.written += content

    def set_write_buffer_limits(self, _high):
        pass

    def is_closing(self):
        return self.closed

    def close(self):
        self.closed = True

    abort = close


async def _served(chunks):
    # It knows no operation, so each fails, and that failure is the answer.
    peer = Peer(
        Service(lambda _, hello: msgspec.json.decode(hello), lambda _: False, {}, Background(), set(), "daemon.log")
    )
    peer.connection_made(transport := _Transport())
    for chunk in chunks:
        peer.data_received(chunk)
    return transport


def frames(content):
    """The daemon answers in whole frames, and the same however the bytes arrive."""
    whole, in_pieces = (asyncio.run(_served(chunks)) for chunks in ([content], _pieces(content)))
    assert vars(whole) == vars(in_pieces)
    rest = whole.written
    while rest:
        header, payload = lengths(rest)
        assert {"result", "error"} & json.loads(rest[PREFIX_BYTES : PREFIX_BYTES + header]).keys()
        rest = rest[PREFIX_BYTES + header + payload :]


def hook_payload(content):
    """Every dialect makes a well-typed event of any object."""
    try:
        payload = decode_json(content)
    except ValueError:
        return
    for client in clients() if isinstance(payload, dict) else ():
        event = dialect_of(client, payload, {}).read(payload)
        msgspec.json.decode(msgspec.json.encode(event), type=HookEvent)
