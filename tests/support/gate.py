"""A whole gate in the test's own process, with no socket: policy, sessions, questions, undo and the record."""

import asyncio
import json

from wardkeep.approvals.questions import Answer
from wardkeep.gate.gate import Gate
from wardkeep.home import Home
from wardkeep.model import Outcome


class LocalGate:
    def __init__(self, world):
        self._world = world
        self._home = Home(world.state)
        self._home.create()
        self._runner = asyncio.Runner()
        self.gate = Gate(self._home)

    def run(self, coroutine):
        return self._runner.run(coroutine)

    def call(self, tool, /, **arguments):
        return self._world.call(tool, arguments, door="function", conversation="chat-1")

    def judge(self, call, *, answer=None, meanwhile=lambda: None):
        """A question gets `answer`, once `meanwhile` has changed the world."""

        def reply(question):
            meanwhile()
            self.gate.questions.answer(question.id, Answer(answer, "terminal"))

        def on_question(question):
            if answer:
                asyncio.get_running_loop().call_soon(reply, question)

        return self.run(self.gate.judge(call, on_question))

    def shell(self, command, **options):
        """Judges the text. It is never run."""
        return self.judge(self.call("Bash", command=command), **options)

    def finish(self, judgement, result="", status="ok"):
        return self.run(self.gate.finish(Outcome(call=judgement.call, status=status), json.dumps(result).encode()))

    def restart(self):
        self.gate.close()
        self.gate = Gate(self._home)

    def close(self):
        self._runner.close()
        self.gate.close()
