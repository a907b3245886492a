"""Picks out the open questions that one answer is meant for."""

from collections.abc import Iterable

from msgspec import Struct

from wardkeep.approvals.questions import Question, not_open


class Selection(Struct, frozen=True, kw_only=True):
    """Every field that is set must hold. With none set, it picks all."""

    numbers: frozenset[str] = frozenset()
    rules: frozenset[str] = frozenset()
    project: str | None = None
    session: str = ""

    def among(self, questions: Iterable[Question]) -> list[Question]:
        """Oldest first. Raises InputError if a question that it names by number is not open."""
        by_number = {question.id: question for question in questions}
        if missing := sorted(self.numbers - by_number.keys()):
            raise not_open(", ".join(missing))
        return sorted(filter(self._picks, by_number.values()), key=lambda question: int(question.id))

    def _picks(self, question: Question) -> bool:
        if self.numbers and question.id not in self.numbers:
            return False
        # A yes to one rule's questions must not be a yes to whatever else one of those calls does.
        if self.rules and not question.rules <= self.rules:
            return False
        return self.project in (None, question.project) and self.session in ("", question.session)
