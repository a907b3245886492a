"""A model's endpoint on loopback that records all it is sent. It streams as OpenAI's and Anthropic's docs describe."""

import json
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


def _openai(pieces, ending):
    chunks = [{"choices": [{"delta": {"content": piece}, "finish_reason": None}]} for piece in pieces]
    if not ending:
        return chunks
    usage = {"prompt_tokens": 120, "completion_tokens": 7}
    return [*chunks, {"choices": [{"delta": {}, "finish_reason": ending}]}, {"choices": [], "usage": usage}]


def _anthropic(pieces, ending):
    usage = {"input_tokens": 100, "cache_read_input_tokens": 20, "output_tokens": 1}
    return [
        {"type": "message_start", "message": {"role": "assistant", "content": [], "usage": usage}},
        {"type": "ping"},
        *({"type": "content_block_delta", "delta": {"type": "text_delta", "text": piece}} for piece in pieces),
        {
            "type": "message_delta",
            "delta": {"stop_reason": ending.replace("stop", "end_turn")},
            "usage": {"output_tokens": 7},
        },
        {"type": "message_stop"},
    ]


class Endpoint(ThreadingHTTPServer):
    def __init__(self, *answers):
        """The last answer is repeated."""
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.answers, self.ending, self.requests, self.headers = list(answers), "stop", [], []
        self.times = []
        """When each request came."""
        self.models = {"nomic-embed-text": {}, "small": {}}
        """Each with what Ollama's own list says of it."""
        self.refusals = []
        """The messages of HTTP 400 for the next requests."""
        self.goes_on = threading.Event()
        """While this is clear, an answer stops after its first line."""
        self.goes_on.set()
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()

    def __exit__(self, *_):
        self.goes_on.set()
        self.shutdown()
        self.server_close()

    @property
    def heard(self):
        return "".join(self.requests)


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.headers.append(self.headers)
        self._begin("application/json")
        models = self.server.models
        listing = {"data": [{"id": name} for name in models]}
        if self.path == "/api/tags":
            listing = {"models": [{"name": name, **details} for name, details in models.items()]}
        self.wfile.write(json.dumps(listing).encode())

    def do_POST(self):
        server = self.server
        server.times.append(time.perf_counter())
        server.requests.append(self.rfile.read(int(self.headers["Content-Length"])).decode(errors="replace"))
        server.headers.append(self.headers)
        if not (api := {"/v1/messages": _anthropic, "/v1/chat/completions": _openai}.get(self.path)):
            self.send_error(404)
            return
        if server.refusals:
            self._begin("application/json", 400)
            self.wfile.write(json.dumps({"error": {"message": server.refusals.pop(0)}}).encode())
            return
        answer = server.answers.pop(0) if server.answers[1:] else server.answers[0]
        self._begin("text/event-stream")
        for event in api(answer.splitlines(keepends=True), server.ending):
            self.wfile.write(f"data: {json.dumps(event)}\n\n".encode())
            server.goes_on.wait()

    def _begin(self, content_type, status=200):
        self.send_response(status)
        self.send_header("Content-Type", content_type)
        self.end_headers()

    def log_message(self, *_):
        pass
