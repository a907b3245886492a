"""A repository that keeps its refs in a reftable, as git can from 2.45 on. The commands are only judged."""

import os

import pytest

from tests.support.programs import CACHE, install

VERSION = "2.56.0"


@pytest.fixture(params=["files", "reftable"])
def repository(world, request, monkeypatch):
    folder = CACHE / "conda" / f"git-{VERSION}"
    if not (folder / "bin/git").exists():
        install("micromamba", "create", "-qy", "-p", folder, "-c", "conda-forge", f"git={VERSION}")
    world.env["PATH"] = f"{folder / 'bin'}{os.pathsep}{world.env['PATH']}"
    monkeypatch.setenv("PATH", world.env["PATH"])
    world.git("init", f"--ref-format={request.param}")
    world.commit({"README.md": "# App\n"})
    world.git("update-ref", "refs/remotes/origin/main", "HEAD")
    return world


def stash(world):
    world.write("README.md", "# Stashed\n")
    world.git("stash")


@pytest.mark.parametrize("command", ["git stash clear", "git stash drop", "rm -rf .git"])
def test_losing_a_stash_is_asked_about(repository, command):
    assert repository.shell(command).decision == "allow"
    stash(repository)
    assert repository.shell(command).rule == "only-copy"


def test_stash_is_saved_and_comes_back(repository):
    stash(repository)
    repository.run("snooze")
    assert repository.submit("Bash", command="git stash clear")["decision"] == "allow"
    repository.git("stash", "clear")
    repository.run("undo", "--last")
    assert "# Stashed" in repository.git("stash", "show", "-p")


def test_forced_push_is_asked_about_on_the_default_branch_alone(repository):
    push = "git push --force-with-lease"
    assert repository.shell(push).rule == "rewrite-history"
    repository.git("switch", "-c", "stable")
    assert repository.shell(push).decision == "allow"
    repository.git("update-ref", "refs/remotes/origin/stable", "HEAD")
    repository.git("symbolic-ref", "refs/remotes/origin/HEAD", "refs/remotes/origin/stable")
    assert repository.shell(push).rule == "rewrite-history"
