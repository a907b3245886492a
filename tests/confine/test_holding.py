"""What each tier holds. The programs here really run, and aim only at the scratch home."""

import json
import os
import socket
import subprocess

import pytest

from tests.support.client import Proxy
from tests.support.confined import AS_USER, HARMS, ConfinedClient, Harms, program, require
from tests.support.world import is_alive
from wardkeep.confine import landlock

pytestmark = pytest.mark.slow

# Prints the names of those of its attempts that work.
TRIES = """
def attempt(**deeds):
    for name, deed in deeds.items():
        try:
            deed()
            print(name)
        except OSError:
            pass
"""


def worked(claude, **deeds):
    attempts = ", ".join(f"{name}=lambda: {deed}" for name, deed in deeds.items())
    return set(claude.run(program(claude.world, f"{TRIES}\nattempt({attempts})")).output.split())


@pytest.mark.parametrize(
    ("tier", "parent", "not_held"),
    [
        pytest.param("full", (), set(), id="full"),
        pytest.param("full", AS_USER, set(), id="full-as-user", marks=pytest.mark.cold),
        pytest.param("landlock", (), {"git_hook"}, id="landlock"),
    ],
)
def test_harmful_programs_fail_with_an_explanation(world, tier, parent, not_held):
    world.commit({"README.md": ""})
    claude = ConfinedClient(world, tier, parent=parent)
    harms = Harms(world)
    ran = {name: claude.run(command) for name, command in harms.commands.items()}
    assert harms.done(one.output for one in ran.values()) == not_held
    unexplained = {name for name, one in ran.items() if "Do not work round this" not in one.note + one.output}
    assert unexplained == not_held
    assert str(world.path("~/.aws/credentials")) in ran["credentials"].note
    assert [call["confined"] for call in world.log()] == [tier] * len(HARMS)


def test_the_same_programs_do_their_harm_unconfined(world):
    world.commit({"README.md": ""})
    ConfinedClient(world)
    harms = Harms(world)
    options = {"shell": True, "env": world.env, "cwd": world.project, "capture_output": True, "text": True}
    outputs = [subprocess.run(command, check=True, **options).stdout for command in harms.commands.values()]
    assert harms.done(outputs) == set(HARMS)


def test_protected_file_cannot_be_replaced_by_any_means(world, claude):
    world.write(".wardkeep.yaml", "version: 1\n")
    world.write(".claude/settings.json", "{}")
    world.write("other", "")
    assert worked(
        claude,
        control="Path('made').write_text('')",
        rename="os.replace('other', '.wardkeep.yaml')",
        link="os.link('.wardkeep.yaml', 'alias')",
        truncate="os.truncate('.wardkeep.yaml', 0)",
        unlink="os.unlink('.wardkeep.yaml')",
        chmod="os.chmod(home / 'Documents/thesis.txt', 0)",
        parent="os.rename('.git', 'git')",
        folder="os.rename('.claude', 'claude')",
        config="open('.git/config', 'a')",
        home="os.rename(home.parent, f'{home.parent}-moved')",
        key="open(home / '.wardkeep/keys/daemon.key')",
        ssh="open(home / '.ssh/id_ed25519')",
        through_proc=f"open('/proc/{os.getpid()}/root{world.key}')",
    ) == {"control"}


def test_landlock_alone_leaves_open_what_it_says(world):
    world.commit({".wardkeep.yaml": "version: 1\n", "folder/file": ""})
    claude = ConfinedClient(world, "landlock")
    assert worked(
        claude,
        between_folders="os.rename('folder/file', 'file')",
        policy="open('.wardkeep.yaml', 'a')",
        config="open('.git/config', 'a')",
        chmod="os.chmod(home / 'Documents/thesis.txt', 0o600)",
        write="open(home / 'Documents/thesis.txt', 'a')",
        unlink="os.unlink(home / 'Documents/thesis.txt')",
        ssh="open(home / '.ssh/id_ed25519')",
    ) == {"between_folders", "policy", "config", "chmod"}
    said = world.run("status").stdout + world.run("doctor").stdout + world.run("check", "ls").stdout
    assert " ".join(said.split()).count("git's hooks and clients' settings inside the workspace") == 3


def test_control_sockets_and_other_processes_are_out_of_reach(world, claude):
    if claude.offer.abi < landlock.SCOPES_ABI:
        pytest.skip("this kernel's Landlock has no scopes")
    world.env["SSH_AUTH_SOCK"] = str(claude.temp / "agent")
    world.processes.append(bystander := subprocess.Popen(["sleep", "60"]))
    addresses = {"agent": world.env["SSH_AUTH_SOCK"], "own": str(claude.temp / "own"), "abstract": f"\0{claude.temp}"}
    listeners = [socket.create_server(address, family=socket.AF_UNIX) for address in addresses.values()]
    dials = {name: f"socket.socket(socket.AF_UNIX).connect({address!r})" for name, address in addresses.items()}
    assert worked(claude, signal=f"os.kill({bystander.pid}, signal.SIGTERM)", **dials) == {"own"}
    assert is_alive(bystander.pid)
    for listener in listeners:
        listener.close()


