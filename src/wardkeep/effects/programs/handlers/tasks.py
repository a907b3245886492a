"""Task runners: `package.json` scripts, Makefile recipes and justfile recipes."""

import json
import re
import shlex
from typing import NamedTuple

from wardkeep import slashpath
from wardkeep.effects.code.makefile import Makefile
from wardkeep.effects.env import LONGEST_PATH, UNKNOWN
from wardkeep.effects.programs.options import Parsed
from wardkeep.effects.shell.command import Command
from wardkeep.effects.shell.values import derived, is_known

_JUST_VARIABLE = re.compile(r"""(?m)^(?:export +)?([\w-]+) *:= *["']([^"'\n]*)["'] *$""")
_JUST_RECIPE = re.compile(r"(?m)^@?([\w-]++)([^:\n]*+):(?!=)(.*)\n((?:[ \t]+.*\n?|\n)*)")


class _Recipe(NamedTuple):
    """One recipe of a justfile."""

    signature: str
    needs: list[str]
    body: str

    @property
    def parameters(self) -> list[str]:
        return re.findall(r"(?<!\S)[+*$]?([\w-]+)", self.signature)

    def words_left(self, words: list[str]) -> list[str]:
        """Those that it does not take as arguments name the next recipe. A parameter with + or * takes them all."""
        return [] if re.search(r"\s[+*]", self.signature) else words[len(self.parameters) :]


def _nearest(command: Command, *names: str) -> tuple[Command, str] | None:
    """The first such file in the working folder or above, with the command moved to its folder."""
    folder = command.state.cwd
    if len(folder) > LONGEST_PATH:
        # Each step up reads the whole path. Its padding goes first, so that the cut loses no folder that can be seen.
        plain = command.real_path(folder) if command.state.site.kind == "here" else slashpath.normpath(folder)
        folder = slashpath.normpath(plain[:LONGEST_PATH])
    while is_known(folder) and slashpath.isabs(folder):
        for name in names:
            if (text := command.content(f"{folder}/{name}")) is not None:
                return command.within(folder), text
        folder = "" if folder.endswith("/") else slashpath.dirname(folder)
    return None


def package_script(command: Command, parsed: Parsed) -> str:
    """`npm run x`, `npm test` and `yarn x`. Yarn, pnpm and bun fall back on a program of that name."""
    named = [word for word in parsed.subcommands[-1:] if word not in ("run", "run-script")]
    name, *arguments = [*named, *parsed.operands] or [""]
    inside, text = _nearest(command, "package.json") or (command, "{}")
    try:
        scripts = dict(json.loads(text)["scripts"])
    except (ValueError, LookupError, TypeError):
        scripts = {}
    if name not in scripts:
        rest = parsed.words[parsed.words.index(name) + 1 :] if name in parsed.words else arguments
        if command.name == "bun" and re.search(r"\.[cm]?[jt]sx?$", name):
            return command.run(["node", name, *rest])
        return command.run([name, *rest]) if name and not named and command.name != "npm" else UNKNOWN
    if (key := f"{inside.state.cwd}/package.json {name}") in command.analysis.budget.layers:
        return UNKNOWN
    lines = [scripts.get(f"pre{name}"), f"{scripts[name]} {shlex.join(arguments)}", scripts.get(f"post{name}")]
    with command.analysis.budget.layer(key):
        return derived(*(inside.as_script().shell(str(line)) for line in lines if line))


def make(command: Command, parsed: Parsed) -> str:
    names = parsed.values("-f", "--file", "--makefile") or ["GNUmakefile", "makefile", "Makefile"]
    text = next(filter(None, map(command.content, names)), "")
    overrides = dict(word.split("=", 1) for word in parsed.operands if "=" in word)
    goals = [word for word in parsed.operands if "=" not in word and not word.isdecimal()]
    if (key := f"{command.state.cwd}/Makefile {goals}") in command.analysis.budget.layers:
        return UNKNOWN
    with command.analysis.budget.layer(key):
        recipes = Makefile(command, text, overrides).recipes(goals)
        return derived(*(command.as_script().shell(line) for line in recipes))


def just(command: Command, parsed: Parsed) -> str:
    inside, text = _nearest(command, "justfile", "Justfile", ".justfile") or (command, "")
    variables = dict(_JUST_VARIABLE.findall(text))
    recipes = {name: _Recipe(takes, needs.split(), body) for name, takes, needs, body in _JUST_RECIPE.findall(text)}
    words = list(parsed.operands)
    while words and "=" in words[0]:
        name, _, value = words.pop(0).partition("=")
        variables[name] = value
    words = words or list(recipes)[:1]
    output = ""
    while words and words[0] in recipes:
        command.analysis.budget.spend(1 + len(recipes) // 100)
        name, *words = words
        output += _follow_recipe(inside, dict(recipes), name, variables, words)
        words = recipes[name].words_left(words)
    return derived(output)


def _follow_recipe(
    inside: Command, unread: dict[str, _Recipe], first: str, variables: dict[str, str], arguments: list[str]
) -> str:
    """Follow a recipe and those that it needs, each once."""
    waiting, output = [first], ""
    while waiting:
        if not (recipe := unread.pop(waiting.pop(), None)):
            continue
        waiting += recipe.needs
        values = variables | dict(zip(recipe.parameters, arguments, strict=False))
        pieces = re.split(r"\{\{([^{}\n]*)\}\}", recipe.body)
        pieces[1::2] = [values.get(name.strip(), "$_") for name in pieces[1::2]]
        body = inside.analysis.budget.join(pieces)
        output += inside.as_script().shell(re.sub(r"(?m)^[ \t]+[@-]*", "", body))
    return output


def each_line(command: Command, parsed: Parsed) -> str:
    """For programs that take whole command lines among their operands, as tmux does."""
    return derived(*(command.shell(word) for word in parsed.operands if " " in word))


def after_dashes(command: Command, parsed: Parsed) -> str:
    return command.run(parsed.after_dashes or [])


def run_module(command: Command, parsed: Parsed) -> str:
    """`uv run`, which takes a script or a module as well as a program."""
    if parsed.has("-m", "--module"):
        return command.run(["python", "-m", *parsed.operands])
    if "".join(parsed.operands[:1]).endswith(".py") or parsed.operands == ["-"]:
        return command.run(["python", *parsed.operands])
    return command.run(parsed.operands)


def scaffold(command: Command, parsed: Parsed) -> str:
    """`npm create vite` runs create-vite."""
    words = [word for word in parsed.words if word != "--"]
    if not parsed.operands or parsed.operands[0] not in words:
        return UNKNOWN
    words.remove(parsed.operands[0])
    return command.run([f"create-{parsed.operands[0].lstrip('@').partition('/')[0]}", *words])


def as_subcommand(command: Command, parsed: Parsed) -> str:
    """The subcommand is a program of its own, as in `minikube kubectl -- get pods`."""
    return command.run([parsed.subcommands[-1], *(parsed.words[1:] if parsed.words[:1] == ["--"] else parsed.words)])


_ALL = (package_script, make, just, each_line, after_dashes, run_module, scaffold, as_subcommand)
HANDLERS = {handler.__name__: handler for handler in _ALL}
