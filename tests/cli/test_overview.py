"""The first things that a person sees: `wardkeep` alone, and `wardkeep --help`."""

import pkgutil
import re

from typer.testing import CliRunner

from tests.support.commands import parse
from tests.support.hooks import wire
from wardkeep.cli import commands
from wardkeep.cli.app import app
from wardkeep.cli.groups import FOR_MACHINES, GROUPS


def next_steps(output):
    """Each is checked to be a command that Wardkeep takes."""
    lines = re.findall(r"(?m)^  wardkeep (.+?)  ", output)
    for line in lines:
        parse(line.split(" ", 1))
    return lines


def test_every_command_is_in_one_group_and_the_help_hides_those_for_machines():
    grouped = [name for group in GROUPS for name in group.commands.split()]
    existing = [module.name for module in pkgutil.iter_modules(commands.__path__)]
    assert sorted([*grouped, *FOR_MACHINES]) == sorted(existing), "add it to src/wardkeep/cli/groups.py"
    shown = CliRunner().invoke(app, ["--help"], prog_name="wardkeep").stdout
    assert re.findall(r"(?m)^  ([a-z]+)  ", shown) == grouped


def test_wardkeep_alone_leads_from_init_to_whatever_waits(world, gate):
    world.write("~/.claude/settings.json", "{}")
    first = world.run().stdout
    assert "No client is guarded" in first and next_steps(first)[0] == "init"

    wire(world, "claude-code")
    world.write("~/.cursor/mcp.json", "{}")
    world.policy("approval: {timeout: 0s}")
    gate.shell("npm publish")
    later = world.run().stdout
    assert "Claude Code" in later and next_steps(later) == ["approvals", "doctor", "report", "changes", "--help"]
    assert not (world.state / "daemon.lock").exists()


def test_wardkeep_alone_writes_nothing_and_names_a_bad_policy(world):
    world.run()
    assert not world.state.exists()
    world.policy("profle: strict")
    assert next_steps(world.run().stdout)[0] == "policy check"