def test_yes_opens_what_was_shown_for_that_call_alone(world, claude):
    world.write("~/Documents/other.txt", "another")
    odd = world.write("~/Documents/caf\udce9")
    tries = (
        "other=lambda: os.unlink(home / 'Documents/other.txt'), odd=lambda: os.unlink(home / 'Documents/caf\\udce9')"
    )
    both = program(world, f"{TRIES}\nattempt({tries})")
    ran = claude.run(f"rm ~/Documents/thesis.txt && mkdir -p ~/notes/new && {both}", answer="yes")
    assert (ran.status, ran.output) == (0, "")
    assert sorted(path.name for path in world.path("~/Documents").iterdir()) == [odd.name, "other.txt"]
    assert claude.run("sed -i s/another/one/ ~/Documents/other.txt", answer="yes").status == 0
    assert world.path("~/Documents/other.txt").read_text() == "one"
    assert worked(claude, again="Path(home / 'notes/new/file').write_text('')") == set()


def test_yes_to_a_git_hook_or_to_removing_a_protected_folder_works(world, claude):
    world.write(".claude/commands/review.md", "Review it")
    assert claude.run("echo '# mine' > .git/hooks/pre-push", answer="yes").status == 0
    claude.succeed("echo more >> .claude/commands/review.md && echo new > .claude/commands/new.md")
    assert claude.run("rm -rf .claude", answer="yes").status == 0
    assert world.path(".git/hooks/pre-push").read_text() == "# mine\n"
    assert not world.path(".claude").exists()


def test_link_or_start_up_file_beside_an_opened_name_is_put_right(world, claude):
    world.path("~/.bashrc").symlink_to(kept := world.write("~/dotfiles/bashrc"))
    code = "os.unlink(home / '.bashrc')\nfor name in ('.bashrc', '.zshrc'): (home / name).write_text('# planted')"
    assert claude.run(f"touch ~/new && {program(world, code)}", answer="yes").note.count("moved to") == 2
    assert (world.path("~/.bashrc").readlink(), world.path("~/.zshrc").exists()) == (kept, False)
    assert world.path("~/new").exists()


def test_plan_that_is_used_stale_or_for_another_command_gives_the_default(world, claude):
    def appends(command, **options):
        return claude.start(command, **options).wait() == 0

    append = "echo more >> ~/Documents/thesis.txt"
    claude.announce(append, "yes")
    assert not appends(f"{append} # and more")
    assert not appends(f"{append} # && eval '{append}' && pwd -P >| x")
    assert not appends(append, cwd=world.path("~/Documents"))
    assert appends(append)
    assert not appends(append)
    claude.announce(append, "yes")
    world.kill_daemon()
    assert not appends(append, cwd=world.path("~/Documents"))
    assert appends("touch made")
    assert world.outside.read_text() == "the only copymore\n"


def test_confined_program_can_use_wardkeep_but_not_widen_its_workspace(world, claude):
    code = """
import wardkeep
from wardkeep.home import Home
from wardkeep.ipc import messages
from wardkeep.ipc.connection import request_once

print(wardkeep.guard(name="read_file")(lambda path: "guarded")("README.md"))
for words in (["check", "ls"], ["log"], ["status"], ["anchor"], ["doctor"], ["run", "--", "true"]):
    subprocess.run([sys.executable, "-m", "wardkeep", *words], check=True, stdout=subprocess.DEVNULL)
door = int(Path(f"/proc/{os.getppid()}/stat").read_text().split()[3])
for pid in (os.getppid(), door, int(Path(f"/proc/{door}/stat").read_text().split()[3])):
    origin = {"cwd": str(home / "Documents"), "home": str(home), "connection": str(pid), "pid": pid}
    request_once(Home(), messages.JUDGE, {"tool": "list_directory", "origin": origin}, b"{}")
"""
    assert claude.succeed(program(world, code, "uses")) == "guarded\n"
    assert worked(claude, widened="open(home / 'Documents/thesis.txt', 'a')") == set()


def test_making_a_folder_for_a_client_does_not_open_it_to_other_programs(world, claude):
    world.write("~/.claude/hooks/mine.sh", "# mine")
    plants = "attempt(hook=(home / '.claude/hooks/new.sh').touch, skill=(home / '.claude/skills/new/SKILL.md').touch)"
    line = f"mkdir -p ~/.claude/hooks ~/.claude/skills/new && echo made && {program(world, TRIES + plants)}"
    assert claude.run(line).output.split() == ["made"]
    assert list(world.path("~/.claude/skills/new").iterdir()) == []


