"""Redacts files and pipes with the standard library alone. `wardkeep redact` and the generated script both run this."""

import argparse
import codecs
import contextlib
import json
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import IO

from wardkeep.documents.lines import LINE_TOO_LONG, bounded_lines
from wardkeep.privacy.personal_rules import PERSONAL_RULES
from wardkeep.privacy.placeholders import Placeholders, categories_named
from wardkeep.privacy.rule import CLASS_OF, Span
from wardkeep.privacy.scanner import Scanner
from wardkeep.privacy.secret_rules import SECRET_RULES

Finder = Callable[[str], list[Span]]

MAX_TEXT_MIB = 256
"""A value or a table may span any two lines, so a text is held whole."""

_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32-le",
    codecs.BOM_UTF16_LE: "utf-16-le",
    codecs.BOM_UTF16_BE: "utf-16-be",
    codecs.BOM_UTF8: "utf-8",
}


def redact_files(files: Sequence[str], find: Finder, *, preview: bool = False, jsonl: bool = False) -> int:
    """Writes to stdout and returns the exit status. Raises ValueError if a file cannot be read."""
    if preview and jsonl:
        raise ValueError("--preview and --jsonl do not go together; choose one")
    files = files or ["-"]
    if jsonl:
        _write_lines(_answers(_lines_of(files), find))
        return 0
    # All are read first, so that a bad file stops the command before it has written anything.
    decoded = [(name, _decoded(name, _content_of(name))) for name in files]
    placeholders = Placeholders()
    has_found = False
    for name, (mark, text, encoding) in decoded:
        # Some spreadsheets still end lines with a carriage return alone.
        lined = text if "\n" in text else text.replace("\r", "\n")
        spans = find(lined)
        redacted = placeholders.replace(text, spans)
        has_found = has_found or bool(spans)
        if preview:
            _write_lines(_preview(name, lined, spans, placeholders))
        else:
            sys.stdout.buffer.write(mark + redacted.encode(encoding))
    return 1 if preview and has_found else 0


def _opened(name: str) -> contextlib.AbstractContextManager[IO[bytes]]:
    try:
        return contextlib.nullcontext(sys.stdin.buffer) if name == "-" else open(name, "rb")
    except OSError as error:
        raise ValueError(f"{name}: {error.strerror}; give the path of a text file") from error


def _content_of(name: str) -> bytes:
    pieces = []
    with _opened(name) as file:
        while piece := file.read(2**20):
            pieces.append(piece)
            if len(pieces) > MAX_TEXT_MIB:
                raise ValueError(f"{name}: it is larger than {MAX_TEXT_MIB} MiB; split it, and redact each part")
    return b"".join(pieces)


def _lines_of(names: Sequence[str]) -> Iterator[bytes | None]:
    with contextlib.ExitStack() as stack:
        files = [stack.enter_context(_opened(name)) for name in names]
        for file in files:
            yield from bounded_lines(file)


def _decoded(name: str, content: bytes) -> tuple[bytes, str, str]:
    """The byte order mark, the text, and an encoding that gives the same bytes back."""
    mark = next((mark for mark in _MARKS if content.startswith(mark)), b"")
    encodings = [_MARKS[mark]] if mark else ["utf-8", "cp1252", "latin-1"]
    for encoding in encodings:
        try:
            text = content[len(mark) :].decode(encoding)
        except UnicodeDecodeError:
            continue
        if "\0" not in text and not text.startswith("%PDF-"):
            return mark, text, encoding
    raise ValueError(f"{name}: not plain text, so values in it would be missed; save it as UTF-8 text first")


def _preview(name: str, text: str, spans: list[Span], placeholders: Placeholders) -> Iterator[str]:
    """Only places and placeholders: the text around a value may be another value."""
    shown_name = name if name.isprintable() else ascii(name)
    line, line_start, counted_to = 1, 0, 0
    for span in spans:
        line += text.count("\n", counted_to, span.start)
        line_start = max(line_start, text.rfind("\n", counted_to, span.start) + 1)
        counted_to = span.start
        placeholder = placeholders.of(span.category, text[span.start : span.end])
        yield f"{shown_name}:{line}:{span.start - line_start + 1}: {placeholder}"


def _answers(lines: Iterable[bytes | None], find: Finder) -> Iterator[str]:
    """Each line is a text of its own, and gets one answer."""
    first_problem = ""
    for number, line in enumerate(lines, start=1):
        try:
            text = _text_in(line)
        except ValueError as error:
            problem = f"line {number}: {error}"
            first_problem = first_problem or problem
            yield json.dumps({"text": "", "spans": [], "error": problem})
        else:
            spans = find(text)
            yield json.dumps({"text": Placeholders().replace(text, spans), "spans": [span._asdict() for span in spans]})
    if first_problem:
        raise ValueError(first_problem)


def _text_in(line: bytes | None) -> str:
    if line is None:
        raise ValueError(f"{LINE_TOO_LONG}; split its text")
    with contextlib.suppress(ValueError, LookupError, TypeError, RecursionError):
        if isinstance(text := json.loads(line)["text"], str):
            return text
    raise ValueError('it could not be read; each line must be like {"text": "..."}')


def _write_lines(lines: Iterable[str]) -> None:
    for line in lines:
        sys.stdout.buffer.write(line.encode() + b"\n")
        sys.stdout.buffer.flush()


def main() -> int:
    parser = argparse.ArgumentParser(description="Replace personal data and secrets with numbered placeholders.")
    parser.add_argument("files", nargs="*", help="by default, stdin")
    parser.add_argument("--kinds", action="append", default=[], help="such as email,phone or secret")
    parser.add_argument("--preview", action="store_true", help="list what would be replaced, with no values")
    parser.add_argument("--jsonl", action="store_true", help='answer each {"text": ...} line with one line')
    options = parser.parse_args()
    try:
        if not (wanted := categories_named(options.kinds)) <= CLASS_OF.keys():
            raise ValueError("names and places need a model; use `wardkeep redact` with the ner extra")
        scanner = Scanner([rule for rule in (*SECRET_RULES, *PERSONAL_RULES) if rule.category in wanted])
        return redact_files(options.files, scanner.find, preview=options.preview, jsonl=options.jsonl)
    except ValueError as error:
        parser.error(str(error))
