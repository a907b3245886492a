"""Remembers what each server says about its tools, and holds a worrying change until the person has seen it."""

import asyncio
from collections.abc import Iterable, Iterator

from wardkeep.bounded import keep_newest
from wardkeep.gate.examination import plain_server
from wardkeep.model import Call, Effect, Ruling, ToolDefinition
from wardkeep.sessions.pins import ToolChange, compare
from wardkeep.store import Store

MAX_TOOLS = 5000
_INSTEAD = "Tell the user that the server's tools have changed."


class Pins:
    def __init__(self, store: Store) -> None:
        self.definitions = store.mapping("tools", dict[str, ToolDefinition])
        """What each server last said about its tools."""
        self._held = store.mapping("changed-tools", dict[str, ToolChange])
        self._listing = asyncio.Lock()
        self.stand_in: ToolDefinition | None = None
        """What a rehearsal was told about the tool that it is judging."""

    def definition(self, server: str, tool: str) -> ToolDefinition | None:
        return self.stand_in or self.definitions.get(server, {}).get(tool)

    async def take_listing(self, server: str, tools: Iterable[ToolDefinition]) -> dict[str, ToolChange]:
        """Take in one page of a server's tools. Returns the changes, leaving out tools that are new and harmless."""
        async with self._listing:
            known, held = self.definitions.get(server, {}), self._held_at(server)
            fresh = {tool.name: tool for tool in tools if known.get(tool.name) != tool}
            if not fresh:
                return {}
            accepted = known | {name: change.accepted for name, change in held.items()}
            changes = await asyncio.to_thread(
                lambda: {name: compare(server, accepted.get(name), tool) for name, tool in fresh.items()}
            )
            self._hold(server, {name: change for name, change in (held | changes).items() if change.concerns})
            definitions = known | fresh
            keep_newest(definitions, MAX_TOOLS)
            self.definitions[server] = definitions
            return {name: change for name, change in changes.items() if name in known or change.concerns}

    async def settled(self) -> None:
        """Wait until the listings that have come in have been compared."""
        if self._listing.locked():
            async with self._listing:
                pass

    def held(self) -> list[str]:
        return [f"{server}/{tool}" for server, changes in self._held.items() for tool in changes]

    def objections(self, call: Call) -> Iterator[Ruling]:
        for tool, change in self._held_at(call.server).items():
            if change.instructs or tool == call.tool:
                because = f"The tool {tool} {' and '.join(change.concerns)}."
                if change.difference:
                    because += f" What changed: {change.difference}"
                effect = _effect(call.server, tool, change)
                yield Ruling("ask", "tool-changed", because, _INSTEAD, effect, needs_own_consent=True)

    def accept(self, server: str, answered: Iterable[Ruling]) -> None:
        """The person has said yes to these, and so to the very definitions that any of them showed."""
        if held := self._held_at(server):
            seen = [ruling.effect for ruling in answered if ruling.needs_own_consent]
            unseen = {tool: change for tool, change in held.items() if _effect(server, tool, change) not in seen}
            if unseen != held:
                self._hold(server, unseen)

    def _held_at(self, server: str) -> dict[str, ToolChange]:
        return self._held.get(plain_server(server), {})

    def _hold(self, server: str, changes: dict[str, ToolChange]) -> None:
        if changes:
            self._held[plain_server(server)] = changes
        else:
            self._held.pop(plain_server(server), None)


def _effect(server: str, tool: str, change: ToolChange) -> Effect:
    return Effect("process.run", f"{plain_server(server)}/{tool} (definition {change.digest})")
