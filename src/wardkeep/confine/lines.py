"""Finds the agent's own command in the line that its client hands to the shell."""

import re
import shlex
from collections.abc import Iterator

from wardkeep.client_table import clients

_WORD = r"""(?:'[^']*+'|"(?:[^"\\]|\\.)*+"|\\.|[^\s'"\\])++"""


def commands_in(line: str, client: str) -> Iterator[str]:
    """The line itself comes first, so that a command which imitates a client's wrapping finds its own plan."""
    yield line.strip()
    shell = clients()[client].shell if client in clients() else None
    if not (shell and shell.wrapping):
        return
    found = re.fullmatch(shell.wrapping.replace("WORD", _WORD), line, re.DOTALL)
    if found and found.lastgroup == "quoted":
        yield "".join(shlex.split(found["quoted"])).strip()
    elif found:
        yield found["bare"].strip()


def may_hold(line: str, command: str) -> bool:
    """Whether the line has the command's words in their order, however a client has quoted or wrapped them."""
    remaining = iter(re.findall(r"\w+", line))
    return all(word in remaining for word in re.findall(r"\w+", command))
