"""The one mechanism that reads the programs' tables."""

import re
from collections.abc import Callable, Mapping

from wardkeep.effects.program_table import Output, Program, known_programs
from wardkeep.effects.programs import unknown
from wardkeep.effects.programs.handlers import HANDLERS
from wardkeep.effects.programs.handlers.databases import change_project_database
from wardkeep.effects.programs.handlers.interpreters import run_executable
from wardkeep.effects.programs.handlers.services import is_emulated
from wardkeep.effects.programs.options import Parsed
from wardkeep.effects.programs.roles import Flow, apply_roles, diverted
from wardkeep.effects.shell.analysis import Listing
from wardkeep.effects.shell.command import Command
from wardkeep.effects.shell.env_files import LOADED
from wardkeep.effects.shell.values import (
    ANY_NAME,
    ENVIRONMENT,
    FETCHED,
    SETUP,
    UNKNOWN,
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
_ALL_ARGUMENTS = re.compile(r"\$\{?[@*]|%\*|(?i:argv)")
_SCRIPT = re.compile(r"\.((ba|z)?sh|py|[cm]?[jt]s|rb|pl)$")


def follow_program(command: Command) -> str:
    """Put down what a program would do, and return its output. Every command leaves at least one effect."""
    output = _follow(command)
    if command.text not in command.analysis.commands:
        command.emit("process.run")
    return output


def table_for(name: str, own: Mapping[str, Program]) -> Program | None:
    if program := own.get(name) or known_programs().get(name):
        return program
    if _SCRIPT.search(name):
        return None
    # python3.12, mkfs.ext4 and Prisma@latest go by the name in front; macOS and Windows ignore case.
    names = (name.lower(), re.sub(r"(?<=.)(-?[\d.]+|[.@].*)$", "", name[:255].lower()))
    return next((table[name] for name in names for table in (own, known_programs()) if name in table), None)


def _follow(command: Command) -> str:
    if not is_known(command.name):
        command.opaque(command.argv[0])
        return derived(command.stdin)
    program = table_for(command.name, command.analysis.env.programs)
    output = run_executable(command) if "/" in command.argv[0] else None
    if not program or (output is not None and _is_namesake(command, program)):
        return unknown.follow(command, read=output is not None) + (output or "")
    parsed = Parsed(program, command.argv[1:])
    if parsed.subcommands and command.argv[1] != parsed.subcommands[0]:
        # So that a rule on `git push` also meets `git -C . push`.
        command.but(argv=(command.name, *parsed.subcommands, *parsed.words)).emit("process.run")
    for folder in parsed.with_role("dir"):
        command = command.within(folder)
    if parsed.is_dry or _only_explains(command, parsed):
        return UNKNOWN
    if parsed.program.handler in _FETCHING and not parsed.program.operands:
        unknown.note_urls(command)
    if parsed.program.handler:
        output = HANDLERS[parsed.program.handler](command, parsed)
        paths = [] if parsed.program.handler in _APPLYING_ROLES else parsed.with_role("write")
        return UNKNOWN if diverted(command, paths, output) else output
    flow = apply_roles(command, parsed)
    _do(command, parsed, flow)
    return flow.output if flow.output is not None else _OUTPUTS[parsed.program.output](command, parsed, flow)


def _is_namesake(command: Command, program: Program) -> bool:
    """A project's `bin/init` is not the system's. Its `bin/rails` does lead to the tool, and so may its `bin/psql`."""
    env, path = command.analysis.env, command.argv[0]
    in_project = env.places.region(env.machine.real_path(command.absolute(path))) == "workspace"
    hands_on = (program.operands or program.handler) and _ALL_ARGUMENTS.search(command.content(path) or "")
    return in_project and not (program.has_subcommands or hands_on or command.name in env.programs)


def _only_explains(command: Command, parsed: Parsed) -> bool:
    if command.argv[1:] in (("--help",), ("--version",)):
        return True
    # Not for every program: BSD's rm takes a late --help for a file, and yarn hands it to the script.
    own_options = parsed.subcommands and not parsed.program.wraps and parsed.program.handler != "package_script"
    return bool(own_options) and (parsed.words == ["-h"] or parsed.asks_for_help)


def _do(command: Command, parsed: Parsed, flow: Flow) -> None:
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
        sends = deed in ("message.send", "publish", "net.send") and carries_secret(
            command.stdin, flow.read, *command.argv
        )
        recipients = tuple(map(shown, flow.recipients))
        # With the recipients bound apart, "Always" can cover the next mail to the same people.
        target = " ".join((command.name, *parsed.subcommands)) if recipients else ""
        command.emit(deed, target, traits | {"secret"} if sends else traits, recipients=recipients)


def _filtered(command: Command, _: Parsed, flow: Flow) -> str:
    """Some of the lines that came in, so a listing stays one."""
    if listings_in(command.stdin) and UNKNOWN not in command.stdin and not flow.read:
        return command.stdin
    return passed_on(command.stdin, flow.read)


def _listing(command: Command, parsed: Parsed, flow: Flow) -> str:
    if not command.captured or not all(
        map(is_known, roots := [command.absolute(root) for root in flow.paths or ["."]])
    ):
        return UNKNOWN
    return "".join(f"{command.listing(Listing(root))}\n" for root in roots)


def _environment(command: Command, parsed: Parsed, _: Flow) -> str:
    if parsed.operands:
        values = ((command.state.text(name), names_secret(name)) for name in parsed.operands)
        return "\n".join(value or (command.secret_output() if secret else UNKNOWN) for value, secret in values)
    return UNKNOWN + ENVIRONMENT + taint(command.state.text(LOADED) or "")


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
    "environment": _environment,
}
