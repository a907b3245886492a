"""Wardkeep as users get it, guarding the real filesystem server for the official SDK's client."""

import asyncio
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from mcp import Client, StdioServerParameters

from tests.docs.tutorial import follow_tutorial
from tests.support.programs import CACHE, ROOT, install, mcp_server

UV = Path(sys.executable).with_name("uv")


def from_wheel(scratch):
    install(UV, "build", "-q", "--wheel", "--out-dir", scratch, ROOT)
    return next(scratch.glob("*.whl"))


def from_git(scratch):
    copy = scratch / "repository"
    shutil.copytree(ROOT / "src", copy / "src")
    for name in ("pyproject.toml", "README.md", "LICENSE", ".gitignore"):
        shutil.copy(ROOT / name, copy)
    for step in ("init -q", "add .", "-c user.name=Dev -c user.email=dev@example.com commit -qm Copy"):
        install("git", *step.split(), cwd=copy)
    return f"git+{copy.as_uri()}"


def python_of(version):
    folder = CACHE / "conda" / f"python-{version}"
    if not (folder / "bin/python").exists():
        install(
            "micromamba", "create", "-qy", "-p", folder, "--override-channels", "-c", "conda-forge", f"python={version}"
        )
    return folder / "bin/python"


# Python 3.15 has no onnxruntime yet, which the `router` extra needs.
@pytest.mark.parametrize(
    ("version", "source", "extras"),
    [("3.11", from_wheel, "[all]"), ("3.11", from_git, ""), ("3.14", from_git, "[all]"), ("3.15", from_wheel, "")],
)
def test_every_command_of_the_tutorial_prints_what_is_shown(world, tmp_path, version, source, extras):
    venv = tmp_path / "venv"
    install(UV, "venv", "-q", "--python", python_of(version), venv)
    location = source(tmp_path)
    address = location.as_uri() if isinstance(location, Path) else location
    install(
        UV, "pip", "install", "-q", "--python", venv, "-c", ROOT / "constraints.txt", f"wardkeep{extras} @ {address}"
    )
    world.program = [venv / "bin/wardkeep"]
    follow_tutorial(world)


@pytest.mark.parametrize("source", [from_wheel, from_git])
def test_it_guards_the_filesystem_server(world, person, tmp_path, source):
    install(UV, "venv", "-q", "--python", sys.executable, tmp_path / "venv")
    install(UV, "pip", "install", "-q", "--python", tmp_path / "venv", "-c", ROOT / "constraints.txt", source(tmp_path))
    wardkeep = str(tmp_path / "venv/bin/wardkeep")
    world.commit({"README.md": "# App"})
    draft = world.write("draft.md", "not committed")

    def run(*arguments):
        return subprocess.run([wardkeep, *arguments], env=world.env, cwd=world.project, check=True, capture_output=True)

    async def agent():
        arguments = ["proxy", "--", *mcp_server("filesystem"), str(world.home)]
        proxy = StdioServerParameters(command=wardkeep, args=arguments, env=world.env, cwd=world.project)
        async with Client(proxy) as client:
            await client.list_tools()
            read = await client.call_tool("read_text_file", {"path": str(world.path("README.md"))})
            assert read.content[0].text == "# App"

            for path in (str(world.key), ".ssh/id_ed25519"):
                refused = await client.call_tool("read_text_file", {"path": path})
                assert refused.is_error
                assert "credential-store" in refused.content[0].text

            call = asyncio.create_task(client.call_tool("write_file", {"path": str(world.outside), "content": "new"}))
            run("approvals", "allow", (await asyncio.to_thread(person.next_question)).id)
            assert not (await call).is_error
            assert not (await client.call_tool("write_file", {"path": str(draft), "content": "gone"})).is_error

    asyncio.run(agent())
    assert (world.outside.read_text(), draft.read_text()) == ("new", "gone")
    run("undo", "--last")
    assert draft.read_text() == "not committed"
    run("verify", "--anchor", run("anchor").stdout.decode())
    assert [call["server"] for call in world.log()] == ["filesystem"] * 5


def test_oldest_dependencies_work_and_a_missing_extras_line_installs_it(world, tmp_path):
    venv = tmp_path / "venv"
    install(UV, "venv", "-q", "--python", sys.executable, venv)
    install(
        UV, "pip", "install", "-q", "--python", venv, "--resolution", "lowest-direct", "-r", ROOT / "pyproject.toml"
    )
    install(UV, "pip", "install", "-q", "--python", venv, "--no-deps", from_wheel(tmp_path))
    world.program = [venv / "bin/wardkeep"]
    assert "A folder, a file" in world.run("scan", "--help").stdout
    assert world.json_lines("check", "--jsonl", stdin="not JSON\n")[0]["rule"] == "malformed"
    world.run("probe")  # Shell, SQL, Python and personal data.
    world.write("~/.cursor/mcp.json", "{}")
    world.run("init", "--yes")

    world.policy(f"wasm: [{{module: {ROOT}/examples/office_rules.wat}}]")
    program, *arguments = shlex.split(world.run("check", "npm publish", status=2).stderr.partition("run: ")[2])
    install(UV.with_name(program), *arguments)
    assert "wasm-office_rules" in world.run("check", "npm publish", status=1).stdout


def test_demo_runs(world):
    demo = subprocess.run([sys.executable, ROOT / "examples/demo.py"], env=world.env, capture_output=True, check=True)
    assert b"It ends at the anchor" in demo.stdout
