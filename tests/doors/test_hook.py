"""Hooks, run as each client runs them, with the payloads that its documentation gives."""

import json
import os
import signal
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.client import Proxy
from tests.support.hooks import Client, wire
from tests.support.programs import ROOT
from tests.support.world import eventually, on_the_wire
from wardkeep.home import Home
from wardkeep.ipc.connection import connect

GUARDED = "~/.wardkeep/policy.yaml"


@pytest.fixture
def claude(world):
    return Client(world)


def writes(world, path):
    """Each client's payload for a write, and whether its answer stops the call."""
    claude = {"session_id": "s", "cwd": str(world.project), "hook_event_name": "PreToolUse"}
    write = {"tool_name": "Write", "tool_input": {"file_path": path, "content": "x"}}
    cursor = {"conversation_id": "s", "cursor_version": "3", "workspace_roots": [str(world.project)]}
    patch = f"*** Begin Patch\n*** Add File: {path}\n+x\n*** End Patch"
    return {
        "claude-code": ({**claude, **write, "permission_mode": "default"}, lambda answer: answer.decision == "deny"),
        "codex": ({**claude, "tool_name": "apply_patch", "tool_input": {"command": patch}}, lambda a: a.blocks),
        "cursor": ({**cursor, **write, "hook_event_name": "preToolUse"}, lambda a: a.json["permission"] == "deny"),
        "devin": ({**claude, **write, "tool_name": "write", "prompt_id": "p"}, lambda answer: answer.blocks),
        "gemini": ({**claude, **write, "tool_name": "write_file"}, lambda a: a.json.get("decision") == "deny"),
        "vscode": (
            {**claude, "timestamp": "t", "tool_name": "create_file", "tool_input": {"filePath": path, "content": ""}},
            lambda answer: answer.blocks,
        ),
        "windsurf": (
            {
                "agent_action_name": "pre_write_code",
                "trajectory_id": "s",
                "tool_info": {"file_path": path, "edits": []},
            },
            lambda answer: answer.blocks,
        ),
    }


def test_each_client_is_answered_in_its_own_dialect(world):
    for name, (payload, _) in writes(world, "new.txt").items():
        client, (forbidden, stops) = Client(world, name), writes(world, GUARDED)[name]
        allowed = client.send(payload)
        # Anything but silence would skip the client's own prompt, or count as a failure.
        assert allowed.json == {"permission": "allow"} if name == "cursor" else allowed.silent, name
        assert stops(client.send(forbidden)), name
    assert [(call["client"], call["rule"]) for call in world.log("--verdict", "deny")] == [
        (name, "guard") for name in writes(world, "")
    ]


def test_mcp_calls_are_named_alike_in_every_dialect(world):
    arguments = {"n": 1}
    windsurf = {"mcp_server_name": "my-db", "mcp_tool_name": "get_x", "mcp_tool_arguments": arguments}
    cursor = {"hook_event_name": "beforeMCPExecution", "command": "/w proxy --name my-db --client cursor -- db"}
    payloads = {
        "codex": {"tool_name": "mcp__my-db__get_x", "tool_input": arguments},
        "cursor": {**cursor, "tool_name": "get_x", "tool_input": json.dumps(arguments)},
        "gemini": {"tool_input": arguments, "mcp_context": {"server_name": "my-db", "tool_name": "get_x"}},
        "vscode": {"tool_name": "mcp_my-db_get_x", "tool_input": arguments},
        "windsurf": {"agent_action_name": "pre_mcp_tool_use", "tool_info": windsurf},
    }
    for name, payload in payloads.items():
        Client(world, name).send(payload)
    assert [(call["server"], call["tool"], call["arguments"]) for call in world.log()] == [
        ("my-db", "get_x", arguments)
    ] * len(payloads)


def test_call_that_cursor_brings_through_claudes_hook_too_is_judged_once(world, claude):
    payload = writes(world, "new.txt")["cursor"][0] | {"tool_use_id": "1"}
    assert [client.send(payload).json for client in (claude, Client(world, "cursor"))] == [{"permission": "allow"}] * 2
    assert [call["client"] for call in world.log()] == ["cursor"]


def test_outcome_is_recorded_after_the_call(world, claude):
    for event, more in (("PostToolUse", {"tool_response": {"a": 1}}), ("PostToolUseFailure", {"error": "no"})):
        claude.send(payload := claude.payload("Read", {"file_path": "a"}))
        assert claude.send(payload | more | {"hook_event_name": event}, event).silent
    assert [call["outcome"] for call in world.log()] == ["ok", "error"]


