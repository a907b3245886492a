"""An event as every feed tells it: flat, with a severity and a line for people."""

import time
from typing import Any, Literal, NamedTuple

import msgspec

from wardkeep.record import life
from wardkeep.record.events import Event, Header, decoded, digest, timestamp
from wardkeep.record.verify import header_of
from wardkeep.visible import shortened, visible

FORMAT_VERSION = 1
Severity = Literal["info", "notice", "warning"]

_FROM_HEADER = ("device", "seq", "time", "kind", "status", "client", "session", "call")
_FROM_CALL = (
    "decision",
    "rule",
    "approver",
    "enforced",
    "flags",
    "door",
    "server",
    "tool",
    "cwd",
    "reason",
    "conversation",
)
_LINE_BREAKS = {code: f"\\u{code:04x}" for code in (0x85, 0x2028, 0x2029)}


class Notice(NamedTuple):
    fields: dict[str, Any]
    severity: Severity
    summary: str


def notice_of(event: Event) -> Notice:
    header = header_of(event, 0)
    body = decoded(event.body)
    fields = {"version": FORMAT_VERSION} | {name: getattr(header, name) for name in _FROM_HEADER}
    fields["head"] = digest(event.header)
    fields |= _life_of(header, body)
    if body and header.kind in ("question", "intent"):
        body.setdefault("enforced", True)
        fields |= {name: body.get(name, "") for name in _FROM_CALL}
        fields["effects"] = [f"{effect['kind']} {effect['target']}" for effect in body.get("effects", ())]
        fields["arguments"] = body["arguments"]
        fields["project"] = next(iter(body.get("workspace", ())), "")
    elif body:
        fields["details"] = msgspec.json.encode(body).decode()
    fields = {name: value for name, value in fields.items() if value not in ("", [])}
    words = (header.kind, fields["status"], body.get("tool"), body.get("reason"))
    summary = " ".join(str(word) for word in words if word)
    return Notice(fields, _severity(fields), shortened(visible(summary), 200))


def _life_of(header: Header, body: dict[str, Any]) -> dict[str, str]:
    """What this event shows of its call. A later one may show more."""
    asks_client = body.get("decision") == "ask" and body.get("enforced", True)
    move = life.move_of(header.kind, header.status, asks_client=asks_client)
    if not (move and header.call):
        return {}
    state = life.after("released", move)
    status = state if state == "left_to_client" else header.status
    return {"status": status, "state": state, "ran": life.ran(state, [header.status])}


def damage_notice(device: str, seq: int) -> Notice:
    """Stands in for an event that cannot be read, so that the feed goes on and the gap is seen."""
    fields = {"version": FORMAT_VERSION, "device": device, "seq": seq, "time": timestamp(time.time())}
    return Notice(fields | {"kind": "damaged", "status": "unreadable"}, "warning", f"event {seq} is damaged")


def json_line(notice: Notice) -> bytes:
    line = msgspec.json.encode(notice.fields | {"severity": notice.severity}).decode()
    # Unicode's own line breaks are escaped too, for readers that split on them.
    return f"{line.translate(_LINE_BREAKS)}\n".encode()


def _severity(fields: dict[str, Any]) -> Severity:
    if fields.get("decision") == "deny" or "flags" in fields:
        return "warning"
    if fields["kind"] in ("question", "control", "handover") or "approver" in fields:
        return "notice"
    return "info"
