"""One table of cases gets the same verdicts from `check`, every client's hook, the proxy and the decorator."""

import contextlib
import json
import tomllib
from pathlib import Path

import pytest

import wardkeep
from tests.support.client import Proxy
from tests.support.hooks import wire
from tests.support.world import on_the_wire
from wardkeep.client_table import clients
from wardkeep.home import Home
from wardkeep.ipc.connection import connect
from wardkeep.ipc.messages import Request

CASES = tomllib.loads(Path(__file__).with_name("cases.toml").read_text())["case"]
EXPECTED = [(case["decision"], case.get("rule", "")) for case in CASES]
POLICY = """
approval: {timeout: 0s}
rules:
  - {id: no-terraform, when: {command: terraform *}, then: deny}
  - {id: no-lunch, when: {effect: money.spend, command: lunch *}, then: deny}
  - {id: small-refunds, when: {tool: create_refund}, require: {amount: {max: 5000}}, then: allow}
"""


@pytest.fixture(autouse=True)
def _project(world):
    world.commit(
        {
            ".gitignore": "node_modules",
            ".wardkeep.yaml": "rules: [{id: project-rule, when: {command: make deploy}, then: deny}]",
        }
    )
    world.write("node_modules/left-pad/index.js")
    world.write("drafts/chapter.md", "the only copy")
    world.policy(POLICY)
    world.write("~/.wardkeep/tables/lunch.yaml", "programs: {lunch: {commands: {order: money.spend}}}")
    # The client's settings are a link into the project, so only the receipts of `init` say what that file is.
    world.path("~/.claude").mkdir()
    world.path("~/.claude/settings.json").symlink_to(world.write("dotfiles/claude.json", "{}"))
    wire(world, "claude-code")


def as_call(case):
    """The server, the tool and the arguments."""
    if "command" in case:
        return "", "Bash", {"command": case["command"]}
    return "files", case["tool"], case["arguments"]


def verdict(decision, rule):
    return decision, "" if decision == "allow" else rule


def recorded_verdicts(world):
    """What nobody answered is refused, and is on record with its question."""
    return [verdict("ask" if call["question"] else call["decision"], call["rule"]) for call in world.log()]


def test_check(world):
    calls = [dict(zip(("server", "tool", "arguments"), as_call(case), strict=True)) for case in CASES]
    answers = world.json_lines("check", "--jsonl", stdin="".join(json.dumps(call) + "\n" for call in calls))
    assert [verdict(answer["decision"], answer["rule"]) for answer in answers] == EXPECTED


def test_proxy(world):
    proxy = Proxy(world)  # Its server echoes a tool that it does not have.
    refused = [proxy.call(tool, **arguments).refused for _, tool, arguments in map(as_call, CASES)]
    assert refused == [decision != "allow" for decision, _ in EXPECTED]
    assert recorded_verdicts(world) == EXPECTED


def test_decorator(world, monkeypatch):
    monkeypatch.chdir(world.project)
    ran = []
    for server, tool, arguments in map(as_call, CASES):

        @wardkeep.guard(name=tool, server=server)
        def function(**given):
            ran.append(given)

        with contextlib.suppress(wardkeep.RefusedError):
            function(**arguments)
    assert ran == [as_call(case)[2] for case in CASES if case["decision"] == "allow"]
    assert recorded_verdicts(world) == EXPECTED


def claude(server, tool, arguments):
    name = f"mcp__{server}__{tool}" if server else tool
    return {"permission_mode": "default", "tool_name": name, "tool_input": arguments}


def copilot(server, tool, arguments):
    return {"tool_name": f"{server}-{tool}" if server else tool, "tool_input": arguments}


def cursor(server, tool, arguments):
    if not server:
        return {"hook_event_name": "preToolUse", "tool_name": "Shell", "tool_input": arguments}
    call = {"tool_name": tool, "tool_input": json.dumps(arguments)}
    return {"hook_event_name": "beforeMCPExecution", "mcp_server_name": server, **call}


def gemini(server, tool, arguments):
    if not server:
        return {"tool_name": "run_shell_command", "tool_input": arguments}
    context = {"server_name": server, "tool_name": tool}
    return {"tool_name": f"mcp_{server}_{tool}", "tool_input": arguments, "mcp_context": context}


def openclaw(server, tool, arguments):
    return {"tool_name": f"{server}__{tool}" if server else "exec", "tool_input": arguments}


def opencode(server, tool, arguments):
    return {"tool_name": f"{server}_{tool}" if server else "bash", "tool_input": arguments, "servers": ["files"]}


def vscode(server, tool, arguments):
    return {"tool_name": f"mcp_{server}_{tool}" if server else "run_in_terminal", "tool_input": arguments}


def windsurf(server, tool, arguments):
    if not server:
        return {"agent_action_name": "pre_run_command", "tool_info": {"command_line": arguments["command"]}}
    call = {"mcp_server_name": server, "mcp_tool_name": tool, "mcp_tool_arguments": arguments}
    return {"agent_action_name": "pre_mcp_tool_use", "tool_info": call}


SPELLINGS = {
    "claude": claude,
    "codex": claude,
    "plain": claude,
    "copilot": copilot,
    "cursor": cursor,
    "gemini": gemini,
    "openclaw": openclaw,
    "opencode": opencode,
    "vscode": vscode,
    "windsurf": windsurf,
}


@pytest.mark.parametrize("client", [name for name, row in clients().items() if row.hooks or row.plugin])
def test_hook(world, client):
    spell = SPELLINGS[clients()[client].dialect]
    hooked = {"origin": world.origin(door="hook", client=client), "stage": "before", "deadline": 20}
    refused = []
    for case in CASES:
        payload = {"cwd": str(world.project), **spell(*as_call(case))}
        with connect(Home(world.state)) as link:
            link.send(Request(on_the_wire("hook"), hooked, json.dumps(payload).encode(), "1"))
            refused.append(b"Wardkeep refused" in bytes(link.receive()[1]))
    assert refused == [decision != "allow" for decision, _ in EXPECTED]
    assert recorded_verdicts(world) == EXPECTED
