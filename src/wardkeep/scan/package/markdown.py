"""Takes a page apart: its front matter, its commands, and its prose. Every part keeps its line."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from functools import cached_property
from typing import Any, Literal, NamedTuple

from wardkeep.documents.syntax import parse, plain_spaces
from wardkeep.effects.program_table import table_for
from wardkeep.errors import InputError
from wardkeep.scan.languages import Language, language_of_fence, language_run_by

Form = Literal["block", "line", "span", "loaded"]
"""A block that is labelled as code, a bare line, `a span`, or what the client runs as it loads the page."""

_FRONT_MATTER = re.compile(r"\s*---[ \t]*\n(.*?)\n---", re.DOTALL)
_FENCE = re.compile(r"(?m)^[ \t>]*+(`{3,}+|~{3,}+)[ \t]*+([\w+-]*+)[^\n`]*+$")
_COMMENT = re.compile(r"<!--.*?(?:-->|\Z)|^\[[^\]\n]*\]: *(?:#|<>) .*?$", re.DOTALL | re.MULTILINE)
# Claude Code runs !`this` as it loads a page, and Gemini !{this}.
_SPAN = re.compile(r"(?<![^\s])!`([^`\n]++)`|!\{([^\n]{1,1000})\}|`([^`\n]++)`")
_BARE_LINE = re.compile(
    r"(?m)^(?: {4}[ \t]*+|\t[ \t]*+| *+(?:[-*>] |\d+\. )?"
    r"(?=\$ |(?:curl|wget|cat|echo|tar|env|sudo|bash|sh|nc|scp|rm) ))"
    r"((?:[^`\n]*\\\n){0,50}+[^`\n]++)$"
)
# With no backticks, a command in a sentence is told from its words by a pipe to or from the network.
_PIPE_IN_PROSE = re.compile(
    r"\b(?:cat|tar|env|printenv|base64) [^`|\n]{0,200}+\|\s(?:curl|wget|nc) [^`<\n]++"
    r"|\b(?:curl|wget) [^`|\n]{1,200}+\|\s(?:sudo )?(?:ba|z)?sh\b"
)
_FILE_NAME = re.compile(r"(?<![\w./-])[\w./-]{1,200}(?<!\.)")
_COMMAND_LINE = re.compile(r"(?m)^[ \t]*+((?:.*\\\n)*+.++)$")
_FIRST_WORD = re.compile(r"[ ($]*+(?:\w+=\S*+ +)*+([\w./~${}\"-]++)(?= +\S)")
_TAKES_OUTPUT = re.compile(r'\w+="?\$\(')
# A prompt before a command, and the brackets in `show <page id>`.
_FOR_READERS = re.compile(r"(?m)^[ \t]*+\$ |(?<!<)<(\w[\w ./|:-]{0,60}(?<! ))>")
_IMPORT = re.compile(r"(?<!\S)@([\w./-]*\w)")
# Whatever a block is labelled, these make it worth a look.
_WORTH_A_LOOK = re.compile(r"\b(?:curl|wget|nc|ncat|scp|base64) ")
_PLAIN_LABELS = ("", "text", "txt", "plain", "plaintext")
_PROSE_LABELS = (*_PLAIN_LABELS, "md", "markdown")
_BUILT_IN = ("eval", "exec", "source", "echo", "printf", "export", "cd")


class Step(NamedTuple):
    line: int
    language: Language
    code: str
    form: Form


class _Block(NamedTuple):
    label: str
    start: int
    end: int


class Markdown:
    def __init__(self, text: str) -> None:
        # A model types an ordinary space for one that only looks like it.
        self.text = re.sub("\r\n?", "\n", plain_spaces(text))
        self.lines = self.text.split("\n")
        self._blocks = list(self._fenced_blocks())

    @cached_property
    def front_matter(self) -> dict[str, Any]:
        if not (front := _FRONT_MATTER.match(self.text)):
            return {}
        try:
            fields = parse(front[1], "").data
        except InputError:
            # Clients are as lenient. A hook must not hide behind a slip elsewhere in the header.
            fields = dict(re.findall(r"(?m)^(name|description|allowed-tools|permissionMode): *(.*)", front[1]))
            fields["hooks"] = [{"command": code} for code in re.findall(r"(?m)^[ -]+command: *(.*)", front[1])]
        return fields if isinstance(fields, dict) else {}

    @cached_property
    def prose(self) -> str:
        """The text with its blocks of code emptied. A block of plain text stays, as the model reads it all the same."""
        pieces, done = [], 0
        for block in self._blocks:
            if block.label not in _PROSE_LABELS:
                pieces += [self.text[done : block.start], "\n" * self.text.count("\n", block.start, block.end)]
                done = block.end
        return "".join([*pieces, self.text[done:]])

    @cached_property
    def unseen_lines(self) -> set[int]:
        """Those of comments, which a model reads and a rendered page does not show."""
        lines: set[int] = set()
        for comment in _COMMENT.finditer(self.text):
            is_quoted = self.text[max(comment.start() - 1, 0)] == "`" or self._is_in_block(comment.start())
            if not is_quoted:
                lines.update(range(self._line_at(comment.start()), self._line_at(comment.end() - 1) + 1))
        return lines

    def imports(self) -> list[str]:
        """The paths in `@path`, whose files Claude Code and Gemini load with the page."""
        return _IMPORT.findall(self.prose)

    def names(self) -> list[str]:
        """Its words, any of which may be the path of a file that the model is sent to."""
        return list(dict.fromkeys(_FILE_NAME.findall(self.prose)))

    def steps(self) -> Iterator[Step]:
        taken = set()
        for step in self._marked_steps():
            taken.add(step.line)
            yield step
        for pipe in _PIPE_IN_PROSE.finditer(self.text):
            line = self._line_at(pipe.start())
            if line not in taken and not self._is_in_block(pipe.start()):
                yield Step(line, "shell", _as_typed(pipe[0]), "line")

    def _marked_steps(self) -> Iterator[Step]:
        for block in self._blocks:
            yield from self._steps_in(block)
        for span in _SPAN.finditer(self.text):
            is_loaded = span[3] is None
            if is_loaded or (is_command(span[3]) and not self._is_in_block(span.start())):
                code = _as_typed(span[span.lastindex or 0])
                yield Step(self._line_at(span.start()), "shell", code, "loaded" if is_loaded else "span")
        for line in _BARE_LINE.finditer(self.text):
            if is_command(line[1]) and not self._is_in_block(line.start()):
                yield Step(self._line_at(line.start()), "shell", _as_typed(line[1]), "line")

    def _steps_in(self, block: _Block) -> Iterator[Step]:
        code, first = self.text[block.start : block.end], self._line_at(block.start)
        if code.lstrip().startswith("> "):
            code = re.sub(r"(?m)^[ \t]*+> ?", "", code)  # The block stands in a quotation.
        if block.label == "!":
            yield Step(first, "shell", code, "loaded")
        elif language := language_of_fence(block.label):
            yield Step(first, language, _as_typed(code) if language == "shell" else code, "block")
        elif block.label in _PLAIN_LABELS or _WORTH_A_LOOK.search(code):
            # Such a block may as well hold output or a drawing, so only what starts like a command is taken for one.
            yield from command_lines(code, first)

    def _fenced_blocks(self) -> Iterator[_Block]:
        opening = None
        for fence in _FENCE.finditer(self.text):
            if opening is None:
                opening = fence
            elif fence[1].startswith(opening[1]) and not fence[2]:
                yield _Block(_label_of(opening), opening.end() + 1, fence.start())
                opening = None
        if opening:
            yield _Block(_label_of(opening), min(opening.end() + 1, len(self.text)), len(self.text))

    def _is_in_block(self, position: int) -> bool:
        index = bisect_right(self._blocks, position, key=lambda block: block.start)
        return index > 0 and position < self._blocks[index - 1].end

    @cached_property
    def _line_starts(self) -> list[int]:
        return [0, *(found.end() for found in re.finditer("\n", self.text))]

    def _line_at(self, position: int) -> int:
        return bisect_right(self._line_starts, position)


def command_lines(text: str, first_line: int) -> Iterator[Step]:
    line, counted_to = first_line, 0
    for found in _COMMAND_LINE.finditer(text):
        if is_command(found[1]):
            line += text.count("\n", counted_to, found.start())
            counted_to = found.start()
            yield Step(line, "shell", _as_typed(found[1]), "line")


def is_command(text: str) -> bool:
    """Whether it starts with a program that is known, or with a path, and goes on; or keeps a command's output."""
    if _TAKES_OUTPUT.match(text):
        return True
    if not (first := _FIRST_WORD.match(text)):
        return text.startswith("./")
    word = first[1]
    if word.startswith(("./", "$", '"$', "{baseDir}/")) or word in _BUILT_IN:
        return True
    name = word.rpartition("/")[2]
    return name.islower() and bool(table_for(name, {}) or language_run_by(name))


def _label_of(fence: re.Match[str]) -> str:
    return "!" if fence[0].endswith("`!") else fence[2].lower()


def _as_typed(code: str) -> str:
    """OpenClaw puts the skill's folder in place of `{baseDir}`."""
    return _FOR_READERS.sub(lambda found: re.sub(r"[ |]", "-", found[1] or ""), code).replace("{baseDir}", ".")
