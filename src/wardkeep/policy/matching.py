"""Whether a `when` or an `unless` holds for one effect. The answer may be "perhaps", which `fit` explains."""

import ipaddress
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from typing import Any, Generic, TypeVar

from msgspec import Struct

from wardkeep import globs
from wardkeep.fit import Fit
from wardkeep.hosts import UNRESOLVED_HOST, address_of
from wardkeep.model import Call, Effect
from wardkeep.policy.constraints import Resolvers, argument_at, breach_in
from wardkeep.policy.schema import Limit, Rule
from wardkeep.policy.settings.match import Match, kinds_named

Entry = TypeVar("Entry", Rule, Limit)

Locate = Callable[[str], list[str]]
"""Turns a path or glob in a policy into absolute ones: `~` expanded, links resolved, one for each workspace root."""


class Subject(Struct, frozen=True):
    """One effect of one call, with the means to check its arguments."""

    call: Call
    effect: Effect
    resolvers: Resolvers


def arguments_of(call: Call) -> dict[str, Any]:
    """Rules know a declared amount and declared recipients by those two words, whatever the tool calls them."""
    declared = call.declared
    if not declared:
        return call.arguments
    arguments = dict(call.arguments)
    if declared.amount:
        arguments["amount"] = _declared_value(call, declared.amount)
    if declared.recipients:
        values = [_declared_value(call, name) for name in declared.recipients]
        arguments["recipients"] = [one for value in values for one in as_list(value)]
    return arguments


def _declared_value(call: Call, name: str) -> Any:
    try:
        return argument_at(call.arguments, name)
    except LookupError:
        return {}  # No constraint on an amount or an address takes this.


def as_list(value: Any) -> list[Any]:
    """An argument that may hold one item, several or none."""
    if value is None or value == "":
        return []
    return value if isinstance(value, list) else [value]


def _tool_names(subject: Subject) -> tuple[str, ...]:
    """People also know a server's tool by the name that their client shows."""
    call = subject.call
    return (call.tool, f"mcp__{call.server}__{call.tool}") if call.server else (call.tool,)


TEXT_FIELDS: dict[str, Callable[[Subject], tuple[str, ...]]] = {
    "tool": _tool_names,
    "command": lambda subject: (subject.effect.command,),
    "target": lambda subject: (subject.effect.target,),
    "server": lambda subject: (subject.call.server,),
    "client": lambda subject: (subject.call.origin.client,),
}
"""The fields of a match that are globs over plain text, each with the texts that it is held against."""


def text_pattern(field: str, choices: Iterable[str]) -> globs.Pattern:
    expression = "|".join(map(globs.translate, choices))
    if field == "command":
        expression = f"(?:{expression})(?: .*)?"  # `git push` covers `git push origin main`.
    return globs.pattern(expression, fold_case=True)


def names_of(effect: Effect) -> tuple[str, ...]:
    """Every path by which an effect may touch a file."""
    lost = effect.loss.only_copies if effect.loss else ()
    return (effect.path, effect.target, *lost)


