"""The tool calls in Claude Code's and Codex's transcripts, under the names that their hooks give them."""

import codecs
import glob
import os
import shlex
from collections.abc import Iterable, Iterator
from typing import Any

from msgspec import Struct

from wardkeep.client_table import clients
from wardkeep.clients import nested
from wardkeep.clients.site import Site
from wardkeep.documents.lenient import decode_json
from wardkeep.errors import InputError
from wardkeep.model import split_tool_name
from wardkeep.record.events import seconds_of, timestamp

_CODEX_SHELLS = ("exec_command", "shell", "shell_command", "container.exec")
_SHELL_OPTIONS = (["-lc"], ["-c"])
_CODEX_PARENTS = (
    ("session_id",),
    ("parent_thread_id",),
    ("source", "subagent", "thread_spawn", "parent_thread_id"),
)
"""Where a transcript's first line may name the conversation at the top, or the one that started this one."""
_MAX_OPEN_CALLS = 50
"""How far back a result's call is looked for."""


class PastCall(Struct, kw_only=True):
    client: str
    conversation: str
    time: str
    cwd: str
    tool: str
    server: str = ""
    arguments: dict[str, Any]
    id: str = ""
    rejected: bool = False
    """The client found its arguments wrong, and so neither ran it nor told a hook."""


class Transcript(Struct):
    path: str
    folder: str = ""
    """Where its session began."""
    parents: list[str] = []
    """For a subagent's, the conversations that it says it works for."""
    calls: list[PastCall] = []
    results: dict[str, Any] = {}
    """By the call's id, and apart from the calls, which get shown."""
    unreadable: int = 0
    """Lines that are not JSON."""


def find(site: Site, paths: Iterable[str] = (), since: str = "") -> list[str]:
    """Transcripts in these files and folders, or in the clients' own, oldest first."""
    found: set[str] = set()
    for path in paths or _transcript_folders(site):
        if not os.path.exists(path):
            raise InputError(f"{path}: no such file or folder; check the path")
        within = glob.glob(f"{glob.escape(path)}/**/*.jsonl", recursive=True, include_hidden=True)
        found.update(filter(os.path.isfile, (path, *within)))
    recent = [path for path in found if timestamp(os.path.getmtime(path)) >= since]
    return sorted(recent, key=os.path.getmtime)


def _transcript_folders(site: Site) -> list[str]:
    folders = [site.path(client.transcripts) for client in clients().values() if client.transcripts]
    return [folder for folder in folders if os.path.isdir(folder)]


def read(paths: Iterable[str], since: str = "", *, results: bool = False) -> Iterator[Transcript]:
    """A resumed conversation repeats its earlier calls in a new file. Each is given once."""
    seen: set[tuple[str, str]] = set()
    for path in paths:
        transcript = _Reader(path).transcript
        transcript.calls = [
            call for call in transcript.calls if call.time >= since and (call.id, call.time) not in seen
        ]
        seen.update((call.id, call.time) for call in transcript.calls if call.id)
        if not results:
            transcript.results = {}
        yield transcript


class _Reader:
    def __init__(self, path: str) -> None:
        self.transcript = Transcript(path)
        # Claude Code keeps a subagent's transcript in a folder that is named for the conversation.
        above, is_subagent, _ = path.replace(os.sep, "/").rpartition("/subagents/")
        if is_subagent:
            self.transcript.parents.append(os.path.basename(above))
        self._conversation = os.path.basename(path)
        self._cwd = ""
        try:
            self._written = timestamp(os.path.getmtime(path))
            with open(path, "rb") as file:
                for line in file:
                    self._line(line.removeprefix(codecs.BOM_UTF8).strip())
        except OSError as error:
            raise InputError(f"{path}: {error.strerror}; make it readable") from error

    def _line(self, line: bytes) -> None:
        try:
            entry = decode_json(line or b"{}")
            item = entry.get("payload") if isinstance(entry.get("payload"), dict) else entry
            self._cwd = str(item.get("cwd") or self._cwd)
            self.transcript.folder = self.transcript.folder or self._cwd
            own_id = entry.get("sessionId")
            if entry.get("type") == "session_meta":
                own_id = item.get("id")
                named = (nested.at(item, place) for place in _CODEX_PARENTS)
                self.transcript.parents += [str(parent) for parent in named if parent and parent != own_id]
            self._conversation = str(own_id or self._conversation)
            if "message" in entry:
                self._claude(entry)
            else:
                self._codex(entry, item)
        except (ValueError, LookupError, TypeError, AttributeError):
            self.transcript.unreadable += 1

    def _claude(self, entry: dict[str, Any]) -> None:
        content = nested.at(entry, ("message", "content"))
        if not isinstance(content, list):
            return
        for block in content:
            if block.get("type") == "tool_use":
                self._add("claude-code", entry, block.get("id"), block["name"], block["input"])
            elif block.get("type") == "tool_result":
                self._answered(block.get("tool_use_id"), block.get("content"))

    def _answered(self, call_id: Any, result: Any) -> None:
        self.transcript.results[str(call_id)] = result
        if isinstance(result, str) and result.startswith("<tool_use_error>"):
            for call in self.transcript.calls[-_MAX_OPEN_CALLS:]:
                if call.id == call_id:
                    call.rejected = True

    def _codex(self, entry: dict[str, Any], item: dict[str, Any]) -> None:
        if str(item.get("type")).endswith("_call_output"):
            self._answered(item.get("call_id"), item.get("output"))
            return
        if item.get("type") == "custom_tool_call":
            name, arguments = item["name"], {"command": item["input"]}
        elif item.get("type") == "local_shell_call":
            name, arguments = "shell", item["action"]
        elif item.get("type") == "function_call":
            name, arguments = item["name"], decode_json(item["arguments"].encode() or b"{}")
        else:
            return
        cwd = ""
        if str(item.get("namespace")).startswith("mcp__"):
            name = f"{item['namespace'].removesuffix('__')}__{name}"
        elif name in _CODEX_SHELLS:
            cwd = arguments.get("workdir") or arguments.get("working_directory") or ""
            name, arguments = "Bash", {"command": _command_text(arguments.get("cmd", arguments.get("command")))}
        self._add("codex", entry, item.get("call_id"), name, arguments, cwd)

    def _add(self, client: str, entry: Any, call_id: Any, name: str, arguments: Any, cwd: str = "") -> None:
        server, tool = split_tool_name(name)
        when = timestamp(seconds_of(entry["timestamp"])) if "timestamp" in entry else None
        self.transcript.calls.append(
            PastCall(
                client=client,
                conversation=self._conversation,
                time=when or self._written,
                cwd=os.path.join(self._cwd, cwd) if cwd else self._cwd,
                tool=tool,
                server=server,
                arguments=dict(arguments),
                id=str(call_id or ""),
            )
        )


def _command_text(command: Any) -> str:
    if not isinstance(command, list):
        return str(command or "")
    is_a_line_for_a_shell = len(command) == 3 and command[1:2] in _SHELL_OPTIONS
    return str(command[2]) if is_a_line_for_a_shell else shlex.join(command)
