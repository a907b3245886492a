"""What the MCP doors do with late replies, idle connections and results that come unasked."""

import contextlib
import json
import socket
import sys
import textwrap
from urllib.parse import urlsplit

import httpx
import psutil
import pytest

from tests.support.client import Proxy, tool_call
from tests.support.remote import MODERN, Remote, result
from tests.support.world import eventually, is_alive

# It takes its time over each request, after its stdin has closed, and does not end by itself.
SLOW_SERVER = """
    import json, sys, time
    requests = [json.loads(line) for line in sys.stdin]
    time.sleep(float(sys.argv[1]))
    for request in requests:
        print(json.dumps({"jsonrpc": "2.0", "id": request["id"], "result": {}}), flush=True)
    time.sleep(100)
"""
TASK_SERVER = """
    import json, sys
    for line in sys.stdin:
        handle = {"resultType": "task", "taskId": "t", "status": "working"}
        print(json.dumps({"jsonrpc": "2.0", "id": json.loads(line)["id"], "result": handle}))
        result = {"content": [{"type": "text", "text": "ana@example.com"}]}
        task = {"taskId": "t", "status": "completed", "result": result}
        print(json.dumps({"jsonrpc": "2.0", "method": "notifications/tasks", "params": task}), flush=True)
"""
REQUESTS = [{"jsonrpc": "2.0", "id": 1, "method": "initialize"}, tool_call(2, "get_x")]
UNFINISHED = [b"", b"POST / HT", b"POST / HTTP/1.1\r\nHost: localhost\r\nContent-Length: 9\r\n\r\n{"]


def lines(messages):
    return "".join(json.dumps(message) + "\n" for message in messages)


def shorten(world, module, constant, seconds):
    """From here on, Wardkeep runs with a shorter wait."""
    code = f"import runpy, {module}; {module}.{constant} = {seconds}; runpy.run_module('wardkeep', run_name='__main__')"
    world.program = [sys.executable, "-c", code]


def proxy_of(world, server, *arguments):
    return world.start("proxy", "--", sys.executable, "-ISc", textwrap.dedent(server), *arguments, text=True)


@pytest.mark.slow
def test_replies_that_come_long_after_stdin_closed_arrive_and_no_process_is_left(world):
    proxy = proxy_of(world, SLOW_SERVER, 5)
    proxy.stdin.write(lines(REQUESTS))
    proxy.stdin.close()
    replies = [json.loads(proxy.stdout.readline()) for _ in REQUESTS]
    children = psutil.Process(proxy.pid).children()
    assert replies == [{"jsonrpc": "2.0", "id": number, "result": {}} for number in (1, 2)]
    assert proxy.wait() == 0
    eventually(lambda: not any(is_alive(child.pid) for child in children))


@pytest.mark.slow
def test_replies_that_never_come_are_errors_and_the_exit_status_says_so(world):
    shorten(world, "wardkeep.doors.mcp.stdio", "LAST_REPLIES_SECONDS", 0.1)
    proxy = proxy_of(world, SLOW_SERVER, 100)
    out, _ = proxy.communicate(lines(REQUESTS))
    assert ["keep stdin open" in json.loads(line)["error"]["message"] for line in out.splitlines()] == [True, True]
    assert proxy.returncode == 1


def test_tasks_result_in_a_notification_is_redacted_and_ends_the_call(world):
    world.policy("rules: [{when: {tool: get_x}, then: redact}]")
    out, _ = proxy_of(world, TASK_SERVER).communicate(lines([tool_call(1, "get_x")]))
    task = next(json.loads(line)["params"] for line in out.splitlines() if "notifications/tasks" in line)
    assert (task["taskId"], task["result"]["content"][0]["text"]) == ("t", "[EMAIL_1]")
    assert world.log()[0]["outcome"] == "ok"


def test_roots_in_a_clients_input_responses_become_the_workspace(world):
    world.path("~/site").mkdir()
    answers = {"where": {"roots": [{"uri": world.path("~/site").as_uri()}]}}
    arguments = {"path": str(world.path("~/site/a.txt")), "content": "a"}
    world.policy("approval: {timeout: 0s}")
    proxy = Proxy(world, cwd="/")
    reply = proxy.request("tools/call", name="write_file", arguments=arguments, inputResponses=answers, _meta=MODERN)
    assert not reply.refused


@pytest.mark.skipif(sys.platform == "win32", reason="it sets a limit on open files")
@pytest.mark.parametrize("door", [("proxy", "--url"), ("gateway", "--upstream")])
@pytest.mark.slow
def test_idle_connections_keep_no_request_out(world, door):
    with Remote(lambda asked: asked.answer(result({"id": 1}))) as remote, contextlib.ExitStack() as stack:
        few_files = ["sh", "-c", 'ulimit -n 256 && exec "$@"', "sh"]
        url = world.start(*door, remote.origin, "--listen", "0", parent=few_files, text=True).stdout.readline().strip()
        for start in UNFINISHED * 100:
            stack.enter_context(socket.create_connection(("127.0.0.1", urlsplit(url).port))).sendall(start)
        assert httpx.post(url, json={"jsonrpc": "2.0", "id": 1, "method": "ping"}, timeout=30).status_code == 200


@pytest.mark.slow
def test_silent_connection_is_closed_and_a_stalled_body_is_answered(world):
    shorten(world, "wardkeep.doors.http.exchange", "SILENT_SECONDS", 2)
    with Remote() as remote:
        url = world.start("gateway", "--upstream", remote.origin, "--listen", "0", text=True).stdout.readline()
        address = ("127.0.0.1", urlsplit(url.strip()).port)
        with socket.create_connection(address, 30) as silent, socket.create_connection(address, 30) as stalled:
            stalled.sendall(UNFINISHED[-1])
            assert silent.recv(100) == b""
            assert stalled.recv(100).startswith(b"HTTP/1.1 408")
