"""From shell text, or any other code in a call, to its effects. It joins the shell to the programs' tables."""

from collections.abc import Callable
from functools import cache
from typing import NamedTuple

from wardkeep import slashpath
from wardkeep.effects import files
from wardkeep.effects.env import AnalysisEnv
from wardkeep.effects.program_table import table_for
from wardkeep.effects.programs.options import Parsed
from wardkeep.effects.shell.analysis import Analysis
from wardkeep.effects.shell.command import Command, Readers
from wardkeep.effects.shell.state import DEFAULT_SEPARATORS, State, Value
from wardkeep.effects.shell.syntax import TooMuchError
from wardkeep.effects.shell.values import UNSIFTED, secret_variables, shown, unmarked
from wardkeep.model import Effect, Origin
from wardkeep.visible import shortened


@cache
def _readers() -> Readers:
    # These are half of the package, and a call that holds no code need not wait for them.
    from wardkeep.effects.programs.dispatch import follow_program
    from wardkeep.effects.shell.walk import follow_script

    return Readers(shell=follow_script, program=follow_program)


def watched(command: Command, watch: Callable[[Command], None]) -> Command:
    """The same command. `watch` sees each program that it starts, before that is followed."""

    def watch_and_follow(program: Command) -> str:
        watch(program)
        return command.readers.program(program)

    return command.but(readers=command.readers._replace(program=watch_and_follow))


class Run(NamedTuple):
    """One program that a line would start."""

    name: str
    argv: tuple[str, ...] = ()
    cwd: str = ""
    subcommands_first: tuple[str, ...] = ()
    """Its arguments, without the options that stand before a subcommand."""
    operands: tuple[str, ...] = ()
    assignments: tuple[str, ...] = ()
    """The variables that the line has set by then, as NAME=value."""


def runs_of(env: AnalysisEnv, origin: Origin, cwd: str, line: str) -> list[Run]:
    """On this machine, in order. Code that cannot be read counts as a program of its own."""
    runs = []

    def note(command: Command) -> None:
        if command.state.site.kind == "here":
            runs.append(_run(command))

    text = unmarked(line)
    effects = effects_of(env, origin, cwd, text, lambda command: watched(command, note).shell(text))
    if any(effect.traits & {"opaque", "unread"} for effect in effects):
        runs.append(Run("unread code", ("unread code",), cwd))
    return runs


def _run(command: Command) -> Run:
    words = operands = command.argv[1:]
    cwd = command.state.cwd
    if program := table_for(command.name, command.analysis.env.programs):
        parsed = Parsed(program, words)
        operands = tuple(parsed.operands)
        if parsed.subcommands:
            words = (*parsed.subcommands, *parsed.words)
        for folder in parsed.with_role("dir"):
            cwd = command.analysis.env.absolute(folder, cwd)
    changed = filter(command.has_changed, command.state.variables)
    assignments = (f"{name}={command.state.text(name)}" for name in changed)
    return Run(
        shown(command.name),
        tuple(map(shown, command.argv)),
        shown(cwd),
        tuple(map(shown, words)),
        tuple(map(shown, operands)),
        tuple(map(shown, assignments)),
    )


def effects_of(env: AnalysisEnv, origin: Origin, cwd: str, text: str, follow: Callable[[Command], str]) -> list[Effect]:
    """Give `follow` a blank command in a fresh shell, and collect what it puts down. `text` names it, if need be."""
    analysis = Analysis(env, origin.env, text)
    variables: dict[str, Value] = {
        "TMPDIR": "/tmp",
        **origin.env,
        "HOME": env.places.home,
        "IFS": DEFAULT_SEPARATORS,
        "@": (),
        "0": "sh",
    }
    command = Command(analysis, _readers(), State(cwd, variables), ("sh",), label=shortened(text, 200))
    try:
        _show(command, follow(command))
    except TooMuchError as error:
        # What was found before the limit still counts, so a refusal among it stands.
        return [*analysis.effects, command.unread(str(error))]
    except RecursionError:
        return [*analysis.effects, command.unread("too many levels of nesting")]
    return list(analysis.effects) or [Effect("process.run", command.label, command=command.label)]


def _show(command: Command, output: str) -> None:
    """Output that nothing captured goes to the model, with whatever secrets flowed into it."""
    analysis = command.analysis
    for source in analysis.secret_paths(output):
        if slashpath.isabs(source):
            readers = (one.command for one in analysis.effects if one.path and one.target == slashpath.normpath(source))
            command.but(label=next(readers, source)).add(files.reading(analysis.env, source))
        else:  # A secret that a program prints has that command in place of a path.
            command.but(label=source).add(Effect("secret.read", f"the output of {source}"))
    if UNSIFTED in output:
        command.add(Effect("secret.read", "the whole environment"))
    for name in secret_variables(output):
        command.but(label=f"printenv {name}").add(Effect("secret.read", f"${name}"))
