"""No view says more than was seen."""

import json
import re

import pytest

from tests.clients.test_transcripts import claude_lines, transcript
from tests.support.conversation import UNATTENDED
from tests.support.hooks import Client, unwire, wire
from tests.support.work import Work
from wardkeep.clients.dialects.base import HookEvent
from wardkeep.daemon.background_commands import goes_on_in_background
from wardkeep.evidence.feeds.notices import notice_of
from wardkeep.home import Home
from wardkeep.record.reader import every_event


def feed(world):
    return [notice_of(event).fields for event in every_event(Home(world.state))]


def test_call_that_the_clients_own_prompt_may_have_refused_is_not_said_to_run(world):
    world.policy("limits: [{when: {effect: publish}, max: 1, per: 1h}]")
    work = Work(world)
    work.begin(f"rm -r {world.outside.parent}")
    work.begin("npm publish")
    assert [(call["state"], call["ran"]) for call in world.log()] == [("left_to_client", "unknown")] * 2
    assert world.run("replay").stdout.count("left to the client; not seen to run") == 2
    assert [(line["status"], line["ran"], line["project"]) for line in feed(world)] == [
        ("left_to_client", "unknown", str(world.project))
    ] * 2
    assert world.json_lines("undo", "--json") == []

    approved = work.begin("npm publish")
    world.kill_daemon()
    work.end(approved)
    work.begin("npm publish")
    assert [call["ran"] for call in world.log()] == ["unknown", "unknown", "yes", "no"]


@pytest.mark.slow
def test_unreadable_list_of_what_was_wired_is_not_taken_for_an_empty_one(world):
    world.run("init", "--yes", "--client", "claude-code")
    (world.state / "wired.json").write_text("{")
    for view in ("status", "report"):
        said = " ".join(world.run(view).stdout.split())
        assert "What is guarded cannot be told" in said
        assert "No client is guarded" not in said
        assert "Not guarded now" not in said
    assert "wardkeep doctor" in world.run().stdout


def test_command_that_went_to_the_background_has_only_started(world):
    Work(world).shell("npm run dev", run_in_background=True)
    [call] = world.log()
    assert (call["state"], call["outcome"], call["ran"]) == ("running", "started", "yes")
    assert "started in the background; not seen to end" in world.run("log").stdout
    assert feed(world)[-1]["status"] == "started"


@pytest.mark.parametrize(
    ("command", "goes_on"),
    [
        ("nohup ./serve > log 2>&1 &", True),
        ("./serve & sleep 1; curl localhost", True),
        ("./a & ./b & wait", False),
        ("make && make test &> log 2>&1 |& tee x", False),
        ("curl 'http://localhost/?a&b' -d \"c & d\" e\\&f", False),
        ("cat > a.c <<EOF\nint c = a & b;\nEOF", False),
    ],
)
def test_ampersand_leaves_a_job_only_where_it_is_an_operator(command, goes_on):
    assert goes_on_in_background(HookEvent(tool="Bash", arguments={"command": command})) == goes_on


def test_lost_or_cancelled_call_is_unknown(world, gate):
    for status in ("lost", "cancelled", "error"):
        gate.finish(gate.shell("ls"), status=status)
    assert [call["ran"] for call in world.log()] == ["unknown", "unknown", "yes"]


@pytest.mark.slow
def test_late_answer_snooze_trust_and_undo_can_be_listed(world):
    world.policy(UNATTENDED)
    work = Work(world)
    work.begin("npm publish")
    assert "question 1 is still open" in world.run("log").stdout
    world.run("approvals", "deny", "1")
    world.request("snooze", 600)
    world.write(".wardkeep.yaml", "version: 1")
    world.run("trust")
    work.shell("./build", lambda: world.write("made.txt"))
    world.run("undo", "--last")
    listed = world.run("log", "--all").stdout
    for words in ("was denied later", "was denied on terminal", "snoozed for 10m", "was trusted", "restored 1 path"):
        assert words in listed
    assert [call["late_answer"] for call in world.log()] == ["deny", ""]
    elsewhere = world.write("~/other/notes").parent
    assert [line["control"] for line in world.log("--all", "--project", elsewhere)] == ["snoozed"]


@pytest.mark.slow
def test_status_opens_with_what_applies_here_and_now(world):
    def opening():
        return dict(re.split(r"  +", line, maxsplit=1) for line in world.run("status").stdout.splitlines()[:7])

    assert opening()["guarded"].startswith("No client is guarded")
    wire(world, "claude-code")
    Work(world).shell("./build", lambda: world.write("made.txt"))
    opened = opening()
    assert [opened[label] for label in ("here", "guarded", "protected")] == [
        "~/app",
        "Claude Code",
        "1 file in a snapshot",
    ]

    world.write(".wardkeep.yaml", "profile: observe")
    world.run("trust")
    world.request("snooze", 600)
    assert "observe, by ~/app/.wardkeep.yaml" in opening()["profile"]
    other = world.write("~/other/notes").parent
    assert world.json_lines("status", "--json", "--project", other)[0]["profile"] == "balanced"
    doctor = world.run("doctor").stdout
    assert "Snoozed" in doctor and "observed " in doctor and " guarded " not in doctor

    world.write("~/.claude/settings.json", "{}")
    [status] = world.json_lines("status", "--json")
    assert (status["here"]["guarding"]["guarded"], status["here"]["protected"]) == ([], False)
    unwire(world)
    assert opening()["guarded"].startswith("No client is guarded")


@pytest.mark.slow
def test_init_that_leaves_a_client_unguarded_fails(world):
    Client(world)
    world.write(".claude/settings.local.json", json.dumps({"disableAllHooks": True}))
    assert "not guarded" in world.run("init", "--yes", "--no-confine", status=1).stdout


def test_backtest_does_not_pass_a_deletion_whose_folder_is_gone(world):
    world.commit({".gitignore": "node_modules\n", "src/a.py": ""})
    commands = ["rm -rf drafts", "git clean -fd", "rm -rf node_modules", "rm -rf src", "ls"]
    transcript(world, claude_lines(world, [("Bash", {"command": command}) for command in commands]))
    [result] = world.json_lines("backtest", "--json")
    assert (result["allowed"], result["unknown"]) == (3, 2)
    assert "60.0% pass" in world.run("backtest").stdout
