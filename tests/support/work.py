"""An agent's work as its client's hooks bring it to the daemon, with no process for each hook. Nothing is run."""

import itertools
import json
import time

from wardkeep.record.events import timestamp

_ids = itertools.count(1)


class Work:
    """One Claude Code conversation, which keeps a transcript as the client does."""

    def __init__(self, world, conversation="chat-1", *, folder=None, prompt="Tidy up"):
        self.world, self.conversation = world, conversation
        self.folder = folder or world.project
        self.folder.mkdir(exist_ok=True)
        self.transcript = world.write(f"~/.claude/projects/-app/{conversation}.jsonl")
        self.note("<command-name>/clear</command-name>")
        self.note(prompt)

    def note(self, content, role="user"):
        entry = {"type": role, "sessionId": self.conversation, "cwd": str(self.folder)}
        entry |= {"timestamp": timestamp(time.time()), "message": {"role": role, "content": content}}
        with self.transcript.open("a") as file:
            print(json.dumps(entry), file=file)

    def unhooked(self, command, **arguments):
        """A call that only the transcript has. Returns what a hook would have been told."""
        use = {"type": "tool_use", "id": f"toolu_{next(_ids)}", "name": "Bash"}
        use["input"] = {"command": command, **arguments}
        self.note([use], "assistant")
        said = {"session_id": self.conversation, "cwd": str(self.folder), "transcript_path": str(self.transcript)}
        return said | {"tool_name": "Bash", "tool_input": use["input"], "tool_use_id": use["id"]}

    def begin(self, command, **arguments):
        said = self.unhooked(command, **arguments)
        self._hook("before", said)
        return said

    def end(self, said, result="", *, failed=False):
        event = "PostToolUseFailure" if failed else "PostToolUse"
        self._hook("after", said | {"hook_event_name": event, "tool_response": result})

    def shell(self, command, does=lambda: None, *, failed=False, **arguments):
        """`does` stands in for the command."""
        said = self.begin(command, **arguments)
        does()
        self.end(said, failed=failed)

    def _hook(self, stage, said):
        origin = self.world.origin(door="hook", client="claude-code", cwd=str(self.folder))
        self.world.request("hook", {"origin": origin, "stage": stage, "deadline": 20}, json.dumps(said).encode())