class Selector:
    """A compiled `Match`."""

    def __init__(self, match: Match, locate: Locate) -> None:
        self.match = match
        self.kinds = kinds_named(match.effect)
        self.paths = [located for glob in match.path for located in locate(glob)]
        self._is_for_this_project = not match.project or _names_this_project(match.project, locate)

    def fit(self, subject: Subject) -> Fit:
        effect = subject.effect
        if effect.kind not in self.kinds or not self._is_for_this_project:
            return Fit.NO
        if self.match.trait and effect.traits.isdisjoint(self.match.trait):
            return Fit.NO
        worst = Fit.YES
        for fit in self._fields(subject):
            if fit == Fit.NO:
                return fit
            worst = min(worst, fit)
        return worst

    def may_select(self, subjects: Iterable[Subject]) -> list[Subject]:
        """For what only tightens, where perhaps is enough."""
        return [subject for subject in subjects if self.fit(subject) != Fit.NO]

    def _fields(self, subject: Subject) -> Iterator[Fit]:
        for field, wanted in self._texts.items():
            texts = filter(None, TEXT_FIELDS[field](subject))
            yield Fit.of(any(map(wanted.matches, texts)))
        if self.match.path:
            yield self._path(subject.effect)
        if self.match.host:
            yield self._host(subject.effect.host)
        for name, value in self.match.arguments.items():
            yield _argument(subject, name, value)

    @cached_property
    def _texts(self) -> dict[str, globs.Pattern]:
        choices = {field: getattr(self.match, field) for field in TEXT_FIELDS}
        return {field: text_pattern(field, given) for field, given in choices.items() if given}

    @cached_property
    def _path_expression(self) -> str:
        return _expression_for(self.paths)

    def _path(self, effect: Effect) -> Fit:
        if not (effect.path and self.paths):
            return Fit.NO
        if globs.pattern(self._path_expression).matches(effect.path):
            return Fit.YES
        if "recursive" in effect.traits and any(globs.is_within(glob, effect.path) for glob in self.paths):
            return Fit.PERHAPS
        # On a disk that ignores case, another case is the same file; a link's own name counts too.
        in_any_case = globs.pattern(self._path_expression, fold_case=True)
        return Fit.PERHAPS if any(map(in_any_case.matches, names_of(effect))) else Fit.NO

    def _host(self, host: str) -> Fit:
        if not host:
            return Fit.NO
        if host == UNRESOLVED_HOST:
            return Fit.PERHAPS
        return Fit.of(any(_is_host(host, wanted) for wanted in self.match.host))


def _expression_for(paths: Iterable[str]) -> str:
    choices = "|".join(globs.translate(glob, path=True) for glob in paths)
    return f"(?:{choices})(?:/.*)?"  # A folder stands for all that is in it.


def _names_this_project(projects: Iterable[str], locate: Locate) -> bool:
    """A policy is compiled for each workspace, so this is known before any call."""
    named = globs.pattern(_expression_for(located for glob in projects for located in locate(glob)))
    return any(map(named.matches, locate(".")))


def _is_host(host: str, wanted: str) -> bool:
    """`wanted` is a glob, or a network such as 10.0.0.0/8."""
    if "/" not in wanted:
        return text_pattern("host", [wanted]).matches(host)
    address = address_of(host)
    return address is not None and address in ipaddress.ip_network(wanted, strict=False)


def _argument(subject: Subject, name: str, wanted: Any) -> Fit:
    """`wanted` is a constraint, or a tuple of choices. Choices that are text are globs."""
    if isinstance(wanted, tuple):
        try:
            value = argument_at(arguments_of(subject.call), name)
        except LookupError:
            return Fit.PERHAPS
        if isinstance(value, str) and all(isinstance(choice, str) for choice in wanted):
            return _text_argument(value, wanted)
        wanted = {"one_of": list(wanted)}
    breach = breach_in(arguments_of(subject.call), name, wanted, subject.resolvers)
    if breach is None:
        return Fit.YES
    return Fit.NO if breach.certain else Fit.PERHAPS


def _text_argument(value: str, choices: tuple[str, ...]) -> Fit:
    if globs.any_of(choices).matches(value):
        return Fit.YES
    # The tool may well ignore case.
    return Fit.PERHAPS if globs.any_of(choices, fold_case=True).matches(value) else Fit.NO


class Scoped(Generic[Entry]):
    """A rule or a limit, compiled. It is `binding` if it comes from a team's policy."""

    def __init__(self, entry: Entry, locate: Locate, *, binding: bool = False) -> None:
        self.entry: Entry = entry
        self.binding = binding
        self.when = Selector(entry.when, locate)
        self._unless = [Selector(match, locate) for match in entry.unless]

    def fit(self, subject: Subject) -> Fit:
        fit = self.when.fit(subject)
        for exception in self._unless:
            if fit != Fit.NO:
                fit = min(fit, exception.fit(subject).opposite)
        return fit

    def may_apply(self, subject: Subject) -> bool:
        return self.fit(subject) != Fit.NO
