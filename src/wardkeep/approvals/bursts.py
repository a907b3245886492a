"""Like questions, put to the person as one. An answer covers the questions that were listed, and no later one."""

import asyncio
import time
from collections.abc import Iterable

from wardkeep.approvals.questions import Question

Burst = list[Question]

QUIET_SECONDS = 0.3
"""A burst is over when no question has come for this long."""
_LONGEST_SECONDS = 1.5
_MOST_LISTED = 12


def most_pressing_first(questions: Iterable[Question]) -> list[Question]:
    """Those whose calls are still held come first, and then the oldest."""
    return sorted(questions, key=lambda question: (not question.is_held, int(question.id)))


def bursts(questions: Iterable[Question], most: int = _MOST_LISTED) -> list[Burst]:
    """Groups like questions, with at most `most` in a group. The most pressing group comes first."""
    groups: dict[object, Burst] = {}
    for one in most_pressing_first(questions):
        likeness = one.session, one.server, one.tool, one.rules, one.undoable, one.is_held
        groups.setdefault(likeness, []).append(one)
    return [group[start : start + most] for group in groups.values() for start in range(0, len(group), most)]


class Backlog:
    """The questions that a channel has yet to show."""

    def __init__(self) -> None:
        self.questions: dict[str, Question] = {}
        self._added_at = 0.0
        self._added = asyncio.Event()

    def add(self, question: Question) -> None:
        self.questions[question.id] = question
        self._added_at = time.monotonic()
        self._added.set()

    def discard(self, questions: Iterable[Question]) -> None:
        for question in questions:
            self.questions.pop(question.id, None)

    def first_burst(self) -> Burst:
        """Empty if no question is left."""
        return next(iter(bursts(self.questions.values())), [])

    async def gather(self) -> None:
        """Wait for a question, and then for the rest of its burst. Some may be withdrawn meanwhile, or all."""
        while not self.questions:
            self._added.clear()
            await self._added.wait()
        latest = time.monotonic() + _LONGEST_SECONDS
        while (pause := min(latest, self._added_at + QUIET_SECONDS) - time.monotonic()) > 0:
            await asyncio.sleep(pause)
