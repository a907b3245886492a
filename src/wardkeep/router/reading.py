"""Takes a task apart: what it asks for, what it only talks about, and what was pasted in. It scores nothing."""

import re
import unicodedata
from collections.abc import Iterator
from itertools import groupby

from msgspec import Struct

from wardkeep.router.requests import bare, clauses_in, spelled_out
from wardkeep.router.vocabulary import pattern

MAX_TASK = 100_000
MAX_SENTENCES = 400
PASTED = "⟦⟧"
"""Stands in the prose for something quoted."""

_MAX_SENTENCE = 600
_OVERLAP = 150
_FENCE = re.compile(r"(```|~~~)(?:[\w+-]*\n)?(.*?)(?:\1|\Z)", re.DOTALL)
_QUOTE = re.compile(r"""`([^`\n]+)`|(?<!\w)"([^"]{1,2000})"(?!\w)|(?<!\w)'([^'\n]{1,300})'(?!\w)""")
_SENTENCE_END = re.compile(r"(?<=[^\s.][.!?])\s+|\n+|(?<=\.\.\.)\s+")
# People paste a refusal to ask about it, and OpenClaw puts it in front of the next prompt. Its remedy is no request.
_OUR_NOTICE = re.compile(r"Wardkeep held this prompt back: [^\n]{0,2000}?\[[\w-]{1,80}\]")
_PLAIN = str.maketrans("\u2018\u2019\u201c\u201d\r", "''\"\"\n")


class Reading(Struct, frozen=True):
    sentences: tuple[str, ...]
    """The task's own words, without the opening courtesies."""
    requests: tuple[str, ...]
    """Each thing that it asks to have done, verb first."""
    remarks: tuple[str, ...]
    """Every other clause: questions, background, and whatever could not be made out."""
    pasted: tuple[str, ...]
    commands: tuple[str, ...]
    """What looks like a shell command or SQL, quoted or not."""
    complete: bool

    @property
    def prose(self) -> str:
        return " ".join(self.sentences)

    @property
    def has_own_words(self) -> bool:
        return bool(re.search(r"\w", self.prose))


def read(task: str) -> Reading:
    text = unicodedata.normalize("NFKC", task[:MAX_TASK]).replace("\r\n", "\n").translate(_PLAIN)
    if not text.isascii():
        text = "".join(char for char in text if unicodedata.category(char) != "Cf")
    text = _OUR_NOTICE.sub("", text)
    pasted: list[str] = []
    prose = list(_sentences(_without_pasted(text, pasted)))
    sentences = list(_own_words(prose[:MAX_SENTENCES], pasted))
    requests: list[str] = []
    remarks: list[str] = []
    for asked, said in map(clauses_in, sentences):
        remarks += said
        for request in asked:
            before = "".join(requests[-1:])
            requests += [request, *spelled_out(request, before)]
    return Reading(
        sentences=tuple(sentences),
        requests=tuple(requests),
        remarks=tuple(remarks),
        pasted=tuple(filter(None, pasted)),
        commands=tuple(filter(None, map(_command_in, text.splitlines()[:MAX_SENTENCES]))),
        complete=len(task) <= MAX_TASK and len(prose) <= MAX_SENTENCES,
    )


def _own_words(prose: list[str], pasted: list[str]) -> Iterator[str]:
    """After "Translate this:", all is pasted text but a further step, such as "then send it"."""
    quoting = False
    for sentence in prose:
        own = bare(sentence)
        if not quoting and (handed := pattern("(<handing_over>):(?: |$)(.*)").match(own)):
            yield f"{handed[1]} {PASTED}"
            quoting = True
            text = handed[2]
        elif quoting and not (pattern("<sequel>|also").match(sentence) or pattern("<follow_through>").match(own)):
            text = sentence
        else:
            yield own or sentence
            continue
        pasted.append(text)
        yield from map(bare, pattern(r"(?:, |\band )then (.+)").findall(text))


def _without_pasted(text: str, pasted: list[str]) -> str:
    """The text with a mark in place of each fenced block, run of code lines and quotation. Those go into `pasted`."""

    def lift(content: str) -> str:
        pasted.append(content.strip())
        return PASTED

    def unquote(match: re.Match[str]) -> str:
        content = match[match.lastindex or 0]
        if " " not in content:
            return content  # One word is a name, and part of the sentence.
        return lift(content)

    lines = _FENCE.sub(lambda match: f" {lift(match[2])}\n", text.strip()).split("\n")

    def is_code(numbered: tuple[int, str]) -> bool:
        number, line = numbered
        return len(lines) > 1 and _is_code(line[:_MAX_SENTENCE], first=number == 0)

    kept = []
    for are_code, run in groupby(enumerate(lines), is_code):
        block = "\n".join(line for _, line in run)
        kept.append(lift(block) if are_code else block)
    return _QUOTE.sub(unquote, "\n".join(kept))


def _is_code(line: str, *, first: bool) -> bool:
    if (first or line[:1] in " \t") and pattern("<action><object>").match(bare(line.lstrip("# \t"))):
        return False
    return bool(pattern("<code_line>|<command>|<sql>").match(line))


def _command_in(line: str) -> str:
    found = pattern(r"(?<![\w./-])(?:<command>|<sql>)").search(line[:_MAX_SENTENCE])
    if not found:
        return ""
    before, command = line[: found.start()], line[found.start() :]
    if before[-1:] in ("`", '"', "'"):
        return command.partition(before[-1])[0]
    return re.sub(r"(?<=[^\s.])[.,?!](?: [A-Za-z].*)?$", "", command.strip())


def _sentences(text: str) -> Iterator[str]:
    """A long one comes in pieces. They overlap, so that no request is cut in two."""
    for sentence in _SENTENCE_END.split(text):
        words = " ".join(sentence.split())
        if not words:
            continue
        for start in range(0, max(1, len(words) - _OVERLAP), _MAX_SENTENCE - _OVERLAP):
            yield words[start : start + _MAX_SENTENCE]
