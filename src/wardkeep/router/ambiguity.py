"""Whether a task says enough to be acted on."""

import re
from collections.abc import Iterator

from wardkeep.router.reading import Reading
from wardkeep.router.scores import ASKS, Finding
from wardkeep.router.vocabulary import first, pattern, vocabulary

_OPENING_CHARACTERS = 300
_SHORT_TASK_WORDS = 20


def ambiguities(reading: Reading) -> Iterator[Finding]:
    if because := why_vague(reading):
        yield Finding("ambiguity", ASKS, because)


def why_vague(reading: Reading) -> str:
    """Empty if it is clear."""
    prose = reading.prose
    if reading.pasted and not reading.has_own_words:
        return "it does not say what to do with what was pasted"
    if reading.pasted or reading.commands or pattern("<only_small_talk>").match(prose):
        return ""
    asks_about_code = "?" in prose and not reading.requests and is_about_code(prose)
    if not (asks_about_code or _names_something(prose)):
        return "it does not say what to work on"
    if len(prose.split()) < _SHORT_TASK_WORDS and (sign := first(vocabulary().ambiguous, prose)):
        return sign.because
    if reading.requests or pattern("<enquiry>|<observation>").search(prose) or is_about_code(prose):
        return ""
    return "it puts no question, and makes no request that can be made out"


def is_about_code(text: str) -> bool:
    """Such as "the parser drops the last line". A hint that something could go is no mere remark."""
    return bool(pattern("<about_code>").search(text)) and not pattern("<unwanted>").search(text)


def _names_something(prose: str) -> bool:
    if pattern("<defining>").match(prose):
        return True
    rest = pattern(r"(?<![\w'])(?:<empty>|<verb>)(?![\w'])").sub("", prose[:_OPENING_CHARACTERS])
    return bool(re.search(r"\w", rest))
