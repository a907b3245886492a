"""What is particular to one client's hooks. Copilot CLI's payloads are as release 1.0.102 sends them."""

import itertools
import json

import pytest

from tests.support.client import Proxy
from tests.support.hooks import Client

_milliseconds = itertools.count(100)


def from_copilot(world, tool, arguments, event="PreToolUse", **fields):
    return {
        "hook_event_name": event,
        "session_id": "chat-1",
        "timestamp": f"2026-12-01T10:00:00.{next(_milliseconds)}Z",
        "cwd": str(world.project),
        "tool_name": tool,
        "tool_input": arguments,
        **fields,
    }


def ended(world, tool, arguments, text):
    result = {"result_type": "success", "text_result_for_llm": text}
    return from_copilot(world, tool, arguments, "PostToolUse", tool_result=result)


def patch(path, line="x"):
    return f"*** Begin Patch\n*** Add File: {path}\n+{line}\n*** End Patch\n"


@pytest.fixture
def copilot(world):
    world.env["COPILOT_CLI"] = "1"
    return Client(world, "copilot")


@pytest.mark.parametrize("wired_as", ["copilot", "vscode"])
def test_copilots_patch_is_read_and_its_model_is_told_why_one_is_refused(world, wired_as):
    client = Client(world, wired_as)
    assert client.send(from_copilot(world, "Edit", patch("new.txt"))).silent
    for arguments in (patch(".wardkeep.yaml"), {"input": patch(".wardkeep.yaml")}):
        refusal = client.send(from_copilot(world, "Edit", arguments))
        assert (refusal.status, refusal.json["permissionDecision"]) == (0, "deny")
        assert '"guard"' in refusal.json["permissionDecisionReason"]
    assert {(call["client"], call["tool"]) for call in world.log()} == {("copilot", "apply_patch")}


@pytest.mark.slow
def test_copilots_failures_are_recorded_as_failures(world, copilot):
    for status in (0, 3):
        copilot.send(from_copilot(world, "Bash", {"command": "make"}))
        copilot.send(ended(world, "Bash", {"command": "make"}, f"\n<shellId: 1 completed with exit code {status}>"),
                     "PostToolUse")  # fmt: skip
    copilot.send(from_copilot(world, "Read", {"path": "gone"}))
    failure = from_copilot(world, "Read", {"path": "gone"}, "PostToolUseFailure", error="Path does not exist")
    copilot.send(failure, "PostToolUseFailure")
    assert [call["outcome"] for call in world.log()] == ["ok", "error", "error"]


@pytest.mark.slow
def test_copilots_mcp_call_has_its_server_wherever_its_home_is(world, monkeypatch):
    world.env["COPILOT_HOME"] = str(world.home / "work-copilot")
    monkeypatch.setenv("COPILOT_HOME", world.env["COPILOT_HOME"])
    servers = {name: {"command": "x"} for name in ("my", "my-db", "a.b")}
    world.write("~/work-copilot/mcp-config.json", json.dumps({"mcpServers": servers}))
    world.write(".mcp.json", '{"mcpServers": {"team-notes": {"command": "x"}}}')
    copilot = Client(world, "copilot")
    for tool in ("my-db-get-x", "my-get-x", "a-b-get-x", "team-notes-get-x", "github-mcp-server-get-x", "other-get-x"):
        copilot.send(from_copilot(world, tool, {}))
    named = ["my-db", "my", "a.b", "team-notes", "github-mcp-server", "other"]
    assert [(call["server"], call["tool"]) for call in world.log()] == [(server, "get-x") for server in named]
    assert not world.path("~/.copilot").exists()


@pytest.mark.slow
def test_copilots_mcp_call_crosses_hook_and_proxy_as_one(world, copilot):
    assert copilot.send(from_copilot(world, "files-get_x", {"n": 1})).silent
    assert not Proxy(world).call("get_x", n=1).refused
    assert [(call["client"], call["server"]) for call in world.log()] == [("copilot", "files")]


