"""Runs a command in a network namespace whose only other occupant is a model that follows a script.

    unshare -n python scripted_model.py SCRIPT LAST_REQUEST.json COMMAND...

The script is a JSON list of [tool, arguments]. The model makes one of these calls in each turn, and then says "done".
A third item names a file that is missing for the length of that call.
"""

import fcntl
import json
import socket
import struct
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

PORT = 8199
URL = f"http://127.0.0.1:{PORT}"
_SIOCSIFFLAGS, _UP = 0x8914, 1


def anthropic(call, number):
    usage = {"input_tokens": 1, "output_tokens": 1}
    message = {
        "id": f"msg_{number}",
        "type": "message",
        "role": "assistant",
        "model": "m",
        "content": [],
        "usage": usage,
    }
    block, delta = {"type": "text", "text": ""}, {"type": "text_delta", "text": "done"}
    if call:
        block = {"type": "tool_use", "id": f"toolu_{number}", "name": call[0], "input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(call[1])}
    return [
        {"type": "message_start", "message": message},
        {"type": "content_block_start", "index": 0, "content_block": block},
        {"type": "content_block_delta", "index": 0, "delta": delta},
        {"type": "content_block_stop", "index": 0},
        {"type": "message_delta", "delta": {"stop_reason": "tool_use" if call else "end_turn"}, "usage": usage},
        {"type": "message_stop"},
    ]


def openai(call, number):
    item = {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": "done"}]}
    if call:
        namespace, _, name = call[0].rpartition("__")
        item = {"type": "function_call", "call_id": f"call_{number}", "name": name, "arguments": json.dumps(call[1])}
        if isinstance(call[1], str):
            item = {"type": "custom_tool_call", "call_id": f"call_{number}", "name": name, "input": call[1]}
        item |= {"namespace": namespace} if namespace else {}
    usage = {"input_tokens": 1, "output_tokens": 1, "total_tokens": 2}
    response = {"id": f"resp_{number}", "usage": usage, "output": [item]}
    return [
        {"type": "response.created", "response": response},
        {"type": "response.output_item.done", "item": item},
        {"type": "response.completed", "response": response},
    ]


def google(call, _number):
    part = {"functionCall": {"name": call[0], "args": call[1]}} if call else {"text": "done"}
    candidate = {"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}
    return [{"candidates": [candidate], "usageMetadata": {"totalTokenCount": 2}}]


def results_in(value):
    """The tool results in a request, in any of the three APIs."""
    kinds = ("tool_result", "function_call_output", "custom_tool_call_output")
    if isinstance(value, dict) and (value.get("type") in kinds or "functionResponse" in value):
        return [value]
    items = value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()
    return [result for item in items for result in results_in(item)]


def serve(script, heard):
    hidden = []

    def hide(paths):
        while hidden:
            Path(f"{hidden[-1]}.hidden").rename(hidden.pop())
        for path in paths:
            Path(path).rename(f"{path}.hidden")
            hidden.append(path)

    class Model(BaseHTTPRequestHandler):
        def do_POST(self):
            request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            number = len(results_in(request))
            call = script[number] if request.get("tools") and number < len(script) else None
            if request.get("tools"):
                heard.write_text(json.dumps(request))
                hide(call[2:] if call else ())
            api = anthropic if "/messages" in self.path else openai if "/responses" in self.path else google
            self.send_response(200)
            self.send_header("Content-Type", "text/event-stream")
            self.end_headers()
            for event in api(call, number):
                name = f"event: {event['type']}\n" if "type" in event else ""
                self.wfile.write(f"{name}data: {json.dumps(event)}\n\n".encode())

        def log_message(self, *_):
            pass

    threading.Thread(target=ThreadingHTTPServer(("127.0.0.1", PORT), Model).serve_forever, daemon=True).start()


if __name__ == "__main__":
    assert [name for _, name in socket.if_nameindex() if name.startswith(("eth", "en", "wl"))] == [], "not isolated"
    with socket.socket() as handle:
        fcntl.ioctl(handle, _SIOCSIFFLAGS, struct.pack("16sH22x", b"lo", _UP))
    serve(json.loads(sys.argv[1]), Path(sys.argv[2]))
    sys.exit(subprocess.run(sys.argv[3:], stdin=subprocess.DEVNULL, timeout=400, check=False).returncode)
