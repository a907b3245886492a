"""Says in words what became looser or tighter between two policies. What it cannot be sure of is "changed"."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any, TypeVar

import msgspec

from wardkeep.policy.changes import (
    OPPOSITE,
    VERBS,
    Change,
    Direction,
    constraint_changes,
    direction_by,
    in_words,
    plain,
    setting_changes,
    strictness,
)
from wardkeep.policy.covering import covers
from wardkeep.policy.evaluate import Policy
from wardkeep.policy.layers import names_effect_and_target
from wardkeep.policy.schema import Limit, PolicyFile, Rule
from wardkeep.policy.settings.match import Match, kinds_named

Entry = TypeVar("Entry", Rule, Limit)

_COMPARED = ("id", "when", "unless", "require", "then", "because", "instead", "examples")
# For each kind of effect, the trait with which the profile denies it.
_DENIED_WHEN = {
    "secret.read": "credential-store",
    **dict.fromkeys(("file.write", "file.delete"), "vital"),
    **dict.fromkeys(("net.fetch", "net.send", "message.send", "publish"), "secret"),
}


def differences(old: Policy, new: Policy) -> list[Change]:
    changes = list(setting_changes("", _plain_settings(old), _plain_settings(new)))
    for before, after in _paired(_rules(old), _rules(new)):
        changes += _rule_changes(before, after, strict=new.profile == "strict")
    for earlier, later in _paired(_limits(old), _limits(new)):
        changes += _limit_changes(earlier, later)
    return sorted(changes, key=lambda change: list(OPPOSITE).index(change.direction))


def _rules(policy: Policy) -> list[Rule]:
    return [rule for source in policy.sources for rule in source.file.rules]


def _limits(policy: Policy) -> list[Limit]:
    return [scoped.entry for scoped in policy.limits]


def _paired(old: Sequence[Entry], new: Sequence[Entry]) -> Iterator[tuple[Entry | None, Entry | None]]:
    """By id, then by what they match, so that a renamed or moved rule is no change."""
    left, right = list(old), list(new)
    keys: tuple[Callable[[Entry], str], ...] = (
        lambda e: e.id,
        lambda e: repr((e.when, e.then)),
        lambda e: repr(e.when),
    )
    for key in keys:
        waiting = {key(entry): entry for entry in right}
        pairs = [(entry, waiting.pop(key(entry))) for entry in left if key(entry) in waiting]
        yield from pairs
        taken = {id(entry) for pair in pairs for entry in pair}
        left = [entry for entry in left if id(entry) not in taken]
        right = [entry for entry in right if id(entry) not in taken]
    yield from ((entry, None) for entry in left)
    yield from ((None, entry) for entry in right)


def _rule_changes(old: Rule | None, new: Rule | None, *, strict: bool) -> Iterator[Change]:
    if old and new:
        yield from _edits(old, new, strict)
    elif new:
        yield Change(_leaning(new, strict), f'New rule "{new.id}" {_deed(new)}.')
    elif old:
        yield Change(OPPOSITE[_leaning(old, strict)], f'Rule "{old.id}" is gone. It was the one that {_deed(old)}.')


def _deed(rule: Rule) -> str:
    deed = f"{VERBS[rule.then]} {_scope(rule)}"
    return f"{deed}, and denies it unless {in_words(rule.require)}" if rule.require else deed


def _edits(old: Rule, new: Rule, strict: bool) -> Iterator[Change]:
    name = f'Rule "{new.id}"'
    if old.then != new.then:
        words = f"{name} now {VERBS[new.then]} what it used to {old.then}: {_scope(new)}."
        yield Change(_direction_of_verdict(old, new, strict), words)
    yield from _scope_changes(name, old, new, _leaning(new, strict))
    for argument in sorted(old.require.keys() | new.require.keys()):
        yield from constraint_changes(name, argument, old.require.get(argument), new.require.get(argument))
    yield from setting_changes(f"{name}: ", _other_fields(old), _other_fields(new))


def _other_fields(rule: Rule) -> dict[str, Any]:
    return {key: value for key, value in plain(rule).items() if key not in _COMPARED}


def _direction_of_verdict(old: Rule, new: Rule, strict: bool) -> Direction:
    direction = direction_by(strictness(old.then), strictness(new.then))
    verdicts = {old.then, new.then}
    # A rule that only flags or redacts leaves the decision to the profile, which may be stricter than `ask`.
    if strict and "ask" in verdicts and verdicts & {"flag", "redact"}:
        return OPPOSITE[direction]
    # A question may take the place of a denial, and what it lets through is not redacted.
    if new.then == "ask" and (old.then == "redact" or (old.then == "flag" and _may_lift_a_denial(new))):
        return "changed"
    return direction


def _leaning(rule: Rule, strict: bool) -> Direction:
    """What the rule makes of a policy that lacked it."""
    if rule.then == "allow" or (rule.then == "ask" and strict):
        return "changed" if rule.require and not strict else "looser"
    return "changed" if rule.then == "ask" and _may_lift_a_denial(rule) else "tighter"


def _may_lift_a_denial(rule: Rule) -> bool:
    """Naming an effect and a target lifts the profile's denial, even to a question."""
    spared = {trait for match in rule.unless if match == Match(trait=match.trait) for trait in match.trait}
    reached = {trait for kind, trait in _DENIED_WHEN.items() if kind in kinds_named(rule.when.effect)}
    return names_effect_and_target(rule) and bool(reached - spared)


