"""The daemon, the doors and the stores, where files are locked, sockets are TCP and the shell is cmd."""

import json
import shutil
import sys

import pytest

from tests.support.client import SERVER, Proxy
from tests.support.dashboard import Dashboard
from tests.support.hooks import Client
from tests.support.world import World, eventually, is_alive


def test_call_is_asked_about_undone_and_recorded(world, proxy, person):
    assert not proxy.call("write_file", path="日本.txt", content="").refused
    assert proxy.call("read_file", path=str(world.key)).refused
    call = proxy.start("write_file", path=str(world.outside), content="")
    world.run("approvals", "allow", person.next_question().id)
    assert not proxy.reply(call).refused and not world.outside.read_text()
    world.run("undo", "--last")
    assert world.outside.read_text() == "the only copy"
    assert "日本.txt" in world.run("log").stdout
    world.run("export", "--out", "bundle.json")
    world.run("verify", "bundle.json", "--anchor", world.run("anchor").stdout.strip())


def test_deleted_folder_comes_back(world):
    draft = world.write("drafts/deep/a.md", "one\r\ntwo\n")
    world.run("snooze", "1h")
    assert world.submit("PowerShell", command="Remove-Item -Recurse drafts")["decision"] == "allow"
    shutil.rmtree(world.path("drafts"))
    world.run("undo", "--last")
    assert draft.read_bytes() == b"one\r\ntwo\n"


def test_doors_that_race_share_one_daemon_and_outlive_it(world):
    proxies = [Proxy(world) for _ in range(3)]
    for _ in range(2):
        assert not any(proxy.call("get_x").refused for proxy in proxies)
        world.kill_daemon()
    assert len(world.log()) == 6
    world.run("verify")


def test_policy_names_folders_in_windows_spelling(world, proxy):
    world.policy(f"""
        rules:
          - {{when: {{path: '{world.project}\\private\\**'}}, then: deny}}
          - {{when: {{tool: get_x}}, require: {{path: {{under: '{str(world.project).lower()}'}}}}, then: allow}}
    """)
    assert proxy.call("read_file", path="PRIVATE/a.txt").refused
    assert not proxy.call("get_x", path=str(world.path("a.txt"))).refused
    assert proxy.call("get_x", path=f"{world.project}\\..\\a.txt").refused


def test_servers_of_one_client_share_a_session(world, proxy):
    assert not proxy.call("get_x").refused
    assert not Proxy(world, name="other").call("get_x").refused
    assert len({call["session"] for call in world.log()}) == 1


@pytest.mark.parametrize("ending", [lambda process: process.stdin.close(), lambda process: process.kill()])
def test_server_and_its_children_end_with_the_client(world, monkeypatch, ending):
    # Wine lets the children of a virtual environment's launcher leave every job, and not only the launcher's own.
    monkeypatch.setattr("tests.support.client.SERVER", [sys._base_executable, *SERVER[1:]])
    proxy = Proxy(world)
    started = proxy.call("get_child").text.split()
    ending(proxy.process)
    eventually(lambda: not any(is_alive(int(pid)) for pid in started), 60)


def test_init_wires_hooks_and_servers_in_a_home_with_a_space(world, monkeypatch, request):
    world = World(world.home / "Ada L")
    request.addfinalizer(world.close)
    monkeypatch.setenv("USERPROFILE", str(world.home))
    settings = json.dumps({"mcpServers": {"files": {"command": sys.executable, "args": SERVER[1:]}}})
    desktop = world.write("~/AppData/Roaming/Claude/claude_desktop_config.json", settings)
    world.write("~/.claude/settings.json", "{}")
    world.run("init", "--yes")
    assert "wardkeep.cmd" in desktop.read_text()

    claude = Client(world, wired=True)
    assert claude.call("Write", file_path="a.txt", content="").silent
    assert claude.call("Read", file_path=str(world.key)).decision == "deny"
    assert claude.call("Write", file_path=str(desktop), content=settings).decision == "deny"
    assert claude.send(b"not JSON").blocks
    world.run("uninstall", "--yes")
    assert desktop.read_text() == settings


def test_dashboard_shows_the_record_and_saves_a_policy(world, proxy):
    assert not proxy.call("get_x").refused
    page = Dashboard(world, "--no-open").signed_in()
    assert "get_x" in json.dumps(page.get("calls"))
    page.post("save", {"original": "", "text": "rules: [{when: {tool: get_x}, then: deny}]\n"})
    assert proxy.call("get_x").refused
