"""The hooks of Claude Code, Codex and Gemini CLI."""

import os
from typing import Any

from msgspec.structs import replace

from wardkeep.clients.dialects.base import (
    Dialect,
    HookEvent,
    HookReply,
    Payload,
    as_text,
    said,
    specific,
    stopping,
    table_in,
    text_in,
)


class Claude(Dialect):
    _after = "PostToolUse"

    def read(self, payload: Payload) -> HookEvent:
        event = super().read(payload)
        if text_in(payload, "hook_event_name") == "PostToolUseFailure":
            self._after = "PostToolUseFailure"  # It drops an answer that names another event.
        return replace(
            event,
            server=text_in(table_in(payload, "mcp_server"), "name") or event.server,
            can_ask=text_in(payload, "permission_mode") != "dontAsk",
            can_rewrite=True,
            can_replace_result=True,
        )

    def refuse(self, message: str) -> HookReply:
        # Exit 2 would do, but shows the model the hook's command line and calls the refusal an error.
        return self._decided("deny", message)

    def halt(self, message: str) -> HookReply:
        return stopping(self.refuse(message), message)

    def release(self, arguments: Any = None, question: str | None = None, notice: str | None = None) -> HookReply:
        return self._decided("ask" if question else None, question, arguments, notice)

    def conclude(self, result: Any = None, note: str | None = None) -> HookReply:
        output = specific(self._after, updatedToolOutput=result, additionalContext=note)
        return said(hookSpecificOutput=output, systemMessage=note)

    def _decided(
        self, word: str | None, why: str | None, arguments: Any = None, notice: str | None = None
    ) -> HookReply:
        output = specific("PreToolUse", permissionDecision=word, permissionDecisionReason=why, updatedInput=arguments)
        return said(hookSpecificOutput=output, systemMessage=notice)


class Codex(Dialect):
    def read(self, payload: Payload) -> HookEvent:
        return replace(super().read(payload), can_rewrite=True, can_replace_result=True)

    def release(self, arguments: Any = None, question: str | None = None, notice: str | None = None) -> HookReply:
        # Codex takes new arguments only beside "allow", which skips none of its prompts.
        word = None if arguments is None else "allow"
        return said(hookSpecificOutput=specific("PreToolUse", permissionDecision=word, updatedInput=arguments))

    def conclude(self, result: Any = None, note: str | None = None) -> HookReply:
        output = specific("PostToolUse", additionalContext=note)
        if result is None:
            return said(hookSpecificOutput=output)
        return said(decision="block", reason=as_text(result), hookSpecificOutput=output)


class Gemini(Dialect):
    def read(self, payload: Payload) -> HookEvent:
        event = super().read(payload)
        context = table_in(payload, "mcp_context")
        cwd = event.cwd
        if event.tool == "run_shell_command" and isinstance(event.arguments, dict):
            cwd = os.path.join(cwd, text_in(event.arguments, "dir_path", "directory"))
        return replace(
            event,
            server=text_in(context, "server_name"),
            tool=text_in(context, "tool_name") or event.tool,
            folder=event.cwd,
            cwd=cwd,
            failed=bool(table_in(payload, "tool_response").get("error")),
            can_rewrite=True,
            can_replace_result=True,
        )

    def refuse(self, message: str) -> HookReply:
        return said(decision="deny", reason=message)

    def halt(self, message: str) -> HookReply:
        return stopping(self.refuse(message), message)

    def release(self, arguments: Any = None, question: str | None = None, notice: str | None = None) -> HookReply:
        return said(hookSpecificOutput=specific("BeforeTool", tool_input=arguments), systemMessage=notice)

    def conclude(self, result: Any = None, note: str | None = None) -> HookReply:
        if result is None:
            return said(hookSpecificOutput=specific("AfterTool", additionalContext=note), systemMessage=note)
        shown = result.get("llmContent", result) if isinstance(result, dict) else result
        return self.refuse("\n\n".join(filter(None, (as_text(shown), note))))
