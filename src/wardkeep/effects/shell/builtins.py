"""The commands that change the shell itself. Those that only print are in the programs' tables."""

import re
import shlex
from collections.abc import Callable
from typing import Protocol

from wardkeep import slashpath
from wardkeep.effects.env import UNKNOWN
from wardkeep.effects.shell.command import Command
from wardkeep.effects.shell.endings import Ending
from wardkeep.effects.shell.env_files import with_env_files
from wardkeep.effects.shell.state import DEFAULT_SEPARATORS, Pipes, State
from wardkeep.effects.shell.syntax import DECLARERS
from wardkeep.effects.shell.values import FETCHED, SETUP, derived, is_known, secrets_in

_FOLDER_STACK = "folder stack"
"""A variable that no script can name."""
_READ_OPTION_WITH_VALUE = re.compile(r"-\w*[dnptu]")
_STOP_ON_ERROR = re.compile(r"[-+][a-z]*e[a-z]*")


class RunningShell(Protocol):
    """What a builtin can change in the shell that runs it, beyond the state."""

    aliases: dict[str, list[str]]
    traps: list[str]
    returned: list[State]
    stops_on_error: bool

    def evaluate(self, text: str, state: State, pipes: Pipes) -> Ending: ...


class Builtin:
    """One use of a builtin. `BUILTINS` says which method follows which."""

    def __init__(self, shell: RunningShell, command: Command, pipes: Pipes) -> None:
        self._shell = shell
        self._command = command
        self._pipes = pipes
        self._state = command.state
        self._name = command.argv[0]
        self._words = command.argv[1:]
        self._operands = [word for word in self._words if word == "-" or not word.startswith("-")]

    def change_folder(self) -> Ending:
        state = self._state
        stack = state.array(_FOLDER_STACK)
        target = self._operands[0] if self._operands else state.text("HOME") or UNKNOWN
        if self._name == "popd":
            target = stack[-1] if stack else state.cwd
            stack = stack[:-1]
        elif self._name == "pushd":
            stack = (*stack, state.cwd)
        if target == "-":
            target = state.text("OLDPWD") or f"{UNKNOWN}$OLDPWD"
        moved = self._command.within(target).state.with_variables({"OLDPWD": state.cwd, _FOLDER_STACK: stack})
        # If the folder is not there, what follows a bare `cd` runs in the old one.
        if state.site.kind == "here" and is_known(moved.cwd) and not self._command.analysis.files.is_folder(moved.cwd):
            return Ending([moved], [state])
        return Ending.success(moved)

    def declare(self) -> Ending:
        state = self._state
        for word in self._operands:
            name, equals, value = word.partition("=")
            if secrets_in(name):  # export $(cat .env)
                state = with_env_files(self._command.but(state=state), name)
            elif equals:
                state = state.with_variables({name: value})
        if "-n" in self._words:
            # One name now stands for another, so any assignment may change any variable.
            return Ending.success(state.with_variables(dict.fromkeys(state.variables.keys() - {"IFS"}, UNKNOWN)))
        if "-p" in self._words or not self._operands:
            self._pipes.output.append(self._command.run(["printenv", *self._operands]))
        return Ending.success(state)

    def unset(self) -> Ending:
        return Ending.success(self._state.with_variables({name: "" for name in self._operands if name != "IFS"}))

    def read(self) -> Ending:
        pairs = zip(("", *self._words), self._words, strict=False)
        names = [
            word for before, word in pairs if word.isidentifier() and not _READ_OPTION_WITH_VALUE.fullmatch(before)
        ]
        line = self._pipes.stdin.partition("\n")[0]
        if self._name == "read" and len(names) == 1 and line and UNKNOWN not in line:
            values = {names[0]: line}
        else:
            values = {name: derived(self._pipes.stdin) + f"${name}" for name in names or ["REPLY"]}
        # `IFS= read` sets it for this one command.
        return Ending.either(self._state.with_variables({**values, "IFS": DEFAULT_SEPARATORS}))

    def set_options(self) -> Ending:
        words = self._words
        if not words:
            self._pipes.output.append(self._command.run(["printenv"]))
        for word in filter(_STOP_ON_ERROR.fullmatch, words):
            self._shell.stops_on_error = word.startswith("-")
        if "--" in words:
            return Ending.success(self._state.with_variables({"@": words[words.index("--") + 1 :]}))
        if words and words[0][:1] not in "-+":
            return Ending.success(self._state.with_variables({"@": words}))
        return Ending.success(self._state)

    def shift(self) -> Ending:
        count = 1
        if self._words and re.fullmatch(r"\d{1,4}", self._words[0]):
            count = int(self._words[0])
        return Ending.success(self._state.with_variables({"@": self._state.array("@")[count:]}))

    def set_glob_options(self) -> Ending:
        if any("dot" in word.lower() for word in self._words):
            self._command.analysis.dot_globs = True
        return Ending.success(self._state)

    def alias(self) -> Ending:
        for word in self._operands:
            name, _, text = word.partition("=")
            try:
                self._shell.aliases[name] = shlex.split(text) or [name]
            except ValueError:
                self._command.opaque(text)
        return Ending.success(self._state)

    def trap(self) -> Ending:
        if len(self._operands) > 1:
            self._shell.traps.append(self._operands[0])
        return Ending.success(self._state)

    def leave(self) -> Ending:
        if self._name == "return":
            self._shell.returned.append(self._state)
        return Ending.never()

    def evaluate(self) -> Ending:
        return self._follow(self._command, " ".join(self._words))

    def source(self) -> Ending:
        if not self._operands:
            return Ending.either(self._state)
        command, path = self._command, self._operands[0]
        marks = command.read(path)
        if secrets_in(marks):
            return Ending.success(with_env_files(command, marks))
        text = command.content(path)
        # An activation script is absent or unresolved more often than not, and is not code from elsewhere.
        is_in_unknown_folder = not is_known(path) and is_known(slashpath.basename(path))
        if text is None or (is_in_unknown_folder and FETCHED not in text):
            return Ending.either(self._state)
        if not path.startswith("/dev/"):
            command = command.as_script()
        ending = self._follow(command.with_variables({"BASH_SOURCE": path}), text)
        states = [state._replace(in_script=self._state.in_script) for state in ending.states]
        return Ending.either(*states or [self._state])

    def _follow(self, command: Command, text: str) -> Ending:
        if secrets_in(text) and FETCHED not in text:
            return Ending.success(with_env_files(command, text))
        is_local_setup = SETUP in text and FETCHED not in text
        if UNKNOWN in text and not is_local_setup:
            command.opaque(text)
        if text.startswith(UNKNOWN):
            return Ending.either(command.state)
        return self._shell.evaluate(text, command.state, self._pipes)


BUILTINS: dict[str, Callable[[Builtin], Ending]] = {
    **dict.fromkeys(("cd", "pushd", "popd"), Builtin.change_folder),
    **dict.fromkeys(DECLARERS, Builtin.declare),
    **dict.fromkeys(("read", "mapfile", "readarray", "getopts"), Builtin.read),
    **dict.fromkeys(("source", "."), Builtin.source),
    **dict.fromkeys(("shopt", "setopt"), Builtin.set_glob_options),
    **dict.fromkeys(("exit", "return"), Builtin.leave),
    "alias": Builtin.alias,
    "eval": Builtin.evaluate,
    "set": Builtin.set_options,
    "shift": Builtin.shift,
    "trap": Builtin.trap,
    "unset": Builtin.unset,
}
