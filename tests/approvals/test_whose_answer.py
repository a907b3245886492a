"""An answer belongs to the client, project and call that asked, and nothing answers for a team."""

import sqlite3
from contextlib import closing

import pytest
from msgspec.structs import replace

from wardkeep.approvals import queue
from wardkeep.approvals.away import Leaving
from wardkeep.approvals.questions import Answer
from wardkeep.errors import InputError

AT_ONCE = "approval: {timeout: 0s}\n"
DROP = "psql shop -c 'drop table orders'"


@pytest.fixture(autouse=True)
def _nobody_waits(world):
    world.policy(AT_ONCE)
    world.path("~/other").mkdir()


def runs(world, gate, command, project="~/app", client="claude-code", chat="", **more):
    origin = {"cwd": str(world.path(project)), "client": client, "conversation": chat or f"{client} {project}"}
    return not gate.judge(world.call("Bash", {"command": command, **more}, door="hook", **origin)).verdict.refuses


def answer(gate, choice, index=-1, **more):
    queue = gate.gate.questions
    return queue.answer(queue.questions()[index].id, Answer(choice, "terminal", **more))


def test_late_once_is_for_the_client_and_project_that_asked_whatever_the_description(world, gate):
    assert not runs(world, gate, DROP, description="Drop it")
    assert answer(gate, "once").project == str(world.project)
    assert not runs(world, gate, DROP, client="codex")
    assert not runs(world, gate, DROP, project="~/other")
    assert not runs(world, gate, DROP, dangerouslyDisableSandbox=True)
    assert runs(world, gate, DROP, chat="next morning", description="Retry", timeout=5000)
    assert not runs(world, gate, DROP, description="Drop it")


def test_description_is_a_part_of_a_call_to_a_server_or_a_function(world, gate):
    for tool in ("mcp__stripe__create_charge", "create_charge"):
        gate.judge(gate.call(tool, amount=5, description="Tea"))
        answer(gate, "once")
        assert gate.judge(gate.call(tool, amount=5, description="Rum")).verdict.refuses


def test_one_command_in_two_projects_is_two_questions(world, gate):
    for project in ("~/app", "~/other"):
        world.project = world.path(project)
        world.commit({"README.md": ""})
        world.write("draft.md", "the only copy")
        assert not runs(world, gate, "git clean -fd", project)
    assert len(gate.gate.questions.questions()) == 2
    answer(gate, "session", 0)
    assert not runs(world, gate, "git clean -fd", "~/other")
    assert runs(world, gate, "git clean -fd", "~/app")


@pytest.mark.parametrize("everywhere", [False, True])
def test_always_holds_in_its_project_unless_it_is_widened(world, gate, everywhere):
    runs(world, gate, DROP)
    answer(gate, "always", everywhere=everywhere)
    assert runs(world, gate, DROP, client="codex")
    assert runs(world, gate, DROP, project="~/other") == everywhere


def test_a_no_stands_against_a_snooze_and_another_sessions_yes(world, gate):
    assert not runs(world, gate, DROP, chat="a") and not runs(world, gate, DROP, chat="b")
    answer(gate, "deny")
    answer(gate, "once")
    gate.gate.switches.snooze(600)
    assert not runs(world, gate, DROP, chat="b")
    assert runs(world, gate, DROP, chat="a")


def test_allow_if_saved_leaves_no_question_to_a_client_that_may_be_headless(world, gate):
    world.policy("approval: {timeout: 1ms, unanswered: allow-if-saved}")
    world.write("drafts/chapter.md", "the only copy")
    calls = [replace(gate.call("Bash", command=command), client_can_ask=True) for command in ("rm -rf drafts", DROP)]
    assert [gate.judge(call).verdict.decision for call in calls] == ["allow", "deny"]
    assert [question.arguments["command"] for question in gate.gate.questions.questions()] == [DROP]
    assert world.log()[0]["saved"]


def test_no_open_question_makes_way_for_a_newer_one(gate, monkeypatch):
    monkeypatch.setattr(queue, "MAX_KEPT", 3)
    said = [gate.judge(gate.call("frobnicate", n=n)).verdict.reason for n in range(4)]
    assert [question.arguments["n"] for question in gate.gate.questions.questions()] == [0, 1, 2]
    assert "not kept" in said[3]


