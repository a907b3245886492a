"""Plays a client: finds Wardkeep's hook in that client's own file, and runs it the way the client does."""

import itertools
import json
import subprocess

from wardkeep.client_table import clients
from wardkeep.clients import entries, launcher
from wardkeep.clients.wiring import Wiring
from wardkeep.home import Home

_ids = itertools.count(1)


def wiring_of(world):
    return Wiring(Home(world.state), str(world.home), str(world.project))


def wire(world, *names):
    """What `init` does to the files, without its process and its test call."""
    wiring = wiring_of(world)
    launcher.install(wiring.home)
    for target in (target for name in names for target in wiring.targets(name)):
        wiring.wire(target)


def unwire(world):
    wiring = wiring_of(world)
    for target in wiring.wired(list(clients())):
        wiring.unwire(target)


class Answer:
    def __init__(self, done):
        self.status, self.out, self.err = done.returncode, done.stdout.decode(), done.stderr.decode()
        self.json = json.loads(self.out or "{}")

    @property
    def silent(self):
        return (self.status, self.out, self.err) == (0, "", "")

    @property
    def blocks(self):
        """In the way that every client honours."""
        return self.status == 2 and not self.out and bool(self.err.strip())

    @property
    def decision(self):
        return self.json.get("hookSpecificOutput", {}).get("permissionDecision")


class Client:
    def __init__(self, world, name="claude-code", *, wired=False):
        self.world, self.name = world, name
        if not wired:
            wire(world, name)

    def command(self, event=None):
        hooks = clients()[self.name].hooks
        with open(wiring_of(self.world).site.path(hooks.path)) as file:
            return next(entries.our_handlers(json.load(file), event or next(iter(hooks.events))))[2]["command"]

    def send(self, payload, event=None, command=None):
        stdin = payload if isinstance(payload, bytes) else json.dumps(payload).encode()
        options = {"input": stdin, "env": self.world.env, "cwd": self.world.project, "capture_output": True}
        return Answer(subprocess.run(command or self.command(event), shell=True, check=False, **options))

    def payload(self, tool, arguments, **fields):
        """In Claude Code's shape, which most others follow."""
        return {
            "session_id": "chat-1",
            "transcript_path": str(self.world.home / "transcript.jsonl"),
            "cwd": str(self.world.project),
            "permission_mode": "default",
            "hook_event_name": "PreToolUse",
            "tool_name": tool,
            "tool_input": arguments,
            "tool_use_id": f"toolu_{next(_ids)}",
            **fields,
        }

    def call(self, tool, /, **arguments):
        """The arguments are only judged."""
        return self.send(self.payload(tool, arguments))
