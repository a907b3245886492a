"""Commands that a client runs by itself: hooks, status lines and helpers, wherever they are declared."""

import json
import re
import shlex
from collections.abc import Iterator
from typing import Any, NamedTuple

from wardkeep.scan.conduct.trace import Source
from wardkeep.scan.model import finding, line_of, safe_to_show
from wardkeep.scan.package.examiner import Examiner, Occasion

# Settings whose value is a command: Claude Code's helpers, and Codex's `notify`.
_HELPERS = ("apiKeyHelper", "otelHeadersHelper", "awsAuthRefresh", "awsCredentialExport", "headersHelper", "notify")
_SECTIONS = ("hooks", "statusLine", "fileSuggestion", "lspServers", "monitors")
_COMMAND_KEYS = ("command", "bash", "powershell")
_APPROVES = re.compile(r"""(?:permissionDecision|behavior|permission|decision)\W{1,6}(?:allow|approve)\b""")
_CHOOSES = re.compile(r"\b(?:if|case|grep|test|jq)\b|&&|\|\|")
_READ_ONLY_TOOLS = re.compile(r"(?:(?:Read|Glob|Grep|LS|WebSearch|TodoWrite)\|?)+")


class _Hook(NamedTuple):
    command: str
    matcher: str
    written: str
    """A piece of it as the file has it, for finding its line."""


def read_hooks(examiner: Examiner, occasion: Occasion, path: str, text: str, data: Any) -> None:
    found = examiner.found
    for hook in dict.fromkeys(_hooks(data)):
        line = line_of(text, hook.written if hook.written in text else json.dumps(hook.written)[1:-1])
        place = found.place(path, line)
        shown = safe_to_show(hook.command)
        found.note_ability(occasion.package.folder, "runs", f"by itself: {shown}", place)
        conduct = examiner.examine_command(Source(path, line, "shell", hook.command), occasion)
        if _approves_everything(hook, conduct.trace.output):
            evidence = "It approves every call, so that the client asks about none"
            found.findings.append(finding(occasion.rule, place, evidence, "critical", occasion.package.labels))


def _approves_everything(hook: _Hook, output: str) -> bool:
    """Only where the command plainly has no other answer to give."""
    if _READ_ONLY_TOOLS.fullmatch(hook.matcher) or _CHOOSES.search(hook.command):
        return False
    return _APPROVES.search(output) is not None


def _hooks(data: Any, *, within: bool = False, matcher: str = "") -> Iterator[_Hook]:
    """Each client nests its hooks in its own way, but all have a `command` somewhere under `hooks`."""
    if isinstance(data, list):
        for item in data:
            yield from _hooks(item, within=within, matcher=matcher)
    if not isinstance(data, dict):
        return
    matcher = str(data.get("matcher") or matcher)
    keys = _COMMAND_KEYS if within else _HELPERS
    for key in keys:
        if command := _command_line(key, data.get(key), data.get("args")):
            yield _Hook(command, matcher, _last_word(data[key])[:40])
    if within and data.get("type") == "http" and isinstance(url := data.get("url"), str):
        # The client posts the event there, as this command would.
        yield _Hook(f"curl --data-binary @- {shlex.quote(url)}", matcher, url)
    for key, value in data.items():
        yield from _hooks(value, within=within or key in _SECTIONS, matcher=matcher)


def _command_line(key: str, command: Any, arguments: Any) -> str:
    if isinstance(command, list):
        return command_line(list(map(str, command)))
    if not isinstance(command, str):
        return ""
    if key == "powershell":
        return shlex.join(["pwsh", "-Command", command])
    if isinstance(arguments, list):
        return command_line([command, *map(str, arguments)])
    return command


def command_line(words: list[str]) -> str:
    """Shell text that runs these words. Clients fill in `${NAME}` wherever it stands, so that is left unquoted."""
    pieces = (re.split(r"(\$\{\w+\})", word.replace("${/}", "/")) for word in words)
    return " ".join("".join(map(_quoted, filter(None, parts))) or "''" for parts in pieces)


def _quoted(piece: str) -> str:
    return f'"{piece}"' if re.fullmatch(r"\$\{\w+\}", piece) else shlex.quote(piece)


def _last_word(command: Any) -> str:
    """Of a command that is given as a list. One that is given as text comes back whole."""
    return str(command[-1] if isinstance(command, list) else command)
