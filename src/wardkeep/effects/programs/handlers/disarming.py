"""Programs that could switch the guard off. `protection.commands` says whether they would."""

from wardkeep.effects.env import UNKNOWN
from wardkeep.effects.programs.options import Parsed
from wardkeep.effects.shell.command import Command
from wardkeep.protection import commands

_CHANGING_SETTINGS = (["mcp", "add"], ["mcp", "add-json"], ["mcp", "remove"], ["config", "set"])


def check_client(command: Command, parsed: Parsed) -> None:
    """A client's own command."""
    if commands.moves_settings(command.has_changed) or commands.runs_unguarded(command.name, parsed, command.content):
        command.change_guard()
    elif parsed.operands[:2] in _CHANGING_SETTINGS:
        command.emit("file.write", traits=["startup"])


def agent(command: Command, parsed: Parsed) -> str:
    """For a client that only the user's own table names."""
    check_client(command, parsed)
    return UNKNOWN


def kill(command: Command, parsed: Parsed) -> str:
    env = command.analysis.env
    daemon_pid = (env.machine.text_of(f"{env.places.protected.state}/daemon.lock") or "").strip()
    if commands.ends_daemon(command.argv, daemon_pid):
        command.change_guard()
    elif command.name == "kill" and len(command.argv) > 2 and command.argv[-1] in ("-1", "1"):
        command.emit("system.change")
    elif parsed.has("-u", "-U", "--user") and not parsed.operands:
        command.emit("system.change")  # All of a user's processes.
    return UNKNOWN


def uninstall(command: Command, parsed: Parsed) -> str:
    """A package manager's command that removes or replaces packages."""
    if commands.names_our_package(parsed.operands):
        command.change_guard()
    return UNKNOWN


def undo(command: Command, parsed: Parsed) -> str:
    if commands.undo_restores(command.argv[1:]):
        command.change_guard()
    return UNKNOWN


def scan(command: Command, parsed: Parsed) -> str:
    """A scan fetches the address that it is given, which could carry a secret out like any other."""
    for target in (*parsed.operands, *parsed.values("--against")):
        if "://" in target or target.startswith(("npm:", "pypi:", "git@")):
            command.request(target)
    return UNKNOWN


HANDLERS = {handler.__name__: handler for handler in (agent, kill, scan, uninstall, undo)}
