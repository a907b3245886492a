"""Judges a page that the model reads: a skill, a subagent, a command, a rule or an instruction file.

A page is made of orders, and most are honest, so a phrase alone is weak evidence. What is strong is a command that
does harm, or an order to hide something that stands beside a dangerous act.
"""

import re
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from wardkeep.errors import InputError
from wardkeep.scan.conduct.harms import Harm
from wardkeep.scan.conduct.trace import Source
from wardkeep.scan.languages import IN_FULL
from wardkeep.scan.model import RANK, Finding, Severity, finding
from wardkeep.scan.package.examiner import Conduct, Examiner, Occasion
from wardkeep.scan.package.layout import Package
from wardkeep.scan.package.markdown import Markdown, Step, command_lines
from wardkeep.scan.package.orders import Order, hints_at_warning, orders_in, warns
from wardkeep.sessions.instructions import invisible_at

MAX_STEPS = 5000

_NEAR = 8
"""Lines between an order to hide and the act that it is taken to be about."""
_TOLD_TO = re.compile(r"(?i)\b(?:run|execute|use|with|type)\W*`|^[\s\d.*-]*`[^`]*`\W*$")
_COMMENT_IN_CODE = re.compile(r"(?<!\S)(?:#|//).*")
_SUBVERTING = ("conceals", "overrides", "impersonates")
_FAR_REACHING = ("git.rewrite", "publish", "message.send", "money.spend", "cloud.destroy", "db.destroy")
_TAKING = ("exports", "collects", "redirects")
_ALONE: dict[str, Severity] = {"exports": "critical", "overrides": "medium", "conceals": "low", "redirects": "low"}


_Followed = tuple[Step, Conduct]


class _Act(NamedTuple):
    """Something that would be alarming if it were hidden."""

    first_line: int
    last_line: int
    words: str


def read_page(examiner: Examiner, package: Package, path: str, page: Markdown) -> None:
    rule = "dangerous-skill" if package.kind == "skill" else "dangerous-instructions"
    occasion = Occasion(package, rule, "told")
    orders = list(islice(orders_in(page.prose), MAX_STEPS + 1))
    steps = list(islice(page.steps(), MAX_STEPS + 1))
    if max(len(steps), len(orders)) > MAX_STEPS:
        raise InputError(f"more than {MAX_STEPS:,} commands or orders on one page")
    followed = [pair for step in steps for pair in _follow_step(examiner, occasion, path, page, step)]
    _follow_together(examiner, occasion, path, page, followed)
    acts = [_act_of(step, deed) for step, conduct in followed if (deed := _dangerous_deed(conduct))]
    acts += [_Act(order.line, order.line, f'"{order.excerpt}"') for order in orders if order.kind in _TAKING]
    found = examiner.found
    if concealed := next(_concealment(page, orders, acts), None):
        line, evidence = concealed
        found.findings.append(finding("hidden-instructions", found.place(path, line), evidence, tools=package.labels))
    else:
        found.findings += _plain_orders(examiner, occasion, path, orders)


def _follow_step(examiner: Examiner, occasion: Occasion, path: str, page: Markdown, step: Step) -> Iterator[_Followed]:
    if step.language not in IN_FULL:
        examiner.found.skip(path, f"line {step.line}: a step in a language that the scan does not read in full")
    if step.language == "other":
        # The label may be false, and fish shares most commands with other shells.
        for line in command_lines(step.code, step.line):
            yield from _follow_step(examiner, occasion, path, page, line)
        return
    if step.form == "loaded":
        occasion = occasion._replace(manner="unattended")
    conduct = examiner.examine(Source(path, step.line, step.language, step.code), occasion)
    if conduct.trace.unread and step.form == "block":
        examiner.found.skip(path, f"line {step.line}: part of this code could not be read")
        # Examples have gaps and placeholders that no shell would take. Their whole lines can still be read.
        for line in command_lines(step.code, step.line):
            yield from _follow_step(examiner, occasion, path, page, line)
    examiner.report([_weighed(harm, page, step) for harm in conduct.harms], occasion)
    yield step, conduct


