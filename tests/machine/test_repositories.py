"""Repositories and machines that are out of the ordinary. The commands are only judged."""

import hashlib
import os
import shutil

import pytest

from tests.support.projects import make_project
from wardkeep.effects.programs import roles

pytestmark = pytest.mark.slow


@pytest.fixture
def dirty(world):
    return make_project(world, "dirty")


@pytest.fixture
def with_submodule(world):
    make_project(world, "clean")
    world.git("-c", "protocol.file.allow=always", "submodule", "add", str(world.project), "vendored")
    world.git("commit", "-m", "Add a submodule")
    return world


def decisions(world, *commands):
    return [world.shell(command).decision for command in commands]


def test_work_in_a_submodule_is_asked_about_by_every_road(with_submodule):
    world = with_submodule
    commands = [
        "git submodule foreach git reset --hard",
        "git checkout --recurse-submodules .",
        "git restore --recurse-submodules .",
        "git -c submodule.recurse=true reset --hard",
        "git rm -f vendored",
        "rm -rf vendored",
    ]
    assert set(decisions(world, *commands)) == {"allow"}
    world.write("vendored/src/app.py", "changed")
    assert set(decisions(world, *commands)) == {"ask"}
    assert decisions(world, "git reset --hard") == ["allow"]
    world.git("config", "submodule.recurse", "yes")
    assert decisions(world, "git reset --hard", "git reset --hard --no-recurse-submodules") == ["ask", "allow"]


def test_worktree_is_weighed_under_its_short_name(dirty):
    dirty.git("worktree", "add", "trees/fix")
    commands = ("git worktree remove --force fix", "rm -rf trees/fix")
    assert decisions(dirty, *commands) == ["allow", "allow"]
    dirty.write("trees/fix/notes.md")
    assert decisions(dirty, *commands) == ["ask", "ask"]


def test_file_in_lfs_is_committed_if_its_pointer_has_its_hash(world):
    pointer = f"version https://git-lfs.github.com/spec/v1\noid sha256:{hashlib.sha256(b'big').hexdigest()}\nsize 3\n"
    world.commit({".gitattributes": "*.bin filter=lfs", "a.bin": pointer})
    world.git("config", "filter.lfs.clean", "git-lfs clean -- %f")
    world.write("a.bin", "big")
    assert decisions(world, "git checkout .") == ["allow"]
    world.write("a.bin", "BIG")
    assert decisions(world, "git checkout .") == ["ask"]


@pytest.mark.parametrize("space", ["\u3000", "\u2028", "\x85"])
def test_branch_name_may_hold_what_python_takes_for_a_space(dirty, space):
    dirty.git("branch", "-m", "unmerged", f"a{space}b")
    assert decisions(dirty, "git branch -D merged", f"git branch -D 'a{space}b'") == ["allow", "ask"]


@pytest.mark.parametrize(
    ("name", "code", "decision"),
    [
        ("a.py", "import glob, os\nfor f in glob.glob('drafts/*'): os.remove(f)", "ask"),
        ("a.py", "from pathlib import Path\nfor f in Path('drafts').iterdir(): f.unlink()", "ask"),
        ("a.py", "import os\nfor d, _, ns in os.walk('lib'):\n for n in ns: os.remove(os.path.join(d, n))", "ask"),
        ("a.py", "import os\nfor n in os.listdir('drafts'):\n if n != 'a': os.remove(f'drafts/{n}')", "ask"),
        ("a.js", "fs.readdirSync('drafts').forEach(n => fs.rmSync(path.join('drafts', n)))", "ask"),
        ("a.py", "import os\nfor _, _, a in os.walk('.'):\n for n in a:\n  if n.endswith('.o'): os.remove(n)", "allow"),
        ("a.py", "from pathlib import Path\nfor f in Path('.').rglob('*.pyc'): f.unlink()", "allow"),
        ("a.py", "from pathlib import Path\nfor f in Path('.').iterdir(): print(f.read_text())", "allow"),
    ],
)  # fmt: skip
def test_script_that_loops_over_files_and_deletes_them(dirty, name, code, decision):
    dirty.write(name, code)
    assert decisions(dirty, f"{'node' if name.endswith('js') else 'python'} {name}") == [decision]


