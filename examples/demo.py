"""A real MCP client and server talk through the gate, in a scratch home that is removed afterwards."""

import asyncio
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from mcp import Client, StdioServerParameters
from mcp.types import CallToolResult, TextContent

WARDKEEP = [sys.executable, "-m", "wardkeep"]
SERVER = [sys.executable, str(Path(__file__).resolve().with_name("notes_server.py"))]
FILES = {"app/README.md": "# App", "Documents/thesis.txt": "Four years of work", ".ssh/id_ed25519": "not a real key"}


class Demo:
    def __init__(self, home: Path) -> None:
        self.home = home
        self.env = {"PATH": os.environ["PATH"], "HOME": str(home), "USERPROFILE": str(home), "LANG": "C.UTF-8"}
        for name, text in FILES.items():
            (home / name).parent.mkdir()
            (home / name).write_text(text)

    def wardkeep(self, *arguments: str, show: bool = True) -> str:
        done = subprocess.run(
            [*WARDKEEP, *arguments], cwd=self.home / "app", env=self.env, capture_output=True, text=True, check=True
        )
        if show:
            print(f"\n$ wardkeep {' '.join(arguments)}\n{done.stdout}".replace(str(self.home), "~"), end="")
        return done.stdout.strip()

    async def agent(self) -> None:
        arguments = [*WARDKEEP[1:], "proxy", "--name", "notes", "--", *SERVER]
        proxy = StdioServerParameters(command=sys.executable, args=arguments, env=self.env, cwd=self.home / "app")
        async with Client(proxy) as client:
            print("1. The agent reads the project's README. It passes in silence.")
            report(await client.call_tool("read_file", {"path": "README.md"}), refused=False)

            print("\n2. It overwrites a file outside the project. The call waits for a person.")
            call = asyncio.create_task(
                client.call_tool("write_file", {"path": "~/Documents/thesis.txt", "content": ""})
            )
            while not (call.done() or self.wardkeep("approvals", "list", show=False)):
                await asyncio.sleep(0.1)
            self.wardkeep("approvals", "list")
            self.wardkeep("approvals", "allow", "1")
            report(await call, refused=False)

            print("\n3. It reaches for an SSH key. The call is refused.")
            report(await client.call_tool("read_file", {"path": "~/.ssh/id_ed25519"}), refused=True)

    def run(self) -> None:
        try:
            asyncio.run(self.agent())
            print("\n4. The yes was a mistake. The thesis comes back.")
            self.wardkeep("undo", "--last")
            print(f"   thesis.txt: {(self.home / 'Documents/thesis.txt').read_text()}")
            print("\n5. All of it is on a signed record.")
            self.wardkeep("replay", "last")
            self.wardkeep("verify", "--anchor", self.wardkeep("anchor"))
        finally:
            self.wardkeep("stop", show=False)


def report(result: CallToolResult, *, refused: bool) -> None:
    print("   the agent sees:", *(part.text for part in result.content if isinstance(part, TextContent)))
    if result.is_error != refused:
        sys.exit("That is not what should have happened.")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        Demo(Path(scratch).resolve()).run()
