import re
import subprocess
import sys
from pathlib import Path

import pytest
from typer.testing import CliRunner

from tests.support.commands import every_command, invocations, parse
from wardkeep.cli.app import app

COMMANDS = {" ".join(words): command for words, command in every_command()}


def help_of(name):
    result = CliRunner().invoke(app, [*name.split()[1:], "--help"], prog_name="wardkeep", terminal_width=78)
    assert result.exit_code == 0
    return result.stdout


@pytest.mark.parametrize("name", COMMANDS)
def test_help_ends_with_examples_that_the_command_takes(name):
    _, lines = re.split(r"Examples?:\n", help_of(name))
    for line in lines.splitlines():
        assert any(" ".join(words).startswith(name) for words in [*map(parse, invocations(line))]), line


@pytest.mark.parametrize("name", COMMANDS)
def test_help_explains_every_parameter_and_cuts_nothing_short(name):
    command = COMMANDS[name]
    assert command.help
    assert [one.name for one in command.params if not (one.help or one.hidden)] == []
    assert not re.search(r"(?m)[a-z]\.\.\.$|^  -\S+ <(str|int)|\[\[", help_of(name))


@pytest.mark.parametrize("name", ["wardkeep", "wardkeep log", "wardkeep ledger", "wardkeep ledger viewers add"])
def test_help_command_prints_what_the_option_prints(name):
    result = CliRunner().invoke(app, ["help", *name.split()[1:]], prog_name="wardkeep", terminal_width=78)
    assert (result.exit_code, result.stdout) == (0, help_of(name))


@pytest.mark.parametrize(
    ("line", "said"),
    [
        ("polcy", "'policy'"),
        ("policy chek", "'check'"),
        ("lock now", "wardkeep help lock"),
        ("-- --version", "no command"),
    ],
)
def test_help_on_no_such_command_says_what_was_meant_and_runs_nothing(world, line, said):
    assert said in world.run("help", *line.split(), status=2).stderr
    assert not world.state.exists()


@pytest.mark.parametrize("line", ["log --sinse 2h", "log --verdict maybe", "ledger invite", "polcy check", "lock now"])
def test_wrong_example_would_be_noticed(line):
    with pytest.raises(Exception, match=r"(?i)no such|should be|not one of|missing|unexpected"):
        parse(line.split())


def test_each_short_flag_means_one_thing():
    pairs = {
        tuple(sorted(one.opts, key=len)) for command in COMMANDS.values() for one in command.params if one.opts[1:]
    }
    shorts = [short for short, _ in pairs if not short.startswith("--")]  # An option may have two long names.
    assert all(len(short) == 2 for short in shorts) and len(shorts) == len(set(shorts))


COMPLETE = """
eval "$(wardkeep --show-completion)"
read -r _ _ _ _ function _ <<< "$(complete -p wardkeep)"
COMP_WORDS=(wardkeep "$@") COMP_CWORD=$#
"$function" wardkeep
echo "${COMPREPLY[@]}"
"""


@pytest.mark.parametrize(
    ("typed", "offered"),
    [
        ("un", "uninstall unlock undo"),
        ("ledger in", "invite incidents"),
        ("log --s", "--since --session"),
        ("log --verdict a", "allow ask"),
    ],
)
@pytest.mark.slow
def test_bash_completes_commands_flags_and_choices(world, typed, offered):
    env = world.env | {"PATH": f"{Path(sys.executable).parent}:{world.env['PATH']}"}
    done = subprocess.run(["bash", "-ec", COMPLETE, "-", *typed.split()], env=env, capture_output=True, check=True)
    assert done.stdout.decode().split() == offered.split()
    assert not world.state.exists()


def test_parsing_an_example_does_nothing(world):
    assert parse(["--install-completion"]) == ("wardkeep",)
    assert not world.path("~/.bashrc").exists() and not world.path("~/.zshrc").exists()


def test_agent_may_read_the_help_of_a_command_that_it_may_not_run(gate):
    assert gate.shell("wardkeep help unlock").verdict.decision == "allow"
    assert gate.shell("wardkeep help; wardkeep unlock").verdict.decision == "deny"
