"""The `data` sections of the policy in force, compiled."""

from collections.abc import Sequence
from typing import NamedTuple

from wardkeep.policy.matching import Locate, Selector
from wardkeep.policy.settings.data import Boundary, Chain, Labels
from wardkeep.policy.source import Source


class CompiledHolder(NamedTuple):
    when: Selector
    holds: Labels


class CompiledBoundary(NamedTuple):
    entry: Boundary
    only: list[Selector]
    binding: bool


class CompiledChain(NamedTuple):
    entry: Chain
    source: Selector | None
    to: Selector
    binding: bool


class Flows:
    def __init__(self, trusted: Sequence[Source], untrusted: Sequence[Source], locate: Locate) -> None:
        self.holders: list[CompiledHolder] = []
        self.boundaries: list[CompiledBoundary] = []
        self.chains: list[CompiledChain] = []
        for source in (*trusted, *untrusted):
            self._add(source, locate)
        self.restricts = bool(self.boundaries or self.chains)
        # The one list that loosens, so a project's counts only once it is trusted.
        self.credentials = [entry for source in trusted for entry in source.file.data.credentials]

    def _add(self, source: Source, locate: Locate) -> None:
        data = source.file.data
        for holder in data.sources:
            self.holders.append(CompiledHolder(Selector(holder.when, locate), holder.holds))
        for boundary in data.boundaries:
            places = [Selector(match, locate) for match in boundary.only]
            self.boundaries.append(CompiledBoundary(boundary, places, source.is_binding))
        for chain in data.chains:
            start = Selector(chain.source, locate) if chain.source else None
            self.chains.append(CompiledChain(chain, start, Selector(chain.to, locate), source.is_binding))