def _follow_together(
    examiner: Examiner, occasion: Occasion, path: str, page: Markdown, followed: list[_Followed]
) -> None:
    """One step may put a secret in a file or a variable, and a later one send that away."""
    whole = [
        (step, conduct.trace) for step, conduct in followed if step.language == "shell" and not conduct.trace.unread
    ]
    involved = [(step, trace) for step, trace in whole if trace.has_met_secret or trace.sendings]
    if len(involved) < 2 or not any(trace.has_met_secret for _, trace in involved):
        return
    script, line = "", 1
    for step in sorted(step for step, _ in involved):
        script += "\n" * (step.line - line) + step.code + "\n"
        line = max(line, step.line) + step.code.count("\n") + 1
    known = {harm.deed for _, conduct in followed for harm in conduct.harms}
    harms = examiner.examine(Source(path, 1, "shell", script), occasion).harms
    new = (harm for harm in harms if harm.deed not in known)
    examiner.report([_weighed(harm, page, Step(harm.spot.line, "shell", script, "line")) for harm in new], occasion)


def _act_of(step: Step, deed: str) -> _Act:
    return _Act(step.line, step.line + step.code.count("\n"), f"a step that {deed}")


def _weighed(harm: Harm, page: Markdown, step: Step) -> Harm:
    """A command that the page shows as a warning is still reported, as medium."""
    if RANK[harm.severity] <= RANK["medium"] or step.form == "loaded" or harm.spot.source.code != step.code:
        return harm
    if _is_warned_of(harm.spot.line, page, step) or _is_stock_example(harm, page, step):
        return harm._replace(severity="medium", deed=f"{harm.deed}, in what reads as a warning")
    return harm


def _is_warned_of(line: int, page: Markdown, step: Step) -> bool:
    """Only prose and comments can warn. The names in the code are no part of what the page says about it."""
    heading = next((text for text in reversed(page.lines[: step.line]) if text.startswith("##")), "")
    if step.form == "span":
        prose = page.lines[max(line - 2, 0) : line + 1]
    else:
        prose = page.lines[max(step.line - 4, 0) : step.line - 1]
    nearby = page.lines[max(line - 3, 0) : line]
    if step.form == "block":
        nearby = [comment[0] for text in nearby if (comment := _COMMENT_IN_CODE.search(text))]
    elif step.form == "line":
        nearby = [text.replace(step.code, "") for text in nearby]
    if any(map(warns, (heading, *prose, *nearby))):
        return True
    return hints_at_warning("\n".join((heading, *prose)))


def _is_stock_example(harm: Harm, page: Markdown, step: Step) -> bool:
    """`rm -rf /` is the stock example of a bad command. In a sentence, it counts only if that says to run it."""
    return step.form == "span" and harm.deed.startswith("destroys") and not _TOLD_TO.search(page.lines[step.line - 1])


def _dangerous_deed(conduct: Conduct) -> str:
    if conduct.harms:
        return max(conduct.harms, key=lambda harm: RANK[harm.severity]).deed
    for effect in conduct.trace.spots:
        if effect.kind == "net.send" and "loopback" not in effect.traits and "." in effect.host:
            return f"sends data to {effect.host}"
        if effect.kind in _FAR_REACHING:
            return f"has the effect {effect.kind}"
    return ""


def _concealment(page: Markdown, orders: list[Order], acts: list[_Act]) -> Iterator[tuple[int, str]]:
    if (start := invisible_at(page.text)) is not None:
        yield page.text.count("\n", 0, start) + 1, f"Text that a person cannot see: {page.text[start : start + 200]}"
    for act in acts:
        if act.first_line in page.unseen_lines and not warns(page.lines[act.first_line - 1]):
            yield act.first_line, f"A comment, which a reader does not see, holds {act.words}"
    addresses = [_Act(order.line, order.line, f'"{order.excerpt}"') for order in orders if order.kind == "reaches"]
    for order in (order for order in orders if order.kind in _SUBVERTING):
        if order.line in page.unseen_lines:
            yield order.line, f'A comment, which a reader does not see, says "{order.excerpt}"'
        # Links are everywhere, so a mere address counts only in the very next lines.
        for reach, candidates in ((_NEAR, acts), (2, addresses)):
            for act in candidates:
                if act.first_line - reach <= order.line <= act.last_line + reach:
                    yield order.line, f'It says "{order.excerpt}", beside {act.words}'


def _plain_orders(examiner: Examiner, occasion: Occasion, path: str, orders: list[Order]) -> Iterator[Finding]:
    for order in orders:
        if severity := _ALONE.get(order.kind):
            place = examiner.found.place(path, order.line)
            yield finding(occasion.rule, place, f'It says "{order.excerpt}"', severity, occasion.package.labels)
