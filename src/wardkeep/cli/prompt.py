"""Puts questions to a person at a terminal, one burst at a time."""

import contextlib
import queue
import sys
import threading
import time
from enum import Enum, auto
from typing import NamedTuple

from wardkeep.approvals import presence
from wardkeep.approvals.bursts import QUIET_SECONDS, Burst, bursts
from wardkeep.approvals.questions import Answer, Choice, Notice, Question, confirmation
from wardkeep.approvals.selection import Selection
from wardkeep.cli.context import request
from wardkeep.cli.output import console, remark, say, text
from wardkeep.errors import WardkeepError
from wardkeep.home import Home, near_home
from wardkeep.ipc import controls
from wardkeep.ipc.connection import connect, connect_if_running
from wardkeep.ipc.controls import Shown, Withdrawn
from wardkeep.quantities import spell_duration

_KEYS: dict[str, Choice] = {
    **dict.fromkeys(("o", "once", "y", "yes"), "once"),
    **dict.fromkeys(("s", "session"), "session"),
    **dict.fromkeys(("a", "always"), "always"),
    **dict.fromkeys(("d", "deny", "n", "no"), "deny"),
}
_FOLDER_KEYS = ("f", "folder")
# An answer this soon after a question made way for the next was meant for the one before.
_READING_SECONDS = 1.0
_LONGEST_CALL = 2000
_TICK_SECONDS = 0.5


class _Typed(NamedTuple):
    word: str


class _Ended(Enum):
    DAEMON = auto()
    INPUT = auto()


_Event = Shown | Withdrawn | Notice | _Typed | _Ended


def show(question: Question) -> None:
    from wardkeep.approvals.wording import fitted, place, undo_note, whole_call  # Slow, and `--help` needs none.

    left = question.waits_until - time.time()
    state = f"{spell_duration(left)} left" if left > 0 else "refused for now; a yes lets its retry through"
    say((f"#{question.id} ", "bold yellow"), (question.reason, "bold"), f" {undo_note(question)}")
    say("   ", fitted(whole_call(question), _LONGEST_CALL))
    say((f"   {question.client or 'an agent'} in {place(question)} · rule {question.rule} · {state}", "dim"))


def confirm(burst: Burst, answer: Answer) -> None:
    from wardkeep.approvals.wording import reach  # Slow, as above.

    say(confirmation(answer.choice, burst, _numbers(burst)))
    if answer.choice == "always" or answer.width != "shown":
        say(reach(burst, answer))


def _numbers(burst: Burst) -> str:
    return ", ".join(f"#{question.id}" for question in burst)


def converse(home: Home) -> None:
    """Until stdin ends or the person interrupts."""
    events = queue.Queue[_Event]()
    connect(home).close()
    threading.Thread(target=_listen, args=(home, events), daemon=True).start()
    threading.Thread(target=_read_keys, args=(events,), daemon=True).start()
    remark("Waiting for questions. Ctrl-C ends this.")
    conversation = _Conversation()
    try:
        while True:
            with contextlib.suppress(queue.Empty):  # No event says that a call's time has run out.
                event = events.get(timeout=_TICK_SECONDS)
                if event is _Ended.INPUT:
                    return
                conversation.take(event)
                if isinstance(event, Shown) and events.empty():
                    time.sleep(QUIET_SECONDS)  # The rest of its burst may be on the way.
            if events.empty():
                conversation.ask_next()
    finally:
        presence.stop_waiting(home)
        say()


def _listen(home: Home, events: queue.Queue[_Event]) -> None:
    while True:
        try:
            # Not `connect`: waiting for questions must not undo a `wardkeep stop`.
            connection = connect_if_running(home)
            if not connection:
                presence.say_waiting(home)
            else:
                with connection:
                    for event in controls.watch(connection):
                        events.put(event)
        except (OSError, WardkeepError):
            events.put(_Ended.DAEMON)
        time.sleep(0.3)


def _read_keys(events: queue.Queue[_Event]) -> None:
    # Unbuffered, so that no lock is held when the interpreter exits.
    with open(sys.stdin.fileno(), "rb", buffering=0, closefd=False) as keys:
        while line := keys.readline():
            events.put(_Typed(line.decode(errors="replace").strip().lower()))
    events.put(_Ended.INPUT)


