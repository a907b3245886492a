"""The one mechanism that reads the programs' tables."""

import re
from collections.abc import Callable

from wardkeep.effects.env import UNKNOWN
from wardkeep.effects.program_table import Output, Program, table_for
from wardkeep.effects.programs import unknown
from wardkeep.effects.programs.handlers import HANDLERS
from wardkeep.effects.programs.handlers.databases import change_project_database
from wardkeep.effects.programs.handlers.disarming import check_client
from wardkeep.effects.programs.handlers.interpreters import run_executable
from wardkeep.effects.programs.handlers.services import is_emulated
from wardkeep.effects.programs.options import Parsed
from wardkeep.effects.programs.roles import Flow, apply_roles, diverted, run_configured, run_hook
from wardkeep.effects.shell.analysis import Listing
from wardkeep.effects.shell.command import Command
from wardkeep.effects.shell.env_files import LOADED
from wardkeep.effects.shell.values import (
    ANY_NAME,
    ENVIRONMENT,
    FETCHED,
    SETUP,
    UNSIFTED,
    carries_secret,
    derived,
    is_known,
    listings_in,
    names_secret,
    passed_on,
    reworked,
    shown,
    taint,
)
from wardkeep.model import Trait

_FETCHING = ("", "uninstall", "git_create")
"""The handlers of installers and `git clone`, and none at all."""
_APPLYING_ROLES = ("download", "patch")
"""The handlers that apply all the roles by themselves."""
_ASKS_FOR_SETUP = re.compile(r"[a-z-]*(completions?|init|hook|env|activate|bash|zsh)")
_SECRET_SETTING = re.compile(
    r"(?i)secret|token|passw|credential|_auth|http-basic|(?<!public)(?<!public_)key$|connection_?string|dsn"
    r"|(database|db|redis|mongo(db)?|postgres)_?ur[li]"
)
_ALL_ARGUMENTS = re.compile(r"\$\{?[@*]|%\*|(?i:argv)")


def follow_program(command: Command) -> str:
    """Put down what a program would do, and return its output. Every command leaves at least one effect."""
    output = _follow(command)
    if output == UNKNOWN and _prints_setup(command):
        output += SETUP
    if command.text not in command.analysis.commands:
        command.emit("process.run")
    return output


def _follow(command: Command) -> str:
    if not is_known(command.name):
        command.opaque(command.argv[0])
        return derived(command.stdin)
    program = table_for(command.name, command.analysis.env.programs)
    output = run_executable(command) if "/" in command.argv[0] else None
    if not program or (output is not None and _is_namesake(command, program)):
        return unknown.follow(command, read=output is not None) + (output or "")
    parsed = Parsed(program, command.argv[1:])
    if program.is_client:
        check_client(command, Parsed(Program(program.values), command.argv[1:]))
    if parsed.subcommands and command.argv[1] != parsed.subcommands[0]:
        # So that a rule on `git push` also meets `git -C . push`.
        command.but(argv=(command.name, *parsed.subcommands, *parsed.words)).emit("process.run")
    for folder in parsed.with_role("dir"):
        command = command.within(folder)
    if parsed.is_dry or _only_explains(command, parsed):
        return UNKNOWN
    run_configured(command, parsed, program.hooks.split())
    if parsed.program.handler in _FETCHING and not parsed.program.operands:
        unknown.note_urls(command)
    if parsed.program.handler:
        return _handled(command, parsed)
    flow = apply_roles(command, parsed)
    _do(command, parsed, flow)
    return flow.output if flow.output is not None else _OUTPUTS[parsed.program.output](command, parsed, flow)


def _handled(command: Command, parsed: Parsed) -> str:
    """A handler reads the operands. What the table says beside it still holds."""
    program = parsed.program
    output = HANDLERS[program.handler](command, parsed)
    if program.does:
        _do(command, parsed, Flow(parsed.with_role("recipient")))
    if program.output == "secret":
        output += command.secret_output()
    if program.handler in _APPLYING_ROLES:
        return output
    for folder in parsed.with_role("clear"):
        command.clear(folder)
    for line in parsed.with_role("line"):
        output += run_hook(command, line)
    return UNKNOWN if diverted(command, parsed.with_role("write"), output) else output


def _prints_setup(command: Command) -> bool:
    """Whether an installed tool is asked for its own shell code, as in `eval "$(tool init zsh)"`."""
    if not command.captured or command.stdin:
        return False
    words = [word for word in command.argv[1:3] if _ASKS_FOR_SETUP.fullmatch(word[:40])]
    return any(command.analysis.env.machine.type_of(command.absolute(word)) != "file" for word in words)


