"""An MCP client that speaks raw lines to a real `wardkeep proxy`, and a person who answers its questions."""

import itertools
import json
import sys
from pathlib import Path

from tests.support.world import eventually
from wardkeep.approvals.questions import Question
from wardkeep.home import Home
from wardkeep.store import Store

SERVER = [sys.executable, "-IS", str(Path(__file__).with_name("server.py"))]


def tool_call(message_id, tool, /, **arguments):
    return {
        "jsonrpc": "2.0",
        "id": message_id,
        "method": "tools/call",
        "params": {"name": tool, "arguments": arguments},
    }


class Reply(dict):
    @property
    def text(self):
        return self["error"]["message"] if "error" in self else self["result"]["content"][0]["text"]

    @property
    def refused(self):
        return self.text.startswith("Wardkeep refused") and ("error" in self or self["result"]["isError"])


class Proxy:
    def __init__(self, world, *options, name="files", env=None, **popen):
        self._heard = world.home / f"heard-{len(world.processes)}"
        self._heard.touch()
        env = world.env | {"HEARD": str(self._heard)} | (env or {})
        self.process = world.start("proxy", "--name", name, *options, "--", *SERVER, env=env, **popen)
        self._ids = itertools.count(1)
        self._early = {}

    def send(self, message):
        self.process.stdin.write(message if isinstance(message, bytes) else json.dumps(message).encode() + b"\n")
        self.process.stdin.flush()

    def line(self):
        return self.process.stdout.readline()

    def start(self, tool, /, **arguments):
        self.send(tool_call(message_id := next(self._ids), tool, **arguments))
        return message_id

    def reply(self, message_id):
        while message_id not in self._early:
            reply = Reply(json.loads(self.line()))
            self._early[reply["id"]] = reply
        return self._early.pop(message_id)

    def call(self, tool, /, **arguments):
        return self.reply(self.start(tool, **arguments))

    def request(self, method, **params):
        self.send({"jsonrpc": "2.0", "id": (message_id := next(self._ids)), "method": method, "params": params})
        return self.reply(message_id)

    def cancel(self, message_id):
        self.send({"jsonrpc": "2.0", "method": "notifications/cancelled", "params": {"requestId": message_id}})

    def heard(self):
        """All that reached the server, once it has caught up."""
        self.request("ping")
        return self._heard.read_bytes()

    def close(self):
        """Returns what was written to stderr."""
        return self.process.communicate()[1].decode()


class Person:
    def __init__(self, world):
        self._world = world
        self._seen = set()

    def open_questions(self):
        store = Store(Home(self._world.state).state, write=False)
        try:
            return list(store.mapping("questions", Question).values())
        finally:
            store.close()

    def next_question(self):
        question = eventually(lambda: next((q for q in self.open_questions() if q.id not in self._seen), None))
        self._seen.add(question.id)
        return question

    def answer(self, choice, question=None, width="shown"):
        question = question or self.next_question()
        answer = {"choice": choice, "channel": "terminal", "width": width}
        self._world.request("answer", {"question": question.id, "answer": answer})
        return question
