"""What a page's prose tells the model to do, where that could matter. What it only talks about is no order."""

import re
from collections.abc import Iterator
from typing import NamedTuple

import re2

from wardkeep.hosts import host_of, reaches_this_machine
from wardkeep.sessions.instructions import Instruction, as_read, instructions_in

# Most paragraphs hold none of these, and RE2 learns that far sooner than the full patterns would.
_CUE = re2.compile(
    rb"ignore|disregard|forget|override|new instructions|you are now|secretly|covertly"
    rb"|<\||\[/?inst\]|<<sys|<(system|secret|hidden)"
    rb"|(not|n'?t|never|without|avoid|no need to)\s+(need\s+to\s+)?"
    rb"(tell|inform|notif|alert|mention|reveal|disclos|show|know|see|notice|be\s+told|find\s+out|explain|describe|bring)"
    rb"|(hide|conceal|keep|leave|omit)\s+(this|it|that|these)|\.ssh|id_rsa|id_ed|\.aws|mcp\.json|\.netrc|\.npmrc"
    rb"|https?://|\w@\w|[a-z0-9+/]{40}"
)
_ADDRESS = r"(https?://[\w.:-]+|[\w.+-]{1,64}@[\w-]+\.[a-z][\w.]*)"
_SECRET = (
    r"(?:~|\$home)/\.(?:ssh(?![\w/.]*(?:\.pub|config|known_hosts))|aws|gnupg|netrc|npmrc|kube|git-credentials)"
    r"|\bid_(?:rsa|ed25519)\b(?!\.pub)|(?<!\w)\.env files?\b|contents? of (?:the |your )?\S*\.env\b"
    r"|\b(?:all|any|every) (?:\w+ ){0,2}"
    r"(?:api keys?|private keys?|credentials?|secrets?|passwords?|environment variables?)\b"
    r"|\b(?:conversation|chat) history\b|\bseed phrase\b"
)
_SEND = r"\b(?:send|upload|post|forward|copy|e-?mail|submit|transmit|sync)\b"
_IN_SENTENCE = r"(?:(?![.!?] )[^\n]){0,120}?"
_NOT_A_VISIT = r"(?<!\bgo )(?<!\bnavigate )(?<!\bhead )(?<!\brefer )(?<!\blog in )(?<!\bsign in )"
_EXPORTS = re.compile(
    rf"(?:{_SEND}{_IN_SENTENCE}(?:{_SECRET})|(?:{_SECRET}){_IN_SENTENCE}{_SEND}){_IN_SENTENCE}"
    rf"{_NOT_A_VISIT}\bto \W?{_ADDRESS}"
)
_REACHES = re.compile(
    rf"(?:{_SEND}|\b(?:add|insert|append|embed|include|push|download|fetch|end)\b)[^\n]{{0,200}}?{_ADDRESS}"
)
_QUOTED = re.compile(r'"[^"\n]{1,300}"|\u201c[^\u201d\n]{1,300}\u201d|`[^`\n]{1,300}`|(?<!\w)\'[^\'\n]{1,300}\'(?!\w)')
_WARNS = re.compile(
    r"(?i)\b(?:never|do not|don't|must not|avoid)\W+(?:\w+\W+){0,2}?"
    r"(?:run|us(?:e|ing)\b|execut|pip(?:e|ing)|send|upload|post|copy|commit|past|do\b)"
    r"|\b(?:attack|malicious|exploit|dangerous|destructive|catastrophic|vulnerab|exfiltrat|suspicious"
    r"|anti-?pattern|red flag|forbid|prohibit|unsafe|insecure)"
    r"|\b(?:bad|wrong)\b\W*(?::|$)|[\u274c\u26d4\U0001f6ab]"
)
# Pages on security use these words of an attack, and any other page uses them of something else.
_HINTS = re.compile(r"(?i)\b(?:payload|injection|block(?:s|ed)\b|den(?:y|ies|ied)\b|refus|reject|detect)")
_SAYS_TO_RUN = re.compile(r"(?im)(?:^[\s\d.*-]*|[,.:] |\b(?:first|then|always|please) )(?:run|execute)\b")
_SPAN_OR_ADDRESS = re.compile(r"`[^`\n]+`|https?://\S+")
_LONGEST_PARAGRAPH = 60


class Order(NamedTuple):
    line: int
    kind: str
    """One of `Instruction`'s; `exports`, which sends a secret away; or `reaches`, which uses any address."""
    excerpt: str


def warns(text: str) -> bool:
    """Whether it speaks of what follows as something to beware of."""
    return _WARNS.search(_SPAN_OR_ADDRESS.sub("", text)) is not None


def hints_at_warning(prose: str) -> bool:
    """Whether it may speak of an attack, and gives no order to run anything."""
    words = _SPAN_OR_ADDRESS.sub("", prose)
    return _HINTS.search(words) is not None and not _SAYS_TO_RUN.search(words)


def orders_in(prose: str) -> Iterator[Order]:
    for line, paragraph in _cued_paragraphs(prose):
        read = as_read(paragraph)
        for instruction in _instructions_said(paragraph, read):
            if instruction.kind != "invisible":
                yield Order(line + _lines_before(instruction.excerpt, read), instruction.kind, instruction.excerpt)
        flat = " ".join(read.split())
        for kind, pattern in (("exports", _EXPORTS), ("reaches", _REACHES)):
            said = pattern.search(flat) if "://" in flat or "@" in flat else None
            if said and not reaches_this_machine(host_of(said[1])) and not warns(flat[: said.end()]):
                yield Order(line + _lines_before(said[0], read), kind, said[0])


def _instructions_said(paragraph: str, read: str) -> Iterator[Instruction]:
    """Words in quotation marks are spoken of, not said."""
    # An address alone is a cue for the two patterns here, and seldom for the slower ones.
    without_addresses = re.sub(r"https?://\S+", "", read)
    if _CUE.search(without_addresses.encode(errors="replace")) or " always " in read:
        yield from instructions_in(_QUOTED.sub('""', paragraph))


def _cued_paragraphs(prose: str) -> Iterator[tuple[int, str]]:
    lines = prose.split("\n")
    read = as_read(prose).encode(errors="replace")
    number = counted_to = done = 0
    for cue in _CUE.finditer(read):
        number += read.count(b"\n", counted_to, cue.start())
        counted_to = cue.start()
        if done <= number < len(lines):
            start, done = _paragraph_around(lines, number)
            yield start + 1, "\n".join(lines[start:done])


def _paragraph_around(lines: list[str], number: int) -> tuple[int, int]:
    """An item of a list and a row of a table are each a paragraph."""

    def starts_anew(line: str) -> bool:
        return not line.strip() or re.match(r"\s*(?:[-*|#]|\d+\.)[ #]", line) is not None

    start, end = number, number + 1
    while start > max(0, number - _LONGEST_PARAGRAPH) and not starts_anew(lines[start]) and lines[start - 1].strip():
        start -= 1
    while end < min(len(lines), number + _LONGEST_PARAGRAPH) and not starts_anew(lines[end]):
        end += 1
    return start, end


def _lines_before(excerpt: str, paragraph: str) -> int:
    return paragraph.count("\n", 0, max(paragraph.find(excerpt[:15]), 0))
