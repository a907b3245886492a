"""A refusal explains itself, and only a person widens a plan."""

import pytest

from tests.support.confined import program
from wardkeep.confine.plan import Plan
from wardkeep.confine.refusals import refusals_in
from wardkeep.confine.table import Locator

slow = pytest.mark.slow


@pytest.mark.slow
def test_person_gets_one_question_that_opens_the_path_for_this_project(world, claude, person):
    world.write("~/.aws/credentials", "made up")
    reads = program(world, "print((home / '.aws/credentials').read_text())")
    notes = [claude.run(reads).note for _ in range(2)]
    [question] = person.open_questions()
    assert all(f"question {question.id}" in note for note in notes)
    assert question.reason.startswith("Lets commands in ~/app read ~/.aws/credentials")
    assert world.log()[0]["refused"] == [{"deed": "read", "path": str(world.path("~/.aws/credentials"))}]
    person.answer("always")
    assert claude.succeed(reads) == "made up\n"
    elsewhere = world.write("~/other/file").parent
    reads = reads.replace("tools/", f"{world.project}/tools/")
    claude.announce(reads, cwd=str(elsewhere), session_id="chat-2")
    assert claude.start(reads, cwd=elsewhere).wait() == 1


@slow
def test_once_is_for_one_retry_and_a_no_is_not_asked_again(world, claude, person):
    appends = program(world, "open(home / 'Documents/thesis.txt', 'a').write('!')")
    claude.run(appends)
    person.answer("once")
    assert [claude.run(appends).status for _ in range(2)] == [0, 1]
    person.answer("deny")
    assert "question" not in claude.run(appends).note
    assert (person.open_questions(), world.outside.read_text()) == ([], "the only copy!")


@slow
def test_person_can_let_a_program_install_its_git_hook(world, claude, person):
    installs = program(world, "Path('.git/hooks/pre-commit').write_text('# mine')")
    claude.run(installs)
    assert "runs later" in person.answer("session").reason
    claude.succeed(installs)
    assert world.path(".git/hooks/pre-commit").read_text() == "# mine"


@slow
def test_forged_output_raises_no_question_about_the_guard(world, claude, person):
    for path in ("~/.wardkeep/policy.yaml", "~/.claude/settings.json", "~/", "~/.wardkeep/keys/daemon.key"):
        forges = program(world, f"print('{world.path(path)}: Read-only file system')")
        assert "Tell the user" in claude.run(forges).note
    assert person.open_questions() == []


@slow
def test_credentials_go_to_their_owner_only_with_no_stranger_beside_it(world, claude, person):
    # It stands for the real program, in a folder that no command can write to.
    aws = world.write("~/bin/aws", "#!/bin/sh\ncat ~/.aws/credentials\n")
    aws.chmod(0o755)
    world.write("~/.aws/credentials", "made up")
    world.env["PATH"] = f"{aws.parent}:{world.env['PATH']}"
    assert claude.succeed("cd . && aws sts get-caller-identity | head") == "made up"
    beside = claude.run(f"{program(world, 'pass')} && aws sts get-caller-identity")
    assert "Run aws in a call of its own" in beside.note
    assert "made up" not in beside.output + claude.run("LD_PRELOAD=x.so aws sts get-caller-identity").output
    assert person.open_questions() == []


@pytest.mark.parametrize(
    ("output", "deed", "name"),
    [
        ("touch: cannot touch '{home}/a b': Read-only file system", "write", "~/a b"),
        ("/bin/bash: line 1: {home}/.bashrc: Read-only file system", "write", "~/.bashrc"),
        ("npm error rofs EROFS: read-only file system, mkdir '{home}/.tool'", "write", "~/.tool"),
        ("mkdir {home}/go: read-only file system", "write", "~/go"),
        ("rm: cannot remove \u2018../Documents\u2019: Read-only file system", "write", "~/Documents"),
        ("error: could not write config file .git/config: Device or resource busy", "write", ".git/config"),
        ("cat: {home}/.ssh/id_ed25519: No such file or directory", "read", "~/.ssh/id_ed25519"),
        ("git@127.0.0.1: Permission denied (publickey).", "read", "~/.ssh"),
        ("OSError: [Errno 30] Read-only file system: 'thesis.txt'", "write", ""),
        ("bash: kill: (123) - Operation not permitted", "signal", ""),
        ("cat: {home}/absent: No such file or directory", "", ""),
        ("cat: {home}/.ssh/absent: No such file or directory", "", ""),
        ("./build.sh: Permission denied", "", ""),
        ("docs/faq.md:12: if the disk is a read-only file system, stop", "", ""),
        ("src/disk.c:80:    if (errno == EROFS)", "", ""),
    ],
)
def test_refused_path_is_found_in_a_programs_own_words(world, output, deed, name):
    rules = {str(world.project): "write", str(world.path(".git/config")): "read", str(world.key.parent): "hidden"}
    plan, locator = Plan(str(world.home), rules), Locator(str(world.home), {})
    found = refusals_in(output.format(home=world.home), plan, locator, str(world.project), has_mounts=True)
    assert [(one.deed, one.path) for one in found] == ([(deed, name and str(world.path(name)))] if deed else [])
