import json

import pytest

pytestmark = pytest.mark.slow


@pytest.fixture
def recorded(world, proxy, person):
    proxy.call("write_file", path=str(world.path("notes.md")), content="needle")
    proxy.call("read_file", path=str(world.path("absent")))
    proxy.call("read_file", path=str(world.key))
    call = proxy.start("send_email", to="ana@example.com")
    person.answer("once")
    proxy.reply(call)
    world.submit("Read", file_path=str(world.path("notes.md")))
    return world


def tools(calls):
    return [call["tool"] for call in calls]


def test_log_has_one_line_for_each_call_and_filters(recorded):
    calls = recorded.log()
    assert [(call["decision"], call["outcome"]) for call in calls[:4]] == [
        ("allow", "ok"),
        ("allow", "error"),
        ("deny", ""),
        ("allow", "ok"),
    ]
    assert calls[3]["arguments"] == {"to": "ana@example.com"}
    assert tools(recorded.log("--verdict", "ask")) == ["send_email"]
    assert tools(recorded.log("--verdict", "deny", "--tool", "read_*")) == ["read_file"]
    assert tools(recorded.log("--text", "NEEDLE")) == ["write_file"]
    assert tools(recorded.log("--session", calls[0]["session"][-8:], "-n", "1")) == ["send_email"]
    assert recorded.log("--since", "1h", "--until", "today") == calls
    assert recorded.log("--until", "2001-01-01") == []
    assert "by terminal" in recorded.run("log").stdout
    assert "is not a time" in recorded.run("log", "--since", "soon", status=2).stderr


def test_log_follows(world, proxy):
    proxy.call("get_one")
    follower = world.start("log", "--follow", "--json")
    assert json.loads(follower.stdout.readline())["tool"] == "get_one"
    proxy.call("get_two")
    assert json.loads(follower.stdout.readline())["tool"] == "get_two"


def test_replay_shows_the_steps_and_another_policys_verdicts_and_runs_nothing(recorded):
    session = recorded.log()[0]["session"]
    recorded.path("notes.md").unlink()
    assert "allowed by terminal, ran: ok" in recorded.run("replay", session).stdout
    other = recorded.write(
        "other.yaml", "rules: [{id: no-notes, when: {effect: file.write, path: '*.md'}, then: deny}]"
    )
    steps = recorded.json_lines("replay", session, "--policy", other, "--json")
    assert [(step["would"], step["changed"]) for step in steps] == [
        ("deny", True),
        ("allow", False),
        ("deny", False),
        ("ask", False),
    ]
    assert "1 of 5 calls differently" in recorded.run("replay", "--policy", other).stdout
    assert not recorded.path("notes.md").exists()


def test_reading_commands_work_before_anything_is_recorded_and_create_nothing(world):
    for command in (
        "log",
        "sessions",
        "report",
        "verify",
        "status",
        "stop",
        "grants",
        "undo",
        "approvals list",
        "policy show",
        "policy check",
    ):
        world.run(*command.split())
    assert 'no session "last"' in world.run("replay", status=2).stderr
    assert not world.state.exists()


def test_log_finds_a_tool_by_the_name_that_the_client_shows(world):
    for server in ("github", "gitlab"):
        world.submit(f"mcp__{server}__get_me")
    assert [call["server"] for call in world.log("--tool", "mcp__github__get_*")] == ["github"]


def test_replay_heads_each_session_and_counts_only_the_calls_that_it_could_judge(world):
    world.submit("Read", "chat-1", file_path=str(world.key))
    world.run("prune", "--before", "0s", "--yes")
    world.submit("Read", "chat-2", file_path="a")
    out = world.run("replay", "--policy", world.write("strict.yaml", "profile: strict")).stdout
    assert out.count("Session ") == 2
    assert "1 of 1 call differently.\nNot judged: 1 call" in out
    assert "(erased; refused)" in world.run("log").stdout
