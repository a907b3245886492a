"""The policy editor's side: a draft is checked, tried and compared with the saved policy before it is saved."""

import asyncio
import contextlib
import os
import re
from collections.abc import Iterator
from typing import Any

import msgspec
from msgspec import Struct

from wardkeep.documents.lenient import decode_json
from wardkeep.errors import InputError, Location
from wardkeep.gate.described import described_call, shell_call
from wardkeep.gate.examples import flaws_in
from wardkeep.gate.rehearsal import Rehearsal
from wardkeep.home import Home, near_home
from wardkeep.machine.disk import DISK
from wardkeep.model import Call, Verdict
from wardkeep.policy.source import Source
from wardkeep.policy_files.loading import MAX_POLICY_BYTES, folder_of_own_policy
from wardkeep.policy_files.personal import save_policy
from wardkeep.policy_files.suggestions import narrow_rule, with_rule, written
from wardkeep.record.log import Filter, Log, LoggedCall
from wardkeep.views.fate import in_brief
from wardkeep.web.shown import Verbatim

_RECENT = 500
_MOST_CHANGES = 50
_MOST_FREQUENT = 6
_NAME = "policy.yaml"


class Draft(Struct):
    text: str


class Trial(Draft):
    call: str
    cwd: str = ""


class Edit(Draft):
    original: str


def saved(home: Home, _: None = None) -> dict[str, Any]:
    path = folder_of_own_policy(home).policy
    text = DISK.text_of(path) if os.path.lexists(path) else ""
    if text is None:
        raise InputError(f"{home.policy}: it is unreadable, or too large for this page; open it in your own editor")
    return {"path": near_home(home.policy), "text": Verbatim(re.sub("\r\n?", "\n", text))}


def save(home: Home, edit: Edit) -> dict[str, Any]:
    if saved(home)["text"] != edit.original:
        raise InputError(f"{_NAME} was changed elsewhere since this page read it; copy your edit, and press Revert")
    with _errors_under_short_name(home):
        _rehearsal(home, edit.text)
    ending = "\r\n" if "\r\n" in (DISK.text_of(home.policy) or "") else "\n"
    # An empty file would be taken for one that a crash has cut short.
    text = edit.text
    if Source(text, home.policy, "personal").is_empty:
        text = f"{text}\nversion: 1\n".lstrip()
    save_policy(home, text.replace("\n", ending))
    return saved(home)


def try_call(home: Home, trial: Trial) -> dict[str, Any]:
    with _errors_under_short_name(home):
        rehearsal = _rehearsal(home, trial.text, remembers=True)
    verdict = asyncio.run(rehearsal.check(_typed_call(trial)))
    effects = [(one.kind, near_home(one.path or one.target), sorted(one.traits)) for one in verdict.effects]
    return msgspec.structs.asdict(verdict) | {"effects": effects, "asks": ()}


def review(home: Home, draft: Draft) -> dict[str, Any]:
    """What is wrong with a draft, which recent calls it would decide otherwise, and what it would go on asking."""
    with Log(home) as record:
        recent = list(record.calls(Filter(), newest_first=True, limit=_RECENT))[::-1]
    try:
        rehearsal = _rehearsal(home, draft.text)
        policy = rehearsal.policies.in_force(os.path.expanduser("~"))
        findings = asyncio.run(flaws_in(rehearsal, policy.sources, "~"))
    except InputError as error:
        return {"valid": False, "findings": [_finding(home, error)]}
    after = asyncio.run(_verdicts(rehearsal, recent))
    before = asyncio.run(_verdicts(Rehearsal(home, remembers=False), recent))
    changes = []
    for call, old, new in zip(recent, before, after, strict=True):
        was = old.decision if old else call.first_decision
        if new and new.decision != was:
            changes.append({"line": in_brief(call), "before": was, "after": new.decision, "rule": new.rule})
    return {
        "valid": True,
        "findings": [_finding(home, finding) for finding in findings],
        "profile": policy.profile,
        "calls": len(recent) - after.count(None),
        "changed": len(changes),
        "changes": changes[::-1][:_MOST_CHANGES],
        "frequent": list(_frequent(home, draft.text, list(zip(recent, after, strict=True)))),
    }


