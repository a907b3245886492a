"""A person answers Wardkeep's prompts at a real pseudo-terminal."""

import time

import pytest

from tests.support.terminal import CTRL_C, CTRL_D, Terminal
from tests.support.world import eventually

pytestmark = pytest.mark.slow

OFFER = "Enter to skip: "


def answer(terminal, key):
    """Again, for as long as it comes too soon after the question before."""
    terminal.type(f"{key}\n")
    terminal.until(f"{key}\n")
    while "Not taken" in (said := terminal.until("\n")):
        time.sleep(0.2)
        terminal.type(f"{key}\n")
        terminal.until(f"{key}\n")
    return said


def test_burst_outlasts_a_wrong_answer_and_a_no_given_elsewhere(world, proxy, person):
    calls = [proxy.start("send_email", to=f"{name}@example.com") for name in "abc"]
    eventually(lambda: len(person.open_questions()) == 3)
    terminal = Terminal(world, "approvals")
    assert terminal.until("All 3: ").count("Wardkeep cannot undo it.") == 3
    assert "not an answer" in answer(terminal, "maybe")
    person.answer("deny")
    assert "Allowed once: #2, #3." in answer(terminal, "o")
    assert [proxy.reply(call).refused for call in calls] == [True, False, False]


def test_key_pressed_before_a_question_was_shown_does_not_answer_it(world, proxy):
    terminal = Terminal(world, "approvals")
    terminal.until("ends this.")
    terminal.type("a")
    terminal.until("a")
    proxy.start("frobnicate")
    terminal.until(OFFER)
    terminal.type("\n" + CTRL_D)
    assert terminal.ending()[0] == 0
    assert not world.json_lines("grants", "--json")


def test_old_question_makes_way_for_a_call_that_is_waiting_and_then_comes_back(world, proxy):
    world.policy("approval: {timeout: 0s}")
    proxy.call("frobnicate")
    terminal = Terminal(world, "approvals")
    terminal.until(OFFER)
    world.policy("approval: {timeout: 45s}")
    call = proxy.start("defrobnicate")
    assert "defrobnicate" in terminal.until(OFFER)
    assert "Allowed once: #2." in answer(terminal, "o")
    assert not proxy.reply(call).refused
    assert "#1 " in terminal.until(OFFER)


@pytest.mark.parametrize(("key", "status"), [(CTRL_C, 130), (CTRL_D, 0)])
def test_question_outlasts_a_stopped_daemon_and_a_person_who_leaves(world, proxy, person, key, status):
    terminal = Terminal(world, "approvals")
    call = proxy.start("frobnicate")
    terminal.until(OFFER)
    world.run("stop")
    terminal.until("the daemon stopped")
    assert proxy.reply(call).refused
    proxy.call("get_x")
    assert "frobnicate" in terminal.until(OFFER)
    terminal.type(key)
    assert terminal.ending() == (status, "^C\n" if key == CTRL_C else "\n")
    assert len(person.open_questions()) == 1


@pytest.mark.parametrize("key", [CTRL_C, CTRL_D])
def test_init_changes_nothing_when_the_person_leaves(world, key):
    settings = world.write("~/.claude/settings.json", "{}")
    terminal = Terminal(world, "init")
    terminal.until("Profile [balanced]: ")
    terminal.type("strict\n")
    terminal.until("[Y/n]: ")
    terminal.type(key)
    assert terminal.ending()[0] == 1
    assert settings.read_text() == "{}" and not (world.state / "policy.yaml").exists()


def test_init_asks_again_after_each_wrong_answer(world):
    settings = world.write("~/.claude/settings.json", "{}")
    terminal = Terminal(world, "init")
    for prompt, replies in [
        ("[balanced]: ", ("safe", "Strict")),
        ("[Y/n]: ", ("what", "")),
        ("skips): ", ("a.txt", "")),
    ]:
        for reply in replies:
            terminal.until(prompt)
            terminal.type(f"{reply}\n")
    assert terminal.ending()[0] == 0
    assert "hooks" in settings.read_text() and "profile: strict" in (world.state / "policy.yaml").read_text()
