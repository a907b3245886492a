"""Builds calls for those who judge one without a door: `check`, a rule's examples, a replay, the Python API."""

import os
from typing import Any

import msgspec
from msgspec.structs import asdict, replace

from wardkeep.ipc.origin import own_origin
from wardkeep.model import Call, Effect, Origin, split_tool_name
from wardkeep.record.log import LoggedCall


def described_call(tool: str, arguments: dict[str, Any], cwd: str = "", server: str = "", client: str = "") -> Call:
    origin = msgspec.convert(own_origin("check", os.path.expanduser(cwd), client), Origin)
    named_server, tool = split_tool_name(tool)
    return Call(tool=tool, server=server or named_server, arguments=arguments, origin=origin)


def shell_call(command: str, cwd: str = "") -> Call:
    # Bytes that are not UTF-8 reach argv as lone surrogates, which no later stage can encode.
    return described_call("Bash", {"command": command.encode(errors="replace").decode()}, cwd)


def recorded_call(logged: LoggedCall) -> Call:
    return replace(
        described_call("", logged.arguments or {}, logged.cwd, logged.server, logged.client), tool=logged.tool
    )


def recorded_effects(logged: LoggedCall) -> tuple[Effect, ...]:
    """The record has no losses, and has amounts as text."""
    fields = [asdict(effect) | {"amount": effect.amount or None} for effect in logged.effects]
    return msgspec.convert(fields, tuple[Effect, ...], strict=False)
