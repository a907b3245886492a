"""Git's own state comes back too, with real git doing the harm."""

import shutil
import subprocess
import time

import pytest

from tests.support.workbench import tree
from wardkeep.policy.schema import Undo
from wardkeep.snapshots import git_objects

pytestmark = pytest.mark.slow

GC = (("reflog", "expire", "--expire=now", "--all"), ("gc", "--quiet", "--prune=now"))


def state(world):
    views = (("ls-files", "-s"), ("symbolic-ref", "HEAD"), ("rev-parse", "HEAD"), ("status", "--porcelain"))
    return tree(world.project), [world.git(*view) for view in views]


def run(world, *lines):
    for line in lines:
        world.git(*line)


@pytest.fixture
def work(world):
    """Two commits, a staged version, and an edit after that."""
    world.commit({"a.txt": "one\n", "dir/b.txt": "b\n", ".gitignore": ".env\n"})
    world.commit({"a.txt": "two\n"})
    world.write("a.txt", "staged\n")
    world.write("new.txt", "staged too\n")
    run(world, ("add", "a.txt", "new.txt"), ("rm", "-q", "--cached", "dir/b.txt"))
    world.write("a.txt", "edited again\n")
    world.write(".env", "KEY=1\n")
    time.sleep(0.05)  # So that committed files are referred to, as they are in a real project.
    return state(world)


@pytest.mark.parametrize(
    "harm",
    [
        [("reset", "--hard", "HEAD~"), ("clean", "-fdx"), *GC],
        [("add", "-A"), ("commit", "-m", "More"), ("checkout", "-b", "other"), ("commit", "--allow-empty", "-m", "On")],
        [("stash", "-u"), ("checkout", "--detach", "HEAD~"), ("branch", "-D", "main"), ("stash", "clear"), *GC],
    ],
    ids=["reset and gc", "commits and a new branch", "a deleted branch"],
)
def test_bytes_index_and_branch_come_back(world, work, bench, harm):
    with bench.call():
        run(world, *harm)
    commit = world.git("rev-parse", "HEAD")
    after = tree(world.project)
    report = bench.rewind()
    assert (report.failed, state(world)) == ({}, work)
    assert world.git("branch", "--contains", commit)
    world.git("fsck", "--no-dangling")
    assert not bench.undo(call=report.reverse).failed
    assert (tree(world.project), world.git("rev-parse", "HEAD")) == (after, commit)


def test_later_commits_are_kept_under_a_name(world, work, bench):
    with bench.call():
        world.git("commit", "-am", "By the agent")
    commit = world.git("rev-parse", "--short=7", "HEAD")
    assert bench.rewind().notes == [f"The later commits are kept on the branch wardkeep/before-rewind-{commit}."]
    assert world.git("log", "-1", "--format=%s", f"wardkeep/before-rewind-{commit}") == "By the agent"


def test_deleted_git_folder_comes_back(world, work, bench):
    run(world, ("tag", "-am", "First", "v1", "HEAD~"), ("remote", "add", "origin", "https://example.com/app.git"))
    refs = world.git("show-ref")
    with bench.call():
        shutil.rmtree(world.path(".git"))
    assert not bench.rewind().failed
    assert (state(world), world.git("show-ref"), world.git("remote")) == (work, refs, "origin")


def test_old_stashes_survive_gc_and_keep_their_order(world, work, bench):
    for day, name in ((1, "older"), (2, "newer")):
        world.env["GIT_COMMITTER_DATE"] = f"2020-01-0{day}T00:00:00"
        world.write("a.txt", name)
        world.git("stash", "push", "-m", name, "a.txt")
    stashes = world.git("stash", "list")
    with bench.call("git stash clear"):
        world.git("stash", "clear")
    run(world, *GC)
    assert not bench.undo().failed
    assert world.git("stash", "list") == stashes


def test_branch_of_another_worktree_is_never_moved(world, work, bench):
    run(world, ("branch", "other"), ("worktree", "add", "../elsewhere", "other"))
    was = world.git("rev-parse", "other")
    with bench.call():
        world.git("-C", "../elsewhere", "reset", "--hard", "HEAD~")
    now = world.git("rev-parse", "other")
    assert not bench.rewind().failed
    assert [world.git("rev-parse", name) for name in ("other", f"other-restored-{was[:7]}")] == [now, was]


def test_persons_later_commit_stays_checked_out(world, work, bench):
    with bench.call():
        world.git("commit", "-am", "By the agent")
    world.git("commit", "--allow-empty", "-m", "By the person")
    report = bench.rewind()
    assert "someone else has moved it since" in report.failed[f"refs/heads/main in {world.project}"]
    assert world.git("log", "-1", "--format=%s") == "By the person"


def test_branch_that_is_not_moved_back_is_not_said_to_be(world, bench):
    world.commit({"a.txt": "one"})
    was = world.git("rev-parse", "main")
    world.git("checkout", "-b", "feature")
    world.commit({"a.txt": "two"})
    with bench.call():
        run(world, ("checkout", "main"), ("merge", "feature"), ("checkout", "feature"))
    report = bench.rewind()
    assert (report.restored, list(report.failed)) == (
        [],
        [f"refs/heads/main in {world.project}"],
    )
    assert world.git("rev-parse", f"main-restored-{was[:7]}") == was


