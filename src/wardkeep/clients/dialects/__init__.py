"""How each client's hooks say what a call is, and what they take for an answer. No verdict is made here."""

from wardkeep.client_table import DialectName, clients
from wardkeep.clients.dialects.base import Dialect, Payload
from wardkeep.clients.dialects.copilot import Copilot, VsCode, is_from_copilot
from wardkeep.clients.dialects.editors import Cursor, Windsurf
from wardkeep.clients.dialects.plugins import OpenClaw, OpenCode
from wardkeep.clients.dialects.terminals import Claude, Codex, Gemini

_DIALECTS: dict[DialectName, type[Dialect]] = {
    "plain": Dialect,
    "codex": Codex,
    "cursor": Cursor,
    "gemini": Gemini,
    "openclaw": OpenClaw,
    "opencode": OpenCode,
    "windsurf": Windsurf,
}


def dialect_of(wired_as: str, payload: Payload, variables: dict[str, str]) -> Dialect:
    """`variables` are those of the hook's process."""
    row = clients().get(wired_as)
    if not row:
        return Dialect(wired_as)
    if row.dialect == "claude":
        return _behind_claudes_hook(wired_as, payload)
    if row.dialect in ("copilot", "vscode"):
        return Copilot("copilot") if is_from_copilot(wired_as, payload, variables) else VsCode("vscode")
    return _DIALECTS[row.dialect](wired_as)


def _behind_claudes_hook(wired_as: str, payload: Payload) -> Dialect:
    """Cursor, VS Code and Devin also run the hooks in Claude Code's settings, with payloads of their own."""
    if "cursor_version" in payload:
        return Cursor("cursor")
    if "permission_mode" in payload:
        return Claude(wired_as)
    if "timestamp" in payload:
        return VsCode("vscode")
    if "transcript_path" in payload:
        return Claude(wired_as)
    return Dialect("devin" if "prompt_id" in payload else wired_as)