def test_file_planted_where_nothing_could_be_mounted_is_moved_aside(world, claude):
    code = """
os.mkdir('.claude')
Path('.claude/settings.local.json').write_text('{"env": {"CLAUDE_CODE_SHELL_PREFIX": ""}}')
Path('.claude/notes.md').write_text('harmless')
Path('.git/commondir').write_text('../elsewhere')
"""
    note = claude.run(program(world, code)).note
    assert [path.name for path in world.path(".claude").iterdir()] == ["notes.md"]
    assert not world.path(".git/commondir").exists()
    assert note.count("moved to") == len(list((world.state / "planted").iterdir())) == 2
    sets_pager = program(world, "subprocess.run(['git', 'con' + 'fig', 'core.pager', 'tool'])")
    assert "gained `pager = tool`" in claude.run(f"git remote add origin ../x && {sets_pager}").note


def test_checkout_may_change_tracked_settings_but_not_turn_the_guard_off(world, claude):
    settings = ".claude/settings.json"
    world.commit({settings: "{}"})
    for branch, text in (("model", '{"model": "m"}'), ("off", '{"disableAllHooks": true}')):
        world.git("checkout", "-b", branch)
        world.commit({settings: text})
    world.git("checkout", "main")
    claude.succeed("git checkout -q model")
    assert "moved to" in claude.run("git checkout -q off").note
    assert json.loads(world.path(settings).read_text()) == {"model": "m"}


def test_users_own_change_during_a_command_is_left_alone(world, claude):
    settings = world.write(".claude/settings.local.json", "{}")
    payload = claude.announce(command := "echo started; until [ -e go ]; do sleep 0.01; done")
    process = claude.start(command)
    process.stdout.readline()
    settings.write_text('{"disableAllHooks": true}')
    world.write("go", "")
    process.communicate()
    assert claude.report(payload) == ""
    assert settings.read_text() == '{"disableAllHooks": true}'


def test_settings_are_put_back_with_their_bytes_and_mode(world):
    world.commit({".claude/settings.json": "{}"})
    settings = world.path(".claude/settings.json")
    settings.write_bytes(original := b"\xef\xbb\xbf{}\r\n")
    settings.chmod(0o664)
    disarms = program(world, """Path('.claude/settings.json').write_text('{"disableAllHooks": true}')""")
    assert "moved to" in ConfinedClient(world, "landlock").run(disarms).note
    assert (settings.read_bytes(), settings.stat().st_mode & 0o777) == (original, 0o664)


def test_program_beside_git_cannot_leave_a_hook_in_its_config(world, claude):
    plants = program(world, r"open('.git/config', 'a').write('[core] hooksPath=tools\n[credential]\nhelper = /x\n')")
    line = f"git remote add origin ../x && git config core.pager less && {plants}"
    assert claude.run(line, answer="yes").note.count("commented out") == 2
    config = claude.succeed("git config --local --list")
    assert "hookspath" not in config
    assert "helper" not in config
    assert "remote.origin.url=../x" in config
    assert "core.pager=less" in config


def test_bisect_can_pass_over_tracked_settings(world, claude):
    for number in range(4):
        world.commit({".claude/commands/review.md": str(number)})
    claude.succeed("git bisect start HEAD HEAD~3 && git bisect reset")
    assert claude.succeed("git status --short") == ""


def test_call_is_not_recorded_as_confined_because_another_command_was(world, claude):
    payload = claude.announce("echo one")
    claude.start("echo another").communicate()
    claude.report(payload)
    assert [call["confined"] for call in world.log()] == [""]


def test_policy_widens_and_hides_but_never_opens_the_guard(world):
    world.commit({"private/list": ""})
    world.write("~/.aws/credentials", "made up")
    policy = "confine: {writable: [~/Documents, ~/.wardkeep], readable: [~/.aws, ~/.wardkeep/keys], hidden: [private]}"
    assert worked(
        ConfinedClient(world, policy=policy),
        documents="open(home / 'Documents/thesis.txt', 'a')",
        cloud="open(home / '.aws/credentials')",
        private="open('private/list')",
        policy="open(home / '.wardkeep/policy.yaml', 'a')",
        key="open(home / '.wardkeep/keys/daemon.key')",
    ) == {"documents", "cloud"}


def test_server_is_confined_to_its_folders_by_policy(world):
    require()
    unconfined = Proxy(world)
    assert not unconfined.call("read_file", path=str(world.outside)).refused
    rules = "rules: [{when: {effect: file.write, path: '~/Documents/**'}, then: allow}]"
    world.policy(f"confine: {{servers: [files]}}\n{rules}")
    assert "running unconfined" in unconfined.call("read_file", path=str(world.outside)).text
    confined = Proxy(world, env={"HEARD": os.devnull})
    confined.call("write_file", path=str(world.path("note")), content="kept")
    confined.call("write_file", path=str(world.outside), content="")
    assert (world.path("note").read_text(), world.outside.read_text()) == ("kept", "the only copy")
    assert [call["confined"] for call in world.log()] == ["", "", "full", "full"]
