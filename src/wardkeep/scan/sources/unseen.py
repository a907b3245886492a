"""Says so when a server's tools were not found, so that it does not pass for one that has none."""

import os
import re
from pathlib import Path

from wardkeep.machine.disk import DISK
from wardkeep.scan.collection import Collection

# For each kind of manifest, what shows that its package is built on an MCP library.
_USES_MCP = {
    "package.json": r'"(?:@modelcontextprotocol/[\w-]+|fastmcp|mcp-framework|mcpName)"\s*:',
    "pyproject.toml": r"""["'](?:fast)?mcp(?:\[\w+\])? *[<>=~"']""",
    "METADATA": r"Requires-Dist: (?:fast)?mcp\b(?!-)",
    "go.mod": r"mcp-go|modelcontextprotocol|mcp-golang",
    "Cargo.toml": r"\brmcp\b|mcp[-_]sdk",
}


def uses_mcp(manifest: str) -> bool:
    clue = _USES_MCP.get(os.path.basename(manifest))
    return bool(clue and re.search(clue, DISK.text_of(manifest) or ""))


def package_name(found: Collection, folder: Path) -> str:
    """That of its folder, except in npm's archives, where every folder is called `package`."""
    named = re.search(r'"name"\s*:\s*"(?:@[\w.-]+/)?([\w.-]+)"', DISK.text_of(str(folder / "package.json")) or "")
    if named and (folder.name == "package" or found.place(str(folder)).file.endswith("!/")):
        return named[1]
    return found.stem(f"{folder}.json")


def note_unseen_tools(found: Collection, files: list[str]) -> None:
    for manifest in filter(uses_mcp, files):
        if "node_modules" in manifest or "site-packages" in manifest:
            continue
        folder = os.path.dirname(manifest)
        if folder.endswith(".dist-info"):
            folder = os.path.dirname(folder)
        start = found.place(os.path.join(folder, "any")).file.removesuffix("any")
        if not any(tool.place.file.startswith(start) for tool in found.declared):
            found.skip(manifest, "it uses MCP, but no tool was found in its code; add it to a client and try --connect")
