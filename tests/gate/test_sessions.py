import json

from tests.support.client import Proxy, tool_call


def test_servers_of_one_client_share_a_session(world, proxy):
    proxy.call("get_x")
    Proxy(world, name="second").call("get_x")
    world.submit("Read", "unrelated", file_path="a")
    first, second, other = (call["session"] for call in world.log())
    assert first == second != other


def test_hooked_call_is_asked_about_and_counted_once_on_its_way_through_a_proxy(world, proxy, person):
    world.policy("approval: {timeout: 0s}\nlimits: [{when: {tool: frobnicate}, max: 1, per: 1h}]")
    world.submit("mcp__files__frobnicate", n=1)
    person.answer("once")
    assert world.submit("mcp__files__frobnicate", n=1)["decision"] == "allow"
    assert not proxy.call("frobnicate", n=1).refused
    assert proxy.call("frobnicate", n=1).refused
    assert [(call["door"], call["outcome"]) for call in world.log("--verdict", "allow")] == [("hook", "ok")]


def test_call_that_the_server_pauses_for_input_is_asked_about_once(world, proxy, person):
    world.policy("rules: [{when: {tool: get_raw}, then: ask}]")
    pause = {"jsonrpc": "2.0", "id": 1, "result": {"resultType": "input_required", "requestState": "s"}}
    arguments = {"hex": [(json.dumps(pause).encode() + b"\n").hex()]}
    proxy.send(tool_call(1, "get_raw", **arguments))
    person.answer("once")
    proxy.line()
    second = tool_call(2, "get_raw", **arguments)
    second["params"]["requestState"] = "s"
    proxy.send(second)
    assert json.loads(proxy.line()) == pause
    assert len(world.log()) == 1


def test_workspace_is_fixed_when_the_session_starts(world):
    world.policy("approval: {timeout: 0s}")
    world.submit("Read", file_path="a")
    world.project = world.outside.parent
    assert world.submit("Write", file_path="new.txt", content="")["decision"] == "deny"


def test_workspace_is_the_git_root_and_its_later_worktrees(world):
    world.policy("approval: {timeout: 0s}")
    world.commit({"src/a.py": ""})
    root, world.project = world.project, world.project / "src"
    assert world.submit("Write", file_path=str(root / "new.txt"), content="")["decision"] == "allow"
    world.git("worktree", "add", str(world.home / "app-fix"))
    assert world.submit("Write", file_path=str(world.home / "app-fix/new.txt"), content="")["decision"] == "allow"
    world.write("../.git/worktrees/forged/gitdir", f"{world.home}/Documents/.git")
    assert world.submit("Write", file_path=str(world.outside), content="")["decision"] == "deny"


def test_home_is_never_a_workspace(world):
    world.policy("approval: {timeout: 0s}")
    assert Proxy(world, cwd=world.home).call("write_file", path=str(world.outside), content="").refused
