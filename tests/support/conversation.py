"""One agent run, sent to the daemon the way a client's hooks send it. No command is ever run."""

import json

from wardkeep.home import Home
from wardkeep.ipc.connection import connect
from wardkeep.ipc.messages import finish

UNATTENDED = "approval: {timeout: 0s}\n"
KEY = "ghp_" + "Zq8Lm2Xv7Rt4" + "Kd9Wn3Bc6Hy1" + "Pf5Js0Ga8Ue2"


class Conversation:
    def __init__(self, world, name="chat-1"):
        self._world = world
        self._name = name

    def call(self, tool, returns="", /, **arguments):
        verdict = self._world.submit(tool, self._name, **arguments)
        if verdict["decision"] == "allow":
            self.finish(verdict["call"], returns)
        return verdict

    def shell(self, command, returns=""):
        return self.call("Bash", returns, command=command)

    def read(self, name, text):
        return self.call("Read", text, file_path=str(self._world.write(name, text)))

    def finish(self, call, result):
        """The result as the model would get it."""
        with connect(Home(self._world.state)) as link:
            link.send(finish(call, "ok", json.dumps(result).encode(), "1"))
            reply, replacement = link.receive()
        assert "error" not in reply, reply
        return json.loads(replacement) if replacement else result

    def flags(self, verdict):
        [entry] = [entry for entry in self._world.log() if verdict["call"] in entry.values()]
        return entry.get("flags", [])
