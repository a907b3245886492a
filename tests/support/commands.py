"""The command line as data: every command, and lines of shell text taken apart. Nothing here runs anything."""

import contextlib
import io
import itertools
import shlex
from unittest.mock import MagicMock

import typer
from typer.main import get_command

from wardkeep.cli.app import _with_home_first, app

_OPERATORS = {"|", "&&", "&", ";", "<", ">", ">>"}


def root():
    return get_command(app)


def children(command):
    names = command.list_commands(None) if hasattr(command, "list_commands") else ()
    return {name: command.get_command(None, name) for name in names}


def every_command(words=("wardkeep",), command=None):
    """Pairs of a command's words and the command, with groups included."""
    yield words, (command := command or root())
    for name, child in children(command).items():
        yield from every_command((*words, name), child)


def flags(command):
    return [name for one in command.params for name in (*one.opts, *one.secondary_opts) if name.startswith("-")]


def choices_of(parameter):
    return [item.value for item in parameter.shell_complete(MagicMock(token_normalize_func=None), "")]


def pieces(line):
    """Pairs of the operator that comes before, and the words up to the next one."""
    lexer = shlex.shlex(line, posix=True, punctuation_chars=True)
    lexer.whitespace_split = True
    operator = ""
    for is_operator, words in itertools.groupby(lexer, _OPERATORS.__contains__):
        if is_operator:
            [operator] = words
        else:
            yield operator, list(words)


def invocations(line):
    """The arguments of each `wardkeep` in a line."""
    return [words[words.index("wardkeep") + 1 :] for _, words in pieces(line) if "wardkeep" in words]


def parse(arguments):
    """The words of the command that they reach. Raises if it would not take them."""
    words, command, context, rest = ["wardkeep"], root(), None, _with_home_first(list(arguments))
    for option in command.params:
        option.callback = None  # --install-completion acts as soon as it is parsed.
    with contextlib.suppress(typer.Exit), contextlib.redirect_stdout(io.StringIO()):  # As after --help.
        while True:
            context = command.make_context(words[-1], rest, context)
            if not (rest := [*context._protected_args, *context.args]):
                break
            name, command, rest = command.resolve_command(context, rest)
            words.append(name)
    return tuple(words)
