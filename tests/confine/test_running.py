"""A confined command behaves as it would have, through a client's shell and through `wardkeep run`."""

import os
import signal
import subprocess
import sys

import pytest

from tests.support.confined import AS_USER, ConfinedClient, program, require
from tests.support.terminal import CTRL_C, Terminal
from tests.support.world import eventually, is_alive

slow = pytest.mark.slow


def test_run_judges_confines_and_records_one_command(world):
    require()
    world.commit({"README.md": ""})
    done = world.run("run", "--", "sh", "-c", "cat > made; echo out; echo err >&2; exit 7", stdin="in", status=7)
    assert (done.stdout, done.stderr, world.path("made").read_text()) == ("out\n", "err\n", "in")
    held = world.run("run", "--", *program(world, "open(home / 'Documents/thesis.txt', 'w')").split(), status=1)
    assert f"refused a write to {world.outside}" in held.stderr
    assert "Wardkeep refused" in world.run("run", "--", "touch", ".wardkeep.yaml", status=126).stderr
    assert "no such program" in world.run("run", "--", "absent-program", status=127).stderr
    log = world.log()
    assert [(call["door"], call["confined"], call["outcome"]) for call in log] == [
        ("run", "full", "error"),
        ("run", "full", "error"),
        ("run", "", ""),
    ]
    assert [change["path"] for change in log[0]["changes"]["listed"]] == [str(world.path("made"))]


def test_an_agents_run_is_judged_as_the_command_in_it(world):
    assert world.shell("wardkeep run -- make test").decision == "allow"
    assert world.shell("wardkeep run -- rm -rf ~/Documents").decision == "ask"
    assert world.shell("wardkeep run -- wardkeep snooze").rule == "guard"


@slow
def test_run_waits_for_a_yes_streams_and_leaves_a_background_process_its_output(world, person):
    require()
    line = "echo first; read go; echo more >> ~/Documents/thesis.txt; (read go <&3; echo late) &"
    process = world.start("run", "--", "sh", "-c", f"exec 3<&0; {line}", text=True, bufsize=1)
    person.answer("once")
    assert process.stdout.readline() == "first\n"
    process.stdin.write("go\n")
    assert process.wait() == 0
    process.stdin.write("go\n")
    assert process.stdout.read() == "late\n"
    assert world.outside.read_text() == "the only copymore\n"


@slow
@pytest.mark.parametrize("tier", ["full", "landlock"])
def test_terminal_program_keeps_its_terminal_and_survives_ctrl_c(world, tier):
    require(tier)
    world.policy(f"confine: {{tier: {tier}}}")
    terminal = Terminal(world, "run", "--", sys.executable, "-q", "-I")
    terminal.until(">>>")
    terminal.type("import os, time; print(os.isatty(1), bool(os.openpty()), 'as' + 'leep'); time.sleep(60)\n")
    assert "True True" in terminal.until("asleep")
    terminal.type(CTRL_C)
    terminal.until("KeyboardInterrupt")
    terminal.type("raise SystemExit(5)\n")
    assert terminal.ending()[0] == 5

    terminal = Terminal(world, "run", "--", "sh", "-c", "echo started; exec sleep 60")
    terminal.until("started")
    terminal.type(CTRL_C)
    assert terminal.ending()[0] in (-signal.SIGINT, 128 + signal.SIGINT)


@slow
def test_signals_pipes_and_the_environment_are_as_they_would_be(world, claude):
    assert claude.succeed("yes | head -1; echo ${PIPESTATUS[0]}") == "y\n141\n"
    del world.env["LANG"]
    assert claude.succeed("echo ${LC_CTYPE-unset}") == "unset\n"
    process = claude.start("trap 'echo ending; exit 3' TERM; echo started; while :; do sleep 0.05; done")
    assert process.stdout.readline() == "started\n"
    process.terminate()
    assert (process.communicate()[0], process.returncode) == ("ending\n", 3)


@slow
@pytest.mark.cold
@pytest.mark.parametrize("parent", [(), AS_USER], ids=["as-is", "as-user"])
def test_background_server_is_used_and_ended_by_later_calls(world, parent):
    world.commit({"page": "served"})
    claude = ConfinedClient(world, parent=parent)
    claude.succeed(f"{sys.executable} -um http.server -b 127.0.0.1 0 > $TMPDIR/log 2>&1 & echo $! > $TMPDIR/pid")
    port = eventually(lambda: (claude.temp / "log").read_text().partition(" port ")[2]).split()[0]
    pid = int((claude.temp / "pid").read_text())
    try:
        fetch = f"import urllib.request; print(urllib.request.urlopen('http://127.0.0.1:{port}/page').read())"
        assert "served" in claude.succeed(program(world, fetch))
        claude.succeed("kill $(cat $TMPDIR/pid)")
        eventually(lambda: not is_alive(pid))
    finally:
        if is_alive(pid):
            os.kill(pid, signal.SIGKILL)


@slow
def test_nothing_is_planted_in_the_project_even_by_a_kill(world, claude):
    world.path(".claude").symlink_to(world.write("~/dotfiles/claude/settings.json", "{}").parent)
    world.path(".mcp.json").symlink_to("nowhere")
    status = "git status --porcelain --ignored; ls -A"
    outside = subprocess.check_output(status, shell=True, cwd=world.project, env=world.env, text=True)
    assert claude.succeed(status) == outside
    process = claude.start("echo started; sleep 60", start_new_session=True)
    process.stdout.readline()
    os.killpg(process.pid, signal.SIGKILL)
    assert subprocess.check_output(status, shell=True, cwd=world.project, env=world.env, text=True) == outside


@slow
def test_three_hundred_worktrees_work(world, claude):
    for number in range(300):
        world.git("worktree", "add", "--detach", str(world.home / f"trees/{number}"))
    claude.succeed("cd ~/trees/299 && touch new && git add new && git commit -qm New")


@slow
def test_command_that_needs_more_than_a_plan_runs_unconfined_and_says_so(world, claude):
    # It stands for the real program, which would need a password.
    world.write("~/bin/sudo", '#!/bin/sh\nexec "$@"\n').chmod(0o755)
    world.env["PATH"] = f"{world.home}/bin:{world.env['PATH']}"
    assert claude.run("sudo printenv WARDKEEP_CONFINED", answer="yes").output == "no\n"
    world.policy("profile: observe")
    assert claude.succeed("printenv WARDKEEP_CONFINED") == "no\n"
    assert [(call["confined"], call["why_unconfined"]) for call in world.log()] == [
        ("", "it needs an administrator's rights"),
        ("", "the profile is observe"),
    ]


@slow
@pytest.mark.cold
def test_where_bubblewrap_is_forbidden_landlock_holds_or_the_call_is_refused(world):
    require("landlock")
    world.commit({"README.md": ""})
    forbidding = (require().program, "--unshare-user", "--uid", "1000", "--disable-userns", "--dev-bind", "/", "/")
    claude = ConfinedClient(world, policy="version: 1")

    def wardkeep(*arguments):
        process = world.start(*arguments, parent=forbidding, text=True)
        return " ".join("".join(process.communicate()).split()), process.returncode

    assert wardkeep("run", "--", "printenv", "WARDKEEP_CONFINED") == ("landlock", 0)
    assert "bubblewrap cannot start" in wardkeep("status")[0]
    world.policy("confine: {tier: full}")
    ran = claude.run("touch made")
    assert (ran.status, world.path("made").exists()) == (126, False)
    assert "cannot be confined: bubblewrap cannot start" in ran.output
    assert "--no-confine" in ran.output
    assert [call["confined"] for call in world.log()] == ["landlock", ""]
