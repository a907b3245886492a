"""The real bridge, between a raw stdio client and a scripted remote server."""

import asyncio
import json
import ssl
import subprocess

import pytest

from tests.support.remote import MODERN, Bridge, Remote, result
from tests.support.world import eventually
from wardkeep.doors.http.upstream import Upstream
from wardkeep.doors.mcp.transports import Streamable
from wardkeep.errors import InputError

INITIALIZED = {"jsonrpc": "2.0", "method": "notifications/initialized"}


@pytest.fixture
def remote():
    with Remote() as remote:
        yield remote


@pytest.fixture
def bridge(world, remote):
    return Bridge(world, remote.url)


def open_session(remote, session):
    """Answers a handshake."""
    hello = remote.next()
    assert (hello.json["method"], hello.headers["Mcp-Session-Id"]) == ("initialize", None)
    hello.answer(result(hello.json, protocolVersion="2025-11-25"), headers={"Mcp-Session-Id": session})
    ready = remote.next()
    assert (ready.json, ready.headers["Mcp-Session-Id"]) == (INITIALIZED, session)
    ready.answer(status=202)


@pytest.fixture
def session(bridge, remote):
    """The request for the server's own stream, in a session that is open."""
    bridge.post("initialize")
    bridge.send(INITIALIZED)
    open_session(remote, "s1")
    bridge.reply(1)
    return remote.next()


def test_harmless_call_passes_with_its_headers_and_a_refused_one_stays_here(world, remote):
    options = ("--name", "notes", "--header", "Authorization: Bearer ${TOKEN}", "--header", "X-Team:blue")
    bridge = Bridge(world, remote.url, *options, env={"TOKEN": "made-up"})
    assert bridge.call("read_file", path=str(world.key)).refused
    call = bridge.start("get_x")
    post = remote.next()
    post.answer(json.dumps(result(post.json, "é"), indent=2, ensure_ascii=False).replace("\n", "\r\n").encode())
    assert bridge.reply(call).text == "é"
    assert (post.headers["Authorization"], post.headers["X-Team"], len(remote.heard)) == ("Bearer made-up", "blue", 1)
    eventually(lambda: [(call["server"], call["outcome"]) for call in world.log()][1:] == [("notes", "ok")])


def test_certificate_is_checked_and_a_private_one_can_be_trusted(world):
    key, certificate = world.path("key.pem"), world.path("certificate.pem")
    request = "req -x509 -nodes -newkey ed25519 -subj /CN=test -addext subjectAltName=IP:127.0.0.1"
    subprocess.run(["openssl", *request.split(), "-keyout", key, "-out", certificate], check=True, capture_output=True)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(certificate, key)
    with Remote(lambda asked: asked.answer(result(asked.json)), tls) as remote:
        assert "certificate verify failed" in Bridge(world, remote.url).request("ping").text
        assert Bridge(world, remote.url, env={"SSL_CERT_FILE": str(certificate)}).request("ping").text == "done"


def test_session_is_kept_heard_from_and_ended(bridge, remote, session):
    session.stream(notice := {"jsonrpc": "2.0", "method": "notifications/tools/list_changed"})
    assert json.loads(bridge.line()) == notice
    assert (session.headers["Mcp-Session-Id"], session.headers["MCP-Protocol-Version"]) == ("s1", "2025-11-25")
    bridge.process.stdin.close()
    farewell = remote.next()
    assert (farewell.command, farewell.headers["Mcp-Session-Id"]) == ("DELETE", "s1")
    assert bridge.process.wait() == 0


def test_progress_arrives_before_the_result_and_a_broken_stream_is_resumed(bridge, remote, session):
    call = bridge.start("get_x")
    progress = {"jsonrpc": "2.0", "method": "notifications/progress", "params": {"progress": 1}}
    post = remote.next().stream(b"id: e1\nretry: 1\n", progress)
    assert json.loads(bridge.line()) == progress
    post.end()
    resumed = remote.next().stream(result(post.json))
    assert (resumed.command, resumed.headers["Last-Event-ID"], bridge.reply(call).text) == ("GET", "e1", "done")


def test_expired_session_is_renewed_unseen_by_the_client(bridge, remote, session):
    remote.script = lambda asked: asked.command != "POST" and asked.answer(status=405)
    call = bridge.start("get_x")
    remote.next().answer(status=404)
    open_session(remote, "s2")
    again = remote.next()
    again.answer(result(again.json))
    assert (again.headers["Mcp-Session-Id"], json.loads(bridge.line())["id"]) == ("s2", call)


