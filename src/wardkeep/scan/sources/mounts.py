"""Gives the tools of a mounted server the names that a client would call them by."""

from msgspec.structs import replace

from wardkeep.scan.model import Declared, Mount


def mounted(tools: list[Declared], mounts: list[Mount]) -> list[Declared]:
    return [_as_served(tool, mounts) for tool in tools]


def _as_served(tool: Declared, mounts: list[Mount]) -> Declared:
    """Each mount applies once at most, so servers that mount each other end."""
    left = list(mounts)
    while mount := next((mount for mount in left if _holds(mount, tool)), None):
        left.remove(mount)
        name = f"{mount.prefix}_{tool.definition.name}" if mount.prefix else tool.definition.name
        definition = replace(tool.definition, name=name)
        tool = replace(tool, server=mount.outer, definition=definition, made_in=mount.outer_file)
    return tool


def _holds(mount: Mount, tool: Declared) -> bool:
    return f"/{tool.made_in}".endswith(f"/{mount.inner_file}") and mount.inner in ("", tool.server)
