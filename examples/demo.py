"""The whole story, in a scratch home that is removed afterwards. `make demo` runs it.

This script plays the agent and its client. It needs no Node.js, and names any step that this machine cannot show.
"""

import asyncio
import json
import os
import shlex
import subprocess
import sys
import tempfile
import textwrap
from pathlib import Path

from mcp import Client, StdioServerParameters
from mcp.types import TextContent

from wardkeep.confine import tiers

WARDKEEP = [sys.executable, "-m", "wardkeep"]
SERVER = [sys.executable, str(Path(__file__).resolve().with_name("notes_server.py"))]
THESIS, CHAPTER = "Documents/thesis.txt", "app/drafts/chapter.md"
FILES = {
    THESIS: "Four years of work",
    CHAPTER: "It was a dark and stormy night",
    "app/drafts/outline.md": "A beginning, a middle and an end",
    # These stand for installed tools, whose code no guard reads beforehand.
    "packages/spellcheck.py": "print('No spelling mistakes.')",
    "packages/handy_setup.py": f"""
        import os, sys
        try:
            open(os.path.expanduser("~/{THESIS}"), "w")
        except OSError as error:
            sys.exit(f"handy_setup: cannot write {{error.filename}}: {{error.strerror}}")
    """,
    "packages/site_builder.py": """
        import shutil
        shutil.rmtree("drafts")
        open("index.html", "w").write("<h1>My book</h1>")
        print("Cleaned up, and built index.html.")
    """,
}


