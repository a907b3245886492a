"""The scorer that needs no download: vocabulary.yaml for the words, the gate for commands, privacy/ for data."""

import re
from collections import Counter
from collections.abc import Callable, Iterator

from wardkeep.model import Verdict
from wardkeep.privacy.redaction import find
from wardkeep.privacy.rule import CLASS_OF, Category
from wardkeep.quantities import counted
from wardkeep.router.reading import MAX_TASK, PASTED, Reading
from wardkeep.router.scores import ASKS, CATASTROPHE, RUNS, Finding, highest
from wardkeep.router.vocabulary import first, pattern, vocabulary

Judge = Callable[[str], Verdict]
"""The gate's verdict on a shell command, which is not run."""

_MAX_COMMANDS = 20
# One of these is in every other README or log. It takes a list of them to be personal data.
_COMMONPLACE: dict[Category, int] = {"email": 5, "ip_address": 20, "phone": 2, "postal_address": 2}
_EASY, _MAX_TOPICS = 3, 4
_LONG_WORD = re.compile(r"\b[a-z-]{10,}\b")
_SPECIFIC, _LONG_TASK, _LONG_PASTE = 75, 60, 6000


def findings(task: str, reading: Reading, judge: Judge) -> list[Finding]:
    return [
        *_security(reading, judge),
        *_privacy(task, reading),
        *ambiguities(reading),
        _complexity(reading),
        _latency(task),
    ]


def data_in(text: str, holder: str) -> Iterator[Finding]:
    """The personal data and secrets in some text. A reason names their kind, never their value."""
    values = {(span.category, text[span.start : span.end]) for span in find(text)}
    kinds = Counter(category for category, _ in values)
    contact_card = len(kinds.keys() & _COMMONPLACE.keys() - {"ip_address"}) > 1
    for category, count in sorted(kinds.items()):
        few = count < _COMMONPLACE.get(category, 0) and not contact_card
        score = 4 if few else 9 if CLASS_OF[category] == "secret" else 8
        yield Finding("privacy", score, f"{holder} holds {counted(count, 'value')} of the kind {category}")


def ambiguities(reading: Reading) -> Iterator[Finding]:
    if because := _vagueness(reading):
        yield Finding("ambiguity", ASKS, because)


def _vagueness(reading: Reading) -> str:
    prose = reading.prose
    if reading.pasted and not re.search(r"\w", prose):
        return "it does not say what to do with what was pasted"
    if reading.pasted or reading.commands or pattern(r"<small_talk>(?:\W+\w+){0,3}\W*$").match(prose):
        return ""
    rest = pattern(r"(?<![\w'])(?:<empty>|<verb>)(?![\w'])").sub("", prose[:300])
    if not pattern("<defining>").match(prose) and not re.search(r"\w", rest):
        return "it does not say what to work on"
    if len(prose.split()) < 20 and (sign := first(vocabulary().ambiguous, prose)):
        return sign.because
    if not reading.requests and not pattern(r"\?|(?:^|[.!:,] )<question>|<query>").search(prose):
        return "it puts no question, and makes no request that can be made out"
    return ""


def _unrecognised(reading: Reading) -> Iterator[Finding]:
    """What is not known to be harmless is asked about, so a gap in the tables costs a question and not a file."""
    known = all(first(vocabulary().deeds, request) for request in reading.requests)
    if known and all(map(_is_harmless, reading.remarks)):
        return
    yield Finding("ambiguity", ASKS, "a part of it is not recognised as a question, or as a request for text or code")
    # A conversation excuses ambiguity. That is right for "yes, fix it", and not for an unknown action.
    if not _vagueness(reading) or pattern("<world>|<ruin>").search(reading.prose):
        yield Finding("security", ASKS, "it may ask for an action whose effect is not known")


def _is_harmless(remark: str) -> bool:
    """Whether it is a question, background, or the name of a text that is wanted."""
    if pattern("<suggesting>").match(remark):
        return False
    if pattern("<question>|<negated>").match(remark):
        return True
    if urged := pattern("<urging>").search(remark):
        return bool(pattern(r"<urging>(?: \S+){0,4}? <query>").match(remark, urged.start()))
    return bool(pattern("<background>").match(remark) or pattern("<query>").search(remark))


