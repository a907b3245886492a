"""How each client's hook brings a person's prompt, and what it takes for "send it" and "hold it back"."""

import os
from typing import NamedTuple

from wardkeep.clients.dialects.base import Dialect, HookReply, Payload, said, table_in
from wardkeep.clients.dialects.copilot import Copilot
from wardkeep.clients.dialects.editors import Cursor

_TRANSCRIPT_BYTES = 4 * 1024 * 1024


class Prompt(NamedTuple):
    text: str
    transcript: str

    def follows_an_answer(self) -> bool:
        """As far as Claude Code's transcript shows. It reads that file."""
        if not os.path.isfile(self.transcript):
            return False
        with open(self.transcript, "rb") as file:
            return b'"type":"assistant"' in file.read(_TRANSCRIPT_BYTES)


def prompt_in(payload: Payload) -> Prompt | None:
    """None if it is about something else. Windsurf alone has a field of its own."""
    text = payload.get("prompt", table_in(payload, "tool_info").get("user_prompt"))
    if not isinstance(text, str):
        return None
    return Prompt(text, str(payload.get("transcript_path") or ""))


def passing(dialect: Dialect) -> HookReply:
    """Other clients add what a prompt's hook prints to the model's context, so they are told nothing."""
    if isinstance(dialect, Cursor):
        return said(**{"continue": True})
    return HookReply()


def holding(dialect: Dialect, message: str) -> HookReply:
    if isinstance(dialect, Cursor):
        return said(**{"continue": False, "user_message": message})
    if isinstance(dialect, Copilot):
        # It sends the prompt on after exit 2. The last two are for VS Code's own agent, which may be taken for it.
        return said(decision="block", reason=message, stopReason=message, **{"continue": False})
    return HookReply(2, message.encode())