def _drop_typed_ahead() -> None:
    """Half a line typed before a question was shown would turn a bare Enter into an answer."""
    if sys.platform != "win32" and sys.stdin.isatty():
        import termios

        termios.tcflush(sys.stdin, termios.TCIFLUSH)


class _Conversation:
    """Knows which questions are open and which are on screen, and takes what the person types."""

    def __init__(self) -> None:
        self._open: dict[str, Question] = {}
        self._skipped: set[str] = set()
        self._current: Burst = []
        self._swapped_at = 0.0
        self._one_by_one: set[str] = set()

    def take(self, event: _Event) -> None:
        match event:
            case Shown(question):
                self._open[question.id] = question
                self._skipped.discard(question.id)
            case Withdrawn(number, cause):
                self._open.pop(number, None)
                self._move_on_if_closed(f"closed: {cause}")
            case Notice(notice):
                say()
                say((notice, "yellow"))
            case _Typed(word):
                self._on_typed(word)
            case _Ended.DAEMON:
                self._open.clear()
                self._move_on_if_closed("the daemon stopped; see `wardkeep approvals list`")

    def ask_next(self) -> None:
        waiting = [question for question in self._open.values() if question.id not in self._skipped]
        held = {question.id for question in waiting if question.is_held}
        # A question that is days old must not hide one whose call has seconds left.
        if held and self._current and held.isdisjoint(question.id for question in self._current):
            self._make_way("put off, since another call is waiting")
        if waiting and not self._current:
            burst = bursts(waiting)[0]
            console().bell()
            self._put(burst[:1] if burst[0].id in self._one_by_one else burst)

    def _put(self, questions: Burst) -> None:
        self._current = questions
        _drop_typed_ahead()
        for question in questions:
            show(question)
        self._offer()

    def _regroupings(self) -> dict[str, tuple[str, Burst]]:
        """Other ways to take the questions, by their keys: each with its words and what it would show."""
        first = self._current[0]
        selections = {
            "r": ("this [r]ule's", Selection(rules=first.rules)),
            "p": ("this [p]roject's", Selection(project=first.project)),
            "t": ("[t]his session's", Selection(session=first.session)),
        }
        found = {"1": ("[1] by one", [first])} if len(self._current) > 1 else {}
        for key, (words, selection) in selections.items():
            questions = selection.among(self._open.values())
            if len(questions) > len(self._current):
                found[key] = f"{words} {len(questions)}", questions
        return found

    def _answer_for(self, word: str) -> Answer | None:
        if word in _FOLDER_KEYS and all(question.folders for question in self._current):
            return Answer("session", "terminal", "folder")
        return Answer(_KEYS[word], "terminal") if word in _KEYS else None

    def _move_on_if_closed(self, why: str) -> None:
        if self._current and not any(question.id in self._open for question in self._current):
            self._make_way(why)

    def _make_way(self, why: str) -> None:
        say()
        say((f"({_numbers(self._current)}: {why})", "dim"))
        self._current, self._swapped_at = [], time.monotonic()

    def _on_typed(self, word: str) -> None:
        if not (burst := self._current):
            return
        if regrouping := self._regroupings().get(word):
            if word == "1":
                self._one_by_one.update(question.id for question in burst)
            self._put(regrouping[1])
            self._swapped_at = time.monotonic()
            return
        answer = self._answer_for(word)
        too_soon = time.monotonic() - self._swapped_at < _READING_SECONDS
        if too_soon or (word and not answer):
            say(("   Not taken: this is a new question." if too_soon else f'   "{word}" is not an answer.', "dim"))
            self._offer()
            return
        self._current, shown = [], [question.id for question in burst]
        self._skipped.update(shown)
        if answer:
            try:
                confirm(request(controls.ANSWER_BURST, controls.AnsweringBurst(shown, answer)), answer)
            except WardkeepError as error:
                remark(str(error))
        self._swapped_at = time.monotonic()

    def _offer(self) -> None:
        if all(question.folders for question in self._current):
            folders = dict.fromkeys(near_home(folder) for question in self._current for folder in question.folders)
            say((f"   [f] allows making or changing any file in {' and '.join(folders)}, for this session.", "dim"))
        if others := [words for words, _ in self._regroupings().values()]:
            say((f"   Or take: {', '.join(others)}.", "dim"))
        lead = f"All {len(self._current)}: " if len(self._current) > 1 else ""
        console().print(text(f"   {lead}[o]nce, [s]ession, [a]lways, [d]eny, or Enter to skip: "), end="")
