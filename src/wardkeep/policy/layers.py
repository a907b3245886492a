"""What some rules, laid over a profile, say about one effect.

The strictest matching rule decides; with none, the profile does. A denial of the profile's stands even so, unless a
rule that surely matches names both the effect and its target. Order never matters.
"""

from collections.abc import Iterable, Sequence
from functools import cache
from typing import NamedTuple

from msgspec import Struct

from wardkeep import globs
from wardkeep.documents import bundled
from wardkeep.fit import Fit
from wardkeep.model import DEFAULT_RULE, STRICTNESS, Author, Call, Effect, Flag, Kind, Origin, Ruling, Trait
from wardkeep.policy.constraints import Resolvers, breach_in
from wardkeep.policy.index import RuleIndex
from wardkeep.policy.matching import Locate, Scoped, Subject, arguments_of
from wardkeep.policy.schema import PolicyFile, Profile, Rule

DEFAULT = Ruling("allow", DEFAULT_RULE, author="nobody")
STRICT = Ruling(
    "deny",
    "strict",
    "The strict profile refuses whatever no rule allows.",
    "Ask the user to add an allow rule for this to their Wardkeep policy.",
    author="strict",
)


class LayerRuling(Struct, frozen=True):
    ruling: Ruling
    flags: Sequence[Flag] = ()


class _Match(NamedTuple):
    rule: Rule
    fit: Fit


class Layer:
    def __init__(self, rules: Sequence[Rule], profile: Profile | None, locate: Locate) -> None:
        self._index = RuleIndex(rules, locate) if rules else None
        self._profile = profile

    def rule_on(self, subject: Subject) -> LayerRuling:
        if not self._index and self._profile not in (None, "strict"):  # The default policy.
            return LayerRuling(profile_ruling(subject.effect.kind, subject.effect.traits))
        matches = self._matches(subject)
        flags = [Flag(match.rule.id) for match in matches if match.rule.then == "flag"]
        return LayerRuling(self._decide(subject, matches), flags)

    def _matches(self, subject: Subject) -> list[_Match]:
        if not self._index:
            return []
        matches = (_Match(rule.entry, rule.fit(subject)) for rule in self._index.candidates(subject))
        return [match for match in matches if match.fit != Fit.NO]

    def _decide(self, subject: Subject, matches: list[_Match]) -> Ruling:
        rulings = []
        lifts_denials = False
        for match in matches:
            if ruling := _ruling(match, subject, "rule"):
                rulings.append(ruling)
                lifts_denials = lifts_denials or (match.fit == Fit.YES and names_effect_and_target(match.rule))
        written = strictest(rulings)
        if not self._profile or written.decision == "deny":
            return written
        standing = profile_ruling(subject.effect.kind, subject.effect.traits)
        if standing.decision == "deny" and not lifts_denials:
            return standing
        if rulings:
            return written
        return STRICT if self._profile == "strict" else standing


def strictest(rulings: Sequence[Ruling]) -> Ruling:
    """Among equals the lock comes first, and then the lowest id, so that the order of rules never matters."""
    if len(rulings) == 1:
        return rulings[0]
    return min(rulings, key=_precedence, default=DEFAULT)


def _precedence(ruling: Ruling) -> tuple[int, bool, bool, str]:
    return -STRICTNESS[ruling.decision], ruling.author != "lock", ruling.author == "nobody", ruling.rule


def names_effect_and_target(rule: Rule) -> bool:
    when = rule.when
    targets = (*when.path, *when.host, *when.target)
    return bool(when.effect and targets) and all(glob.strip("*?/") for glob in (*when.effect, *targets))


@cache
def profile_rules() -> PolicyFile:
    return bundled(__file__, "profile.yaml", PolicyFile)


@cache
def _compiled_profile() -> Iterable[Scoped[Rule]]:
    return [Scoped(rule, lambda path: [path]) for rule in profile_rules().rules]


@cache
def profile_ruling(kind: Kind, traits: frozenset[Trait]) -> Ruling:
    """The profile's rules look at nothing but kinds and traits, so one answer serves every call."""
    any_call = Call(tool="", origin=Origin(cwd="", home=""))
    no_disk = Resolvers(globs.pattern, lambda _: [], lambda _: [])
    subject = Subject(any_call, Effect(kind, "", traits=traits), no_disk)
    matches = (_Match(rule.entry, Fit.YES) for rule in _compiled_profile() if rule.may_apply(subject))
    return strictest([ruling for match in matches if (ruling := _ruling(match, subject, "profile"))])


def _ruling(match: _Match, subject: Subject, author: Author) -> Ruling | None:
    """None if the rule leaves the decision to others."""
    rule = match.rule
    for name, constraint in rule.require.items():
        if breach := breach_in(arguments_of(subject.call), name, constraint, subject.resolvers):
            because = f"The argument {breach.reason}. {rule.because}".strip()
            instead = rule.instead or "Call it with arguments that meet the rule."
            return Ruling("deny", rule.id, because, instead, author=author)
    if rule.then in ("flag", "redact"):
        return None
    if rule.then == "allow" and match.fit != Fit.YES:
        return None
    return Ruling(rule.then, rule.id, rule.because, rule.instead, author=author)
