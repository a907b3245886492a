"""From shell text, or any other code in a call, to its effects. It joins the shell to the programs' tables."""

from collections.abc import Callable

from wardkeep import slashpath
from wardkeep.effects import files
from wardkeep.effects.env import AnalysisEnv
from wardkeep.effects.programs.dispatch import follow_program
from wardkeep.effects.shell.analysis import Analysis
from wardkeep.effects.shell.command import Command, Readers
from wardkeep.effects.shell.state import DEFAULT_SEPARATORS, State, Value
from wardkeep.effects.shell.syntax import TooMuchError
from wardkeep.effects.shell.values import secret_variables
from wardkeep.effects.shell.walk import follow_script
from wardkeep.model import Effect, Origin
from wardkeep.visible import shortened

_READERS = Readers(shell=follow_script, program=follow_program)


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
    command = Command(analysis, _READERS, State(cwd, variables), ("sh",), label=shortened(text, 200))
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
    for name in secret_variables(output):
        command.but(label=f"printenv {name}").add(Effect("secret.read", f"${name}"))
