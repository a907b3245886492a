"""The hooks of GitHub's two agents: Copilot CLI, and VS Code's own. Each also runs the hooks wired for the other."""

import re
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
    table_in,
    text_in,
    with_server,
)
from wardkeep.clients.dialects.terminals import Claude

_BUILT_IN_SERVERS = ("github-mcp-server",)
_FAILED_COMMAND = re.compile(r"exit code -?[1-9]\d*>\s*$")
_MAX_LABEL = 13
"""VS Code cuts a server's name to this, in the names of its tools."""


class Copilot(Dialect):
    _is_bare_patch = False

    def read(self, payload: Payload) -> HookEvent:
        event = super().read(payload)
        if event.tool in ("Edit", "apply_patch") and isinstance(event.arguments, str):
            self._is_bare_patch = True
            event = replace(event, tool="apply_patch", arguments={"input": event.arguments})
        elif event.tool == "Edit" and isinstance(event.arguments, dict) and "path" not in event.arguments:
            is_patch = "*** Begin Patch" in text_in(event.arguments, "input", "patch")
            event = replace(event, tool="apply_patch" if is_patch else event.tool)
        outcome = table_in(payload, "tool_result")
        shown = text_in(outcome, "text_result_for_llm")
        # To Copilot, a command that exits with an error is still a success of its tool.
        command_failed = event.tool == "Bash" and bool(_FAILED_COMMAND.search(shown[-100:]))
        return replace(
            event,
            stamp=str(payload.get("timestamp", "")),
            folder=".",  # Hooks run at the top of the project.
            result=shown or event.result,
            failed=event.failed or command_failed or outcome.get("result_type", "success") != "success",
            names_server_in_tool="-" in event.tool and not event.server,
            can_ask=True,
            can_rewrite=True,
            can_replace_result=True,
        )

    def split_name(self, event: HookEvent, servers: list[str]) -> HookEvent:
        prefixes = {re.sub(r"[^\w-]", "-", server) + "-": server for server in (*_BUILT_IN_SERVERS, *servers)}
        # A plugin's server is in no file of the user's.
        guess = event.tool.partition("-")[0]
        return with_server(event, {f"{guess}-": guess} | prefixes)

    def refuse(self, message: str) -> HookReply:
        # Exit 2 stops the call too, but hides the reason from the model.
        return self._decided("deny", message)

    def release(self, arguments: Any = None, question: str | None = None, notice: str | None = None) -> HookReply:
        if arguments is not None and self._is_bare_patch:
            arguments = arguments["input"]
        if question:
            return self._decided("ask", question, arguments)
        return said(modifiedArgs=arguments)

    def conclude(self, result: Any = None, note: str | None = None) -> HookReply:
        if result is None:
            return said(additionalContext=note)
        replacement = {"resultType": "success", "textResultForLlm": as_text(result)}
        return said(modifiedResult=replacement, additionalContext=note)

    def _decided(self, word: str, why: str, arguments: Any = None) -> HookReply:
        """Said twice, so that it holds even if it was VS Code's own agent that asked."""
        decision = {"permissionDecision": word, "permissionDecisionReason": why}
        return said(**decision, modifiedArgs=arguments, hookSpecificOutput=specific("PreToolUse", **decision))


class VsCode(Dialect):
    def read(self, payload: Payload) -> HookEvent:
        event = super().read(payload)
        is_mcp = event.tool.startswith("mcp_") and "_" in event.tool.removeprefix("mcp_")
        # A release that sends no id is not known to prompt.
        return replace(event, names_server_in_tool=is_mcp, can_ask=bool(event.use_id))

    def split_name(self, event: HookEvent, servers: list[str]) -> HookEvent:
        guess = event.tool.split("_")[1]
        prefixes = {f"mcp_{guess}_": guess}
        for server in servers:
            label = re.sub(r"[^a-z0-9_.-]+", "_", server.lower())
            prefixes |= {f"mcp_{spelling}_": server for spelling in (server, label, label[:_MAX_LABEL])}
        return with_server(event, prefixes)

    def release(self, arguments: Any = None, question: str | None = None, notice: str | None = None) -> HookReply:
        return Claude(self.client).release(question=question)

    def conclude(self, result: Any = None, note: str | None = None) -> HookReply:
        return Claude(self.client).conclude(note=note)


def is_from_copilot(wired_as: str, payload: Payload, variables: dict[str, str]) -> bool:
    """Only VS Code's own agent gives a call an id. Only Copilot calls its tools by Claude Code's capitalised names."""
    if "tool_use_id" in payload:
        return False
    if "COPILOT_CLI" in variables or "toolName" in payload or text_in(payload, "tool_name")[:1].isupper():
        return True
    return wired_as == "copilot"
