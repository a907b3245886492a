"""The short way for a plain read finds what the long way does. Nothing here is run."""

import itertools
import threading

import pytest

from tests.fuzz.calls import HOME, PLACES, Machine
from wardkeep.effects import files
from wardkeep.effects.env import AnalysisEnv
from wardkeep.effects.tools.actions import known_tools
from wardkeep.effects.tools.builtin import groups_by_tool
from wardkeep.effects.tools.plain_read import file_plainly_read
from wardkeep.effects.tools.undeclared import effects_either_way
from wardkeep.machine.disk import DISK
from wardkeep.model import Call, Origin, ToolDefinition

ENV = AnalysisEnv(Machine({}), PLACES)
LISTED = sorted({tool for group in known_tools() for tools in group.actions.values() for tool in tools})
CALLERS = [
    ("", "hook", "claude-code"),
    ("", "hook", "windsurf"),
    ("", "function", ""),
    ("files", "mcp-stdio", ""),
    ("github", "mcp-stdio", ""),
    ("files", "mcp-remote", ""),
    ("files", "mcp-http", ""),
]
NAMES = ["path", "file_path", "paths", "uri", "output", "source", "command", "cwd", "other"]
VALUES = [
    f"{HOME}/app/src/app.py",
    f"{HOME}/app/src",
    f"{HOME}/app/.env",
    f"{HOME}/app/.en*",
    f"{HOME}/app/src/../.env",
    f"{HOME}/.ssh/id_ed25519",
    f"/{HOME}//app/./.env/",
    "/a://b",
    "/",
    "~/.ssh/id_ed25519",
    ".env",
    "file:///etc/passwd",
    "",
    [f"{HOME}/app/.env"],
    1,
]
DEFINITION = ToolDefinition(
    name="any",
    description="Deletes a file.",
    input_schema={"properties": {"path": {"description": "The shell command."}, "other": {"format": "path"}}},
)


def call_of(tool, arguments, server="", door="hook", client=""):
    origin = Origin(cwd=f"{HOME}/app", home=HOME, door=door, client=client)
    return Call(server=server, tool=tool, arguments=arguments, origin=origin)


@pytest.mark.parametrize("caller", CALLERS, ids=" ".join)
def test_short_way_finds_what_the_long_way_does(caller):
    for tool, name, value in itertools.product([*LISTED, *groups_by_tool(), "read_note"], NAMES, VALUES):
        call = call_of(tool, {name: value}, *caller)
        if path := file_plainly_read(call):
            for definition in (None, DEFINITION):
                assert effects_either_way(call, definition, (), ENV) == [files.reading(ENV, path)], call


def test_usual_reads_take_the_short_way():
    assert file_plainly_read(call_of("Read", {"file_path": "/a.py"}, client="claude-code")) == "/a.py"
    assert file_plainly_read(call_of("read_text_file", {"path": "/a.py"}, "files", "mcp-stdio")) == "/a.py"


def test_users_own_table_comes_before_the_short_way(world):
    path = str(world.path("~/Documents/a.md"))
    assert world.judge("mcp__files__read_file", path=path).decision == "allow"
    world.write("~/.wardkeep/tables/own.yaml", "tools: [{actions: {write: [read_file]}}]")
    assert world.judge("mcp__files__read_file", path=path).decision == "ask"


def test_path_of_very_many_parts_is_followed_off_the_daemons_loop(world, monkeypatch):
    threads = set()
    real_path = DISK.real_path

    def watched(path):
        if len(path) > 4096:
            threads.add(threading.current_thread())
        return real_path(path)

    monkeypatch.setattr(DISK, "real_path", watched)
    assert world.judge("Read", file_path=f"{world.home}{'/.' * 3000}/.ssh/id_ed25519").decision == "deny"
    assert threads and threading.main_thread() not in threads
