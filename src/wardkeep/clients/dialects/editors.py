"""The hooks of Cursor and Windsurf."""

import re
from typing import Any

from msgspec.structs import replace

from wardkeep.clients.dialects.base import (
    Dialect,
    HookEvent,
    HookReply,
    Payload,
    said,
    table_in,
    text_in,
    unpacked,
)


class Cursor(Dialect):
    def read(self, payload: Payload) -> HookEvent:
        event = super().read(payload)
        name = text_in(payload, "hook_event_name")
        given = payload.get("workspace_roots")
        roots = tuple(map(str, given)) if isinstance(given, list) else ()
        folder = roots[0] if roots else ""
        result = unpacked(payload.get("tool_output", payload.get("error_message")))
        event = replace(event, folder=folder, roots=roots, cwd=event.cwd or folder, result=result)
        if isinstance(result, dict) and result.get("isError") is True:
            event = replace(event, failed=True)
        # The hooks before and after an MCP call do not share an id, so they are joined by the tool and its arguments.
        if name == "beforeMCPExecution":
            address = text_in(payload, "url") or text_in(payload, "command")
            wrapped = re.search(r" proxy --name (.+?) --client ", address)
            if server := text_in(payload, "mcp_server_name"):
                return replace(event, server=server, use_id="")
            if wrapped:
                return replace(event, server=wrapped[1], use_id="")
            return replace(event, server="mcp", address=address, use_id="")
        if event.tool.startswith("MCP:"):  # Only `beforeMCPExecution` says whose tool it is.
            return replace(event, tool=event.tool.removeprefix("MCP:"), use_id="", left_to_other_hook=True)
        if name == "beforeShellExecution":
            return replace(event, tool="Shell", arguments={"command": payload.get("command")})
        if name == "beforeReadFile":
            return replace(event, tool="Read", arguments={"file_path": payload.get("file_path")})
        # From a new input for `Write`, Cursor takes only the path.
        return replace(event, can_rewrite=event.tool != "Write")

    def refuse(self, message: str) -> HookReply:
        return said(permission="deny", user_message=message, agent_message=message)

    def release(self, arguments: Any = None, question: str | None = None, notice: str | None = None) -> HookReply:
        # Under `failClosed`, Cursor takes silence for a failure.
        return said(permission="allow", updated_input=arguments)

    def conclude(self, result: Any = None, note: str | None = None) -> HookReply:
        return said(additional_context=note) if note else HookReply(0, b"{}")


class Windsurf(Dialect):
    def read(self, payload: Payload) -> HookEvent:
        action = text_in(payload, "agent_action_name").partition("_")[2]  # After `pre_` or `post_`.
        info = table_in(payload, "tool_info")
        calls = {
            "run_command": ("Bash", {"command": info.get("command_line")}),
            "read_code": ("Read", {"file_path": info.get("file_path")}),
            "write_code": ("Edit", {"file_path": info.get("file_path"), "edits": info.get("edits")}),
            "mcp_tool_use": (text_in(info, "mcp_tool_name"), info.get("mcp_tool_arguments")),
        }
        tool, arguments = calls.get(action, (action, info))
        return HookEvent(
            tool=tool if info else "",
            server=text_in(info, "mcp_server_name"),
            arguments=arguments,
            conversation=text_in(payload, "trajectory_id"),
            turn=text_in(payload, "execution_id"),
            cwd=text_in(info, "cwd"),
            folder=".",  # Hooks run in the workspace.
            result=info.get("mcp_result"),
        )

    def spell(self, tool: str, arguments: Payload, conversation: str) -> Payload:
        return {"agent_action_name": f"pre_{tool.lower()}_code", "tool_info": arguments, "trajectory_id": conversation}
