"""Shows a running task to the person at the terminal. Only the answer or the patch goes to stdout."""

import contextlib
import posixpath
import sys
import threading
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import msgspec

from wardkeep.approvals.questions import Answer
from wardkeep.cli.context import request
from wardkeep.cli.output import remark
from wardkeep.cli.progress import progress
from wardkeep.cli.routes import INDENT, show
from wardkeep.errors import WardkeepError
from wardkeep.ipc import controls
from wardkeep.ipc.messages import Asking
from wardkeep.llm.replies import Usage
from wardkeep.privacy.arguments import mask_arguments
from wardkeep.quantities import counted
from wardkeep.router.admission import summed
from wardkeep.router.asking import Request
from wardkeep.router.clearance import Choice
from wardkeep.router.excerpts import paths_of
from wardkeep.router.planning import Plan
from wardkeep.visible import visible

_MANY_FILES = 200
"""Fewer are indexed too soon to be worth a word."""
_CHOICES: dict[str, Choice] = {"l": "local", "w": "without", "r": "redacted"}


class Terminal:
    """The audience of `wardkeep task`."""

    def __init__(self, *, trace: bool) -> None:
        self._trace = trace
        self._attended = sys.stdin.isatty() and sys.stderr.isatty()

    def track(self, paths: list[str]) -> Iterator[str]:
        if len(paths) < _MANY_FILES:
            yield from paths
            return
        remark((f"Indexing {len(paths):,} files. The next task reads only those that have changed.", "dim"))
        with progress("Indexing", "files") as track:
            yield from track(paths)

    def choose(self, reasons: list[str]) -> Choice | None:
        if not self._attended:
            return None
        remark(("This task would suit the cloud, and private files matter to it:", "yellow"))
        for reason in reasons:
            remark("  ", reason)
        typed = _typed("Run it [l]ocally, send it [w]ithout them, or send them [r]edacted? [L/w/r]")
        return _CHOICES.get(typed[:1], "local")

    def accepts_local(self) -> bool:
        return self._attended and _agrees("A cloud model would suit this, and none is configured. Run it locally?")

    def planned(self, plan: Plan, unseen: Mapping[str, str]) -> None:
        show(plan.routing, remark)
        clearance = plan.clearance
        if clearance.needs_a_yes:
            remark(INDENT, "To use the cloud, add `--private without` or `--private redacted`; they cover files only.")
        elif clearance.stays_because:
            remark(INDENT, f"It stays on this machine: {'; '.join(clearance.stays_because)}.")
        for reason in clearance.withheld.values():
            remark(INDENT, f"Kept here: {reason}")
        for path in clearance.redacted:
            remark(INDENT, f"Redacted: {path}")
        if plan.request:
            for path, reason in unseen.items():
                remark(INDENT, (f"Left out: {path} ({reason})", "yellow"))

    def ask(self, asking: Asking, is_about_task: bool) -> None:
        remark((f"#{asking.question} ", "bold yellow"), asking.reason)
        remark(f"Waiting for a yes: `wardkeep approvals allow {asking.question}`. No answer means no.")
        if self._attended and is_about_task:
            threading.Thread(target=_answer_here, args=(asking.question,), daemon=True).start()

    def sending(self, request: Request) -> None:
        files = counted(len(paths_of(request.excerpts)), "file")
        citations = ", ".join(excerpt.citation for excerpt in request.excerpts)
        remark((f"Sending {files} to {request.chat.name}: {citations}".removesuffix(": "), "dim"))

    def hear(self, text: str, is_result: bool) -> None:
        stream = sys.stdout if is_result else sys.stderr
        # A patch that is piped on must stay exact. On a screen, no model may move the cursor.
        if stream.isatty():
            text = visible(text, keep="\n\t")
        stream.buffer.write(text.encode())
        stream.buffer.flush()

    def answered(self, request: Request, answer: str, usages: Sequence[Usage]) -> None:
        sent = paths_of(request.excerpts)
        cited = [path for path in sent if posixpath.basename(path) in answer]
        if cited:
            remark(f"Sources: {', '.join(one.citation for one in request.excerpts if one.path in cited)}")
        elif answer and sent:
            remark(f"The answer cites no file. The model was sent {', '.join(sent)}.")
        total = summed(usages)
        if "input_tokens" in total and "output_tokens" in total:
            remark((f"Tokens: {total['input_tokens']:,} in, {total['output_tokens']:,} out.", "dim"))

    def stepped(self, step: str, given: Mapping[str, Any], made: Mapping[str, Any]) -> None:
        if self._trace:
            remark((f"{step} in ", "magenta"), _outline(given))
            remark((f"{step} out ", "magenta"), _outline(made))


def _outline(values: Mapping[str, Any]) -> str:
    """Files by their sizes, and secrets masked."""
    shown = {key: value for key, value in values.items() if key not in ("tree", "plan")}
    if "candidates" in shown:
        shown["candidates"] = {candidate.path: len(candidate.text) for candidate in shown["candidates"]}
    if "left_out" in shown:
        shown["left_out"] = [f"{path} ({why})" for path, why in shown["left_out"].items()]
    plain = msgspec.json.decode(msgspec.json.encode(shown))
    return msgspec.json.encode(mask_arguments(plain)).decode()


def _typed(question: str) -> str:
    print(f"{question} ", end="", file=sys.stderr, flush=True)
    # Unbuffered, so that no lock is held if the answer comes from elsewhere and the interpreter exits.
    with open(sys.stdin.fileno(), "rb", buffering=0, closefd=False) as keys:
        return keys.readline().decode(errors="replace").strip().lower()


def _agrees(question: str) -> bool:
    return _typed(f"{question} [y/N]") in ("y", "yes")


def _answer_here(question: str) -> None:
    answer = Answer("once" if _agrees("Run it?") else "deny", "terminal")
    with contextlib.suppress(WardkeepError):  # It was answered elsewhere first.
        request(controls.ANSWER, controls.Answering(question, answer))
