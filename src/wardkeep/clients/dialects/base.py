"""What the dialects have in common. To let a call pass they say nothing: "allow" would skip the client's prompt."""

from typing import Any, NamedTuple

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from wardkeep.documents.lenient import decode_json
from wardkeep.model import split_tool_name

Payload = dict[str, Any]

TEST_CONVERSATION = "wardkeep test call"
"""Calls in it are judged, always refused, and kept out of the record."""


class HookEvent(Struct, frozen=True, kw_only=True):
    tool: str = ""
    server: str = ""
    address: str = ""
    """The server's URL or command line, from a client that does not give its name."""
    names_server_in_tool: bool = False
    """Whether `tool` starts with its server's name, which only the client's settings can tell from the rest."""
    arguments: Any = None
    conversation: str = ""
    turn: str = ""
    use_id: str = ""
    stamp: str = ""
    """From a client that gives no id: when it sent the call, which is the same for each hook that it runs."""
    cwd: str = ""
    folder: str = ""
    """Where the session lives, if the agent can choose `cwd`."""
    roots: tuple[str, ...] = ()
    """Every folder that the client has open."""
    transcript: str = ""
    result: Any = None
    failed: bool = False
    can_ask: bool = False
    """Whether the client's own prompt can be relied on."""
    can_rewrite: bool = False
    can_replace_result: bool = False
    left_to_other_hook: bool = False
    """Whether another of the client's events brings this call to be judged."""


class HookReply(NamedTuple):
    """The hook's exit status, and its stdout or, with a status, its stderr."""

    status: int = 0
    text: bytes = b""


def said(**fields: object) -> HookReply:
    """A reply in JSON, without the fields that are None. With no field left, the hook prints nothing."""
    given = _given(**fields)
    return HookReply(0, msgspec.json.encode(given) if given else b"")


def stopping(reply: HookReply, why: str) -> HookReply:
    """The same reply, which also ends the agent's turn."""
    return said(**msgspec.json.decode(reply.text), **{"continue": False, "stopReason": why})


def _given(**fields: object) -> Payload:
    return {name: value for name, value in fields.items() if value is not None}


def specific(event: str, **fields: object) -> Payload | None:
    """A value for `hookSpecificOutput`. None if every field is."""
    given = _given(**fields)
    return {"hookEventName": event, **given} if given else None


def text_in(payload: Payload, *keys: str) -> str:
    return next((payload[key] for key in keys if isinstance(payload.get(key), str)), "")


def table_in(payload: Payload, key: str) -> Payload:
    value = payload.get(key)
    return value if isinstance(value, dict) else {}


def unpacked(value: Any) -> Any:
    """Some clients send JSON inside a string."""
    try:
        return decode_json(value.encode() or b"null") if isinstance(value, str) else value
    except ValueError:
        return value


def as_text(value: Any) -> str:
    return value if isinstance(value, str) else msgspec.json.encode(value).decode()


def with_server(event: HookEvent, servers: dict[str, str]) -> HookEvent:
    """`servers` are by what their tools' names start with. The longest that fits wins."""
    for prefix in sorted(servers, key=len, reverse=True):
        if event.tool.startswith(prefix):
            return replace(event, server=servers[prefix], tool=event.tool.removeprefix(prefix))
    return event


def _has_failed(payload: Payload) -> bool:
    if table_in(payload, "tool_response").get("success") is False:
        return True
    return bool(payload.get("error")) or text_in(payload, "hook_event_name").endswith("Failure")


class Dialect:
    """What most clients have in common: Claude Code's field names, and exit 2 to block."""

    reports_declined_calls = False
    """Whether a call that the client's own prompt refused comes back as one that failed."""

    def __init__(self, client: str) -> None:
        self.client = client

    def read(self, payload: Payload) -> HookEvent:
        server, tool = split_tool_name(text_in(payload, "tool_name", "toolName"))
        return HookEvent(
            tool=tool,
            server=server,
            arguments=unpacked(payload.get("tool_input", payload.get("toolArgs"))),
            conversation=text_in(payload, "conversation_id", "session_id", "sessionId"),
            turn=text_in(payload, "prompt_id", "turn_id", "generation_id"),
            use_id=text_in(payload, "tool_use_id"),
            cwd=text_in(payload, "cwd"),
            transcript=text_in(payload, "transcript_path"),
            result=payload.get("tool_response", payload.get("tool_result", payload.get("error"))),
            failed=_has_failed(payload),
        )

    def split_name(self, event: HookEvent, servers: list[str]) -> HookEvent:
        """For an event that `names_server_in_tool`, given the servers in the client's settings."""
        return event

    def spell(self, tool: str, arguments: Payload, conversation: str) -> Payload:
        """A call as the client would send it."""
        return {"tool_name": tool, "tool_input": arguments, "session_id": conversation}

    def refuse(self, message: str) -> HookReply:
        return HookReply(2, message.encode())

    def halt(self, message: str) -> HookReply:
        """Refuse the call, and end the agent's turn too where the client can."""
        return self.refuse(message)

    def release(self, arguments: Any = None, question: str | None = None, notice: str | None = None) -> HookReply:
        """`arguments` replace the call's own; with a `question`, the client is to ask first."""
        return HookReply()

    def conclude(self, result: Any = None, note: str | None = None) -> HookReply:
        """`result` replaces the call's own, and `note` goes to the model beside it, if the client can do that."""
        return HookReply()
