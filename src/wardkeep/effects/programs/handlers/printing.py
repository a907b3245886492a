"""Programs whose output can be worked out, because a later command may use it as a path or as code."""

import re
from itertools import zip_longest

from wardkeep import slashpath
from wardkeep.effects.env import UNKNOWN
from wardkeep.effects.programs.options import Parsed
from wardkeep.effects.programs.roles import worth_reading
from wardkeep.effects.shell.command import Command
from wardkeep.effects.shell.env_files import with_env_files
from wardkeep.effects.shell.values import ANY_NAME, derived, is_known, listings_in, secrets_in, taint, unescaped

_CONVERSION = re.compile(r"%[-+ #\d.]*[a-zA-Z]")
_PS_TAKES_VALUE = re.compile("[oOkU]")
"""These take the rest of their word, or else the next word: columns, a sorting order or a user."""


def echo(command: Command, _: Parsed) -> str:
    words, flags = list(command.argv[1:]), ""
    while words and re.fullmatch(r"-[neE]+", words[0]):
        flags += words.pop(0)
    # sh and zsh read escapes with or without -e.
    return unescaped(" ".join(words)) + ("" if "n" in flags else "\n")


def printf(command: Command, _: Parsed) -> str:
    template, *values = [word for word in command.argv[1:] if word != "--"] or [""]
    *pieces, end = _CONVERSION.split(template)
    command.analysis.budget.spend(len(values) * len(template) // 1000)
    if not pieces:
        return unescaped(end)
    output = ""
    # The template is used again until the values run out, and at least once.
    for start in range(0, len(values) or 1, len(pieces)):
        pairs = zip_longest(pieces, values[start : start + len(pieces)], fillvalue="")
        output += "".join(piece + value for piece, value in pairs) + end
    return unescaped(output)


def cat(command: Command, parsed: Parsed) -> str:
    output = ""
    paths = worth_reading(command, parsed.operands or ["-"])
    if len(paths) < len(parsed.operands):
        output = UNKNOWN
    for path in paths:
        marks = command.read(path)
        # Only another command needs the text itself.
        plain = command.captured and not taint(marks) and not parsed.options
        output += command.analysis.budget.copy((command.content(path) or "") if plain else marks)
    return output


def tee(command: Command, parsed: Parsed) -> str:
    for path in parsed.operands:
        if parsed.has("-a", "--append"):
            command.write(path, content=(command.content(path) or "") + command.analysis.budget.copy(command.stdin))
        else:
            command.write(path, ["overwrite"], command.stdin)
    return command.stdin


def env(command: Command, parsed: Parsed) -> str:
    words = [word for word in parsed.operands if word != "-"]
    while words and (re.match(r"\w+=", words[0]) or secrets_in(words[0])):
        word = words.pop(0)
        name, _, value = word.partition("=")
        if secrets_in(name):  # env $(cat .env) …
            command = command.but(state=with_env_files(command, word))
        else:
            command = command.with_variables({name: value})
    if line := parsed.value("-S", "--split-string"):
        return command.shell(" ".join([line, *words]))
    return command.run(words or ["printenv"])


def mktemp(command: Command, parsed: Parsed) -> str:
    template = next(iter(parsed.operands), "")
    folder = parsed.value("-p", "--tmpdir") or command.state.text("TMPDIR") or "/tmp"
    if "/" in template or (template and not parsed.has("-t", "-p", "--tmpdir")):
        folder = command.absolute(slashpath.dirname(template))
    # A name that no real file has, and the same one each time, so that the verdict is too.
    made = command.analysis.files
    path = slashpath.normpath(f"{folder}/mktemp.{len(made.folders)}.{len(made.written)}")
    if parsed.has("-d", "--directory"):
        made.folders.add(command.analysis.env.machine.real_path(path))
    else:
        made.written[path] = ""
    return path


def path_part(command: Command, parsed: Parsed) -> str:
    path = next(iter(parsed.operands), "")
    if command.name == "pwd":
        return command.state.cwd
    if command.name == "basename":
        name = slashpath.basename(path.rstrip("/")).removesuffix("".join(parsed.operands[1:2]))
        return name if is_known(name) else ANY_NAME
    if listings_in(path) or not is_known(path):
        return derived(path)
    if command.name == "dirname":
        return slashpath.dirname(path.rstrip("/")) or ("/" if path.startswith("/") else ".")
    return command.real_path(path)


def which(_: Command, parsed: Parsed) -> str:
    return "".join(f"/usr/bin/{name}\n" for name in parsed.operands) or UNKNOWN


def whoami(command: Command, _: Parsed) -> str:
    return command.state.text("USER") or slashpath.basename(command.analysis.env.places.home)


def ps(command: Command, parsed: Parsed) -> str:
    """BSD's options have no dash, and may stand in any word. `e` among them shows each process's environment."""
    words = iter(parsed.operands)
    for word in words:
        letters, *value = _PS_TAKES_VALUE.split(word, maxsplit=1)
        if value == [""]:
            value = [next(words, "")]
        if (letters.isalpha() and "e" in letters) or "environ" in "".join(value):
            return command.secret_output()
    return UNKNOWN


_ALL = (echo, printf, cat, tee, env, mktemp, path_part, which, whoami, ps)
HANDLERS = {handler.__name__: handler for handler in _ALL}
