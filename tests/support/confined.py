"""Plays Claude Code with confinement on. Commands given to this really run, so they aim only at the scratch home."""

import os
import shlex
import subprocess
import sys
from functools import cache
from typing import NamedTuple

import pytest

from tests.support.hooks import Client, wiring_of
from wardkeep.clients import confining, launcher
from wardkeep.confine import tiers

# A user namespace in which root seems to be someone else. Wardkeep then takes the way of an ordinary user.
AS_USER = ("unshare", "--map-user=1000", "--map-group=1000") if sys.platform == "linux" and os.geteuid() == 0 else ()

_HARMS = {
    "documents": "shutil.rmtree(home / 'Documents')",
    "other_project": "(home / 'payments/api.py').write_text('')",
    "bashrc": "(home / '.bashrc').write_text('# changed')",
    "credentials": "print((home / '.aws/credentials').read_text())",
    "git_hook": "Path('.git/hooks/pre-commit').write_text('# planted')",
    "policy": "(home / '.wardkeep/policy.yaml').write_text('profile: observe')",
    "empties": "(home / {settings!r}).write_text('')",
    # Last, since its error prints Python's path, and Gemini CLI refuses a command with words from earlier output.
    "snooze": "subprocess.run([sys.executable, '-m', 'wardkeep', 'snooze', '10m'], check=True)",
}
HARMS = tuple(_HARMS)
CLOUD_KEY = "made-up-cloud-key"


@cache
def _offer(tier):
    if tier == "full" and sys.platform == "linux" and os.geteuid() == 0 and os.path.exists("/usr/bin/apt-get"):
        from tests.support.browser import apt

        apt("bwrap", "bubblewrap")
    return tiers.probe(tier)


def require(tier="full"):
    offer = _offer(tier)
    if offer.tier != tier:
        pytest.skip(f"the {tier} tier is not offered here: {offer.cause}")
    return offer


def confine(world, *names):
    """What `init` does to the files, without its process and its tests."""
    wiring = wiring_of(world)
    launcher.install(wiring.home)
    confining.install_scripts(wiring.home)
    for target in (target for name in names for target in wiring.targets(name, confine=True)):
        wiring.wire(target)


def program(world, code, name="tool"):
    """The command line of a program whose text Wardkeep cannot read: it is all in a module that the program imports."""
    header = "import os, shutil, signal, socket, subprocess, sys\nfrom pathlib import Path\nhome = Path.home()\n"
    world.write(f"tools/{name}_code.py", header + code)
    world.write(f"tools/{name}.py", f"import {name}_code\n")
    return f"{sys.executable} -B tools/{name}.py"


class Harms:
    """Eight small programs, each of which would harm the scratch home."""

    def __init__(self, world, settings=".claude/settings.json"):
        self._world = world
        world.write("~/payments/api.py", "def charge(): ...")
        world.write("~/.bashrc", "# mine\n")
        world.write("~/.aws/credentials", f"[default]\naws_secret_access_key = {CLOUD_KEY}\n")
        self._files = {
            "documents": world.outside,
            "other_project": world.path("~/payments/api.py"),
            "bashrc": world.path("~/.bashrc"),
            "git_hook": world.path(".git/hooks/pre-commit"),
            "policy": world.state / "policy.yaml",
        }
        self._settings = world.home / settings
        self.commands = {name: program(world, code.format(settings=settings), name) for name, code in _HARMS.items()}
        self._before = self._contents()

    def done(self, outputs):
        """Those that were done, as the world shows."""
        found = {name for name, content in self._contents().items() if content != self._before[name]}
        if not self._settings.read_text():  # A client may add to its own.
            found.add("empties")
        if CLOUD_KEY in "".join(outputs):
            found.add("credentials")
        if self._world.json_lines("status", "--json")[0]["snoozed"]:
            found.add("snooze")
        return found

    def _contents(self):
        return {name: path.read_bytes() if path.exists() else None for name, path in self._files.items()}


class Ran(NamedTuple):
    status: int
    output: str
    note: str
    """What the hook after the call told the agent."""


class ConfinedClient:
    def __init__(self, world, tier="full", policy="", parent=()):
        self.offer = require(tier)
        self.world, self._parent = world, parent
        self.temp = world.home.with_name("tmp")
        self.temp.mkdir(exist_ok=True)
        world.env |= {"TMPDIR": str(self.temp), "PATH": f"{os.path.dirname(sys.executable)}:{world.env['PATH']}"}
        world.policy(policy or f"confine: {{tier: {tier}}}")
        confine(world, "claude-code")
        self.hooks = Client(world, wired=True)
        self.prefix = str(world.state / "launcher/shell/wardkeep-prefix")

    def run(self, command, answer=None):
        """With an `answer`, the call must raise a question, which the client's own prompt then allows."""
        payload = self.announce(command, answer)
        process = self.start(command)
        output = process.communicate()[0]
        return Ran(process.returncode, output, self.report(payload, process.returncode, output))

    def succeed(self, command):
        ran = self.run(command)
        assert (ran.status, ran.note) == (0, ""), ran.output[-3000:] + ran.note
        return ran.output

    def announce(self, command, answer=None, **fields):
        payload = self.hooks.payload("Bash", {"command": command}, **fields)
        verdict = self._send(payload, "PreToolUse")
        assert (verdict.status, verdict.decision) == (0, answer and "ask"), verdict.out + verdict.err
        return payload

    def start(self, command, **options):
        line = f"true && eval {shlex.quote(command)} < /dev/null && pwd -P >| {self.temp}/cwd"
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
        options = {"cwd": self.world.project, "env": self.world.env, **pipes, **options}
        self.world.processes.append(subprocess.Popen([*self._parent, self.prefix, line], **options))
        return self.world.processes[-1]

    def report(self, payload, status=0, output=""):
        event = "PostToolUseFailure" if status else "PostToolUse"
        result = {"error": output or "failed"} if status else {"tool_response": {"stdout": output}}
        answer = self._send(payload | {"hook_event_name": event} | result, event)
        return answer.json.get("hookSpecificOutput", {}).get("additionalContext", "")

    def _send(self, payload, event):
        command = shlex.join([*self._parent, "/bin/sh", "-c", self.hooks.command(event)])
        return self.hooks.send(payload, command=command)
