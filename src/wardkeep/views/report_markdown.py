"""The report as Markdown, for a pull request. Nothing that an agent wrote can become markup, a link or a mention."""

import re
from collections.abc import Iterator

from wardkeep.views.report import TITLES, Report, Section, sections_of
from wardkeep.visible import visible

_WORD = re.compile(r"(?P<start>\(?)(?P<word>`[^`]+`|\S+?)(?P<end>[,.;:)]*)(?=\s|$)")
_ADVICE = re.compile(r"\A`(wardkeep [^`]+)`\Z")
_PLAIN = re.compile(r"[^\W_]+(?:[-',][^\W_]+)*")


def markdown(report: Report) -> str:
    return "\n".join(_lines(report))


def _lines(report: Report) -> Iterator[str]:
    yield "# Wardkeep report\n"
    yield f"From {_in_utc(report.since)} to {_in_utc(report.until)}. {_prose(report.summary)}"
    yield from _section("##", TITLES["unguarded"], report.unguarded)
    for project in report.projects:
        yield f"\n## {_prose(project.name)}\n"
        yield _prose(project.summary)
        for name, section in sections_of(project):
            yield from _section("###", TITLES[name], section)
    yield from _section("##", TITLES["controls"], report.controls)


def _section(level: str, title: str, section: Section) -> Iterator[str]:
    if not section.count:
        return
    yield f"\n{level} {title} ({_prose(section.summary) or format(section.count, ',')})\n"
    for item in section.items:
        subject = f"{_code(item.subject)}: " if item.subject else ""
        command = f" → {_code(item.command)}" if item.command else ""
        yield f"- {subject}{_prose(item.says)}{command}"
    if more := section.count - len(section.items):
        yield f"- And {more:,} more → {_code(section.command)}"


def _prose(text: str) -> str:
    """Any word that is more than letters and digits is set as code."""

    def safe(found: re.Match[str]) -> str:
        if _PLAIN.fullmatch(found["word"]):
            return found[0]
        word = _ADVICE.sub(r"\1", found["word"])
        return f"{found['start']}{_code(word)}{found['end']}"

    return _WORD.sub(safe, visible(text))


def _code(text: str) -> str:
    shown = visible(text)
    if "`" not in shown:
        return f"`{shown}`"
    fence = "`" * (max(map(len, re.findall("`+", shown))) + 1)
    return f"{fence} {shown} {fence}"


def _in_utc(time: str) -> str:
    return f"{time[:10]} {time[11:16]} UTC"
