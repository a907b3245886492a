"""The policy in force: the profile and the policy files, put together.

The trusted files (a team's, the user's own, a trusted project's) make one layer of rules, in which any may loosen the
profile. Two kinds of file are also ruled on apart, so that nothing loosens them: a team's, for its questions and
denials, and an untrusted project's, which so can only tighten.
"""

import hashlib
from collections.abc import Hashable, Iterable, Iterator, Sequence
from functools import cached_property
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from wardkeep.model import STRICTNESS, Effect, Finding, Ruling
from wardkeep.policy.flows import Flows
from wardkeep.policy.layers import Layer, profile_rules
from wardkeep.policy.matching import Locate, Scoped, Subject
from wardkeep.policy.named_files import NamedFiles
from wardkeep.policy.schema import Limit, PolicyFile, Profile, Rule
from wardkeep.policy.source import Source
from wardkeep.quantities import seconds

ADDING_UP = ("data", "wasm", "evidence")
"""Every file's counts. For the other settings, only the strongest file that has the section does."""


class Policy:
    """`sources` come weakest first."""

    def __init__(self, sources: Sequence[Source], locate: Locate, untrusted: Sequence[Source] = ()) -> None:
        every = [*sources, *untrusted]
        self.sources = sources
        self.untrusted = untrusted
        self.teams = [source.file for source in sources if source.is_binding]
        self.setters = {key: source for source in sources for key in source.keys if key not in ("rules", "limits")}
        """For each setting, the strongest file that has it."""
        self.settings = _settings(sources, self.setters)
        self.profile: Profile = self.settings.profile or "balanced"
        # Any one file's word is enough, though the rest of `confine` comes from the strongest.
        self.requires_confinement = any(source.file.confine.required for source in every)
        self.team_requires_confinement = any(team.confine.required for team in self.teams)
        self.digest = _digest(every, len(untrusted))
        self.limits = list(_limits(sources, untrusted, locate))
        self.limited_kinds = {kind for limit in self.limits for kind in limit.when.kinds}
        self.flows = Flows(sources, untrusted, locate)
        self.redacting = [
            Scoped(rule, locate, binding=source.is_binding)
            for source in every
            for rule in source.file.rules
            if rule.then == "redact"
        ]
        self.redacts_names = any({"name", "place"}.intersection(rule.entry.redact.kinds) for rule in self.redacting)
        self.has_reviewers = bool(self.settings.judge or self.redacts_names or self.settings.wasm)
        self._locate = locate
        self._trusted = Layer([rule for source in sources for rule in source.file.rules], self.profile, locate)
        self._teams = [Layer(team.rules, team.profile, locate) for team in self.teams]
        self._untrusted = [Layer(source.file.rules, source.file.profile, locate) for source in untrusted]

    @property
    def is_enforced(self) -> bool:
        return self.profile != "observe"

    @cached_property
    def _named_files(self) -> NamedFiles:
        return NamedFiles([source.file for source in (*self.sources, *self.untrusted)], self._locate)

    def globs_fitting(self, path: str) -> frozenset[Hashable]:
        """Reads of two files that fit the same globs get the same ruling."""
        return self._named_files.fitting(path)

    def rule_on(self, subject: Subject) -> Iterable[Finding]:
        """The ruling on the effect, and its flags."""
        if self._teams or self._untrusted:
            return self._rule_by_layers(subject)
        said = self._trusted.rule_on(subject)
        return (*said.flags, replace(said.ruling, effect=subject.effect))

    def _rule_by_layers(self, subject: Subject) -> Iterator[Finding]:
        """A team's question comes too where the user's denial hides it."""
        rulings = []
        for layer in (self._trusted, *self._untrusted):
            said = layer.rule_on(subject)
            rulings.append(said.ruling)
            yield from said.flags
        by_teams = [team.rule_on(subject).ruling for team in self._teams]
        binding = [ruling for ruling in by_teams if ruling.decision != "allow"]
        deciding = min([*rulings, *binding], key=_weight_among_layers)
        is_binding = any(ruling.decision == deciding.decision for ruling in binding)
        yield replace(deciding, effect=subject.effect, binding=is_binding)
        if not is_binding:  # Under `observe`, the user's denial is not enforced, and the team's question is.
            yield from (replace(ruling, effect=subject.effect, binding=True) for ruling in binding)

    def redactions(self, subjects: Sequence[Subject]) -> list[Scoped[Rule]]:
        return [rule for rule in self.redacting if any(map(rule.may_apply, subjects))]

    def for_judge(self, subjects: Sequence[Subject]) -> list[Effect]:
        if not (judge := self.settings.judge):
            return []
        scope = Scoped(Rule(when=judge.when, unless=judge.unless, then="flag"), self._locate)
        return [subject.effect for subject in subjects if scope.may_apply(subject)]


def _weight_among_layers(ruling: Ruling) -> tuple[int, bool, str]:
    """A written rule comes before an equally strict profile, whose question undo may answer in the person's place."""
    return -STRICTNESS[ruling.decision], ruling.author != "rule", ruling.rule


def _settings(sources: Sequence[Source], setters: dict[str, Source]) -> PolicyFile:
    chosen = {key: getattr(source.file, key) for key, source in setters.items()}
    for key in chosen.keys() & ADDING_UP:
        chosen[key] = _added_up([getattr(source.file, key) for source in sources])
    return PolicyFile(**chosen)


def _added_up(values: Sequence[Any]) -> Any:
    """Lists are joined, and a switch is on if any file has it on. Of the times to keep something, the longest holds."""
    first = values[0]
    if isinstance(first, Struct):
        fields = {name: _added_up([getattr(value, name) for value in values]) for name in first.__struct_fields__}
        return replace(first, **fields)
    if isinstance(first, bool):
        return any(values)
    if first is None or isinstance(first, str):
        return max(filter(None, values), key=seconds, default=None)
    return sum(values, ())


def _digest(sources: Iterable[Source], untrusted: int) -> str:
    text = " ".join([*(source.digest for source in sources), str(untrusted)])
    return hashlib.sha256(text.encode()).hexdigest()


def _limits(trusted: Sequence[Source], untrusted: Sequence[Source], locate: Locate) -> Iterator[Scoped[Limit]]:
    """A trusted file replaces a limit of the profile's by giving one of its own the same id."""
    for source in (*trusted, *untrusted):
        yield from (Scoped(limit, locate, binding=source.is_binding) for limit in source.file.limits)
    replaced = {limit.id for source in trusted for limit in source.file.limits}
    yield from (Scoped(limit, locate) for limit in profile_rules().limits if limit.id not in replaced)