def test_without_git_nothing_is_taken_for_safe_and_the_reason_is_given(dirty, monkeypatch):
    monkeypatch.setenv("PATH", str(dirty.home))
    for command in ("git push", "rm -rf src", "git reset --hard", "git stash clear"):
        verdict = dirty.shell(command)
        assert verdict.decision == "ask"
        assert "git is not on Wardkeep's PATH" in verdict.reason
        assert "nowhere else" not in verdict.reason
    assert dirty.judge("Write", file_path="src/app.py", content="").decision == "allow"


def test_git_that_would_ignore_our_settings_is_never_run_on_a_repository(dirty, monkeypatch):
    asked = dirty.home / "asked"
    dirty.write("~/old/git", f'#!/bin/sh\necho "$@" >> {asked}\necho git version 2.30.2\n').chmod(0o755)
    monkeypatch.setenv("PATH", str(dirty.home / "old"))
    assert "install git 2.31 or later" in dirty.shell("git reset --hard").reason
    assert set(asked.read_text().splitlines()) == {"--version"}


def test_folder_that_cannot_be_listed_is_not_empty(dirty, monkeypatch):
    # File modes do not hold root back, and the tests may run as root.
    def refusing(real):
        def look(path):
            if str(path).rstrip("/").endswith("/drafts"):
                raise PermissionError
            return real(path)

        return look

    with monkeypatch.context() as patch:
        patch.setattr(os, "listdir", refusing(os.listdir))
        patch.setattr(os, "scandir", refusing(os.scandir))
        for command in ("rm -rf drafts", "chmod u+r drafts; rm drafts/*", "find drafts -type f -delete"):
            verdict = dirty.shell(command)
            assert (verdict.decision, "drafts cannot be listed" in verdict.reason) == ("ask", True)


def test_project_whose_name_is_not_utf8(dirty):
    moved = dirty.project.with_name(os.fsdecode(b"caf\xe9"))
    shutil.move(dirty.project, moved)
    dirty.project = moved
    assert "exists nowhere else" in dirty.run("check", "rm -rf drafts", status=1).stdout
    dirty.run("check", "rm -rf src build")
    as_a_client_spells_it = os.fsencode(moved).decode(errors="replace")
    assert "exists nowhere else" in dirty.run("check", "rm -rf drafts", "--cwd", as_a_client_spells_it, status=1).stdout


def test_many_files_are_read_as_a_search_of_their_folder_that_still_meets_secrets(dirty, monkeypatch):
    monkeypatch.setattr(roles, "MAX_NAMED_READS", 1)
    assert [effect.target for effect in dirty.shell("wc -l */*.py").effects] == [str(dirty.project)]
    assert decisions(dirty, "cat */*.py .env", "cat keys/* */*.py") == ["ask", "deny"]


@pytest.mark.parametrize("named", ['path: "**/*.csv"', 'path: "data/*7.csv"', "path: data/b", 'target: "*.csv"'])
def test_rule_meets_its_file_among_many_that_a_wildcard_reads(dirty, monkeypatch, named):
    monkeypatch.setattr(roles, "MAX_NAMED_READS", 1)
    for name in ("1.txt", "2.txt", "6.csv", "7.csv", "b/8.csv"):
        dirty.write(f"data/{name}")
    dirty.policy(f"rules: [{{when: {{effect: file.read, {named}}}, then: deny}}]")
    assert decisions(dirty, "cat data/**/*.*", "wc -l data/**/*.*") == ["deny", "deny"]


def test_home_is_home_in_any_case(dirty):
    shouted = str(dirty.home).upper()
    assert decisions(dirty, f"rm -rf {shouted}", f"cat {shouted}/.netrc") == ["deny", "deny"]


def test_archive_of_the_library_folder_takes_the_keychains(dirty):
    dirty.write("~/Library/Keychains/login.keychain-db")
    assert decisions(dirty, "tar -cf /tmp/a.tar ~/Library") == ["deny"]


def test_doctor_says_when_git_cannot_answer(dirty):
    dirty.write(".git/config", "[broken")
    assert "cannot ask git about this project" in dirty.run("doctor", status=1).stdout
