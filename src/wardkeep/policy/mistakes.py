"""Finds what fits a policy's shape and is still wrong: a glob that cannot match, a constraint that refuses nothing."""

import ipaddress
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

from wardkeep import globs
from wardkeep.documents.shapes import suggestion
from wardkeep.documents.syntax import Document, Place
from wardkeep.policy.constraints import domain_named
from wardkeep.policy.schema import Limit, PolicyFile, Rule
from wardkeep.policy.settings.data import Data, Redaction
from wardkeep.policy.settings.evidence import Evidence
from wardkeep.policy.settings.match import GLOB_FIELDS, KINDS, Match, kinds_named
from wardkeep.quantities import seconds

Mistakes = Iterator[tuple[Place, str]]

_VALIDATORS: dict[str, Callable[[str], object]] = {
    "pattern": globs.Pattern,
    "cidr": lambda network: ipaddress.ip_network(network, strict=False),
    "domain": domain_named,
}
# For these keys, text that no value could ever meet, so that their `not_` forms would refuse nothing.
_UNMEETABLE = {
    "scheme": (r"[^A-Za-z0-9+.-]", "is more than a scheme; write it like https"),
    "under": (r"[*?]", "has a wildcard; name each folder, or match with `path`"),
}


def mistakes_in(file: PolicyFile, document: Document) -> Mistakes:
    yield from _in_entries("rules", file.rules, document)
    yield from _in_entries("limits", file.limits, document)
    yield from _in_data(file.data)
    if file.judge:
        yield from _in_match(file.judge.when, ("judge", "when"))
        for exception in file.judge.unless:
            yield from _in_match(exception, ("judge", "unless"))
    for index, limit in enumerate(file.limits):
        if limit.per not in ("session", "day") and not seconds(limit.per):
            yield ("limits", index, "per"), "nothing adds up in no time; give a longer window, such as 1m"
        if limit.shared and limit.per == "session":
            yield ("limits", index, "shared"), "a count for each session cannot be shared; give a window, such as day"
    yield from _in_feeds(file.evidence)
    if file.evidence.keep and not seconds(file.evidence.keep):
        yield ("evidence", "keep"), "that would erase every event at once; to erase nothing, leave it out"
    for index, rule in enumerate(file.rules):
        yield from _in_rule(rule, ("rules", index))


def _in_entries(section: str, entries: Sequence[Rule | Limit], document: Document) -> Mistakes:
    first_with_id: dict[str, int] = {}
    for index, entry in enumerate(entries):
        first = first_with_id.setdefault(entry.id, index)
        if first != index:
            other = document.where((section, first))
            yield (section, index), f'"{entry.id}" is already at {other}; rename or remove one'
        yield from _in_match(entry.when, (section, index, "when"))
        for number, exception in enumerate(entry.unless):
            yield from _in_match(exception, (section, index, "unless", number))


def _in_rule(rule: Rule, place: Place) -> Mistakes:
    if rule.then != "redact" and rule.redact != Redaction():
        yield (*place, "redact"), f'"redact" does nothing with "then: {rule.then}"; use "then: redact"'
    for name, constraint in rule.require.items():
        yield from _in_constraint(constraint, (*place, "require", name))


def _in_data(data: Data) -> Mistakes:
    for index, holder in enumerate(data.sources):
        yield from _in_match(holder.when, ("data", "sources", index, "when"))
    for index, boundary in enumerate(data.boundaries):
        for match in boundary.only:
            yield from _in_match(match, ("data", "boundaries", index, "only"))
    for index, chain in enumerate(data.chains):
        if chain.source:
            yield from _in_match(chain.source, ("data", "chains", index, "from"))
        elif not chain.read:
            yield ("data", "chains", index), 'a chain needs a start; add "from" or "read"'
        yield from _in_match(chain.to, ("data", "chains", index, "to"))


def _in_feeds(evidence: Evidence) -> Mistakes:
    for index, feed in enumerate(evidence.feeds.syslog):
        if (feed.ca or feed.certificate) and not feed.to.startswith("tls://"):
            yield ("evidence", "feeds", "syslog", index), "only tls:// uses certificates; use it, or remove them"
    for index, collector in enumerate(evidence.feeds.otel):
        if collector.ca and not collector.to.startswith("https://"):
            yield ("evidence", "feeds", "otel", index), 'only https:// uses "ca"; use it, or remove that'


def _in_match(match: Match, place: Place) -> Mistakes:
    for pattern in match.effect:
        if _why_not_a_glob("effect", pattern) or not kinds_named((pattern,)):
            yield (*place, "effect"), f'unknown effect "{pattern}"; {suggestion(pattern, KINDS)}'
    for host in match.host:
        if "://" in host or host.count(":") == 1:
            yield (*place, "host"), f'"{host}" is more than a host; leave out the scheme, port and path'
    for field in GLOB_FIELDS:
        for glob in getattr(match, field):
            if why := _why_not_a_glob(field, glob):
                yield (*place, field), f'"{glob}" is not a valid {field}: {why}'
    for name, wanted in match.arguments.items():
        if isinstance(wanted, dict):
            yield from _in_constraint(wanted, (*place, "arguments", name))


def _in_constraint(constraint: Mapping[str, Any], place: Place) -> Mistakes:
    for key, wanted in constraint.items():
        kind = key.removeprefix("not_")
        if key == "every":
            yield from _in_constraint(wanted, (*place, key))
        elif kind in _VALIDATORS or kind in _UNMEETABLE:
            for value in wanted:
                if problem := _problem_with(kind, value):
                    yield (*place, key), f'"{value}" {problem}'
    for low, high in (("min", "max"), ("min_length", "max_length")):
        if low in constraint and high in constraint and constraint[low] > constraint[high]:
            yield place, f'"{low}" is above "{high}", so nothing can pass; swap them'


def _problem_with(kind: str, value: str) -> str:
    if kind in _UNMEETABLE:
        sign, problem = _UNMEETABLE[kind]
        return problem if re.search(sign, value.removesuffix("/**")) else ""
    why = _why_invalid(kind, value)
    return f"is not a valid {kind}: {why}" if why else ""


def _why_not_a_glob(field: str, glob: str) -> str:
    if field == "host" and "/" in glob:
        return _why_invalid("cidr", glob)
    return _why_invalid("pattern", globs.translate(glob))


def _why_invalid(kind: str, value: str) -> str:
    try:
        _VALIDATORS[kind](value)
    except ValueError as error:
        return str(error)
    return ""
