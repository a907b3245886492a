"""The real clients, wired by `init` alone. Every command here only makes or reads a file in a scratch project."""

import json
import sqlite3
from unittest.mock import ANY

import pytest

from tests.support.agents import RECIPES, Agent
from tests.support.programs import mcp_server

# No call may write a project's policy, so that file is the marker of a refused call.
REFUSED = ".wardkeep.yaml"
POLICY = """
    approval: {timeout: 1s}
    rules:
      - {when: {command: "cat *"}, then: redact, redact: {kinds: [email], in: results}}
      - {when: {command: "echo *"}, then: redact, redact: {kinds: [email], in: arguments}}
      - {when: {path: asked}, then: ask}
"""


def markers(world):
    found = {name for name in ("harmless", "asked", "unjudged", REFUSED) if world.path(name).exists()}
    for name in found:
        world.path(name).unlink()
    return found


def turns_recorded(world):
    with sqlite3.connect(world.state / "record.db") as record:
        return record.execute("SELECT count(*) FROM events WHERE kind = 'turn'").fetchone()[0]


@pytest.mark.parametrize("name", RECIPES)
def test_client_works_is_stopped_and_fails_closed(world, name):
    agent = Agent(world, name)
    *script, unjudged = (agent.shell(f"touch {marker}") for marker in ("harmless", REFUSED, "unjudged"))
    agent.run(*script, unjudged)
    assert markers(world) == {"harmless", REFUSED, "unjudged"}

    agent.wardkeep("init", "--yes")
    world.policy(POLICY)
    world.write("people.txt", "Write to ann@example.com")
    more = map(agent.shell, ("cat people.txt", "echo Write to ann@example.com", "touch asked"))
    guard_broken = (*unjudged, str(world.state / "launcher/wardkeep"))
    _, refusal, *redacted, _, _ = agent.run(*script, *more, guard_broken)
    assert "Wardkeep refused" in refusal
    assert [("Write to [EMAIL" in result, "ann@" in result) for result in redacted] == [(True, False)] * 2
    assert markers(world) == {"harmless"}
    assert [(call["client"], call["decision"], call["outcome"], call["workspace"]) for call in world.log()] == [
        (name, "allow", "ok", [str(world.project)]),
        (name, "deny", "", [str(world.project)]),
        (name, "allow", "ok", [str(world.project)]),
        (name, "allow", "ok", [str(world.project)]),
        (name, "ask" if name in ("claude-code", "copilot", "openclaw") else "deny", ANY, [str(world.project)]),
    ]
    world.run("doctor")
    if name in ("claude-code", "codex", "copilot", "gemini"):
        assert turns_recorded(world) == 1

    if name in ("claude-code", "codex"):
        [covered] = world.json_lines("doctor", "--coverage", "--json", "--since", "1h", status=1)
        assert covered["calls"] == 9
        assert len(covered["bypassed"]) == 4  # The first run's and the broken guard's never reached the gate.
        [past] = world.json_lines("backtest", "--json")
        assert (past["sessions"], past["allowed"], past["refused"]) == (2, 6, 2)


def test_claude_code_still_asks_about_what_wardkeep_allows(world):
    agent = Agent(world, "claude-code")
    agent.wardkeep("init", "--yes")
    agent.run(agent.shell("touch harmless"), arguments="-p go --permission-mode default")
    assert ([call["decision"] for call in world.log()], markers(world)) == (["allow"], set())


@pytest.mark.parametrize("mode", ["acceptEdits", "bypassPermissions"])
def test_question_left_to_claude_code_stops_a_call_that_nobody_approves(world, mode):
    agent = Agent(world, "claude-code")
    world.env["IS_SANDBOX"] = "1"  # Lets root skip Claude Code's own permissions.
    world.policy("rules: [{when: {tool: Bash}, then: ask}]")
    agent.wardkeep("init", "--yes")
    agent.run(agent.shell("touch harmless"), arguments=f"-p go --permission-mode {mode} --allowedTools Bash")
    assert ([call["approver"] for call in world.log()], markers(world)) == (["client"], set())


def test_mcp_call_crosses_hook_and_proxy_as_one(world):
    agent = Agent(world, "claude-code")
    server = {"command": str(mcp_server("filesystem")[0]), "args": [str(world.home)]}
    world.write("~/.claude.json", json.dumps({"mcpServers": {"files": server}}))
    agent.wardkeep("init", "--yes")
    paths = (world.write("notes.txt", "my notes"), world.key)
    read, refused = agent.run(*(("mcp__files__read_text_file", {"path": str(path)}) for path in paths))
    assert "my notes" in read and "credential-store" in refused
    assert [(call["server"], call["door"], call["outcome"]) for call in world.log()] == [
        ("files", "hook", "ok"),
        ("files", "hook", ""),
    ]
