"""The protocol as dialogues, with no sockets or sleeps."""

import json

import pytest

from tests.support.client import tool_call
from wardkeep.doors.mcp.commands import End, ToClient, ToDaemon, ToServer, Withdraw
from wardkeep.doors.mcp.relay import Relay
from wardkeep.ipc.messages import Failure, Finished, Judged, Reply, finish

MODERN = {"_meta": {"io.modelcontextprotocol/protocolVersion": "2026-07-28"}}


def line(message):
    return json.dumps(message).encode() + b"\n"


def reply(message_id, **result):
    return line({"jsonrpc": "2.0", "id": message_id, "result": result})


def request(message_id, method, **params):
    return line({"jsonrpc": "2.0", "id": message_id, "method": method, "params": params})


def verdict(asked, decision="allow", **more):
    return Reply(asked.request.id, Judged(asked.request.id, decision, message="No.", **more))


@pytest.fixture
def relay():
    return Relay("files", {})


def released(relay, message, **more):
    (asked,) = relay.from_client(message)
    assert relay.from_daemon(verdict(asked, **more)) == [ToServer(message)]
    return asked


@pytest.mark.parametrize("method", ["server/discover", "initialize", "subscriptions/listen", "tasks/update", "x/new"])
def test_other_requests_and_their_replies_pass_untouched(relay, method):
    assert relay.from_client(request(0, method)) == [ToServer(request(0, method))]
    assert relay.from_server(reply(0)) == [ToClient(reply(0))]


def test_servers_own_request_may_share_an_id_with_a_running_call(relay):
    released(relay, line(tool_call(1, "get_x")))
    assert relay.from_server(request(1, "sampling/createMessage")) == [ToClient(request(1, "sampling/createMessage"))]
    assert relay.from_client(reply(1)) == [ToServer(reply(1))]
    assert relay.from_server(reply(1))[0].request.params["status"] == "ok"


def test_text_and_number_ids_are_different_calls(relay):
    number, text = released(relay, line(tool_call(1, "a"))), released(relay, line(tool_call("1", "b")))
    assert relay.from_server(reply("1", isError=True))[0].request.params == {"call": text.request.id, "status": "error"}
    assert relay.from_server(reply(1))[0].request.params == {"call": number.request.id, "status": "ok"}


def test_id_in_use_is_refused(relay):
    released(relay, line(tool_call(1, "a")))
    assert not any(isinstance(command, ToServer) for command in relay.from_client(line(tool_call(1, "b"))))


@pytest.mark.parametrize(("meta", "expected"), [({}, None), (MODERN, "complete")])
def test_refusal_has_the_shape_of_its_era(relay, meta, expected):
    (asked,) = relay.from_client(request(7, "tools/call", name="x", **meta))
    (answer,) = relay.from_daemon(verdict(asked, "deny"))
    result = json.loads(answer.line)["result"]
    assert (result["isError"], result["content"][0]["text"], result.get("resultType")) == (True, "No.", expected)


def test_cancelled_call_is_withdrawn_and_a_late_allow_does_nothing(relay):
    (asked,) = relay.from_client(line(tool_call(1, "x")))
    cancel = line({"jsonrpc": "2.0", "method": "notifications/cancelled", "params": {"requestId": 1}})
    assert relay.from_client(cancel) == [Withdraw(asked.request.id)]
    assert relay.from_daemon(verdict(asked)) == []
    assert relay.from_client(cancel) == [ToServer(cancel)]


def test_allowed_batch_keeps_its_bytes(relay):
    batch = line([tool_call(1, "a"), {"jsonrpc": "2.0", "id": 2, "method": "ping"}, tool_call(3, "b")])
    first, second = relay.from_client(batch)
    assert relay.from_daemon(verdict(second)) == []
    assert relay.from_daemon(verdict(first)) == [ToServer(batch)]


def test_second_round_of_a_call_names_the_first(relay):
    first = released(relay, request(1, "tools/call", name="x", **MODERN))
    assert (
        relay.from_server(reply(1, resultType="input_required", requestState="s"))[0].request.params["status"]
        == "paused"
    )
    (second,) = relay.from_client(request(2, "tools/call", name="x", requestState="s", inputResponses={"a": 1}))
    assert second.request.params["resumes"] == first.request.id


@pytest.mark.parametrize(
    ("handle", "method", "ending"),
    [
        ({"task": {"taskId": "t"}}, "tasks/result", {"content": []}),
        ({"resultType": "task", "taskId": "t"}, "tasks/get", {"status": "completed", "result": {"content": []}}),
    ],
)
def test_task_ends_when_its_result_arrives(relay, handle, method, ending):
    call = released(relay, line(tool_call(1, "x")))
    relay.from_server(reply(1, **handle))
    relay.from_client(request(2, "tasks/get", taskId="t"))
    assert relay.from_server(reply(2, status="working")) == [ToClient(reply(2, status="working"))]
    relay.from_client(request(3, method, taskId="t"))
    assert relay.from_server(reply(3, **ending))[0] == ToDaemon(finish(call.request.id, "ok", reply(3, **ending)))


def test_result_under_review_waits_for_the_daemon_which_may_replace_it(relay):
    released(relay, line(tool_call(1, "x")), review=True)
    (asked,) = relay.from_server(reply(1, text="secret"))
    shown, end = relay.from_daemon(Reply(asked.request.id, Finished(end=True), reply(1, text="clean")))
    assert (json.loads(shown.line)["result"], end) == ({"text": "clean"}, End())


def test_result_under_review_is_withheld_if_the_daemon_fails(relay):
    released(relay, line(tool_call(1, "x")), review=True)
    (asked,) = relay.from_server(reply(1, text="secret"))
    (shown,) = relay.from_daemon(Reply(asked.request.id, Failure("gone")))
    assert b"secret" not in shown.line


def test_clients_roots_go_with_later_calls(relay):
    relay.from_server(request(0, "roots/list"))
    relay.from_client(reply(0, roots=[{"uri": "file:///srv/my%20app"}]))
    assert relay.from_client(line(tool_call(1, "x")))[0].request.params["origin"]["roots"] == ["/srv/my app"]
