"""Shows a routing, and a running task, to the person at the terminal."""

import contextlib
import sys
import threading
from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any

import msgspec

from wardkeep.approvals.questions import Answer
from wardkeep.cli.context import request
from wardkeep.cli.output import remark
from wardkeep.errors import WardkeepError
from wardkeep.ipc import controls
from wardkeep.ipc.messages import Asking
from wardkeep.privacy.secrets import mask_arguments
from wardkeep.quantities import counted
from wardkeep.visible import visible

if TYPE_CHECKING:
    from wardkeep.router.scores import Routing

_STYLES = {"LOCAL": "green", "CLOUD": "cyan", "CONFIRM": "yellow", "BLOCKED": "bold red"}


def show(routing: "Routing", line: Callable[..., None]) -> None:
    line((f"{routing.route:8}", _STYLES[routing.route]), routing.reasons[0], (f"  [{routing.scorer}]", "dim"))
    for reason in routing.reasons[1:]:
        line(" " * 8, reason)


class Terminal:
    """The audience of `wardkeep task`. Only the answer or the patch goes to stdout."""

    def __init__(self, *, trace: bool) -> None:
        self._trace = trace
        self._attended = sys.stdin.isatty() and sys.stderr.isatty()

    def routed(self, routing: "Routing", files: list[str]) -> None:
        show(routing, remark)
        remark((f"{'':8}{counted(len(files), 'file')}: {', '.join(files)}".rstrip(": "), "dim"))

    def accepts_local(self) -> bool:
        return self._attended and _agrees("A cloud model would suit this, and none is configured. Run it locally?")

    def ask(self, asking: Asking, is_about_task: bool) -> None:
        remark((f"#{asking.question} ", "bold yellow"), asking.reason)
        remark(f"Waiting for a yes: `wardkeep approvals allow {asking.question}`. No answer means no.")
        if self._attended and is_about_task:
            threading.Thread(target=_answer_here, args=(asking.question,), daemon=True).start()

    def hear(self, text: str, *, is_result: bool) -> None:
        stream = sys.stdout if is_result else sys.stderr
        # A patch that is piped on must stay exact. On a screen, no model may move the cursor.
        stream.buffer.write((visible(text, keep="\n\t") if stream.isatty() else text).encode())
        stream.buffer.flush()

    def stepped(self, step: str, given: dict[str, Any], made: Mapping[str, object]) -> None:
        for direction, values in (("in", given), ("out", made)) if self._trace else ():
            remark((f"{step} {direction} ", "magenta"), msgspec.json.encode(_outline(values)).decode())


def _outline(values: Mapping[str, Any]) -> Any:
    """Files by their sizes, and secrets masked."""
    shown = {key: value for key, value in values.items() if key != "paths"}
    if "files" in shown:
        shown["files"] = {path: len(text) for path, text in shown["files"].items()}
    if "left_out" in shown:
        shown["left_out"] = [f"{path} ({why})" for path, why in shown["left_out"].items()]
    return mask_arguments(msgspec.json.decode(msgspec.json.encode(shown)))


def _agrees(question: str) -> bool:
    print(f"{question} [y/N] ", end="", file=sys.stderr, flush=True)
    # Unbuffered, so that no lock is held if the answer comes from elsewhere and the interpreter exits.
    with open(sys.stdin.fileno(), "rb", buffering=0, closefd=False) as keys:
        return keys.readline().strip().lower() in (b"y", b"yes")


def _answer_here(question: str) -> None:
    answer = Answer("once" if _agrees("Run it?") else "deny", "terminal")
    with contextlib.suppress(WardkeepError):  # It was answered elsewhere first.
        request(controls.ANSWER, controls.Answering(question, answer))
