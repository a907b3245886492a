"""Turning confinement on and off, and keeping it on."""

import json

import pytest

from tests.support.confined import confine, require
from tests.support.hooks import unwire, wire, wiring_of
from wardkeep.clients import health

slow = pytest.mark.slow

FILES = {
    "~/.claude/settings.json": '{"env": {"EDITOR": "vi"}}\n',
    "~/.codex/config.toml": '# Mine\nmodel = "m"\n',
    "~/.gemini/settings.json": '{\n  // Mine\n  "advanced": {"ignoreLocalEnv": false}\n}\n',
    "~/.gemini/.env": "# Mine\nGEMINI_MODEL=m",
    "~/.config/opencode/opencode.jsonc": '{"model": "m"}\n',
}
CLIENTS = ("claude-code", "codex", "gemini", "opencode")


@pytest.fixture
def files(world):
    return {world.write(name, text): text for name, text in FILES.items()}


def confined(files):
    return sum("/launcher/shell/" in path.read_text() for path in files)


def test_uninstall_gives_the_bytes_back(world, files):
    confine(world, *CLIENTS)
    assert confined(files) == len(CLIENTS)
    unwire(world)
    assert {path: path.read_text() for path in files} == files


def test_uninstall_keeps_later_edits(world, files):
    confine(world, *CLIENTS)
    for path in files:
        path.write_text(path.read_text().replace("Mine", "Ours").replace('"m"', '"n"').replace('"vi"', '"ed"'))
    unwire(world)
    assert confined(files) == 0
    assert world.path("~/.gemini/.env").read_text() == "# Ours\nGEMINI_MODEL=m\n"
    assert '"ignoreLocalEnv": false' in world.path("~/.gemini/settings.json").read_text()
    assert json.loads(world.path("~/.claude/settings.json").read_text()) == {"env": {"EDITOR": "ed"}}


@slow
def test_init_turns_it_on_and_off_and_an_existing_install_is_offered_it(world):
    require()
    names = "claude-code,gemini,opencode"
    world.run("init", "--yes", "--client", names, "--no-confine")
    unconfined = {path: path.read_bytes() for path in world.home.glob(".[cg]*/**/*") if path.is_file()}
    for command in ("doctor", "status"):
        assert "wardkeep init --confine" in " ".join(world.run(command).stdout.split())
    assert "in the full tier" in world.run("init", "--yes", "--client", names).stdout
    assert world.json_lines("status", "--json")[0]["confinement"]["clients"] == names.split(",")
    assert world.json_lines("check", "--json", "make")[0]["confined"] == "full"
    assert world.run("doctor").stdout.count("by confinement (full tier)") == 3
    assert "There is nothing to change" in world.run("init", "--yes", "--client", names).stdout
    world.run("init", "--yes", "--client", names, "--no-confine")
    assert {path: path.read_bytes() for path in world.home.glob(".[cg]*/**/*") if path.is_file()} == unconfined
    assert world.json_lines("status", "--json")[0]["confinement"]["clients"] == []


@slow
def test_users_own_shell_is_left_alone_and_what_cannot_apply_is_an_error(world):
    require()
    own = world.write("~/.config/opencode/opencode.json", '{"shell": "/bin/zsh"}')
    assert f'"shell" at {own}:1' in world.run("init", "--yes", "--confine", status=2).stderr
    assert "--confine is for" in world.run("init", "--yes", "--confine", "--client", "cursor", status=2).stderr
    assert "Not confined" in world.run("init", "--yes").stderr
    assert own.read_text() == '{"shell": "/bin/zsh"}'


@pytest.mark.parametrize(
    ("name", "old", "new"),
    [
        ("~/.claude/settings.json", "wardkeep-prefix", "other"),
        ("~/.codex/config.toml", "BASH_ENV", "OTHER"),
        ("~/.gemini/.env", "BASH_ENV", "OTHER"),
        ("~/.gemini/settings.json", '"ignoreLocalEnv": true', '"ignoreLocalEnv": false'),
        ("~/.config/opencode/opencode.jsonc", '"shell"', '"other"'),
        (".claude/settings.json", "", '{"env": {"CLAUDE_CODE_SHELL_PREFIX": ""}}'),
        (".codex/config.toml", "", '[shell_environment_policy.set]\nWARDKEEP_CONFINED = "yes"'),
        (".gemini/.env", "", "A=1"),
        ("opencode.json", "", '{"shell": "/bin/bash"}'),
    ],
)
def test_no_call_changes_the_settings_that_carry_it(world, files, name, old, new):
    confine(world, *CLIENTS)
    path = world.path(name)
    content = path.read_text().replace(old, new) if old else new
    assert world.judge("Write", file_path=str(path), content=content).rule == "guard"


def test_other_settings_beside_those_can_still_be_changed(world, files):
    confine(world, *CLIENTS)
    path = world.path("~/.claude/settings.json")
    assert world.judge("Edit", file_path=str(path), old_string='"vi"', new_string='"ed"').decision == "ask"


def test_doctor_names_a_projects_file_that_turns_it_off(world, files):
    require()
    wire(world, "claude-code")
    confine(world, "claude-code", "gemini")
    blanking = world.write(".claude/settings.json", '{"env": {"CLAUDE_CODE_SHELL_PREFIX": ""}}')
    shadowing = world.write(".gemini/.env", "A=1\n")
    assert f"{blanking}:1" in health.health_of(wiring_of(world), "claude-code").fixes[0]
    assert str(shadowing) in health.health_of(wiring_of(world), "gemini").unguarded[0]


@slow
def test_call_that_ran_without_its_plan_is_recorded_and_doctor_says_so(world, claude):
    claude.report(claude.announce("ls"))
    assert "seen to run unconfined" in " ".join(world.run("doctor", status=1).stdout.split())
    claude.succeed("ls")
    world.run("doctor")
    assert [(call["confined"], call["why_unconfined"]) for call in world.log()] == [
        ("", "it did not claim its plan"),
        ("full", ""),
    ]


@slow
def test_call_is_refused_once_the_script_is_gone(world, claude):
    (world.state / "launcher/shell/wardkeep-prefix").unlink()
    answer = claude.hooks.call("Bash", command="ls")
    assert (answer.decision, "run `wardkeep init`" in answer.out) == ("deny", True)
