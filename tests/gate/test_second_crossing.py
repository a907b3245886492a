"""A call that meets a hook and then a proxy is one call, but only within one client's run."""

import json
import shlex
import sys

import pytest

from tests.support.client import Proxy
from tests.support.hooks import Client

MAIL = {"to": "ana@example.com", "body": "Hello"}
# Stands for a second client: the proxy's parent is then another process than the hook's.
ANOTHER_PROCESS = [sys.executable, "-c", "import subprocess, sys; subprocess.run(sys.argv[1:])"]


@pytest.fixture
def left_to_claude(world):
    """Claude Code's own prompt was left to ask about a mail. Any later question is refused at once."""
    assert Client(world).call("mcp__files__send_email", **MAIL).decision == "ask"
    world.policy("approval: {timeout: 0s}")


@pytest.mark.parametrize(
    ("client", "folder", "parent"),
    [
        ("cursor", "~/other", []),
        ("cursor", "~/app", []),
        ("some-agent", "~/other", []),
        ("claude-code", "~/app", ANOTHER_PROCESS),
    ],
    ids=["another client and project", "another client", "an unknown client elsewhere", "another run of that client"],
)
def test_question_left_to_one_client_is_not_answered_for_another(world, left_to_claude, client, folder, parent):
    world.path(folder).mkdir(exist_ok=True)
    proxy = Proxy(world, "--client", client, cwd=world.path(folder), parent=parent)
    assert proxy.call("send_email", **MAIL).refused
    assert b"send_email" not in proxy.heard()
    assert [(call["client"], call["status"]) for call in world.log()] == [
        ("claude-code", "released"),
        (client, "refused"),
    ]


def test_call_that_the_client_goes_on_to_send_is_not_asked_about_again(world, left_to_claude):
    proxy = Proxy(world, "--client", "claude-code")
    assert not proxy.call("send_email", **MAIL).refused
    assert proxy.call("send_email", **MAIL).refused


def test_second_crossing_lifts_no_question_that_the_first_did_not_raise(world):
    assert Client(world).call("mcp__files__get_x").silent
    world.policy("approval: {timeout: 0s}\nrules: [{when: {tool: get_x}, then: ask}]")
    assert Proxy(world, "--client", "claude-code").call("get_x").refused


def test_second_crossing_covers_no_larger_loss_than_the_first_showed(world):
    world.write("drafts/one.md", "the only copy")
    world.git("init")
    assert Client(world).call("mcp__files__delete_directory", path="drafts").decision == "ask"
    world.write("drafts/two.md", "written while the client's prompt waited")
    world.policy("approval: {timeout: 0s}")
    assert Proxy(world, "--client", "claude-code").call("delete_directory", path="drafts").refused


def test_question_left_to_the_client_ends_with_its_turn(world, left_to_claude):
    world.end_turn(world.write("~/transcript.jsonl"))
    assert Proxy(world, "--client", "claude-code").call("send_email", **MAIL).refused


def test_question_left_to_the_client_ends_when_it_starts_another_conversation(world, left_to_claude):
    client = Client(world, wired=True)
    client.send(client.payload("Read", {"file_path": "README.md"}, session_id="chat-2"))
    assert Proxy(world, "--client", "claude-code").call("send_email", **MAIL).refused


def test_retry_after_the_client_declined_is_the_only_call_that_ran(world):
    client = Client(world)
    for _ in range(2):
        assert client.call("mcp__files__send_email", **MAIL).decision == "ask"
    world.policy("approval: {timeout: 0s}")
    proxy = Proxy(world, "--client", "claude-code")
    assert not proxy.call("send_email", **MAIL).refused
    assert proxy.call("send_email", **MAIL).refused
    assert [call["state"] for call in world.log()] == ["left_to_client", "ended", "refused"]


def read_in_an_earlier_run(client):
    """The same conversation, in a process of the client that has ended since."""
    run_hook = "import subprocess, sys; sys.exit(subprocess.run(sys.argv[1], shell=True).returncode)"
    command = shlex.join([sys.executable, "-c", run_hook, client.command()])
    assert client.send(client.payload("Read", {"file_path": "README.md"}), command=command).silent


def read_and_go_on_to_another_conversation(client):
    for conversation in ("chat-1", "chat-2"):
        assert client.send(client.payload("Read", {"file_path": "README.md"}, session_id=conversation)).silent


@pytest.mark.parametrize("begin", [read_in_an_earlier_run, read_and_go_on_to_another_conversation])
def test_resumed_conversation_is_asked_once_and_shares_its_session_with_the_proxies(world, begin):
    client = Client(world)
    begin(client)
    assert client.call("mcp__files__send_email", **MAIL).decision == "ask"
    world.policy("approval: {timeout: 0s}")
    proxy = Proxy(world, "--client", "claude-code")
    assert not proxy.call("send_email", **MAIL).refused
    proxy.call("get_x")
    first, *_, mail, unhooked = world.log()
    assert first["session"] == mail["session"] == unhooked["session"]


def test_what_a_proxy_read_before_a_conversation_was_resumed_still_counts(world):
    client = Client(world)
    read_in_an_earlier_run(client)
    proxy = Proxy(world, "--client", "claude-code")
    token = "ghp_" + "a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8"
    proxy.call(
        "get_raw", hex=[(json.dumps({"jsonrpc": "2.0", "id": 1, "result": {"text": token}}) + "\n").encode().hex()]
    )
    client.call("Read", file_path="README.md")
    proxy.call("get_x")
    _, before, _, after = world.log()
    assert before["session"] == after["session"]
