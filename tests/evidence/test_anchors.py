import shutil

import pytest

from tests.support.bundles import KEPT
from tests.support.world import eventually, is_alive
from wardkeep.errors import InputError
from wardkeep.evidence.anchors import given, schedule_to_path
from wardkeep.home import Home
from wardkeep.policy.source import Source


@pytest.mark.slow
def test_anchor_survives_the_loss_of_the_state_folder_and_exposes_a_fresh_start(world):
    kept = world.home.parent / "drive"
    kept.mkdir()
    schedule_to_path(Home(world.state), kept)
    world.submit("Read", file_path="a")
    eventually(lambda: [one for one in world.request("status")["anchors"] if one["age"] is not None])
    assert "ago, 0 events waiting" in world.run("status").stdout
    world.submit("Read", file_path="b")
    newest, pid = world.run("anchor").stdout, world.daemon_pid()
    (file,) = kept.iterdir()
    world.run("verify", "--anchor", file)
    shutil.rmtree(world.state, ignore_errors=True)
    eventually(lambda: not is_alive(pid))
    assert file.read_text().endswith(newest)
    world.policy(f"evidence: {{anchors: {{path: {file}, every: 0s}}}}")
    for count, name in enumerate("xy", start=3):
        world.submit("Read", file_path=name)
        eventually(lambda: len(file.read_text().splitlines()) == count)  # noqa: B023
    assert "event 1: it is signed with another key" in world.run("verify", "--anchor", file, status=1).stdout


@pytest.mark.parametrize(
    "before",
    [
        "# Mine\n",
        "# Mine\nprofile: strict  # for now\nrules:\n  - {when: {tool: 'x'}, then: deny}\n",
        "# Mine\r\nrules:\r\n- when: {tool: x}\r\n  then: deny\r\nevidence:\r\n",
        "# Mine\nevidence:\n  require_lease: true\n  anchors: {path: /mnt/a.txt}  # the first\n",
    ],
)
def test_scheduling_keeps_the_policy_and_its_comments_and_twice_is_once(world, before):
    real = world.path("dotfiles.yaml")
    real.write_bytes(before.encode())
    world.state.mkdir()
    (world.state / "policy.yaml").symlink_to(real)
    for _ in range(2):
        schedule_to_path(Home(world.state), world.path("a: #1.txt"))
    after = real.read_bytes().decode()
    old, new = (Source(text, "", "personal").file for text in (before, after))
    assert [one.path for one in new.evidence.anchors[len(old.evidence.anchors) :]] == [str(world.path("a: #1.txt"))]
    assert (new.rules, new.profile, new.evidence.require_lease) == (old.rules, old.profile, old.evidence.require_lease)
    assert all(line[line.index("#") :] in after for line in before.splitlines(keepends=True) if "#" in line)


@pytest.mark.parametrize(("path", "complaint"), [("~/.wardkeep/a", "lost with the record"), ("no/a", "no such folder")])
def test_place_that_will_not_do_is_refused(world, path, complaint):
    with pytest.raises(InputError, match=complaint):
        schedule_to_path(Home(world.state), world.path(path))
    assert not world.state.exists()


def test_anchor_scheduled_by_hand_into_the_state_folder_is_a_problem(world):
    world.policy("evidence: {anchors: {path: ~/.wardkeep/anchors.txt}}")
    world.submit("Read", file_path="a")
    eventually(lambda: any("lost with the record" in one["problem"] for one in world.request("status")["anchors"]))
    assert not (world.state / "anchors.txt").exists()


@pytest.mark.parametrize(
    "damage", [lambda line: line[:-3], lambda line: line[1:], str.upper, lambda line: line.replace(":1:", ":2:")]
)
def test_damaged_anchor_among_good_ones_is_not_passed_over(world, damage):
    line = f"wardkeep-anchor:1:7:{'a' * 64}:{'b' * 64}"
    with pytest.raises(InputError, match=r"a\.txt: the anchor on line 2 is damaged"):
        given(str(world.write("a.txt", f"{line}\n{damage(line)}\n")))


@pytest.mark.parametrize(("path", "complaint"), [(KEPT, "cannot vouch for itself"), (KEPT.parent, "name the one")])
def test_bundle_or_folder_is_no_anchor(path, complaint):
    with pytest.raises(InputError, match=complaint):
        given(str(path))


def test_every_anchor_option_counts(world):
    world.submit("Read", file_path="a")
    good = world.run("anchor").stdout
    world.run("verify", "--anchor", good, "--anchor", good)
    world.run("verify", "--anchor", good.replace(":1:1:", ":1:9:"), "--anchor", good, status=1)


def test_folder_with_no_record_is_not_said_to_verify(world):
    assert world.run("verify", "--home", world.project).stdout.startswith(f"Nothing is recorded in {world.project}.")
