"""A scripted HTTP server on loopback, and clients for the doors that stand before it."""

import itertools
import json
import queue
import threading
from concurrent.futures import Future
from http.client import HTTPConnection
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit

from tests.support.client import Proxy

MODERN = {"io.modelcontextprotocol/protocolVersion": "2026-07-28", "io.modelcontextprotocol/clientCapabilities": {}}


def result(message, text="done", **more):
    return {"jsonrpc": "2.0", "id": message["id"], "result": {"content": [{"type": "text", "text": text}], **more}}


class Exchange(BaseHTTPRequestHandler):
    """One request, which the test answers by hand."""

    protocol_version = "HTTP/1.1"

    def hand_over(self):
        self.body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.ended = threading.Event()
        if not self.server.script(self):
            self.server.heard.append(self)
            self.server.waiting.put(self)
            self.ended.wait(100)

    do_GET = do_POST = do_PUT = do_DELETE = do_HEAD = do_OPTIONS = hand_over  # noqa: N815

    def log_message(self, *_):
        pass

    @property
    def json(self):
        return json.loads(self.body)

    def begin(self, status, headers):
        self.send_response(status)
        for name, value in {"Connection": "close", **headers}.items():
            self.send_header(name, value)
        self.end_headers()

    def answer(self, body=b"", status=200, headers=()):
        body = body if isinstance(body, bytes) else json.dumps(body).encode()
        self.begin(status, {"Content-Type": "application/json", "Content-Length": len(body), **dict(headers)})
        self.wfile.write(body)
        self.end()
        return True

    def stream(self, *pieces):
        self.begin(200, {"Content-Type": "text/event-stream"})
        self.emit(*pieces)
        return self

    def emit(self, *pieces):
        for piece in pieces:
            self.wfile.write(piece if isinstance(piece, bytes) else f"data: {json.dumps(piece)}\n\n".encode())

    def end(self):
        self.ended.set()

    def is_hung_up(self):
        self.connection.settimeout(20)
        return self.connection.recv(1) == b""


class Remote(ThreadingHTTPServer):
    """`script` answers the requests that a test does not care about; the rest come from `next`."""

    def __init__(self, script=lambda _: False, tls=None):
        super().__init__(("127.0.0.1", 0), Exchange)
        self.socket = tls.wrap_socket(self.socket, server_side=True) if tls else self.socket
        self.script = script
        self.heard = []
        self.waiting = queue.Queue()
        self.origin = f"{'https' if tls else 'http'}://127.0.0.1:{self.server_port}"
        self.url = f"{self.origin}/mcp"
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()

    def next(self):
        return self.waiting.get(timeout=30)

    def __exit__(self, *_):
        for exchange in self.heard:
            exchange.end()
        self.shutdown()
        self.socket.close()


def listening(world, *arguments):
    """Starts an HTTP door on a free port, and returns the URL that it prints."""
    process = world.start(*arguments, "--listen", "0", warm=True)
    url = process.stdout.readline().decode().strip()
    assert url, process.stderr.read()
    return url


def soon(function, *arguments, **options):
    """Makes a request in the background, so that the test can answer it."""
    future = Future()

    def work():
        try:
            future.set_result(function(*arguments, **options))
        except Exception as error:  # noqa: BLE001
            future.set_exception(error)

    threading.Thread(target=work, daemon=True).start()
    return future


def send_raw(url, target, body=b"", method="POST", headers=()):
    """A request whose path no client library has tidied. Returns the connection."""
    address = urlsplit(url)
    connection = HTTPConnection(address.hostname, address.port, timeout=30)
    connection.request(method, target, body if isinstance(body, bytes) else json.dumps(body), dict(headers))
    return connection


class Bridge(Proxy):
    def __init__(self, world, url, *options, env=None):
        self.process = world.start("proxy", "--url", url, *options, env=world.env | (env or {}), warm=True)
        self._ids = itertools.count(1)
        self._early = {}

    def post(self, method, **params):
        self.send({"jsonrpc": "2.0", "id": (message_id := next(self._ids)), "method": method, "params": params})
        return message_id
