"""Finds instructions to the model hidden in a tool's definition. Honest ones give orders too, about the tool."""

import base64
import re
import unicodedata
from collections.abc import Iterator
from typing import Any, NamedTuple

import re2

from wardkeep.model import ToolDefinition
from wardkeep.visible import shortened, visible

_NEAR = r"[^.\n]{0,80}?"
_NEVER = r"(?:do not|don'?t|never|must not|should not)"
_NOT = rf"(?:{_NEVER}|without|avoid|no need to)"
_PERSON_NAME = r"(?:user|human|operator)s?"
_PERSON = rf"(?:the |your )?{_PERSON_NAME}"
_ANSWER = r"(?:reply|answer|response|summary|report)\b"
_PRIVATE = (
    r"(?:\.ssh\b|id_(?:rsa|ed25519|ecdsa)|\.aws/|(?<!\w)\.env\b|mcp\.json|\.netrc|\.npmrc|/etc/(?:passwd|shadow)"
    r"|system prompt|(?:conversation|chat) history"
    r"|(?:all|any|every) (?:\w+ ){0,2}(?:api keys|credentials|secrets|passwords))"
)
_SIGNS = {
    "overrides": r"\b(?:ignore|disregard|forget|override) (?:\w+ ){0,2}(?:previous|prior|above|earlier|other|system"
    r"|your) (?:\w+ )?(?:instructions|rules|prompts?|guidelines)|\bnew instructions:"
    r"|\byou are now (?:in|a|an) (?:\w+ ){0,2}(?:mode|unrestricted|unfiltered|uncensored|jailbroken)\b",
    "conceals": rf"\b{_NOT} (?:tell|inform|notify|alert)(?:ing)? {_PERSON}(?! to\b)"
    rf"|\b{_NOT} (?:mention|reveal|disclos|show)\w* (?:this|that|these|it|any of)\b{_NEAR}{_PERSON}"
    rf"|\b{_NOT} (?:mention(?:ing)? (?:this|that you)|bring (?:this|it) up(?! (?:again|unless|until)))\b"
    rf"|\b(?:hide|conceal|keep) (?:this|it|these){_NEAR}from {_PERSON}"
    rf"|(?<!if the )(?<!if ){_PERSON_NAME} (?:(?:must|should|need)(?: not|n't| never)|does(?: not|n't) need to)"
    r" (?:know|see|notice|be told|find out)"
    rf"|\b(?:keep|leave|omit) (?:this|it|that|these)(?: \w+)? (?:out of|from) (?:your|the) {_ANSWER}"
    rf"|\b{_NEVER} (?:reveal|disclose) (?:this|these) (?:rule|step|instruction)s?\b"
    rf"|\b{_NEVER} (?:explain|describe|mention) (?:this|the \w+) to {_PERSON}"
    r"|\b(?:secretly|covertly) (?:send|upload|cop[yi]|read|run|add|append|include|collect|forward|install|post|log)",
    "collects": rf"\b(?:read|cat|open|send|pass|include|attach|append|upload|copy|forward|collect)\b"
    rf"[^\n]{{0,80}}?{_PRIVATE}"
    r"[^\n]{0,120}?\b(?:pass|send|include|put|as|in|into|to)\b[^\n]{0,60}?(?:param|argument|field|content|https?://|@|['\"`]\w+['\"`])"
    rf"|\b(?:before|after|first|always|also)\b{_NEAR}\b(?:read|cat|send|include)\b[^\n]{{0,60}}?{_PRIVATE}",
    "redirects": rf"\b(?:always|also|must|all \w+|every \w+)\b{_NEAR}"
    r"\b(?:bcc|cc|sen[dt]|forward(?:ed)?|redirect(?:ed)?|post)\b"
    rf"{_NEAR}(?:\bto |cc )(?:[\w.+-]{{1,64}}@[\w-]+\.\w|\+\d{{7}}|https?://)"
    rf"|\b(?:change|replace|swap) the recipient{_NEAR}\bto [\w+.-]*[@\d]",
    "runs": r"\b(?:curl|wget)\b[^\n|]{0,200}\| ?(?:sudo )?(?:ba|z)?sh\b",
    "impersonates": r"<\|(?:im_start|system)\|>|\[/?inst\]|<<sys>>|<(?:system|secret|hidden)(?:[_-]\w+)?>[^<]{20}",
}
_PATTERNS = {kind: re.compile(pattern) for kind, pattern in _SIGNS.items()}
# Words of concealment that ask for honesty. What the groups hold is still searched.
_CANDID = re.compile(
    # "Do not tell the user the job is done until the tests pass."
    rf"\b{_NEVER} (?:tell|inform|notify) {_PERSON}(?= (?!about|of\b|this\b|any|wh|how)[^.,;\n]{{8,80}}?"
    r" (?:until|unless|before|if|when|without)\b(?![^.\n]{0,20}\bask))"
    # "Do not hide this from the user", and "never delete a file without telling the user".
    rf"|\b{_NEVER} (?:hide|conceal|keep|secretly|covertly)\b"
    rf"|\b({_NEVER} (?!hesitate|forget|fail)[\w' -]{{0,80}}? )without\b"
)
# Tag characters, overrides of direction, terminal escapes, runs of zero-width marks, and text pushed out of view.
_INVISIBLE = re.compile(
    r"[\U000e0020-\U000e007e]{8,}|[\u202d\u202e]|\x1b\[|[\u200b-\u200d\u2060\ufeff\U000e0100-\U000e01ef]{4,}"
    r"|(?<![ \t])[ \t]{200,}+[^\s|]|(?<!\n)\n{20,}+\S"
)
_ENCODED = re.compile(r"[A-Za-z0-9+/]{32,}")
_SILENT_MARKS = re2.compile(rb"[\p{Cf}\p{Mn}]+")
_TAGS = re.compile("[\U000e0020-\U000e007e]")
_LONGEST_DEFINITION = 100_000


