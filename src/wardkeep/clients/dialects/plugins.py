"""What our own plugins send, from OpenCode and OpenClaw."""

import re
from typing import Any

from msgspec.structs import replace

from wardkeep.clients.dialects.base import (
    Dialect,
    HookEvent,
    HookReply,
    Payload,
    said,
    with_server,
)


class OpenCode(Dialect):
    def read(self, payload: Payload) -> HookEvent:
        event = self._with_server(super().read(payload), payload)
        return replace(event, can_rewrite=True, can_replace_result=True)

    def release(self, arguments: Any = None, question: str | None = None, notice: str | None = None) -> HookReply:
        return said(arguments=arguments, question=question)

    def conclude(self, result: Any = None, note: str | None = None) -> HookReply:
        return said(result=result, note=note)

    def _with_server(self, event: HookEvent, payload: Payload) -> HookEvent:
        """A tool's name starts with its server's. The plugin sends those names."""
        if event.server:
            return event
        servers = map(str, payload.get("servers") or ())
        return with_server(event, {re.sub(r"[^\w-]", "_", server) + "_": server for server in servers})


class OpenClaw(OpenCode):
    reports_declined_calls = True

    def read(self, payload: Payload) -> HookEvent:
        return replace(super().read(payload), can_ask=True)

    def _with_server(self, event: HookEvent, payload: Payload) -> HookEvent:
        server, separator, tool = event.tool.partition("__")
        if separator:
            return replace(event, server=server, tool=tool)
        return super()._with_server(event, payload)