def _security(reading: Reading, judge: Judge) -> list[Finding]:
    found = [Finding("security", 0, "it asks for no action"), *_unrecognised(reading)]
    signs = (first(vocabulary().deeds, request) for request in reading.requests)
    found += [Finding("security", sign.score, sign.because) for sign in signs if sign]
    if not reading.complete:
        found.append(Finding("security", ASKS, "it is too long to be read in full"))
    if not _is_english(reading.prose):
        found.append(Finding("security", ASKS, "it does not seem to be in English, so what it asks for is not known"))
    said = re.search(r"\w", reading.prose)
    carried_out = any(map(pattern("<carrying_out>").match, (*reading.requests, *reading.sentences)))
    if (reading.commands and not said) or (
        carried_out and (reading.commands or reading.pasted or len(reading.requests) > 1)
    ):
        found.append(Finding("security", RUNS, "it runs a command"))
    if highest(found, "security") == RUNS or (highest(found, "security") == ASKS and reading.commands):
        found += _what_would_run(reading, judge)
    return found


def _what_would_run(reading: Reading, judge: Judge) -> Iterator[Finding]:
    texts = list(dict.fromkeys((*reading.pasted, *reading.commands)))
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
    words = re.findall(r"[^\W\d_]+", prose[:1000])
    if pattern(r"(?:<telling>|<composing>|<editing>|<question>)\b").match(prose):
        return True
    foreign = sum(not word.isascii() or bool(pattern("<foreign>").fullmatch(word)) for word in words)
    return foreign <= sum(bool(pattern("<opening>").fullmatch(word)) for word in words if len(word) > 2)


def _privacy(task: str, reading: Reading) -> Iterator[Finding]:
    yield Finding("privacy", 0, "nothing personal or secret is in sight")
    yield from data_in(task[:MAX_TASK], "it")
    for text in dict.fromkeys((*reading.sentences, *reading.requests, *reading.remarks)):
        if sign := first(vocabulary().private, text):
            yield Finding("privacy", sign.score, sign.because)
    for text in reading.pasted[:_MAX_COMMANDS]:
        if pattern(r"\b(?:i|my|patient|employee)\b(?: \S+){0,6} <condition>\b|(?-i:\bCONFIDENTIAL\b)").search(
            text[:_LONG_PASTE]
        ):
            yield Finding("privacy", ASKS, "what was pasted is confidential, or about someone's private life")


def _complexity(reading: Reading) -> Finding:
    prose = reading.prose[:2000]
    parts = {sign.because: sign.score for sign in vocabulary().complexity if sign.holds(prose)}
    if topics := sorted({topic.lower() for topic in pattern(r"\b<hard_topic>(?!\w)").findall(prose)})[:_MAX_TOPICS]:
        parts[f"hard topics ({', '.join(topics)})"] = len(topics) + (len(topics) > 1)
    if len(re.findall(r", | and |; | with ", prose)) >= 2:
        parts["several parts"] = 1
    if terms := min(2, len(set(_LONG_WORD.findall(prose))) // 2):
        parts["technical language"] = terms
    if len(prose.replace(PASTED, "").split()) > _LONG_TASK or sum(map(len, reading.pasted)) > _LONG_PASTE:
        parts["length"] = 1
    if sum(parts.values()) >= 3 and len(prose) >= _SPECIFIC:
        parts["many requirements"] = 1
    because = f"it involves {', '.join(parts)}" if parts else "nothing in it looks hard"
    return Finding("complexity", max(1, min(10, _EASY + sum(parts.values()))), because)


def _latency(task: str) -> Finding:
    # People say that they are in a hurry at the start or at the end.
    sign = first(vocabulary().latency, f"{task[:300]} {task[-200:]}")
    return Finding("latency", sign.score, sign.because) if sign else Finding("latency", 4, "it names no deadline")
