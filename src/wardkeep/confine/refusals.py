"""Finds in a command's output what its plan refused, and words that for the agent.

The kernel tells nobody but the program, so this reads the program's complaint and holds it against the plan. Output can
be forged. What is found here may therefore lead to a note or a question, and never to more.
"""

import os
import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

from wardkeep.confine.plan import Plan
from wardkeep.confine.table import Locator, table
from wardkeep.globs import is_within
from wardkeep.visible import visible

MAX_CHARACTERS = 200_000
"""Of longer output, half this much is read at each end."""
MAX_COMPLAINTS = 50
MAX_NAMED = 5

# After a colon or a bracket, as an error is printed, and not as a sentence or a program's source has it.
_AS_ERROR = r"(?i)(?:[:\]] |\()(?:{})"
_READ_ONLY = re.compile(_AS_ERROR.format("read-only file system"))
_WRITE_FAILED = re.compile(_AS_ERROR.format("read-only file system|(?:device or )?resource busy"))
_DENIED = re.compile(_AS_ERROR.format("permission denied|operation not permitted"))
_COMPLAINT = re.compile(
    r"(?i)read-only file system|resource busy|permission denied|not permitted|EPERM|no such file|connection refused"
)
_SIGNAL = re.compile(r"(?i)\bkill\b.*(not permitted|EPERM)|send \w+ signal.*not permitted")
_PATH = re.compile(r"""['"`\u2018]([^'"`\u2018\u2019\n]+)['"`\u2019]|([^\s'"`:,()\[\]]*/[^\s'"`:,()\[\]]+)""")
_LONGEST_LINE = 2000
_NO_WAY_ROUND = "Do not work round this, and do not try another way to the same end."


class Refusal(NamedTuple):
    deed: Literal["write", "read", "signal"]
    path: str = ""
    """Empty where the program did not say."""
    name: str = ""
    """Where it gave a file's name, but not the folder that it was working in."""


def refusals_in(output: str, plan: Plan, locator: Locator, cwd: str, *, has_mounts: bool) -> list[Refusal]:
    """What the output shows was refused. With no mounts, a refused write reads like any other denied permission."""
    if len(output) > MAX_CHARACTERS:
        output = f"{output[: MAX_CHARACTERS // 2]}\n{output[-MAX_CHARACTERS // 2 :]}"
    complaints = [line[:_LONGEST_LINE] for line in output.splitlines() if _COMPLAINT.search(line)]
    found = [one for line in complaints[:MAX_COMPLAINTS] for one in _in_line(line, plan, cwd, has_mounts=has_mounts)]
    found += _stores_missed(output, plan, locator)
    named = [refusal for refusal in found if refusal.path]
    return list(dict.fromkeys(named or found))[:MAX_NAMED]


def note_for_agent(refusals: list[Refusal], plan: Plan, question: str) -> str:
    """`question` is the number of the one that the person has been asked, if any."""
    sentences = [f"Wardkeep confines this command, and it was refused {' and '.join(map(_in_words, refusals))}."]
    if needs_splitting(refusals, plan):
        owners, strangers = ", ".join(plan.withheld), visible(", ".join(plan.strangers[:MAX_NAMED]))
        sentences.append(f"The credentials of {owners} are hidden from a command that also runs {strangers}.")
        sentences.append(f"Run {owners} in a call of its own.")
        return " ".join(sentences)
    sentences.append(_NO_WAY_ROUND)
    if question:
        sentences.append(f"The user has been asked (question {question}), and can allow it for this project.")
    elif refusals[0].deed == "signal":
        sentences.append("To end a process from an earlier call, use `kill` in the command itself.")
    elif not refusals[0].path:
        sentences.append("If it is needed, name the path in the command itself, so that the user is asked.")
    else:
        sentences.append("Tell the user.")
    sentences.append("Part of the command may have run, and nothing is run again for you.")
    return " ".join(sentences)


def needs_splitting(refusals: list[Refusal], plan: Plan) -> bool:
    """Whether a program lacked its credentials only because it shared its line with an unknown one."""
    return bool(plan.withheld) and all(refusal.deed == "read" for refusal in refusals)


def _in_words(refusal: Refusal) -> str:
    if refusal.deed == "signal":
        return "a signal to a process that it did not start"
    if not refusal.path:
        return f"a write to {visible(refusal.name) or 'a file'}, outside the workspace"
    return f"a {'write to' if refusal.deed == 'write' else 'read of'} {visible(refusal.path)}"


def _in_line(line: str, plan: Plan, cwd: str, *, has_mounts: bool) -> Iterator[Refusal]:
    if _SIGNAL.search(line) and not plan.may_signal:
        yield Refusal("signal")
        return
    write_failed = bool(_WRITE_FAILED.search(line) if has_mounts else _DENIED.search(line))
    # The program's own name comes first, and what it failed at last.
    names = [quoted or bare.rstrip(".") for quoted, bare in _PATH.findall(line.replace("\0", ""))]
    for path in (_located(name, plan.home, cwd) for name in reversed(names)):
        access = plan.access(path)
        if access == "hidden" and os.path.lexists(path) and not _READ_ONLY.search(line):
            yield Refusal("read", path)
            return
        if access != "write" and write_failed and _could_write_unconfined(path):
            yield Refusal("write", path)
            return
    is_from_elsewhere = bool(names) and "/" not in names[-1] and not os.path.lexists(os.path.join(cwd, names[-1]))
    if has_mounts and _READ_ONLY.search(line):
        yield Refusal("write", name=names[-1] if is_from_elsewhere else "")
    elif write_failed and is_from_elsewhere and not has_mounts:
        yield Refusal("write", name=names[-1])


def _located(name: str, home: str, cwd: str) -> str:
    return os.path.realpath(home + name[1:] if name.startswith("~/") else os.path.join(cwd, name))


def _could_write_unconfined(path: str) -> bool:
    while not os.path.lexists(path):
        path = os.path.dirname(path)
    return os.access(path, os.W_OK)


def _stores_missed(output: str, plan: Plan, locator: Locator) -> Iterator[Refusal]:
    """A hidden store looks like one that is not there, so its programs name no path."""
    hidden = plan.paths("hidden")
    for need in table().needs:
        if need.says and re.search(need.says, output):
            wanted = locator.existing((*need.shows, *need.writes))
            missed = [path for folder in wanted for path in hidden if is_within(path, folder)]
            yield from (Refusal("read", path) for path in missed[:1])
