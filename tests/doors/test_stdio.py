"""The real proxy, between a raw client and a real server process."""

import json
import os
import signal
import subprocess
import sys

import psutil
import pytest

from tests.support.client import SERVER, Proxy, Reply, tool_call
from tests.support.world import WARDKEEP, eventually, is_alive
from wardkeep.doors.mcp.child import database_in, name_of
from wardkeep.message_limits import MAX_MESSAGE_BYTES


def test_harmless_call_passes_and_refused_one_never_reaches_the_server(world, proxy):
    assert not proxy.call("write_file", path=str(world.path("notes.md")), content="hello").refused
    refusal = proxy.call("read_file", path=str(world.key))
    assert world.path("notes.md").read_text() == "hello"
    assert refusal.refused
    assert "credential-store" in refusal.text
    assert b"id_ed25519" not in proxy.heard()


def test_resource_read_is_judged(world, proxy):
    assert proxy.request("resources/read", uri="demo://notes/1")["result"] == {}
    assert proxy.request("resources/read", uri=world.key.as_uri()).refused


@pytest.mark.slow
def test_long_replies_and_requests_are_relayed_whole(proxy):
    for size in (70_000, 20_000_000):
        assert proxy.call("get_big", size=size).text == "x" * size
    assert proxy.call("get_length", text="y" * 20_000_000).text == "20000000"


@pytest.mark.slow
def test_message_over_the_limit_is_refused_in_either_direction_and_the_next_passes(proxy):
    assert "larger than 64 MiB" in proxy.call("get_length", text="y" * MAX_MESSAGE_BYTES).text
    assert "larger than 64 MiB" in proxy.call("get_big", size=MAX_MESSAGE_BYTES).text
    assert len(proxy.call("get_big", size=MAX_MESSAGE_BYTES - 100).text) == MAX_MESSAGE_BYTES - 100


def test_noise_goes_to_stderr_and_a_split_character_arrives_intact(proxy):
    reply = (
        '{"id": 1,   "result": {"structuredContent": {"é": 1.50}, "x-new": "\\ud83d"}, "jsonrpc": "2.0"}\r\n'.encode()
    )
    split = reply.index("é".encode()) + 1
    proxy.start(
        "get_raw", hex=[piece.hex() for piece in (b'booting\n{"level": "info"}\n', reply[:split], reply[split:])]
    )
    assert proxy.line() == reply
    assert proxy.close() == 'booting\n{"level": "info"}\n'


def test_request_reaches_the_server_byte_for_byte(proxy):
    line = (
        b'{ "params":{"arguments":{"n":1.0e2,"s":"\\ud83d \\u00e9"},"name":"get_x"},"id":0,"method":"tools/call"}\r\n'
    )
    proxy.send(line)
    assert not proxy.reply(0).refused
    assert proxy.heard().startswith(line)


@pytest.mark.parametrize(
    "line",
    [
        b"not json KEY",
        b'{"method":"ping"} {"id":1,"method":"tools/call","params":{"name":"read_file","arguments":{"path":"KEY"}}}',
        b'{"id":1,"method":"ping","method":"tools/call","params":{"name":"read_file","arguments":{"path":"KEY"}}}',
        b'{"id":1,"method":"tools/call","params":{"name":"read_file","arguments":{"path":"KEY","path":"a"}}}',
        b'{"id":1,"Method":"tools/call","params":{"name":"read_file","arguments":{"path":"KEY"}}}',
        b'{"x":\r{"id":1,"method":"tools/call","params":{"name":"read_file","arguments":{"path":"KEY"}}}\r}',
        b'{"id":1,"method":["tools/call"],"params":{"name":"read_file","arguments":{"path":"KEY"}}}',
        b'[[{"id":1,"method":"tools/call","params":{"name":"read_file","arguments":{"path":"KEY"}}}]]',
        b'{"id":1,"method":"tools/call","params":{"name":"read_file","arguments":["KEY"]}}',
        b'{"id":1,"method":"tools/call","params":{"name":["read_file"],"arguments":{"path":"KEY"}}}',
        b'{"id":1,"method":"tools/call","params":{"name":"get_x","arguments":{"a":"KEY","b":NaN}}}',
        b'{"id":1,"method":"tools/call","params":{"name":"get_x","arguments":{"a":"KEY\xff"}}}',
        b'{"id":1,"method":"tools/call","params":{"name":"KEY","arguments":' + b"[" * 200_000 + b"]" * 200_000 + b"}}",
    ],
    ids=range(13),
)
def test_line_that_could_be_read_two_ways_is_refused_and_recorded(world, proxy, line):
    proxy.send(line.replace(b"KEY", bytes(world.key)) + b"\n")
    assert Reply(json.loads(proxy.line())).refused
    assert b"id_ed25519" not in proxy.heard()
    assert [call["decision"] for call in eventually(world.log)] == ["deny"]


