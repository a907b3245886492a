"""A policy's boundaries and chains, held against what a session has read."""

import hashlib
from collections.abc import Iterator, Sequence
from typing import Any

from wardkeep.fit import Fit
from wardkeep.model import Effect, Finding, Flag, Ruling
from wardkeep.policy.flows import CompiledBoundary, CompiledChain, Flows
from wardkeep.policy.matching import Subject
from wardkeep.policy.settings.data import Response
from wardkeep.sessions.leaks import is_install, leaves
from wardkeep.sessions.reading import read_labels
from wardkeep.sessions.taint import Taint

NO_OTHER_WAY = "Do not try another way to do it; tell the user."


def objection(then: Response, rule: str, because: str, effect: Effect, *, binding: bool = False) -> Finding:
    if then == "flag":
        return Flag(rule, because)
    return Ruling(then, rule, because, NO_OTHER_WAY, effect, binding=binding)


def taint_from(flows: Flows, subjects: Sequence[Subject], call_name: str) -> Taint:
    """What a call is known to read before its result is seen, which some doors never see."""
    labels: list[str] = []
    for holder in flows.holders:
        if holder.when.may_select(subjects):
            labels += holder.holds
    for subject in subjects:
        if subject.effect.kind == "secret.read":
            labels.append("secret")
        elif _fetches_untrusted(subject.effect):
            labels.append("untrusted")
    sources = [_key(chain) for chain in flows.chains if chain.source and chain.source.may_select(subjects)]
    return Taint(dict.fromkeys(labels, call_name), dict.fromkeys(sources, call_name))


def crossings(flows: Flows, subjects: Sequence[Subject], taint: Taint, arguments: Any) -> Iterator[Finding]:
    """An objection for each chain or boundary that the call would break."""
    # One shell call can both read and send. A tool's single effect cannot be its own source.
    if len(subjects) > 1:
        taint = taint.plus(taint_from(flows, subjects, "this call"))
    for chain in flows.chains:
        yield from _against_chain(chain, subjects, taint)
    outbound = [subject for subject in subjects if leaves(subject.call, subject.effect)]
    if outbound and flows.boundaries:
        carried = read_labels(arguments)
        for boundary in flows.boundaries:
            yield from _against_boundary(boundary, outbound, taint, carried)


def _against_chain(chain: CompiledChain, subjects: Sequence[Subject], taint: Taint) -> Iterator[Finding]:
    entry = chain.entry
    used_source = taint.sources.get(_key(chain))
    read = [label for label in entry.read if label in taint.labels]
    if (chain.source and not used_source) or (entry.read and not read):
        return
    what = f"{read[0]} data in {taint.labels[read[0]]}" if read else f"data in {used_source}"
    because = f"This session read {what}, which must not go there. {entry.because}".strip()
    for subject in chain.to.may_select(subjects):
        yield objection(entry.then, entry.id, because, subject.effect, binding=chain.binding)


def _against_boundary(
    boundary: CompiledBoundary, outbound: list[Subject], taint: Taint, carried: set[str]
) -> Iterator[Finding]:
    entry = boundary.entry
    read = taint.labels if entry.scope == "session" else {}
    label = next((label for label in entry.data if label in read or label in carried), None)
    if not label:
        return
    what = f"This session read {label} data in {read[label]}" if label in read else f"It carries {label} data"
    because = f"{what}, which may not go there. {entry.because}".strip()
    for subject in outbound:
        if not any(place.fit(subject) == Fit.YES for place in boundary.only):
            yield objection(entry.then, entry.id, because, subject.effect, binding=boundary.binding)


def _fetches_untrusted(effect: Effect) -> bool:
    """An install fetches too, but shows the model nothing of what it fetched."""
    return effect.kind == "net.fetch" and "loopback" not in effect.traits and not is_install(effect)


def _key(chain: CompiledChain) -> str:
    return hashlib.sha256(repr(chain.entry.source).encode()).hexdigest()[:12]