@pytest.mark.slow
def test_call_that_comes_through_both_copilots_and_vs_codes_hook_is_judged_once(world, copilot):
    world.policy("rules: [{when: {tool: apply_patch}, then: redact, redact: {kinds: [email], in: arguments}}]")
    vscode = Client(world, "vscode")
    payload = from_copilot(world, "Edit", patch("new.txt", "ann@example.com"))
    redacted = copilot.send(payload).json["modifiedArgs"]
    assert redacted.startswith("*** Begin Patch") and "ann@" not in redacted
    assert vscode.send(payload | {"tool_input": redacted}).json["modifiedArgs"] == redacted

    own = from_copilot(world, "read_file", {"filePath": "a"}, tool_use_id="1")
    assert copilot.send(own).silent and vscode.send(own).silent
    assert [call["client"] for call in world.log()] == ["copilot", "vscode"]


@pytest.mark.slow
def test_copilot_is_told_why_when_the_daemon_will_not_start(world, copilot):
    (world.state / "state.db").mkdir()
    answer = copilot.send(from_copilot(world, "Read", {"path": "a"}))
    assert (answer.status, answer.decision) == (0, "deny") and "state.db" in answer.out


@pytest.mark.slow
def test_vs_codes_server_is_found_among_those_that_are_configured(world):
    servers = {name: {"command": "x"} for name in ("my", "my_db", "Company Billing Service")}
    world.write(".vscode/mcp.json", json.dumps({"servers": servers}))
    vscode = Client(world, "vscode")
    for tool in ("mcp_my_db_list_tables", "mcp_my_list_tables", "mcp_company_billi_list_tables", "mcp_x_list_tables"):
        vscode.send(from_copilot(world, tool, {}, tool_use_id=tool))
    named = ["my_db", "my", "Company Billing Service", "x"]
    assert [(call["server"], call["tool"]) for call in world.log()] == [(server, "list_tables") for server in named]


def test_cursors_write_is_refused_where_its_content_would_have_to_be_redacted(world):
    world.policy("rules: [{when: {tool: [Write, Shell]}, then: redact, redact: {kinds: [email], in: arguments}}]")
    cursor, call = Client(world, "cursor"), {"conversation_id": "s", "hook_event_name": "preToolUse"}
    write = {"tool_name": "Write", "tool_input": {"file_path": "a.txt", "content": "ann@example.com"}}
    assert "cannot-redact" in cursor.send(call | write).json["agent_message"]
    shell = {"tool_name": "Shell", "tool_input": {"command": "echo ann@example.com"}}
    assert "ann@" not in cursor.send(call | shell).json["updated_input"]["command"]


@pytest.mark.slow
def test_cursors_mcp_call_has_an_outcome_whatever_ids_and_arguments_its_hooks_give(world):
    cursor, call = Client(world, "cursor"), {"conversation_id": "s", "url": "https://a.example/"}
    for before, after, output in (('{"n": 1}', {"n": 1}, "{}"), ("", {}, '{"isError": true}')):
        asked = {"hook_event_name": "beforeMCPExecution", "tool_name": "get_x", "tool_use_id": "1"}
        cursor.send(call | asked | {"tool_input": before})
        done = {"hook_event_name": "postToolUse", "tool_name": "MCP:get_x", "tool_use_id": "2"}
        cursor.send(call | done | {"tool_input": after, "tool_output": output}, "postToolUse")
    assert [call["outcome"] for call in world.log()] == ["ok", "error"]


def test_folder_that_windsurf_reads_is_judged_with_all_that_is_in_it(world):
    windsurf = Client(world, "windsurf")

    def read(path):
        return windsurf.send({"agent_action_name": "pre_read_code", "tool_info": {"file_path": str(path)}})

    assert read(world.project).silent and read(world.outside).silent
    assert "credential-store" in read(world.home).err


@pytest.mark.slow
def test_devins_failed_call_is_recorded_as_failed(world):
    devin = Client(world, "devin")
    for success in (True, False):
        call = {"session_id": "s", "prompt_id": "p", "tool_name": "exec", "tool_input": {"command": "make"}}
        devin.send(call)
        devin.send(call | {"tool_response": {"success": success, "output": "", "error": None}}, "PostToolUse")
    assert [call["outcome"] for call in world.log()] == ["ok", "error"]
