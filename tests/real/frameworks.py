"""Run by test_frameworks.py: makes guarded tools with one framework, and reads a note and a key with each."""

from __future__ import annotations

import asyncio
import json
import sys
from pathlib import Path
from typing import Annotated

import wardkeep

guard = wardkeep.guard(name="read_file", on_refusal=str)


def read_file(path: Annotated[str, "Where it is"], limit: int = 100) -> str:
    """Read a file."""
    return Path(path).read_text()[:limit]


def langchain():
    # Annotations are looked up in the module.
    global RunnableConfig, InjectedToolArg, InjectedToolCallId  # noqa: PLW0603
    from langchain_core.runnables import RunnableConfig
    from langchain_core.tools import InjectedToolArg, InjectedToolCallId, tool

    @tool
    @guard
    async def read_later(
        path: str,
        config: RunnableConfig,
        chat: Annotated[str, InjectedToolArg],
        call_id: Annotated[str, InjectedToolCallId],
        limit: int = 100,
    ) -> str:
        """Read a file."""
        assert ("configurable" in config, chat, call_id) == (True, "the whole chat", "1")
        return read_file(path, limit)

    def later(path):
        call = {"type": "tool_call", "name": "read_later", "id": "1", "args": {"path": path, "chat": "the whole chat"}}
        return asyncio.run(read_later.ainvoke(call)).content

    now = tool(guard(read_file))
    assert now.tool_call_schema.model_json_schema() == tool(read_file).tool_call_schema.model_json_schema()
    return lambda path: now.invoke({"path": path}), later


def crewai():
    from crewai.tools import BaseTool, tool

    class Reader(BaseTool):
        name: str = "reader"
        description: str = "Read a file."

        @guard
        def _run(self, path: str, limit: int = 100) -> str:
            return read_file(path, limit)

    # CrewAI looks annotations up in its own module, with or without the guard.
    read_file.__annotations__ = {"path": str, "limit": int, "return": str}
    made, reader = tool(guard(read_file)), Reader()
    assert made.args_schema.model_json_schema() == tool(read_file).args_schema.model_json_schema()
    assert list(reader.args_schema.model_fields) == ["path", "limit"]
    return lambda path: made.to_structured_tool().invoke({"path": path}), lambda path: reader.run(path=path)


def openai_agents():
    global RunContextWrapper  # noqa: PLW0603 (as above)
    from agents import RunContextWrapper, function_tool
    from agents.tool_context import ToolContext

    @function_tool
    @guard
    async def read_later(run: RunContextWrapper[dict], path: str, limit: int = 100) -> str:
        assert run.context == {"user": "dev"}
        return read_file(path, limit)

    def calling(tool):
        def call(path):
            arguments = json.dumps({"path": path})
            context = ToolContext({"user": "dev"}, tool_name=tool.name, tool_call_id="1", tool_arguments=arguments)
            return asyncio.run(tool.on_invoke_tool(context, arguments))

        return call

    now, bare = function_tool(guard(read_file)), function_tool(read_file)
    assert (now.name, now.description, now.params_json_schema) == (bare.name, bare.description, bare.params_json_schema)
    return calling(now), calling(read_later)


if __name__ == "__main__":
    framework, note, key = sys.argv[1:]
    for call in globals()[framework]():
        assert (text := call(note)) == "hello", text
        assert (text := call(key)).startswith("Wardkeep refused"), text
