"""A session's first prompt. It is read from the client's own transcript when it is shown, and never stored."""

import contextlib
import os
import re
from collections.abc import Iterator
from typing import Any

from wardkeep.documents.lenient import decode_json
from wardkeep.privacy.secrets import mask
from wardkeep.record.log import Filter, Log, LoggedCall
from wardkeep.visible import shortened

_LONGEST = 200
_MOST_BYTES = 1024 * 1024
_FIRST_CALLS = 5
_FROM_THE_CLIENT = re.compile(r"<[a-z]+[-_][a-z_-]+[ >]|# AGENTS\.md instructions")
"""How the messages begin that clients send in the user's name."""


def first_prompt(record: Log, session: str) -> str:
    """On one line, with its secrets masked. Empty if the client gives none, or its transcript is gone."""
    calls = list(record.calls(Filter(session=session), limit=_FIRST_CALLS))
    text = _in_transcript(_transcript_of(record, session, calls)) or next(filter(None, map(_routed, calls)), "")
    return shortened(" ".join(mask(text).split()), _LONGEST)


def _transcript_of(record: Log, session: str, calls: list[LoggedCall]) -> str:
    for call in calls:
        if call.transcript:
            return os.path.join(call.cwd, call.transcript)
    # The first release named the transcript only at the end of a turn.
    if any(call.door == "hook" and not call.conversation for call in calls):
        return next((turn.path for _, turn in record.turns(session)), "")
    return ""


def _routed(call: LoggedCall) -> str:
    """The prompt hook records each prompt as a call."""
    is_prompt = call.tool == "Task" and isinstance(call.arguments, dict) and "goes_to" in call.arguments
    return str(call.arguments.get("task", "")) if is_prompt else ""


def _in_transcript(path: str) -> str:
    if not (path.endswith(".jsonl") and os.path.isfile(path)):
        return ""
    with contextlib.suppress(OSError), open(path, "rb") as file:
        for line in file.read(_MOST_BYTES).splitlines():
            if b'"user' in line and (text := next(_typed_in(line), "")):
                return text
    return ""


def _typed_in(line: bytes) -> Iterator[str]:
    """Claude Code puts a message under `message`, Codex under `payload`, and Gemini CLI at the top."""
    with contextlib.suppress(ValueError, AttributeError, TypeError):  # Not every line is a message.
        entry = decode_json(line.removeprefix(b"\xef\xbb\xbf"))
        message = entry.get("message") or entry.get("payload") or entry
        is_users = "user" in (message.get("role"), entry.get("type")) or message.get("type") == "user_message"
        if is_users and not (entry.get("isMeta") or entry.get("isSidechain")):
            for text in _texts(message.get("content") or message.get("message")):
                if text.strip() and not _FROM_THE_CLIENT.match(text.lstrip()):
                    yield text


def _texts(content: Any) -> list[str]:
    if isinstance(content, str):
        return [content]
    return [part["text"] for part in content if isinstance(part.get("text"), str)]
