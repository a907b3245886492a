"""The last task about a repository, with those that it followed, so that a follow-up can continue it."""

from collections.abc import Sequence
from typing import Literal

from msgspec import Struct

from wardkeep.home import Home
from wardkeep.privacy.redaction import redact
from wardkeep.router.excerpts import BYTES_PER_TOKEN, tokens_in
from wardkeep.router.kept_files import KeptFile

_MAX_TURNS = 10
_CUT = " [The rest is left out.]\n\n"


class Turn(Struct, frozen=True):
    task: str
    answer: str
    """Or the patch."""


class Conversation(Struct, frozen=True):
    turns: tuple[Turn, ...] = ()
    files: tuple[str, ...] = ()
    """Every file that a model has been shown in it, the latest first."""
    is_private: bool = False
    """Whether it has held private data. That is never taken back, since an answer may repeat the data."""
    version: Literal[1] = 1

    @property
    def last_task(self) -> str:
        return self.turns[-1].task if self.turns else ""

    def plus(self, task: str, answer: str, files: Sequence[str], is_private: bool) -> "Conversation":
        turn = Turn(redact(task, ["secret"]).text, redact(answer, ["secret"]).text)
        every_file = tuple(dict.fromkeys([*files, *self.files]))
        return Conversation((*self.turns, turn)[-_MAX_TURNS:], every_file, self.is_private or is_private)

    def for_model(self, tokens: int) -> str:
        """The latest turns that fit. If not even one does, the start of the last."""
        told = ""
        for turn in reversed(self.turns):
            text = f"Earlier task: {turn.task}\nYour answer: {turn.answer}\n\n"
            if tokens_in(text + told) > tokens:
                return told or text.encode()[: tokens * BYTES_PER_TOKEN].decode(errors="ignore") + _CUT
            told = text + told
        return told


def last_conversation(home: Home, repository: str) -> KeptFile[Conversation]:
    return KeptFile(home, "tasks", repository, Conversation)