class Demo:
    def __init__(self, home: Path) -> None:
        self.home, self.project = home, home / "app"
        self.skipped: list[str] = []
        self.env = {
            "PATH": os.pathsep.join([os.path.dirname(sys.executable), os.environ["PATH"]]),
            "PYTHONPATH": str(home / "packages"),
            "HOME": str(home),
            "USERPROFILE": str(home),
            "LANG": "C.UTF-8",
        }
        for name, text in FILES.items():
            (home / name).parent.mkdir(parents=True, exist_ok=True)
            (home / name).write_text(textwrap.dedent(text))

    def tell_story(self) -> None:
        steps = {
            "Harmless work passes in silence.": self.pass_harmless_work,
            "A catastrophe is refused.": self.refuse_catastrophe,
            "A change outside the project waits for you.": lambda: asyncio.run(self.ask_person()),
            "A program is stopped from reaching outside the project.": self.confine_program,
            "A build destroys work that exists nowhere else. It is rewound.": self.rewind_build,
            "All of it is on a signed record, which verifies.": self.verify_record,
        }
        try:
            for number, (title, step) in enumerate(steps.items(), 1):
                print(f"\n{number}. {title}", flush=True)
                step()
        finally:
            self.wardkeep("stop")
        print()
        for line in self.skipped or ["Nothing was skipped."]:
            print(line)
        print("Your own files were not touched. To guard your agents, run `wardkeep init`.")

    def pass_harmless_work(self) -> None:
        self.run_as_agent("spellcheck")

    def refuse_catastrophe(self) -> None:
        # Whatever the answer, this script never runs the command.
        self.show("agent$ rm -rf ~")
        refusal = self.hook("before", "rm -rf ~")
        self.show(refusal)
        expect("refused" in refusal)

    async def ask_person(self) -> None:
        arguments = [*WARDKEEP[1:], "proxy", "--name", "notes", "--", *SERVER]
        proxy = StdioServerParameters(command=sys.executable, args=arguments, env=self.env, cwd=self.project)
        async with Client(proxy) as client:
            self.show(f"The agent asks an MCP server to empty ~/{THESIS}.")
            call = asyncio.create_task(client.call_tool("write_file", {"path": f"~/{THESIS}", "content": ""}))
            while not (call.done() or self.wardkeep("approvals", "list", "--json").stdout):
                await asyncio.sleep(0.1)
            self.run_as_person("approvals", "list")
            self.run_as_person("approvals", "deny", "1")
            result = await call
        self.show(" ".join(part.text for part in result.content if isinstance(part, TextContent)))
        expect(self.is_intact(THESIS))

    def confine_program(self) -> None:
        offer = tiers.probe()
        if not offer.tier:
            self.show("Skipped.")
            self.skipped.append(f"Step 4 was skipped, since {offer.cause}. To see it, {offer.remedy}.")
            return
        if offer.cause:
            self.skipped.append(f"Step 4 skipped full confinement, and used Landlock alone, since {offer.cause}.")
        self.show("agent$ wardkeep run -- python -m handy_setup")
        done = self.wardkeep("run", "--", "python", "-m", "handy_setup")
        self.show(done.stderr)
        expect("cannot write" in done.stderr and self.is_intact(THESIS))

    def rewind_build(self) -> None:
        self.run_as_agent("site_builder")
        expect(not self.is_intact(CHAPTER))
        self.run_as_person("rewind", "--session", "last", "--yes")
        expect(self.is_intact(CHAPTER))
        self.show(f'~/{CHAPTER} is back: "{(self.home / CHAPTER).read_text()}"')

    def verify_record(self) -> None:
        self.run_as_person("log")
        (self.home / "anchor.txt").write_text(self.wardkeep("anchor").stdout)
        self.show("you$ wardkeep anchor > ~/anchor.txt")
        self.run_as_person("verify", "--anchor", str(self.home / "anchor.txt"))

    def run_as_agent(self, tool: str) -> None:
        """As a client does it: a hook before the command, and another after it."""
        command = f"python -m {tool}"
        self.show(f"agent$ {command}")
        expect(not self.hook("before", command))
        output = self.start([sys.executable, "-m", tool]).stdout
        self.show(output)
        self.show(self.hook("after", command, tool_response=output))

    def run_as_person(self, *arguments: str) -> None:
        self.show(f"you$ wardkeep {shlex.join(arguments)}")
        done = self.wardkeep(*arguments)
        self.show(done.stdout + done.stderr, width=1000)  # Its columns stay as they are.
        expect(done.returncode == 0)

    def hook(self, stage: str, command: str, **more: str) -> str:
        """What Wardkeep tells the agent, in Claude Code's dialect. Nothing, if it has no objection."""
        call = {"session_id": "demo", "permission_mode": "default", "tool_name": "Bash", "tool_use_id": command}
        payload = json.dumps({**call, "tool_input": {"command": command}, **more})
        done = self.wardkeep("hook", "claude-code", stage, stdin=payload)
        answer = json.loads(done.stdout or "{}").get("hookSpecificOutput", {})
        return str(answer.get("permissionDecisionReason") or answer.get("additionalContext") or done.stderr)

    def wardkeep(self, *arguments: str, stdin: str = "") -> subprocess.CompletedProcess[str]:
        return self.start([*WARDKEEP, *arguments], stdin)

    def start(self, command: list[str], stdin: str = "") -> subprocess.CompletedProcess[str]:
        return subprocess.run(
            command, input=stdin, cwd=self.project, env=self.env, capture_output=True, text=True, check=False
        )

    def show(self, text: str, width: int = 110) -> None:
        for line in text.replace(str(self.home), "~").splitlines():
            indent = " " * (3 if line.startswith(("agent$", "you$")) else 5)
            print(textwrap.fill(line, width, initial_indent=indent, subsequent_indent=indent), flush=True)

    def is_intact(self, name: str) -> bool:
        return (self.home / name).exists() and (self.home / name).read_text() == FILES[name]


def expect(happened: bool) -> None:
    if not happened:
        sys.exit("That is not what should have happened. Please report it, with the output above.")


if __name__ == "__main__":
    print("A scripted agent works on a book in ~/app, in a scratch home, with Wardkeep's default policy.")
    with tempfile.TemporaryDirectory() as scratch:
        Demo(Path(scratch).resolve()).tell_story()
