"""Reads and writes JSON-RPC messages. A client's are read strictly: the server must see what was judged."""

import json
import re
from typing import Any

from wardkeep.ipc.frames import to_json
from wardkeep.message_limits import MAX_DEPTH, MAX_MESSAGE_MIB, nests_too_deeply

Message = dict[str, Any]

PARSE_ERROR = -32700
INVALID_REQUEST = -32600
INTERNAL_ERROR = -32603
REFUSED = 40300
"""Outside the range that JSON-RPC and MCP reserve."""

TOO_LARGE = f"it is larger than {MAX_MESSAGE_MIB} MiB"
_TOO_DEEP = f"it is nested more than {MAX_DEPTH} deep"
_MEANINGFUL_KEYS = frozenset({"id", "method", "params", "name", "arguments", "uri"})
_ID = rb'"id"\s*:\s*(-?\d{1,18}|"[^"\\]{0,200}")'
# An id at the top level: before any nested value, or after them all.
_LEADING_ID = re.compile(rb'\s*\{(?:\s*"\w+"\s*:\s*"[^"]*"\s*,)*\s*' + _ID)
_TRAILING_ID = re.compile(_ID + rb'(?:\s*,\s*"\w+"\s*:\s*"[^"]*")*\s*\}\s*$')


class UnreadableError(Exception):
    """`is_json` is false for what is simply not a message, such as a line of logging."""

    def __init__(self, why: str, *, is_json: bool = True) -> None:
        super().__init__(why)
        self.is_json = is_json


def _unique(pairs: list[tuple[str, Any]]) -> Message:
    if len(found := dict(pairs)) < len(pairs):
        raise UnreadableError("it repeats a key, which servers read in different ways")
    return found


def _not_a_number(word: str) -> None:
    raise ValueError(f"{word} is not a JSON value")


_STRICT = json.JSONDecoder(object_pairs_hook=_unique, parse_constant=_not_a_number)
_LENIENT = json.JSONDecoder(strict=False, parse_int=lambda digits: int(digits) if len(digits) < 100 else digits)


def read_strictly(content: bytes) -> Message | list[Message]:
    """JSON that every parser reads alike."""
    return _read(content, _STRICT, "strict")


def read_client(line: bytes) -> Message | list[Message]:
    value = read_strictly(line)
    # Python's text streams end a line at a carriage return, and would find a second message inside this one.
    if b"\r" in line.rstrip():
        raise UnreadableError("it holds a bare carriage return")
    for message in members_of(value):
        for key in {*message, *member(message, "params")} - _MEANINGFUL_KEYS:
            # Go's decoder would take "Method" for "method".
            if key.casefold() in _MEANINGFUL_KEYS:
                raise UnreadableError(f'it spells the key "{key.casefold()}" as "{key}"')
        if not isinstance(message.get("method", ""), str):
            raise UnreadableError("its method is not text")
    return value


def read_server(line: bytes) -> Message | list[Message]:
    value = _read(line, _LENIENT, "replace")
    for message in members_of(value):
        is_reply = "id" in message and ("result" in message or "error" in message)
        if "jsonrpc" not in message and not is_reply:
            raise UnreadableError("it is not JSON-RPC", is_json=False)
    return value


def members_of(parsed: Message | list[Message]) -> list[Message]:
    """The messages of a batch, or the one message."""
    return parsed if isinstance(parsed, list) else [parsed]


def _read(line: bytes, decoder: json.JSONDecoder, errors: str) -> Message | list[Message]:
    value: Message | list[Message]
    try:
        text = line.decode("utf-8", errors).removeprefix("\ufeff").strip(" \t\r\n")
        value, end = decoder.raw_decode(text)  # `decode` skips the blanks with a pattern, which is slower.
        if end < len(text):
            raise json.JSONDecodeError("Extra data", text, end)
    except RecursionError:
        raise UnreadableError(_TOO_DEEP) from None
    except ValueError as error:
        raise UnreadableError(f"it is not JSON ({error})", is_json=False) from None
    if not (type(value) is dict or (isinstance(value, list) and set(map(type, value)) == {dict})):
        raise UnreadableError("it is not a JSON-RPC message", is_json=False)
    if nests_too_deeply(line, value):
        raise UnreadableError(_TOO_DEEP)
    return value


def guess_id(head: bytes, tail: bytes) -> Any:
    """The id of a message that cannot be read, from its two ends, so that whoever waits for it can be told."""
    match = _LEADING_ID.match(head[:1024]) or _TRAILING_ID.search(tail[-1024:])
    try:
        return json.loads(match[1]) if match else None
    except ValueError:
        return None


def key_of(message_id: Any) -> str:
    """1 and "1" are different ids; 1 and 1.0 are not."""
    return repr(int(message_id) if isinstance(message_id, float) and message_id.is_integer() else message_id)


def part(message: Any, *names: str) -> Any:
    """A nested value, or None wherever the peer sent another shape."""
    for name in names:
        message = message.get(name) if isinstance(message, dict) else None
    return message


def member(message: Message, name: str) -> Message:
    """An object in a message, or an empty one where the peer sent another shape."""
    found = message.get(name)
    return found if isinstance(found, dict) else {}


def requests_in(parsed: Message | list[Message]) -> list[Message]:
    return [message for message in members_of(parsed) if "method" in message and "id" in message]


def modern_version(request: Message) -> Any:
    """From revision 2026-07-28, each request names its own revision."""
    return part(request, "params", "_meta", "io.modelcontextprotocol/protocolVersion")


def one_line(content: bytes) -> bytes:
    """A message that came over HTTP may be indented. In JSON, a line break means what a space does."""
    return content.replace(b"\r", b" ").replace(b"\n", b" ")


def encode(value: Any) -> bytes:
    return to_json(value, escape=True)


def error_reply(message_id: Any, code: int, text: str) -> Message:
    return {"jsonrpc": "2.0", "id": message_id, "error": {"code": code, "message": text}}


def refusal(request: Message, text: str) -> Message:
    """A tool error, which the model gets to read. Resources and tasks have only protocol errors."""
    if request["method"] != "tools/call" or part(request, "params", "task") is not None:
        return error_reply(request["id"], REFUSED, text)
    result: Message = {"content": [{"type": "text", "text": text}], "isError": True}
    if modern_version(request):
        result["resultType"] = "complete"
    return {"jsonrpc": "2.0", "id": request["id"], "result": result}
