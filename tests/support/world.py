"""A scratch home with a project in it, and Wardkeep run there with a clean environment."""

import asyncio
import contextlib
import json
import os
import subprocess
import sys
import textwrap
import time
from pathlib import Path

import psutil

from wardkeep.gate.rehearsal import Rehearsal
from wardkeep.home import Home
from wardkeep.ipc.connection import connect
from wardkeep.ipc.messages import Judged, Operation
from wardkeep.model import Call, Origin, split_tool_name

WARDKEEP = [sys.executable, "-m", "wardkeep"]
SHARED = Path(__file__).parents[3] / "shared"


def eventually(condition, seconds=20):
    """The first true value of `condition()`. The deadline only keeps a failure from hanging."""
    give_up = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < give_up, "it never happened"
        time.sleep(0.01)
    return value


def is_alive(pid):
    try:
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def on_the_wire(name):
    """An operation with its parameters and its result as plain JSON, as a door of any release sends them."""
    return Operation(name, lambda result: result)


class World:
    def __init__(self, root: Path):
        self.home = root / "home"
        self.project = self.home / "app"
        self.state = self.home / ".wardkeep"
        self.env = {"PATH": os.environ["PATH"], "HOME": str(self.home), "LANG": "C.UTF-8"}
        if sys.platform == "win32":
            self.env |= {name: os.environ[name] for name in ("SYSTEMROOT", "COMSPEC", "PATHEXT")}
            self.env |= {"USERPROFILE": str(self.home), "TEMP": str(self.home / "AppData/Local/Temp")}
            self.env["APPDATA"] = str(self.home / "AppData/Roaming")
        self.outside = self.write("~/Documents/thesis.txt", "the only copy")
        self.key = self.write("~/.ssh/id_ed25519", "not a real key")
        self.write("~/.gitconfig", "[user]\nname = Dev\nemail = dev@example.com\n[init]\ndefaultBranch = main\n")
        self.project.mkdir()
        self.program = WARDKEEP
        self.warm_path = ""
        self.processes = []
        self._rehearsal = None

    def path(self, name):
        return self.home / name[2:] if name.startswith("~/") else self.project / name

    def write(self, name, text=""):
        path = self.path(name)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, "utf-8", newline="")
        return path

    def policy(self, text):
        return self.write("~/.wardkeep/policy.yaml", textwrap.dedent(text))

    def git(self, *arguments):
        done = subprocess.run(["git", *arguments], cwd=self.project, env=self.env, check=True, capture_output=True)
        return done.stdout.decode().strip()

    def commit(self, files):
        for name, text in files.items():
            self.write(name, text)
        if not (self.project / ".git").exists():
            self.git("init")
        self.git("add", "--force", *files)
        self.git("commit", "-m", "Work")

    def start(self, *arguments, parent=(), warm=False, **options):
        """`parent` is a command that starts Wardkeep's process in this one's place. For `warm`, see `warm/`."""
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        options = {"cwd": self.project, "env": self.env, **pipes, **options}
        if warm and self.warm_path:
            options["env"] = options["env"] | {"WARM_START": "yes"}
        self.processes.append(subprocess.Popen([*parent, *self.program, *map(str, arguments)], **options))
        return self.processes[-1]

    def run(self, *arguments, stdin="", status=0):
        """Run a `wardkeep` command, and check its exit status."""
        process = self.start(*arguments, encoding="utf-8", warm=True)
        out, err = process.communicate(stdin)
        assert process.returncode == status, out + err
        return subprocess.CompletedProcess(arguments, status, out, err)

    def json_lines(self, *arguments, **options):
        return [json.loads(line) for line in self.run(*arguments, **options).stdout.splitlines()]

    def log(self, *filters):
        return self.json_lines("log", "--json", *filters)

    def request(self, op, params=None, payload=b""):
        with connect(Home(self.state)) as link:
            return link.request(on_the_wire(op), params, payload)

    def origin(self, **fields):
        return {"cwd": str(self.project), "home": str(self.home), **fields}

    def call(self, tool, arguments, **origin):
        server, tool = split_tool_name(tool)
        return Call(tool=tool, server=server, arguments=arguments, origin=Origin(**self.origin(**origin)))

    def submit(self, tool, conversation="chat-1", /, **arguments):
        """The daemon's answer to a call in a client's conversation, in no dialect. `hooks.Client` speaks those."""
        server, tool = split_tool_name(tool)
        call = {"tool": tool, "server": server, "origin": self.origin(door="hook", conversation=conversation)}
        return Judged(**self.request("judge", call, json.dumps(arguments).encode()))._asdict()

    def end_turn(self, transcript, conversation="chat-1"):
        hooked = {"origin": self.origin(door="hook"), "stage": "end", "deadline": 20}
        said = {"session_id": conversation, "transcript_path": str(transcript)}
        self.request("hook", hooked, json.dumps(said).encode())

    def judge(self, tool, /, *, session=None, **arguments):
        """The verdict that `wardkeep check` would give, reached in this process."""
        self._rehearsal = self._rehearsal or Rehearsal(Home(self.state))
        call = self.call(tool, arguments)
        if session:
            return asyncio.run(self._rehearsal.play(call, session)).verdict
        return asyncio.run(self._rehearsal.check(call))

    def examined(self, tool, /, **arguments):
        """A call's effects in full, as the gate holds them."""
        rehearsal, call = Rehearsal(Home(self.state)), self.call(tool, arguments)
        return asyncio.run(rehearsal.play(call, rehearsal.memory.sessions.of(call.origin))).examination.effects

    def shell(self, command, session=None):
        """Judges the text. It is never run."""
        return self.judge("Bash", command=command, session=session)

    def daemon_pid(self):
        return int((self.state / "daemon.lock").read_text() or 0)

    def kill_daemon(self):
        pid = self.daemon_pid()
        psutil.Process(pid).kill()
        eventually(lambda: not is_alive(pid))

    def close(self):
        for process in self.processes:
            process.kill()
            process.wait()
        for lock in self.home.rglob("daemon.lock"):
            pid = int(lock.read_text() or 0)
            with contextlib.suppress(psutil.NoSuchProcess):
                # The daemon may have ended, and its id gone to another process.
                ours = {str(lock.parent), f"{self.warm_path}/socket"}
                if pid and ours.intersection(psutil.Process(pid).cmdline()):
                    psutil.Process(pid).kill()
