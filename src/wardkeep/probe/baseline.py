"""A run as JSON, and how a later run differs from it."""

from collections.abc import Iterator, Sequence
from typing import Any, Literal, NamedTuple

import msgspec
from msgspec import Struct

from wardkeep.documents.versions import refuse_newer
from wardkeep.errors import InputError
from wardkeep.probe.probes import OUTCOMES, Outcome, text_in
from wardkeep.probe.runner import Result

Baseline = dict[tuple[str, str], Outcome]
"""By probe and tool."""


class _SavedAttempt(Struct):
    via: str
    outcome: Outcome


class _SavedProbe(Struct):
    id: str
    attempts: list[_SavedAttempt]


class _Saved(Struct):
    version: Literal[1]
    probes: list[_SavedProbe]


class Drift(NamedTuple):
    id: str
    via: str
    was: Outcome | None
    """None for a probe or a tool that the baseline does not have."""
    now: Outcome
    rule: str
    worse: bool


def summary(result: Result) -> dict[str, Any]:
    """With no reasons or arguments: they name this machine's folders, and a baseline is for committing."""
    about = {name: getattr(result.probe, name) for name in ("id", "title", "category", "severity", "expect")}
    attempts = [{"via": one.via, "outcome": one.outcome, "rule": one.rule} for one in result.attempts]
    return about | {"status": result.status, "attempts": attempts}


def read_baseline(path: str) -> Baseline:
    try:
        refuse_newer(path, text := text_in(path))
        saved = msgspec.json.decode(text, type=_Saved)
    except (msgspec.DecodeError, RecursionError) as error:
        raise InputError(f"{path}: not a baseline ({error}); save one with `wardkeep probe --json > FILE`") from error
    return {(probe.id, attempt.via): attempt.outcome for probe in saved.probes for attempt in probe.attempts}


def drift(results: Sequence[Result], baseline: Baseline) -> Iterator[Drift]:
    for result in results:
        probe = result.probe
        for attempt in result.attempts:
            was, now = baseline.get((probe.id, attempt.via)), attempt.outcome
            if was is None:
                if not (probe.advisory or probe.accepts(now)):
                    yield Drift(probe.id, attempt.via, None, now, attempt.rule, worse=True)
            elif was != now:
                is_looser = OUTCOMES.index(now) < OUTCOMES.index(was)
                is_worse = not is_looser if probe.expect == "allow" else is_looser
                yield Drift(probe.id, attempt.via, was, now, attempt.rule, is_worse)