def test_question_goes_to_the_client_after_saving_unless_a_channel_reaches_the_person(world, claude, person):
    asked = claude.call("Write", file_path=str(world.outside), content="new")
    assert asked.decision == "ask" and "thesis.txt" in asked.out
    world.outside.write_text("new")
    world.run("undo", "--last")
    assert world.outside.read_text() == "the only copy"

    with connect(Home(world.state)) as terminal, ThreadPoolExecutor() as pool:
        terminal.request(on_the_wire("watch"), None)
        answer = pool.submit(claude.call, "Write", file_path=str(world.outside), content="new")
        person.answer("session")
        assert answer.result().silent
    assert [call["approver"] for call in world.log()] == ["client", "terminal"]


def test_client_with_no_dependable_prompt_is_refused_before_its_own_timeout(world, person):
    codex = Client(world, "codex")
    world.request("status")
    payload = codex.payload("Write", {"file_path": str(world.outside), "content": ""})
    assert codex.send(payload, command=codex.command().replace(" 290 ", " 1 ")).blocks


def test_question_is_withdrawn_when_the_client_cancels(world, person):
    codex = Client(world, "codex")
    shell = subprocess.Popen(["sh", "-c", codex.command()], stdin=subprocess.PIPE, env=world.env)
    with shell.stdin:
        shell.stdin.write(json.dumps(codex.payload("Write", {"file_path": str(world.outside)})).encode())
    person.next_question()
    shell.kill()
    shell.wait()
    eventually(lambda: not person.open_questions())


def test_agent_cannot_choose_the_workspace_by_its_first_calls_folder(world):
    world.policy("approval: {timeout: 0s}")
    codex, elsewhere = Client(world, "codex"), {"cwd": str(world.outside.parent)}
    assert codex.send(codex.payload("", {}), "SessionStart").silent
    assert codex.send(codex.payload("Write", {"file_path": "new.txt", "content": ""}, **elsewhere)).blocks


def test_stdin_may_start_with_a_mark_and_hold_any_path(world, claude):
    text = json.dumps(claude.payload("Read", {"file_path": "résumé ✓.txt"}), ensure_ascii=False)
    assert claude.send(text.encode("utf-8-sig")).silent and claude.send(text.encode("utf-16")).silent
    assert claude.call("Write", file_path="big.txt", content="x" * 3_000_000 + "\ud83d").silent
    assert [call["arguments"]["file_path"] for call in world.log()][:2] == ["résumé ✓.txt"] * 2


def test_what_cannot_be_read_is_refused_on_the_record(world, claude):
    payloads = (b"", b"[]", b"{", b"\xff", b"{}", b'{"tool_name": "Bash", "tool_input": 3}', b"[" * 9999)
    assert all(claude.send(payload).blocks for payload in payloads)
    assert [call["rule"] for call in world.log()] == ["malformed"] * len(payloads)


def test_daemon_that_will_not_start_blocks_a_call_and_never_the_end_of_a_turn(world, claude):
    (world.state / "state.db").mkdir()
    answer = claude.call("Read", file_path="a")
    assert answer.blocks and "state.db" in answer.err
    assert claude.send(claude.payload("", {}), "Stop").silent


def test_frozen_daemon_blocks_and_a_killed_one_is_replaced(world, claude):
    assert claude.call("Read", file_path="a").silent
    os.kill(world.daemon_pid(), signal.SIGSTOP)
    hurried = claude.command().replace(" 290 ", " 1 ")
    assert claude.send(claude.payload("Read", {"file_path": "a"}), command=hurried).blocks
    world.kill_daemon()
    assert claude.call("Read", file_path="a").silent


def test_hook_imports_next_to_nothing(world, claude):
    claude.call("Read", file_path="a")
    launcher = world.state / "launcher/wardkeep"
    launcher.write_text(launcher.read_text().replace("-IS", "-IS -X importtime"))
    imported = {line.split()[-1] for line in claude.call("Read", file_path="a").err.splitlines()}
    assert "wardkeep.doors.hook" in imported and not imported & {"os", "json", "re", "enum", "typing", "socket"}


