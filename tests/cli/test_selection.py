"""The options that choose what a command is about. None may quietly choose more than was meant."""

import time

import pytest

from tests.support.conversation import UNATTENDED
from tests.support.work import Work
from wardkeep.record.events import timestamp


@pytest.mark.parametrize(
    "words",
    [
        ("lock", "--home"),
        ("--home", "", "lock"),
        ("lock", "--home="),
        ("proxy", "--home", "", "--", "true"),
        ("run", "true", "--home", "elsewhere"),
        ("proxy", "true", "--home", "elsewhere"),
    ],
)
def test_home_that_is_empty_or_may_be_another_programs_is_refused(world, words):
    assert "--home" in world.run(*words, status=2).stderr
    assert not world.state.exists() and not world.path("elsewhere").exists()


def test_empty_path_does_not_rewind_the_whole_folder(world):
    Work(world).shell("./build", lambda: world.write("made.txt"))
    world.run("rewind", "--session", "last", "--yes", "", status=2)
    assert world.path("made.txt").exists()


def test_grants_are_not_revoked_past_an_ignored_project_and_json_has_no_internals(world):
    world.policy(UNATTENDED)
    world.submit("Bash", command="npm publish")
    [question] = world.json_lines("approvals", "list", "--json")
    world.run("approvals", "allow", question["id"], "--always")
    world.run("grants", "--project", world.outside.parent, "revoke", "--all", status=2)
    [grant] = world.json_lines("grants", "--json")
    assert {"fingerprint", "asker", "asks", "pid", "shown", "granted_steady"}.isdisjoint({*question, *grant})


def test_changes_end_at_until(world):
    Work(world).shell("./one", lambda: [world.write("one.txt"), world.write("both.txt", "first\n")])
    world.json_lines("changes", "--json")  # It waits until the daemon has seen them.
    between = timestamp(time.time())
    Work(world, "chat-2").shell("./two", lambda: [world.write("two.txt"), world.write("both.txt", "second\n")])
    both, one = world.json_lines("changes", "--until", between, "--diff", "--json")
    assert (both["path"], one["path"]) == (str(world.path("both.txt")), str(world.path("one.txt")))
    assert "+first" in both["diff"] and "second" not in both["diff"]
    assert not world.json_lines("changes", "--until", between, "--session", "chat-2", "--json")


@pytest.mark.slow
def test_comply_probes_the_policy_of_the_project_that_is_named(world):
    site = world.write("~/site/.wardkeep.yaml", "profile: observe\n").parent
    world.run("trust", site)
    command = ("comply", "--framework", "sox", "--json")
    assert "The profile is observe" not in world.run(*command, status=1).stdout
    assert "The profile is observe" in world.run(*command, "--project", site, status=1).stdout