def _is_namesake(command: Command, program: Program) -> bool:
    """A project's `bin/init` is not the system's. Its `bin/rails` does lead to the tool, and so may its `bin/psql`."""
    env, path = command.analysis.env, command.argv[0]
    in_project = env.places.region(command.real_path(path)) == "workspace"
    hands_on = (program.operands or program.handler) and _ALL_ARGUMENTS.search(command.content(path) or "")
    return in_project and not (program.has_subcommands or hands_on or command.name in env.programs)


def _only_explains(command: Command, parsed: Parsed) -> bool:
    if command.argv[1:] in (("--help",), ("--version",)):
        return True
    # Not for every program: BSD's rm takes a late --help for a file, and yarn hands it to the script.
    own_options = parsed.subcommands and not parsed.program.wraps and parsed.program.handler != "package_script"
    return bool(own_options) and (parsed.words == ["-h"] or parsed.asks_for_help)


def _do(command: Command, parsed: Parsed, flow: Flow) -> None:
    """Put down the effect that the table gives under `does`."""
    deed, traits = parsed.program.does, set[Trait](parsed.program.traits)
    if deed is None and not parsed.program.operands:
        unknown.check_paths(command)
        unknown.note_sql(command, parsed)
    if deed is None or deed == "nothing" or (not parsed.program.wraps and parsed.asks_for_help):
        return
    if deed == "guard":
        command.change_guard()
    elif deed in ("db.write", "db.destroy"):
        change_project_database(command, parsed, deed)
    elif is_emulated(command, parsed):
        command.send("localhost")
    else:
        sends = deed in ("message.send", "publish", "net.send")
        if sends and carries_secret(command.stdin, flow.read, *command.argv):
            traits.add("secret")
        recipients = tuple(map(shown, flow.recipients))
        # With the recipients bound apart, "Always" can cover the next mail to the same people.
        target = " ".join((command.name, *parsed.subcommands)) if recipients else ""
        command.emit(deed, target, traits, recipients=recipients)


def _filtered(command: Command, _: Parsed, flow: Flow) -> str:
    """Some of the lines that came in, so a listing stays one, and so does a name."""
    if command.stdin == ANY_NAME and not flow.read:
        return ANY_NAME
    if listings_in(command.stdin) and UNKNOWN not in command.stdin and not flow.read:
        return command.stdin
    return passed_on(command.stdin, flow.read)


def _listing(command: Command, _: Parsed, flow: Flow) -> str:
    if not command.captured:
        return UNKNOWN
    roots = [command.absolute(root) for root in flow.paths or ["."]]
    if not all(map(is_known, roots)):
        return UNKNOWN
    return "".join(f"{command.listing(Listing(root))}\n" for root in roots)


def _environment(command: Command) -> str:
    # A throwaway container holds only what it was given, and a project's script is not the agent's doing.
    is_shown_whole = command.state.site.kind != "throwaway" and not command.state.in_script
    marks = ENVIRONMENT + UNSIFTED if is_shown_whole else ENVIRONMENT
    return UNKNOWN + marks + taint(command.state.text(LOADED) or "")


def _variables(command: Command, parsed: Parsed, _: Flow) -> str:
    if not parsed.operands:
        return _environment(command)
    return "\n".join(_variable(command, name) for name in parsed.operands)


def _variable(command: Command, name: str) -> str:
    if value := command.state.text(name):
        return value
    return command.secret_output() if names_secret(name) else UNKNOWN


def _field(command: Command, _: Parsed, flow: Flow) -> str:
    """The part of some settings that holds their environment."""
    output = reworked(derived(command.stdin, flow.read))
    return output + UNSIFTED if ENVIRONMENT in output else output


def _named(command: Command, parsed: Parsed, _: Flow) -> str:
    """The value of the setting that it is given, which is a secret if its name says so."""
    if not parsed.operands:
        return UNKNOWN + ENVIRONMENT
    return command.secret_output() if _SECRET_SETTING.search(parsed.operands[0]) else UNKNOWN


_OUTPUTS: dict[Output, Callable[[Command, Parsed, Flow], str]] = {
    "derived": lambda command, _, flow: reworked(derived(command.stdin, flow.read)),
    "text": lambda command, _, flow: reworked(passed_on(command.stdin, flow.read)),
    "none": lambda *_: "",
    "quiet": lambda *_: UNKNOWN,
    "name": lambda *_: ANY_NAME,
    "setup": lambda *_: UNKNOWN + SETUP,
    "fetched": lambda command, _, flow: reworked(derived(command.stdin, flow.read, FETCHED)),
    "secret": lambda command, *_: command.secret_output(),
    "filter": _filtered,
    "listing": _listing,
    "named": _named,
    "settings": lambda *_: UNKNOWN + ENVIRONMENT,
    "environment": lambda command, *_: _environment(command),
    "variables": _variables,
    "field": _field,
}
