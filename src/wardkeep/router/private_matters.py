"""Scores a task's privacy: the values that it holds, and the matters that it speaks of."""

import re
from collections import Counter
from collections.abc import Iterator

from wardkeep.privacy.redaction import find
from wardkeep.privacy.rule import CLASS_OF, Category, Span
from wardkeep.quantities import counted
from wardkeep.router.reading import Reading
from wardkeep.router.scores import ASKS, COMMONPLACE, PRIVATE, SECRET, Finding
from wardkeep.router.vocabulary import first, pattern, vocabulary

# One of these is in every other README or log. It takes this many to be personal data.
_A_LIST: dict[Category, int] = {"email": 5, "ip_address": 20, "phone": 2, "postal_address": 2}
CONTACT_DETAILS: frozenset[Category] = frozenset({"email", "phone", "postal_address"})
_AUTHORSHIP = re.compile(r"(?:\bauthor|\bcommitter|-by):[^\n<]{0,80}<\Z", re.IGNORECASE)
_LOOK_BACK = 100
_MAX_PASTES = 20
_PASTE_CHARACTERS = 6000


def private_matters(task: str, reading: Reading) -> Iterator[Finding]:
    yield Finding("privacy", 0, "nothing personal or secret is in sight")
    yield from data_in(task, "it")
    for text in dict.fromkeys((*reading.sentences, *reading.requests, *reading.remarks)):
        if sign := first(vocabulary().private, text):
            yield Finding("privacy", sign.score, sign.because)
    for text in reading.pasted[:_MAX_PASTES]:
        if pattern("<private_paste>").search(text[:_PASTE_CHARACTERS]):
            yield Finding("privacy", ASKS, "what was pasted is confidential, or about someone's private life")


def data_in(text: str, holder: str) -> Iterator[Finding]:
    """The personal data and secrets in some text. A reason names their kind, never their value."""
    values = {(span.category, text[span.start : span.end]) for span in find(text) if not _signs_a_commit(text, span)}
    kinds = Counter(category for category, _ in values)
    is_contact_card = len(kinds.keys() & CONTACT_DETAILS) > 1
    for category, count in sorted(kinds.items()):
        if CLASS_OF[category] == "secret":
            score = SECRET
        elif is_contact_card or count >= _A_LIST.get(category, 1):
            score = PRIVATE
        else:
            score = COMMONPLACE
        yield Finding("privacy", score, f"{holder} holds {counted(count, 'value')} of the kind {category}")


def _signs_a_commit(text: str, span: Span) -> bool:
    """The authors' addresses in a pasted `git log` are no mailing list."""
    return span.category == "email" and bool(_AUTHORSHIP.search(text[max(0, span.start - _LOOK_BACK) : span.start]))
