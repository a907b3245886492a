"""What a command's redirections read, and where they send its output."""

import re
from typing import NamedTuple

from wardkeep.effects.env import UNKNOWN
from wardkeep.effects.shell.command import Command
from wardkeep.effects.shell.expand import Expander
from wardkeep.effects.shell.syntax import Redirect
from wardkeep.effects.shell.values import FETCHED, listings_in, shown, taint

_SOCKET = re.compile(r"/dev/(?:tcp|udp)/([^/]+)/.*")
_DESCRIPTOR = re.compile(r"\d*-?")
_STILL_SHOWN = re.compile(r"/dev/(tty|std\w+|fd/[12])")


class Output(NamedTuple):
    """One redirection that writes."""

    command: Command
    redirect: Redirect
    target: str

    @property
    def takes_stdout(self) -> bool:
        is_stdout = self.redirect.descriptor in ("", "1") and self.redirect.operator != "<>"
        return is_stdout and not _STILL_SHOWN.fullmatch(self.target)

    def write(self, text: str) -> None:
        command, target = self.command, self.target
        appends = self.redirect.operator.endswith(">>") or self.redirect.operator == "<>"
        if socket := _SOCKET.fullmatch(target):
            command.send(socket[1], text)
        elif not appends:
            command.write(target, ["overwrite"], text)
        elif listings_in(target):
            command.write(target)
        else:
            command.write(target, content=(command.content(target) or "") + text)


def open_all(redirects: tuple[Redirect, ...], blank: Command, expander: Expander) -> tuple[str, list[Output]]:
    """The command's input after them, and its outputs. `blank` has the state and the input from before."""
    stdin = blank.stdin
    outputs: list[Output] = []
    for redirect in redirects:
        if redirect.operator.startswith("<<"):
            stdin = expander.text(redirect.target)
            if redirect.operator == "<<<":
                stdin += "\n"
            continue
        for target in expander.arguments(redirect.target):
            command = blank.but(stdin=stdin, label=f"{redirect.operator} {shown(target)}")
            if _SOCKET.fullmatch(target):
                stdin = stdin or UNKNOWN + FETCHED  # It can be read as well.
            if redirect.operator == "<":
                stdin = _content(command, target) or stdin
            elif not _copies_descriptor(redirect, target):
                outputs.append(Output(command, redirect, target))
    return stdin, outputs


def _copies_descriptor(redirect: Redirect, target: str) -> bool:
    """As `2>&1` does."""
    return redirect.operator.endswith("&") and _DESCRIPTOR.fullmatch(target) is not None


def _content(command: Command, path: str) -> str:
    marks = command.read(path)
    if taint(marks):
        return marks
    return command.content(path) or ""
