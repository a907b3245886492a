"""Like questions are answered together, after all that the answer covers has been shown."""

import pytest

from tests.support.backlog import thirty_questions
from tests.support.terminal import Terminal
from tests.support.world import eventually


def test_thirty_questions_are_cleared_in_three_commands(world, person):
    runs = thirty_questions(world)
    by_rule = ("approvals", "allow", "--rule", "outside-workspace", "--session", "--widen", "folder")
    shown = world.run(*by_rule, stdin="y\n").stdout
    world.run("approvals", "allow", "--in-session", "in-app", "--yes")
    world.run("approvals", "deny", "--project", "site")
    assert not person.open_questions()
    assert all(f"{project}-{number}.md" in shown for project in ("app", "site") for number in range(9))
    assert "any file in ~/Documents/notes, for the rest of 2 sessions" in shown
    assert runs("site", "Write", file_path=str(world.path("~/Documents/notes/more.md")), content="")
    assert runs("app", "Bash", command="dropdb test_3") and not runs("app", "Bash", command="dropdb test_3")
    assert not runs("site", "Bash", command="dropdb site")


@pytest.mark.slow
def test_nothing_is_allowed_without_a_clear_yes(world, person):
    thirty_questions(world)
    assert "9  --rule outside-workspace --project ~/site" in world.run("approvals", "list").stdout
    assert "dropdb site" in world.run("approvals", "allow", "--all", "--dry-run").stdout
    world.run("approvals", "allow", "--all", stdin="\n", status=1)
    for words in ("--all", "-y", "1 99 -y", "1 --all -y", "--rule nope -y", "--all --always --widen folder -y"):
        world.run("approvals", "allow", *words.split(), status=2)
    assert len(person.open_questions()) == 30


@pytest.mark.slow
def test_yes_covers_no_question_that_came_after_the_preview_or_that_another_rule_asks_too(world, person):
    world.policy("approval: {timeout: 0s}")
    for command in ("dropdb a", "dropdb b && npm publish"):
        world.submit("Bash", command=command)
    terminal = Terminal(world, "approvals", "allow", "--rule", "destroy-data")
    terminal.until("Allow 1 question?")
    world.submit("Bash", command="dropdb production")
    terminal.type("y\n")
    assert terminal.ending()[0] == 0
    assert [question.id for question in person.open_questions()] == ["2", "3"]


@pytest.mark.slow
def test_waiting_terminal_takes_questions_by_rule_or_one_by_one(world, person):
    thirty_questions(world)
    terminal = Terminal(world, "approvals")

    def answer(key, left):
        while len(person.open_questions()) > left:  # A key that comes too soon is not taken, and is asked for again.
            terminal.type(f"{key}\n")
            terminal.until("Enter to skip")

    terminal.until("this [r]ule's 18")
    terminal.type("r\n")
    terminal.until("All 18: [o]nce, [s]ession, [a]lways, [d]eny, or Enter to skip")
    answer("f", left=12)
    terminal.type("1\n")
    assert terminal.until("Enter to skip").count("dropdb") == 1
    answer("d", left=11)
    assert len(person.open_questions()) == 11


@pytest.mark.slow
def test_question_whose_call_starts_the_daemon_reaches_a_waiting_terminal(world):
    terminal = Terminal(world, "approvals")
    terminal.until("Waiting for questions")
    world.run("stop")
    eventually((world.state / "daemon.awaited").exists)
    call = {"tool": "frobnicate", "origin": world.origin(door="hook", conversation="a"), "client_can_ask": True}
    assert world.request("judge", call | {"deadline": 0}, b"{}")["decision"] == "deny"
    terminal.until("frobnicate")