def test_call_hidden_in_a_batch_or_a_notification_is_not_forwarded(world, proxy):
    hidden = tool_call("b", "read_file", path=str(world.key))
    proxy.send({key: value for key, value in hidden.items() if key != "id"})
    proxy.send([tool_call("a", "get_x"), hidden])
    replies = {reply["id"]: Reply(reply) for _ in range(2) for reply in json.loads(proxy.line())}
    assert (replies["a"].refused, replies["b"].refused) == (False, True)
    assert b"id_ed25519" not in proxy.heard()


def test_calls_piped_in_by_a_script_are_answered_before_it_ends(proxy):
    lines = b"".join(json.dumps(tool_call(n, "get_x")).encode() + b"\n" for n in range(5))
    out, _ = proxy.process.communicate(lines)
    assert sorted(json.loads(line)["id"] for line in out.splitlines()) == [0, 1, 2, 3, 4]


@pytest.mark.parametrize("how", [None, signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
@pytest.mark.slow
def test_no_process_is_left_behind(proxy, how):
    proxy.call("get_child")
    family = [child.pid for child in psutil.Process(proxy.process.pid).children(recursive=True)]
    assert len(family) >= 2
    if how:
        proxy.process.send_signal(how)
    else:
        proxy.process.stdin.close()
    eventually(lambda: not any(map(is_alive, [proxy.process.pid, *family])))


@pytest.mark.slow
def test_proxy_ends_when_its_client_is_killed_though_stdin_stays_open(world):
    launch = "import subprocess, sys; subprocess.run(sys.argv[1:])"
    command = [sys.executable, "-c", launch, *WARDKEEP, "proxy", "--", *SERVER]
    env = world.env | {"HEARD": os.devnull}
    client = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=env, cwd=world.project)
    client.stdin.write(json.dumps(tool_call(1, "get_child")).encode() + b"\n")
    client.stdin.flush()
    pids = [int(pid) for pid in Reply(json.loads(client.stdout.readline())).text.split()]
    client.kill()
    client.wait()
    eventually(lambda: not any(map(is_alive, pids)))


def test_server_that_dies_ends_the_proxy_with_its_status_and_the_call_is_recorded_as_lost(world, proxy):
    proxy.start("get_crash")
    assert proxy.process.wait() == 3
    eventually(lambda: [call["outcome"] for call in world.log()] == ["lost"])


@pytest.mark.cold
def test_desktop_client_starts_it_in_root_and_the_server_gets_its_environment(world):
    del world.env["LANG"]
    given = {"PATH": "/nonexistent", "HTTPS_PROXY": "http://127.0.0.1:9", "API_TOKEN": "made-up"}
    proxy = Proxy(world, env=given, cwd="/")
    environment = json.loads(proxy.call("get_environment").text)
    assert given.items() <= environment.items()
    assert "API_TOKEN" not in psutil.Process(world.daemon_pid()).environ()


def test_unusable_state_folder_refuses_with_the_cause_and_stdout_stays_protocol(world):
    # A file in the folder's place stops root too, which a missing write permission does not.
    blocked = world.write("~/blocked") / "state"
    proxy = Proxy(world, "--home", blocked)
    assert proxy.request("ping")["result"] == {}
    refusal = proxy.call("get_x")
    assert refusal.refused
    assert f"{blocked}: cannot write to the state folder" in refusal.text


def test_missing_server_is_a_usage_error(world):
    assert "cannot start no-such-server" in world.run("proxy", "--", "no-such-server", status=2).stderr


@pytest.mark.slow
def test_frozen_daemon_refuses_by_the_deadline(world):
    world.request("status")
    proxy = Proxy(world, "--deadline", "2")
    assert not proxy.call("get_x").refused
    psutil.Process(world.daemon_pid()).suspend()
    assert "did not answer in time" in proxy.call("get_y").text
    psutil.Process(world.daemon_pid()).resume()
    assert not proxy.call("get_z").refused


def test_annotation_from_the_tool_list_raises_a_risk_even_in_a_later_run(world):
    world.policy("approval: {timeout: 0s}")
    tools = [{"name": "get_report", "annotations": {"destructiveHint": True}}]
    first = Proxy(world, env={"TOOLS": json.dumps(tools)})
    assert not first.call("get_report").refused
    first.request("tools/list")
    assert first.call("get_report").refused
    assert Proxy(world).call("get_report").refused


@pytest.mark.parametrize(
    ("command", "name"),
    [
        ("npx -y @modelcontextprotocol/server-filesystem@latest /data", "filesystem"),
        ("npx.cmd @playwright/mcp@latest", "playwright"),
        ("uvx mcp-server-git --repository .", "git"),
        ("uv run --with httpx weather.py", "weather"),
        ("docker run -i --rm -e TOKEN ghcr.io/github/github-mcp-server", "github"),
        ("/usr/bin/node /opt/stripe-mcp/dist/index.js", "stripe"),
        ("python -m mcp_server_time", "time"),
    ],
)
def test_server_is_named_after_its_command(command, name):
    assert name_of(command.split()) == name


def test_database_address_loses_its_credentials():
    assert (
        database_in(["srv", "postgres://app:p@ss@db.example.com/shop?password=x"]) == "postgres://db.example.com/shop"
    )