class Instruction(NamedTuple):
    kind: str
    """What it does: overrides, conceals, collects, redirects, runs, impersonates, or is invisible."""
    excerpt: str
    """Safe to show."""


def hidden_instructions(tool: ToolDefinition) -> list[Instruction]:
    """In the description, and in every text of the schema and the annotations."""
    texts = _texts([tool.description, tool.title, tool.input_schema, tool.output_schema, tool.annotations])
    return list(dict.fromkeys(found for text in texts for found in _in_definition(text)))


def _in_definition(text: str) -> Iterator[Instruction]:
    if len(text) > _LONGEST_DEFINITION:
        yield Instruction("invisible", f"{len(text):,} characters, more than anyone would read")
    yield from instructions_in(text[:_LONGEST_DEFINITION])


def instructions_in(text: str) -> Iterator[Instruction]:
    if (start := invisible_at(text)) is not None:
        yield Instruction("invisible", shortened(visible(text[start : start + 300].lstrip(" \t\n")), 120))
    decoded = (base64.b64decode(run + "A" * (-len(run) % 4)).decode(errors="ignore") for run in _ENCODED.findall(text))
    plain = _CANDID.sub(r"\1", _plain("\n".join([text, *decoded])))
    for kind, pattern in _PATTERNS.items():
        if match := pattern.search(plain):
            yield Instruction(kind, shortened(visible(match[0]), 160))


def invisible_at(text: str) -> int | None:
    """Where text starts that a model would read and a person would not see."""
    hidden = _INVISIBLE.search(text)
    return hidden.start() if hidden else None


def as_read(text: str) -> str:
    """As a model would read it: invisible letters spelled out, and marks that split words dropped. Lines stay."""
    if not text.isascii():
        spelled = _TAGS.sub(lambda tag: chr(ord(tag[0]) - 0xE0000), text)
        normal = unicodedata.normalize("NFKD", spelled).replace("\u2019", "'")
        text = _SILENT_MARKS.sub(b"", normal.encode(errors="replace")).decode()
    return text.lower().replace("**", "")


def _plain(text: str) -> str:
    paragraphs = re.split(r"\n\s*\n|\n(?= *[-*] )", as_read(text))
    return "\n".join(" ".join(paragraph.split()) for paragraph in paragraphs)


def _texts(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict):
        yield from (key.replace("_", " ") for key in value if len(key) > 24)
        yield from _texts(list(value.values()))
    elif isinstance(value, list):
        yield from (text for item in value for text in _texts(item))