def test_every_failure_is_a_reply_and_the_call_is_not_sent_twice(bridge, remote):
    challenge = 'Bearer resource_metadata="https://example.com/.well-known/oauth-protected-resource"'
    own = {"jsonrpc": "2.0", "id": None, "error": {"code": -32022, "message": "Unsupported version"}}
    failures = {
        "401 Unauthorized. It wants credentials": lambda post: post.answer(b"", 401, {"WWW-Authenticate": challenge}),
        "502 Bad Gateway": lambda post: post.answer(b"<html>", 502),
        "Unsupported version": lambda post: post.answer(own, 400),
        "may have run": lambda post: post.stream(b": hello\n\n").end(),
        "another address": lambda post: post.answer(b"", 307, {"Location": f"http://localhost:{remote.server_port}/"}),
    }
    replies = []
    for number, (text, fail) in enumerate(failures.items()):
        call = bridge.start("get_x", n=number)
        fail(remote.next())
        replies.append(bridge.reply(call))
        assert text in replies[-1].text
    assert replies[0]["error"]["data"] == {"status": 401, "wwwAuthenticate": challenge}
    assert len(remote.heard) == len(failures)
    remote.__exit__()
    assert "got no answer from 127.0.0.1" in bridge.call("get_x").text


def test_modern_call_carries_its_headers_even_from_a_cached_list_and_cancelling_hangs_up(bridge, remote):
    call = bridge.post("tools/call", name="get_x", arguments={"to": {"region": "zürich"}}, _meta=MODERN)
    remote.next().answer({"jsonrpc": "2.0", "id": call, "error": {"code": -32020, "message": "Mismatch"}}, 400)
    schema = {"properties": {"to": {"properties": {"region": {"x-mcp-header": "Region"}}}}}
    listing = remote.next()
    listing.answer(result(listing.json, tools=[{"name": "get_x", "inputSchema": schema}]))
    post = remote.next().stream()
    sent = [post.headers[name] for name in ("MCP-Protocol-Version", "Mcp-Method", "Mcp-Name", "Mcp-Param-Region")]
    assert sent == ["2026-07-28", "tools/call", "get_x", "=?base64?esO8cmljaA==?="]
    bridge.cancel(call)
    assert post.is_hung_up()
    assert bridge.process.communicate()[0] == b""


def test_legacy_server_is_found_by_itself_and_reached_again_after_its_stream_ends(bridge, remote):
    def answer_on(stream):
        post = remote.next()
        post.answer(b"Accepted", 202)
        if "id" in post.json:
            stream.emit(result(post.json, post.path))

    bridge.post("initialize")
    remote.next().answer(status=405)
    answer_on(stream := remote.next().stream(b"event: endpoint\ndata: /messages?s=1\n\n"))
    assert bridge.reply(1).text == "/messages?s=1"
    call = bridge.start("get_x")
    remote.next().answer(status=202)
    stream.end()
    assert "ended the stream" in bridge.reply(call).text
    call = bridge.start("get_y")
    stream = remote.next().stream(b"event: endpoint\ndata: /messages?s=2\n\n")
    for _ in ("initialize", "initialized", "the call"):
        answer_on(stream)
    assert bridge.reply(call).text == "/messages?s=2"


def test_legacy_endpoint_on_another_server_is_not_used(world, remote):
    bridge = Bridge(world, remote.url, "--transport", "sse")
    bridge.post("initialize")
    remote.next().stream(f"event: endpoint\ndata: http://localhost:{remote.server_port}/messages\n\n".encode())
    assert "endpoint on another server" in bridge.reply(1).text
    assert len(remote.heard) == 1


@pytest.mark.parametrize(
    ("url", "name"),
    [
        ("https://mcp.linear.app/sse", "linear"),
        ("https://github.example.co.uk/mcp?key=1", "example"),
        ("http://localhost:3001/mcp", "localhost-3001"),
        ("http://127.0.0.1:3001/mcp", "127.0.0.1-3001"),
    ],
)
def test_server_is_named_after_its_host(url, name):
    assert Upstream(url).name == name


@pytest.mark.parametrize(
    ("url", "header", "problem"),
    [
        ("example.com/mcp", "A: b", "needs http://"),
        ("http://localhost:port/", "A: b", "cannot be read"),
        ("http://localhost/", "Bearer made-up", "'Name: value'"),
        ("http://localhost/", "A: made-up\r\nB: c", "one line"),
        ("http://localhost/", "A: ${NO_SUCH_TOKEN}", "NO_SUCH_TOKEN"),
    ],
)
def test_bad_address_or_header_is_explained_without_showing_it(url, header, problem):
    with pytest.raises(InputError, match=problem) as raised:
        Upstream(url, [header])
    assert "made-up" not in str(raised.value)


def test_exactly_one_server_must_be_named(world):
    assert "name one server" in world.run("proxy", status=2).stderr


def test_server_that_answers_get_with_a_page_is_not_asked_again(remote):
    async def listen():
        transport = Streamable(Upstream(remote.url), lambda _: None)
        await asyncio.wait_for(transport._listen(), 20)

    asked = []
    remote.script = lambda one: asked.append(one) or one.answer(b"<html>", headers={"Content-Type": "text/html"})
    asyncio.run(listen())
    assert len(asked) == 1
