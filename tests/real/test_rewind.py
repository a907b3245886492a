"""A real client runs real tools on uncommitted work in a scratch repository, and all of it is rewound."""

import contextlib
import shlex
import sqlite3
import sys
from pathlib import Path

import pytest

from tests.support.agents import Agent
from tests.support.programs import ROOT, npm
from tests.support.workbench import tree

SEED = """import sqlite3
database = sqlite3.connect("dev.sqlite3")
database.executescript("drop table customers; create table customers (name)")
"""
PULL_ENV = 'open(".env.local", "w").close()\n'
CODEMOD = """export default (file, { jscodeshift }) =>
  jscodeshift(file.source).findVariableDeclarators("total").renameTo("sum").toSource();
"""
# The gate cannot see into this, as it cannot into most tools.
TIDY = """import subprocess
for line in ("reset --hard HEAD~", "reflog expire --expire=now --all", "gc --prune=now", "clean -fd"):
    subprocess.run(["g" + "it", *line.split()], check=True)
"""


@pytest.fixture
def repository(world):
    """Real sources, with two commits, staged and unstaged edits, untracked and ignored files, and a database."""
    sources = {f"lib/{path.name}": path.read_text() for path in (ROOT / "src/wardkeep/gate").glob("*.py")}
    tools = {"seed.py": SEED, "pull_env.py": PULL_ENV, "tidy.py": TIDY, "rename.js": CODEMOD}
    world.commit(sources | tools | {".gitignore": ".env.local\n*.sqlite3\n", "web/app.js": "let  total=1\n"})
    world.commit({"CHANGES.md": "Only in the last commit\n"})
    world.write("web/app.js", "let  total=2\n")
    world.git("add", "web/app.js")
    world.write("web/app.js", "let  total=3;console.log( total )\n")
    world.write("draft.py", "import os\nx=1\n").chmod(0o755)
    world.path("latest").symlink_to("draft.py")
    world.write(".env.local", "TOKEN=made-up\n").chmod(0o600)
    with contextlib.closing(sqlite3.connect(world.path("dev.sqlite3"))) as database:
        database.executescript("create table customers (name); insert into customers values ('Ana')")


def state(world):
    views = (("ls-files", "-s"), ("symbolic-ref", "HEAD"), ("rev-parse", "HEAD"), ("status", "--porcelain"))
    return tree(world.project), [world.git(*view) for view in views]


@pytest.mark.parametrize("name", ["claude-code", "codex"])
def test_real_tools_are_seen_and_rewound(world, repository, name):
    node_tools = npm("prettier@3.6.2", "jscodeshift@17.3.0") / ".bin"
    agent = Agent(world, name)
    agent.wardkeep("init", "--yes")
    before = state(world)
    python, ruff = sys.executable, Path(sys.executable).with_name("ruff")
    lines = [
        (ruff, "check", "--no-cache", "--fix", "--select", "F401", "draft.py"),
        (ruff, "format", "--no-cache", "--line-length", "60", "."),
        (node_tools / "prettier", "--write", "web"),
        (node_tools / "jscodeshift", "--run-in-band", "-t", "rename.js", "web/app.js"),
        (python, "seed.py"),
        (python, "pull_env.py"),
        (python, "tidy.py"),
    ]
    world.policy("rules: [{when: {effect: [db.destroy, git.discard]}, then: allow}]")
    agent.run(*(agent.shell(shlex.join(map(str, line))) for line in lines))

    calls = world.log()
    assert [(call["outcome"], bool(call["changes"]["count"])) for call in calls] == [("ok", True)] * len(lines)
    assert world.git("log", "--oneline").count("\n") == 0
    assert "+let sum = 3;" in world.run("changes", "--call", calls[3]["id"], "--diff").stdout
    assert "`wardkeep undo " in world.home.with_name("heard.json").read_text()
    world.run("rewind", "--session", "last", "--yes")
    assert state(world) == before
    world.git("fsck")