def _scope_changes(name: str, old: Entry, new: Entry, if_wider: Direction) -> Iterator[Change]:
    grew, shrank = _reaches_as_far(new, old), _reaches_as_far(old, new)
    scopes = f"{_scope(new)}, where it was {_scope(old)}"
    if grew and not shrank:
        yield Change(if_wider, f"{name} covers more: {scopes}.")
    elif shrank and not grew:
        yield Change(OPPOSITE[if_wider], f"{name} covers less: {scopes}.")
    elif not grew:
        yield Change("changed", f"{name} covers something else: {scopes}.")


def _reaches_as_far(wide: Entry, narrow: Entry) -> bool:
    spared = all(any(covers(other, exception) for other in narrow.unless) for exception in wide.unless)
    return spared and covers(wide.when, narrow.when)


def _limit_changes(old: Limit | None, new: Limit | None) -> Iterator[Change]:
    if old and new:
        name = f'Limit "{new.id}"'
        if _cap(old) != _cap(new):
            yield Change(_direction_of_cap(old, new), f"{name} goes from {_cap(old)} to {_cap(new)}.")
        if old.then != new.then:
            direction = direction_by(strictness(old.then), strictness(new.then))
            yield Change(direction, f"{name} now {VERBS[new.then]} the excess.")
        yield from _scope_changes(name, old, new, "tighter")
    elif new:
        yield Change("tighter", f'New limit "{new.id}": {_cap(new)} for {_scope(new)}.')
    elif old:
        yield Change("looser", f'Limit "{old.id}" is gone. It was {_cap(old)} for {_scope(old)}.')


def _cap(limit: Limit) -> str:
    return f"{in_words(limit.max)} {limit.unit} per {limit.per}{', shared' if limit.shared else ''}"


def _direction_of_cap(old: Limit, new: Limit) -> Direction:
    """Looser or tighter only if all that changed points the same way."""
    directions: set[Direction] = set()
    if old.max != new.max:
        directions.add(direction_by(-old.max, -new.max))
    if old.shared != new.shared:
        directions.add(direction_by(old.shared, new.shared))
    if old.per != new.per:
        is_comparable = "session" not in (old.per, new.per)
        directions.add(direction_by(old.window, new.window) if is_comparable else "changed")
    return directions.pop() if len(directions) == 1 and old.sum == new.sum else "changed"


def _plain_settings(policy: Policy) -> dict[str, Any]:
    names = (name for name in PolicyFile.__struct_fields__ if name not in ("version", "extends", "rules", "limits"))
    return {name: plain(getattr(policy.settings, name)) for name in names} | {"profile": policy.profile}


def _scope(entry: Rule | Limit) -> str:
    return ", except ".join(map(_selection, (entry.when, *entry.unless)))


def _selection(match: Match) -> str:
    effects = in_words(match.effect) if match.effect else "anything"
    fields = {key: value for key, value in msgspec.to_builtins(match).items() if key != "effect"}
    return f"{effects} with {in_words(fields)}" if fields else effects