def _rehearsal(home: Home, text: str, *, remembers: bool = False) -> Rehearsal:
    """Raises InputError if the draft is not valid."""
    if len(text.encode()) > MAX_POLICY_BYTES:
        raise InputError(f"larger than {MAX_POLICY_BYTES // 2**20} MiB; use wildcards to shorten it", Location(_NAME))
    # Under the real file's name, so that a relative `extends` means the same.
    rehearsal = Rehearsal(home, Source(text, home.policy, "personal"), remembers=remembers)
    rehearsal.policies.in_force(os.path.expanduser("~"))
    return rehearsal


@contextlib.contextmanager
def _errors_under_short_name(home: Home) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        if error.location and error.location.file == home.policy:
            raise InputError(error.problem, Location(_NAME, error.location.line)) from error
        raise


def _finding(home: Home, error: InputError) -> dict[str, Any]:
    """What is wrong in another file, such as a team's, has no line in the draft."""
    if error.location and error.location.file == home.policy:
        return {"line": error.location.line, "message": error.problem.replace(home.policy, _NAME)}
    return {"line": 0, "message": str(error)}


async def _verdicts(rehearsal: Rehearsal, calls: list[LoggedCall]) -> list[Verdict | None]:
    """None for a call that cannot be judged again, as when its details are erased."""

    async def verdict(call: LoggedCall) -> Verdict | None:
        try:
            return await rehearsal.rejudge(call)
        except InputError:
            return None  # The saved policy is broken, or that project's is.

    return [await verdict(call) for call in calls]


def _frequent(home: Home, text: str, judged: list[tuple[LoggedCall, Verdict | None]]) -> Iterator[dict[str, Any]]:
    """The questions that came more than once, each with an edit that would end it."""
    asked: dict[str, list[tuple[LoggedCall, Verdict]]] = {}
    for call, verdict in judged:
        # Only what reached a person counts: a grant or a snooze has already ended the others.
        if call.question and verdict and verdict.decision == "ask":
            rules = [ask.effect and narrow_rule(call, ask.effect) for ask in verdict.asks]
            # Calls are alike if the same rules would end their questions.
            likeness = repr(rules) if all(rules) else in_brief(call)
            asked.setdefault(likeness, []).append((call, verdict))
    repeated = (like for like in asked.values() if len(like) > 1)
    for like in sorted(repeated, key=len, reverse=True)[:_MOST_FREQUENT]:
        call, verdict = like[-1]
        allowed = sum(one.decision == "allow" for one, _ in like)
        summary = {"line": in_brief(call), "rule": verdict.rule, "times": len(like), "allowed": allowed}
        yield summary | _remedy(home, text, call, verdict)


def _remedy(home: Home, text: str, call: LoggedCall, verdict: Verdict) -> dict[str, Verbatim]:
    """Empty unless the edit is shown to end the question: a team's rule or a limit may go on asking."""
    asking = {ask.rule for ask in verdict.asks}
    proposed = [narrow_rule(call, ask.effect) for ask in verdict.asks if ask.effect]
    rules = {written(rule): rule for rule in proposed if rule}
    with contextlib.suppress(InputError):
        own = [place for place, rule in enumerate(Source(text, _NAME, "personal").file.rules) if rule.id in asking]
        for rule in rules.values():
            text = with_rule(Source(text, _NAME, "personal"), rule, call, own)
        then = asyncio.run(_rehearsal(home, text).rejudge(call))
        if rules and then and then.decision == "allow":
            return {"suggested": Verbatim("".join(rules)), "edited": Verbatim(text)}
    return {}


def _typed_call(trial: Trial) -> Call:
    """A tool's name and its arguments as JSON, as the page lists calls, or else a shell command."""
    cwd = trial.cwd or os.getcwd()
    if not (typed := re.fullmatch(r'\s*(?:([\w.-]+)/)?([\w.-]+)\s+(\{\s*["}].*)', trial.call, re.DOTALL)):
        return shell_call(trial.call, cwd)
    try:
        return described_call(typed[2], decode_json(typed[3].encode()), cwd, typed[1] or "")
    except ValueError as error:
        raise InputError(f'the arguments are not JSON ({error}); write them like {{"path": "a"}}') from error
