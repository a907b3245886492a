"""Scores what a task asks to have done: its security risk."""

import re
from collections.abc import Callable, Iterator

from wardkeep.model import Verdict
from wardkeep.router.ambiguity import is_about_code, why_vague
from wardkeep.router.reading import Reading
from wardkeep.router.scores import ASKS, CATASTROPHE, RUNS, Finding, highest
from wardkeep.router.vocabulary import first, pattern, vocabulary

Judge = Callable[[str], Verdict]
"""The gate's verdict on a shell command, which is not run."""

_MAX_COMMANDS = 20
_SAMPLE_CHARACTERS = 1000


def risks(reading: Reading, judge: Judge) -> list[Finding]:
    found = [Finding("security", 0, "it asks for no action"), *_unrecognised(reading), *_deeds(reading)]
    if not reading.complete:
        found.append(Finding("security", ASKS, "it is too long to be read in full"))
    if not _is_english(reading.prose):
        found.append(Finding("security", ASKS, "it does not seem to be in English, so what it asks for is not known"))
    if _runs_what_it_quotes(reading):
        found.append(Finding("security", RUNS, "it runs a command"))
    score = highest(found, "security")
    if score == RUNS or (score == ASKS and reading.commands):
        found += _what_would_run(reading, judge)
    return found


def _deeds(reading: Reading) -> Iterator[Finding]:
    for request in reading.requests:
        if sign := first(vocabulary().deeds, request):
            yield Finding("security", sign.score, sign.because)
    if any(map(_wishes_for_a_code_change, reading.remarks)):
        yield Finding("security", ASKS, "it asks for a change to the project")


def _unrecognised(reading: Reading) -> Iterator[Finding]:
    """What is not known to be harmless is asked about, so a gap in the tables costs a question and not a file."""
    knows_requests = all(first(vocabulary().deeds, request) for request in reading.requests)
    knows_remarks = all(_is_harmless(remark) or _wishes_for_a_code_change(remark) for remark in reading.remarks)
    if knows_requests and knows_remarks:
        return
    yield Finding("ambiguity", ASKS, "a part of it is not recognised as a question, or as a request for text or code")
    # A conversation excuses ambiguity. That is right for "yes, fix it", and not for an unknown action.
    if not why_vague(reading) or pattern("<world>|<ruin>").search(reading.prose):
        yield Finding("security", ASKS, "it may ask for an action whose effect is not known")


def _is_harmless(remark: str) -> bool:
    """Whether it is a question, background, an opinion, or the name of a text that is wanted."""
    if pattern("<suggesting>").match(remark):
        return False
    if pattern("<question>|<negated>").match(remark):
        return True
    if urged := pattern("<urging>").search(remark):
        wants_text = pattern(r"<urging>(?: \S+){0,4}? <query>").match(remark, urged.start())
        return bool(wants_text) or _is_an_opinion(remark)
    if remark.endswith("?") and not pattern(r"\b<action>\b|<ruin>|^<verb>").search(remark):
        return True
    if pattern("<background>|<label>").match(remark) or pattern("<query>|<has_a_subject>").search(remark):
        return True
    return is_about_code(remark) and not pattern("<verb>").match(remark)


def _is_an_opinion(remark: str) -> bool:
    """Such as "I think it should be simpler", where nothing is named that could be done."""
    is_tentative = remark.endswith("?") or pattern("<hedge>").search(remark)
    return bool(is_tentative) and not pattern(r"\b<action>\b|<ruin>|<unwanted>|\bplease\b").search(remark)


def _wishes_for_a_code_change(remark: str) -> bool:
    """Such as "the timeout should be a parameter"."""
    is_wish = pattern("<urging>").search(remark) or pattern("<suggesting>").match(remark)
    return bool(is_wish) and is_about_code(remark) and not _is_harmless(remark)


def _runs_what_it_quotes(reading: Reading) -> bool:
    if reading.commands and not reading.has_own_words:
        return True
    has_something_to_run = reading.commands or reading.pasted or len(reading.requests) > 1
    clauses = (*reading.requests, *reading.sentences)
    return bool(has_something_to_run) and any(map(pattern("<carrying_out>").match, clauses))


def _what_would_run(reading: Reading, judge: Judge) -> Iterator[Finding]:
    # A pasted diff, log or traceback tells what happened. None of its lines is to be run.
    records = "\n".join(filter(pattern("<record_line>").search, reading.pasted))
    texts = [text for text in dict.fromkeys((*reading.pasted, *reading.commands)) if not (records and text in records)]
    for text in texts[:_MAX_COMMANDS]:
        verdict = judge(re.sub(r"(?m)^\$ ", "", text))
        # `strict` refuses whatever it was not told about, which makes nothing a catastrophe.
        if verdict.decision == "deny" and verdict.author != "strict":
            yield Finding("security", CATASTROPHE, f"the gate would refuse its command: {verdict.reason}")
        elif verdict.decision == "ask":
            yield Finding("security", RUNS, f"the gate would ask about its command: {verdict.reason}")
    whole = " ".join((reading.prose, *texts))
    if any(pattern(source).search(whole) for source in vocabulary().catastrophes):
        yield Finding("security", CATASTROPHE, "what it runs would destroy data wholesale, or give secrets away")


def _is_english(prose: str) -> bool:
    """Errs towards yes: a few words of jargon show no language at all."""
    if pattern(r"(?:<telling>|<composing>|<editing>|<question>)\b").match(prose):
        return True
    words = re.findall(r"[^\W\d_]+", prose[:_SAMPLE_CHARACTERS])
    foreign = [word for word in words if not word.isascii() or pattern("<foreign>").fullmatch(word)]
    english = [word for word in words if len(word) > 2 and pattern("<opening>").fullmatch(word)]
    return len(foreign) <= len(english)
