import shutil

import pytest

from wardkeep.machine.git import Repository
from wardkeep.machine.last_commit import plainly_committed
from wardkeep.machine.workspace import common_folder


@pytest.fixture(params=["loose", "packed", "detached", "worktree", "alias", "reused"])
def root(request, world):
    """A checkout whose last commit has `notes.md`, with its HEAD kept in each of git's ways."""
    world.commit({"notes.md": "first"})
    world.commit({"notes.md": "second"})
    if request.param == "packed":
        world.git("pack-refs", "--all")
    elif request.param == "detached":
        world.git("checkout", "--detach")
    elif request.param == "worktree":
        world.git("worktree", "add", "-b", "other", world.home / "other")
        world.project = world.home / "other"
    elif request.param == "alias":
        world.git("symbolic-ref", "refs/heads/master", "refs/heads/main")
        world.git("symbolic-ref", "HEAD", "refs/heads/master")
    elif request.param == "reused":
        other = world.home / "other"
        world.git("clone", ".", other)
        assert common_folder(str(other)) == f"{other}/.git"
        shutil.rmtree(other)
        world.git("worktree", "add", "-b", "other", other)
        world.project = other
    return world.project


def is_committed(world, name="notes.md"):
    return bool(plainly_committed(str(world.project), str(world.path(name)), str(world.home)))


@pytest.mark.parametrize("root", ["loose", "packed", "detached", "worktree"], indirect=True)
def test_git_is_asked_once_however_often_the_file_is_edited(world, root, monkeypatch):
    assert is_committed(world)
    monkeypatch.setattr(Repository, "run", lambda *_, **__: pytest.fail("git was run again"))
    world.write("notes.md", "edited")
    assert not is_committed(world)
    world.write("notes.md", "second")
    assert is_committed(world)


def test_file_is_no_longer_committed_once_its_commit_is_taken_back(world, root):
    assert is_committed(world)
    world.git("reset", "--soft", "HEAD~")
    assert not is_committed(world)
    world.git("commit", "-m", "Again")
    assert is_committed(world)


def test_branch_that_moved_and_was_packed_again_is_noticed(world, root):
    world.git("pack-refs", "--all")
    assert is_committed(world)
    world.git("reset", "--soft", "HEAD~")
    world.git("pack-refs", "--all")
    assert not is_committed(world)


def test_change_of_branch_that_leaves_the_file_is_noticed(world, root):
    assert is_committed(world)
    world.git("checkout", "--orphan", "fresh")
    assert not is_committed(world)


def test_first_commit_of_a_repository_is_noticed(world):
    world.write("notes.md", "first")
    world.git("init")
    assert not is_committed(world)
    world.commit({"notes.md": "first"})
    assert is_committed(world)