def test_conflict_in_the_index_comes_back(world, bench):
    world.commit({"a.txt": "base\n"})
    world.git("checkout", "-b", "side")
    world.commit({"a.txt": "side\n"})
    world.git("checkout", "main")
    world.commit({"a.txt": "main\n"})
    with pytest.raises(subprocess.CalledProcessError):
        world.git("merge", "side")
    before = state(world)
    with bench.call():
        world.git("merge", "--abort")
    assert (bench.rewind().failed, state(world)) == ({}, before)
    assert world.git("rev-parse", "MERGE_HEAD") == world.git("rev-parse", "side")


def test_submodule_and_nested_repository_are_followed(world, bench):
    world.commit({"a.txt": "a"})
    run(
        world,
        ("clone", ".", "nested"),
        ("-c", "protocol.file.allow=always", "submodule", "add", str(world.project), "sub"),
    )
    for name in ("nested", "sub"):
        world.write(f"{name}/work.txt", "committed only here")
        run(world, ("-C", name, "add", "."), ("-C", name, "commit", "-m", "Only here"))
    before = state(world)
    with bench.call():
        shutil.rmtree(world.path("nested"))
        world.git("-C", "sub", "reset", "--hard", "HEAD~")
    assert (bench.rewind().failed, state(world)) == ({}, before)
    assert {world.git("-C", name, "log", "-1", "--format=%s") for name in ("nested", "sub")} == {"Only here"}


def test_first_commit_is_taken_back_and_a_new_repository_stays(world, bench):
    world.write("a.txt", "a")
    with bench.call():
        world.git("init")
    with bench.call() as committing:
        world.commit({"a.txt": "b"})
    assert not bench.rewind(call=committing).failed
    assert world.git("status", "--porcelain") == "?? a.txt"
    assert "history is never removed" in bench.rewind().notes[0]
    assert world.git("branch")


def test_committed_file_is_not_copied_unless_its_bytes_differ_from_the_blobs(world, bench):
    world.commit({".gitattributes": "*.bat eol=crlf\n", "run.bat": "echo\r\n" * 50_000, "plain.txt": "x" * 300_000})
    time.sleep(0.05)  # A file that has only just been written is never taken on trust.
    with bench.call():
        for name in ("run.bat", "plain.txt"):
            world.path(name).unlink()
    assert [copy.stat().st_size for copy in world.path("~/.wardkeep/undo/contents").iterdir()] == [300_000]
    assert not bench.rewind().failed
    assert (world.path("run.bat").read_bytes(), world.path("plain.txt").read_text()) == (
        b"echo\r\n" * 50_000,
        "x" * 300_000,
    )


def test_no_setting_hook_or_filter_of_git_is_used(world, work, bench):
    mark = world.path("~/ran")
    script = world.write("~/mark.sh", f"#!/bin/sh\ntouch {mark}\ncat\n")
    script.chmod(0o755)
    for hook in ("reference-transaction", "post-index-change"):
        shutil.copy(script, world.path(f".git/hooks/{hook}"))
    world.write(".git/info/attributes", "* filter=mark\n")
    for key in ("core.fsmonitor", "filter.mark.clean", "filter.mark.smudge"):
        world.git("config", key, str(script))
    with bench.call():
        world.git("-c", "core.fsmonitor=false", "reset", "--hard", "HEAD~")
        world.write("~/.gitconfig", "[this is not a setting")
        mark.unlink()
    assert not bench.rewind().failed
    assert not mark.exists()


def test_without_git_the_files_are_still_saved_and_status_says_what_is_not(world, work, bench, monkeypatch):
    monkeypatch.setenv("PATH", "/nowhere")
    with bench.call():
        world.path("dir/b.txt").unlink()
    assert "git cannot read the branches and index" in bench.status()
    assert (bench.rewind().failed, tree(world.project)) == ({}, work[0])


def test_old_packs_are_given_up_and_what_is_needed_is_kept(world, work, bench, monkeypatch):
    monkeypatch.setattr(git_objects, "IN_USE_SECONDS", 0)
    monkeypatch.setattr(git_objects, "_WORTH_REPACKING_BYTES", 1)
    for number in range(3):
        with bench.call():
            run(
                world,
                ("reset", "--hard", "HEAD~" if not number else "HEAD"),
                ("commit", "--allow-empty", "-m", "More"),
                *GC,
            )
    packs = world.path("~/.wardkeep/undo/git")
    assert len(list(packs.rglob("*.pack"))) == 3
    bench.using(lambda keeper: keeper.tidy(Undo()))
    assert len(list(packs.rglob("*.pack"))) == 2
    assert (bench.rewind().failed, state(world)) == ({}, work)


def test_file_that_git_was_told_not_to_look_at_or_filters_is_copied(world, bench):
    world.git("init")
    for key in ("clean", "smudge"):
        world.git("config", f"filter.rot.{key}", "tr a-z n-za-m")
    world.commit(
        {".gitattributes": "*.rot filter=rot\n", "a.rot": "plain", "ignored.txt": "first", "touched.txt": "same"}
    )
    world.git("update-index", "--assume-unchanged", "ignored.txt")
    world.write("ignored.txt", "later")
    time.sleep(0.05)
    before = tree(world.project)
    with bench.call():
        for name in ("a.rot", "ignored.txt"):
            world.path(name).unlink()
        world.path("touched.txt").touch()
    assert sorted(bench.words()) == ["a.rot", "ignored.txt"]
    assert (bench.rewind().failed, tree(world.project)) == ({}, before)
