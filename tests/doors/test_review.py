"""Each door does as the daemon says about arguments, results and the session's end. The daemon here is scripted."""

import asyncio
import dataclasses
import json
import socketserver
import threading
from pathlib import Path

import pytest

import wardkeep
from tests.support.client import tool_call
from tests.support.remote import MODERN, Remote, listening, result, send_raw
from wardkeep.errors import WardkeepError
from wardkeep.ipc import frames


class Censor(socketserver.StreamRequestHandler):
    """Hides "secret" both ways, ends the session at a result that says "stop", and fails at one that says "fail"."""

    def handle(self):
        while prefix := self.rfile.read(frames.PREFIX_BYTES):
            header, payload = map(self.rfile.read, frames.lengths(prefix))
            request = json.loads(header)
            reply = {"result": {"token": "", "ending": False}}
            if request["op"] == "judge":
                verdict = {"call": "c", "rule": "", "message": "", "notices": [], "review": True}
                reply = {"result": verdict | {"decision": "deny" if request["params"].get("fault") else "allow"}}
            elif request["op"] == "finish" and request["id"]:
                text = str(json.loads(payload))
                reply = {"error": "it broke"} if "fail" in text else {"result": {"end": "stop" in text}}
            if request["id"]:
                changed = payload.replace(b"secret", b"[hidden]") if b"secret" in payload else b""
                self.wfile.write(frames.frame(json.dumps({"id": request["id"], **reply}).encode(), changed))


@pytest.fixture(autouse=True)
def _daemon(world):
    world.state.mkdir()
    with socketserver.ThreadingUnixStreamServer(str(world.state / "daemon.sock"), Censor) as server:
        server.daemon_threads = True
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        yield
        server.shutdown()


@dataclasses.dataclass(frozen=True)
class Letter:
    text: str
    enclosures: tuple


def test_function_gets_redacted_arguments_and_gives_redacted_results_of_the_same_types():
    heard, untouched = [], object()

    @wardkeep.guard
    def get_letter(letter, /, *more, **options):
        heard.extend([letter, more, options])
        return {1: Letter("secret", (b"secret", untouched))}

    mine = Letter("a secret", (Path("secret.txt"), untouched))
    assert get_letter(mine, "secret", to="secret") == {1: Letter("[hidden]", (b"[hidden]", untouched))}
    assert heard == [Letter("a [hidden]", (Path("[hidden].txt"), untouched)), ("[hidden]",), {"to": "[hidden]"}]
    assert mine.text == "a secret"


@pytest.mark.parametrize("is_async", [False, True])
def test_functions_error_is_redacted_a_failed_review_withholds_and_an_end_is_final(is_async):
    def get_word(number):
        if not number:
            raise KeyError("secret")
        return ["", "secret", "fail", "stop"][number]

    async def get_word_async(number):
        return get_word(number)

    def call(number):
        return asyncio.run(wardkeep.guard(get_word_async)(number)) if is_async else wardkeep.guard(get_word)(number)

    with pytest.raises(WardkeepError, match=r"KeyError: '\[hidden\]'"):
        call(0)
    with pytest.raises(wardkeep.RefusedError, match="withheld its result: it broke"):
        call(2)
    assert (call(1), call(3)) == ("[hidden]", "stop")
    with pytest.raises(wardkeep.RefusedError, match="has ended this session"):
        call(1)


def test_gateway(world):
    def exchange(answer):
        call = send_raw(url, "/tools/invoke", {"tool": "get_x", "action": "list", "args": {"q": "secret"}})
        post = remote.next()
        assert post.json == {"tool": "get_x", "action": "list", "args": {"q": "[hidden]"}}
        post.answer(answer)
        return call.getresponse().read()

    with Remote(lambda asked: asked.body == b"{}" and asked.answer(status=400)) as remote:
        url = listening(world, "gateway", "--upstream", remote.origin)
        assert exchange(b'{"ok": true, "result": "secret"}') == b'{"ok": true, "result": "[hidden]"}'
        assert exchange(b"a secret in plain text") == b"a [hidden] in plain text"
        assert b"withheld" in exchange(b'"fail"')
        assert exchange(b'"stop"') == b'"stop"'
        assert send_raw(url, "/tools/invoke", {"tool": "get_x"}).getresponse().status == 403


def test_http_proxy_redacts_headers_too_and_a_replayed_result_is_not_shown_unredacted(world):
    def exchange(message, answer, **headers):
        call = send_raw(url, "/mcp", message, "POST" if message else "GET", {"Mcp-Session-Id": "s1", **headers})
        remote.next().stream(answer).end()
        return call.getresponse().read()

    with Remote() as remote:
        url = listening(world, "proxy", "--url", remote.url)
        listing = {"jsonrpc": "2.0", "id": 0, "method": "tools/list"}
        tool = {"name": "get_x", "inputSchema": {"properties": {"q": {"x-mcp-header": "Q"}}}}
        exchange(listing, result(listing, tools=[tool]))
        call = tool_call(1, "get_x", q="secret")
        call["params"]["_meta"] = MODERN
        assert b"[hidden]" in exchange(call, result(call, "secret"), **{"Mcp-Param-Q": "secret"})
        post = remote.heard[-1]
        assert (post.json["params"]["arguments"], post.headers.get_all("Mcp-Param-Q")) == (
            {"q": "[hidden]"},
            ["[hidden]"],
        )
        assert b"withheld" in exchange(b"", result(call, "secret"), **{"Last-Event-ID": "e0"})
        assert b"stop" in exchange(call, result(call, "stop"))
        assert send_raw(url, "/mcp", call, headers={"Mcp-Session-Id": "s1"}).getresponse().status == 403
