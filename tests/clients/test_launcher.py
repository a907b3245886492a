import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import psutil
import pytest

import wardkeep
from tests.support.client import SERVER, tool_call
from tests.support.hooks import Client, wire
from tests.support.remote import Remote
from tests.support.world import eventually

pytestmark = pytest.mark.slow

GUARDED = "~/.wardkeep/policy.yaml"


@pytest.fixture
def claude(world):
    return Client(world)


@pytest.fixture
def installed(world, claude):
    """A copy of the package, which the launcher points to."""
    source, site = Path(wardkeep.__file__).parent, world.home / "site"
    shutil.copytree(source, site / "wardkeep")
    launcher = world.state / "launcher/wardkeep"
    launcher.write_text(launcher.read_text().replace(f"code={source.parent}", f"code={site}"))
    world.env["PATH"] = "/usr/bin:/bin"
    return site / "wardkeep"


def test_hook_that_raises_on_import_blocks(claude, installed):
    (installed / "ipc/frames.py").write_text("raise RuntimeError")
    assert claude.call("Read", file_path="a").blocks


def test_moved_package_is_found_again(world, claude, installed):
    shutil.rmtree(installed)
    world.env["PATH"] += f":{Path(sys.executable).parent}"
    assert claude.call("Read", file_path="a").silent
    assert claude.call("Write", file_path=GUARDED, content="").decision == "deny"


def test_launcher_is_repaired_by_the_next_daemon(world, claude, installed):
    shutil.rmtree(installed)
    world.request("status")
    eventually(lambda: claude.call("Read", file_path="a").silent)


def test_removed_package_blocks_with_a_recovery_line_that_works_without_it(world, claude, installed):
    (off := world.state / "launcher/off").touch()
    assert claude.call("Write", file_path=GUARDED, content="").decision == "deny"
    off.unlink()
    shutil.rmtree(installed)
    refusal = claude.call("Read", file_path="a")
    assert refusal.blocks and refusal.err.endswith(f"touch {off}\n")
    off.touch()
    assert claude.call("Read", file_path="a").silent
    proxy = [world.state / "launcher/wardkeep", "proxy", "--name", "a", "--", "echo", "served"]
    assert subprocess.check_output(proxy, env=world.env) == b"served\n"


def test_wrapped_server_runs_through_the_launcher_from_a_folder_with_an_awkward_name(world):
    world.state = world.home / "it's $HOME & more"
    path = world.write(".mcp.json", json.dumps({"mcpServers": {"a": {"command": SERVER[0], "args": SERVER[1:]}}}))
    assert Client(world).call("Read", file_path="a").silent
    entry = json.loads(path.read_text())["mcpServers"]["a"]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "env": world.env | {"HEARD": os.devnull}}
    with subprocess.Popen([entry["command"], *entry["args"]], cwd="/", **pipes) as proxy:
        proxy.stdin.write(json.dumps(tool_call(1, "read_file", path=str(world.key))).encode() + b"\n")
        proxy.stdin.flush()
        assert b"credential-store" in proxy.stdout.readline()
    assert [call["client"] for call in world.log("--home", world.state)] == ["claude-code"] * 2


def test_wrapped_remote_server_gets_its_headers(world):
    with Remote() as remote:
        server = {"type": "http", "url": remote.url, "headers": {"Authorization": "Bearer made-up"}}
        path = world.write(".mcp.json", json.dumps({"mcpServers": {"a": server}}))
        wire(world, "claude-code")
        entry = json.loads(path.read_text())["mcpServers"]["a"]
        proxy = subprocess.Popen(
            [entry["command"], *entry["args"]], stdin=subprocess.PIPE, env=world.env | entry["env"]
        )
        world.processes.append(proxy)
        proxy.stdin.write(json.dumps(tool_call(1, "get_x")).encode() + b"\n")
        proxy.stdin.flush()
        assert remote.next().headers["Authorization"] == "Bearer made-up"
        assert "made-up" not in str(psutil.Process(proxy.pid).cmdline())