def test_question_that_expires_goes_on_the_record(world, gate):
    gate.judge(gate.call("frobnicate"))
    (question,) = gate.gate.questions.questions()
    gate.gate.questions.forget_expired(question.waits_until + queue.KEPT_SECONDS + 1)
    world.run("export", "--out", world.path("bundle.json"))
    assert '"cause":"expired"' in world.path("bundle.json").read_text()


def test_yes_to_a_folder_covers_new_files_there_and_no_more(world, gate):
    def writes(name):
        return not gate.judge(gate.call("Write", file_path=str(world.path(name)), content="x")).verdict.refuses

    assert not writes("~/Documents/plan.md")
    answer(gate, "session", width="folder")
    assert writes("~/Documents/plan.md") and writes("~/Documents/deep/notes.md")
    world.write("~/Documents/plan.md", "x")
    assert writes("~/Documents/plan.md")
    world.path("~/Documents/link").symlink_to(world.path("~/other"))
    for name in ("~/Documents/thesis.txt", "~/Documents2/a", "~/Documents/link/a", "~/Documents/../a"):
        assert not writes(name)
    with pytest.raises(InputError, match="cannot be widened"):
        answer(gate, "always", width="folder")
    assert gate.shell("rm ~/Documents/thesis.txt").verdict.refuses


TEAM_ASKS = {
    "rule": "rules: [{id: ours, when: {effect: file.delete}, then: ask}]",
    "limit": "limits: [{id: ours, when: {effect: file.delete}, max: 0, per: day, then: ask}]",
    "profile": "profile: balanced",
    "denial": "rules: [{id: ours, when: {effect: file.delete}, then: deny}]",
}
OWN_WAYS_OUT = {
    "rule": AT_ONCE + "rules: [{when: {effect: file.delete, path: drafts}, then: allow}]",
    "observe": AT_ONCE + "profile: observe",
    "observed denial": AT_ONCE + "profile: observe\nrules: [{id: a, when: {effect: file.delete}, then: deny}]",
    "undo": "approval: {timeout: 0s, unanswered: allow-if-saved}",
    "snooze": AT_ONCE,
    "away": AT_ONCE,
}


@pytest.mark.parametrize("team", TEAM_ASKS)
def test_only_a_person_answers_for_a_team(world, gate, team):
    world.write("drafts/chapter.md", "the only copy")
    world.write("~/team.yaml", TEAM_ASKS[team])
    for way, own in OWN_WAYS_OUT.items():
        world.policy(f"extends: ~/team.yaml\n{own}")
        if way == "snooze":
            gate.gate.switches.snooze(600)
        if way == "away":
            gate.gate.memory.absences.start(Leaving(seconds=600))
        assert gate.shell("rm -rf drafts").verdict.refuses, way
    if team != "denial":
        answer(gate, "once")
        assert not gate.shell("rm -rf drafts").verdict.refuses


@pytest.mark.parametrize(("project", "elsewhere"), [("~/app", False), ("app", False), ("~/*", True)])
def test_rule_that_names_a_project_holds_only_there(world, gate, project, elsewhere):
    world.policy(AT_ONCE + f"rules: [{{when: {{effect: db.destroy, project: '{project}'}}, then: allow}}]")
    assert runs(world, gate, DROP)
    assert runs(world, gate, DROP, project="~/other") == elsewhere
    assert not runs(world, gate, f"cd ~/app && {DROP}", project="~/")


@pytest.mark.parametrize("scope", ["once", "always"])
def test_grant_that_the_first_release_stored_still_holds_in_every_project(world, gate, scope):
    runs(world, gate, DROP, description="Drop it")
    answer(gate, scope)
    added_since = "'$.client', '$.project', '$.asker', '$.folders'"
    with closing(sqlite3.connect(world.state / "state.db")) as state, state:
        state.execute(
            f"UPDATE shelves SET value = json_remove(CAST(value AS TEXT), {added_since}) WHERE shelf = 'grants'"
        )
    gate.restart()
    assert runs(world, gate, DROP, project="~/other", client="codex", description="Drop it")
