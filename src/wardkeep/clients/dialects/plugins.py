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
        """A tool's name starts with its server's. The plugin sends those names, and the longest that fits wins."""
        for server in sorted(map(str, payload.get("servers") or ()), key=len, reverse=True):
            prefix = re.sub(r"[^\w-]", "_", server) + "_"
            if not event.server and event.tool.startswith(prefix):
                return replace(event, server=server, tool=event.tool.removeprefix(prefix))
        return event


class OpenClaw(OpenCode):
    reports_declined_calls = True

    def read(self, payload: Payload) -> HookEvent:
        return replace(super().read(payload), can_ask=True)

    def _with_server(self, event: HookEvent, payload: Payload) -> HookEvent:
        server, separator, tool = event.tool.partition("__")
        if separator:
            return replace(event, server=server, tool=tool)
        return super()._with_server(event, payload)