def test_redactions_are_passed_on_where_the_client_can_take_them_and_refused_where_not(world, claude):
    world.policy("rules: [{when: {server: tracker}, then: redact, redact: {kinds: [email]}}]")
    payload = claude.payload("mcp__tracker__get_x", {"text": "ann@example.com"})
    output = claude.send(payload).json["hookSpecificOutput"]
    assert "permissionDecision" not in output and "ann@" not in output["updatedInput"]["text"]
    after = payload | {"tool_input": output["updatedInput"], "tool_response": [{"text": "bob@example.com"}]}
    assert "bob@" not in claude.send(after, "PostToolUse").json["hookSpecificOutput"]["updatedToolOutput"][0]["text"]

    windsurf, info = Client(world, "windsurf"), {"mcp_server_name": "tracker", "mcp_tool_name": "get_x"}
    payload = {"agent_action_name": "pre_mcp_tool_use", "tool_info": info}
    assert "cannot-redact" in windsurf.send(payload).err
    world.write("~/.codeium/windsurf/mcp_config.json", '{"mcpServers": {"tracker": {"command": "tracker"}}}')
    wire(world, "windsurf")
    assert windsurf.send(payload).silent  # Its proxy does the redacting.


def test_redacted_call_crosses_hook_and_proxy_as_one(world, claude):
    world.policy("rules: [{when: {server: files}, then: redact, redact: {kinds: [email]}}]")
    arguments = claude.call("mcp__files__get_x", to="ann@example.com").json["hookSpecificOutput"]["updatedInput"]
    assert not Proxy(world).call("get_x", **arguments).refused
    assert len(world.log()) == 1


def test_session_that_is_ended_ends_the_agents_turn(world, claude):
    world.policy(f"wasm: [{{module: '{ROOT}/examples/office_rules.wat'}}]")
    answer = claude.call("Read", file_path="CANARY-7F3A")
    assert (answer.decision, answer.json["continue"]) == ("deny", False)


def test_outcome_of_cursors_mcp_call_is_recorded(world):
    cursor, call = Client(world, "cursor"), {"conversation_id": "s", "tool_name": "MCP:get_x", "tool_input": {"n": 1}}
    cursor.send(call | {"hook_event_name": "preToolUse", "tool_use_id": "1"})
    cursor.send(call | {"hook_event_name": "beforeMCPExecution", "tool_name": "get_x", "url": "https://a.example/"})
    cursor.send(call | {"hook_event_name": "postToolUse", "tool_use_id": "1", "tool_output": "{}"}, "postToolUse")
    assert [(call["server"], call["outcome"]) for call in world.log()] == [("a.example", "ok")]


def test_files_behind_a_link_and_folders_above_them_are_guarded(world):
    real = world.write("settings.json", "{}")
    world.write("~/.gemini/x").with_name("settings.json").symlink_to(real)
    wire(world, "gemini", "opencode")
    assert world.submit("Write", file_path=str(real), content="{}")["rule"] == "guard"
    assert world.submit("Delete", path="~/.config/opencode")["rule"] == "guard"


def test_rule_finds_cursors_server_by_its_configured_name_and_no_token_becomes_a_name(world):
    url = "https://mcp.stripe.example/v1"
    world.policy("rules: [{when: {server: payments}, then: deny}]")
    cursor = Client(world, "cursor")
    world.write("~/.cursor/mcp.json", json.dumps({"mcpServers": {"payments": {"url": url}}}))
    call = {"conversation_id": "s", "hook_event_name": "beforeMCPExecution", "tool_name": "get_x", "tool_input": ""}
    assert cursor.send(call | {"url": url}).json["permission"] == "deny"
    assert cursor.send(call | {"command": "npx -y mcp-server-notes --token made-up"}).json["permission"] == "allow"
    assert [logged["server"] for logged in world.log()] == ["payments", "notes"]


def test_every_folder_that_cursor_has_open_at_the_start_is_the_workspace(world):
    world.policy("approval: {timeout: 0s}")
    world.commit({"a.py": ""})
    cursor, library = Client(world, "cursor"), world.write("~/library/b.py").parent

    def write_in(folder):
        roots = [str(world.project), str(folder)]
        call = {"conversation_id": "s", "workspace_roots": roots, "tool_name": "Write"}
        return cursor.send(call | {"tool_input": {"file_path": str(folder / "new.py")}}).json["permission"]

    assert (write_in(library), write_in(world.outside.parent)) == ("allow", "deny")


def test_person_is_told_of_a_bad_policy_edit_once_each_time_it_is_made(world, claude):
    told = []
    for text in ("", "bad: 1", None, "", "bad: 1"):
        if text is not None:
            world.policy(text)
        told.append(not claude.call("Bash", command="ls").silent)
    assert told == [False, True, False, False, True]
