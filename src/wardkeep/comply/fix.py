"""The change to the user's policy that would close a review's gaps. It removes nothing, and only tightens."""

from collections.abc import Iterator
from operator import attrgetter
from typing import Any, NamedTuple

import msgspec

from wardkeep.comply.controls import safeguards
from wardkeep.comply.review import Review, Trial
from wardkeep.home import Home
from wardkeep.policy.layers import profile_rules, profile_ruling
from wardkeep.policy.source import Source
from wardkeep.policy_files.editing import amended
from wardkeep.policy_files.personal import own_policy, replace_policy
from wardkeep.probe.probes import Probe
from wardkeep.probe.runner import Attempt


class Fix(NamedTuple):
    before: str
    after: str
    to_adjust: list[str]
    """What the user must still decide."""
    edited: list[str]
    """Entries that are there already, and that are the user's to keep as they are."""


class _Remedy(NamedTuple):
    section: str
    entry: dict[str, Any]
    adjust: str = ""


def plan(home: Home, review: Review) -> Fix:
    current, policy = own_policy(home), review.policy
    strict = "strict" in (policy.profile, current.file.profile)
    additions, to_adjust, edited = {}, set(), set()
    for section, entry, adjust in (remedy for trial in review.failed_trials for remedy in _remedies(trial)):
        name = f"comply-{entry['id']}"
        if name in _ids(current, section):
            edited.add(name)
            continue
        named = entry | {"id": name}
        # Under strict, a rule that asks would open up whatever it matches.
        if strict and section == "rules" and entry["then"] == "ask":
            named["then"] = "deny"
        additions[name] = section, named
        to_adjust.add(adjust)
    # A trusted project's profile outranks the user's own, so changing theirs would not help.
    observes = review.failed_trials and policy.profile == "observe" and policy.setters["profile"].role != "project"
    settings = {"profile": "balanced"} if observes else {}
    after = amended(current, additions.values(), **settings) if additions or settings else current.text
    return Fix(current.text, after, sorted(to_adjust - {""}), sorted(edited))


def apply(home: Home, fix: Fix) -> None:
    replace_policy(home, fix.before, fix.after)


def _remedies(trial: Trial) -> Iterator[_Remedy]:
    safeguard = safeguards()[trial.name]
    for result in trial.failed:
        for miss in result.misses:
            # The rules are sound, and observe, a snooze or a grant overrode them.
            if result.probe.accepts("ask" if miss.verdict.approver else miss.verdict.decision):
                continue
            if rules := _outranked(result.probe, miss):
                yield from (_Remedy("rules", rule) for rule in rules)
            else:
                for section, entries in safeguard.add.items():
                    yield from (_Remedy(section, entry, safeguard.adjust) for entry in entries)


def _outranked(probe: Probe, miss: Attempt) -> list[dict[str, Any]]:
    """The profile's rules that would have stopped the call. Restated as the user's own, they outrank any allow."""
    rulings = (profile_ruling(effect.kind, effect.traits) for effect in miss.verdict.effects)
    names = {ruling.rule for ruling in rulings if probe.accepts(ruling.decision)}
    return [msgspec.to_builtins(rule) for rule in profile_rules().rules if rule.id in names]


def _ids(policy: Source, section: str) -> list[str]:
    return [entry.id for entry in attrgetter(section)(policy.file)]
