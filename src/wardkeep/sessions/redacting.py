"""Redacts arguments and results with a session's own placeholders, which are kept by a salted hash of the value."""

import hashlib
from typing import Any

from wardkeep.privacy.fields import rewrite
from wardkeep.privacy.placeholders import Placeholders
from wardkeep.privacy.redaction import find, needs_model
from wardkeep.privacy.rule import Category
from wardkeep.sessions.state import SessionView

# What the client hands back to the server unread.
_OPAQUE = ("requestState", "nextCursor", "taskId", "task")


class Redactor(Placeholders):
    """It can travel to a worker, so it adds to a copy of the session's placeholders, which is `given`."""

    def __init__(self, session: SessionView, kinds: frozenset[Category]) -> None:
        self.given = dict(session.taint.placeholders)
        super().__init__(self.given)
        self.needs_model = needs_model(kinds)
        self._kinds = kinds
        self._salt = session.id

    def key_of(self, value: str) -> str:
        return hashlib.sha256(f"{self._salt} {value}".encode(errors="replace")).hexdigest()[:24]

    def arguments(self, arguments: dict[str, Any]) -> tuple[dict[str, Any], dict[str, str]]:
        return self._redacted(arguments), self.given

    def result(self, result: Any) -> Any:
        if not (isinstance(result, dict) and result.get("jsonrpc") == "2.0"):
            return self._redacted(result)
        return {key: part if key in ("jsonrpc", "id") else self._redacted_reply(part) for key, part in result.items()}

    def _redacted_reply(self, part: Any) -> Any:
        redacted = self._redacted(part)
        is_ticket = isinstance(part, dict) and "content" not in part and "result" not in part
        if is_ticket:
            redacted = redacted | {name: part[name] for name in _OPAQUE if name in part}
        elif isinstance(part, dict) and "taskId" in part:
            redacted = redacted | {"taskId": part["taskId"]}
        return redacted

    def _redacted(self, value: Any) -> Any:
        return rewrite(value, lambda text, label: self.replace(text, find(text, self._kinds, label)))
