"""Keeps a list of the paid resources that were started and not seen stopped.

A start rarely names the id that the stop uses, so a stop is matched to a start at the same provider: the one that
shares most words with it, else the oldest. The provider's own console is the authority.
"""

import re
import time
from collections.abc import Sequence

from wardkeep.errors import InputError
from wardkeep.ipc.status import PaidResource
from wardkeep.model import Effect
from wardkeep.privacy.secrets import mask
from wardkeep.store import Store


class PaidResources:
    def __init__(self, store: Store) -> None:
        self._running = store.mapping("paid resources", PaidResource)

    def running(self) -> list[PaidResource]:
        return list(self._running.values())

    def note(self, call: str, session: str, effects: Sequence[Effect]) -> None:
        for index, effect in enumerate(effects):
            if "starts-resource" in effect.traits:
                self._running[f"{call} {index}"] = PaidResource(mask(effect.target), time.time(), session, call)
            elif "stops-resource" in effect.traits:
                self._stop(effect.target)

    def forget(self, call: str) -> None:
        if not any(resource.call == call for resource in self._running.values()):
            raise InputError(f"call {call} started no resource that is still listed; see `wardkeep status`")
        self._running.discard_where(lambda resource: resource.call == call)

    def _stop(self, target: str) -> None:
        provider, *words = _words(target)
        shared_words = {}
        for key, resource in self._running.items():
            started_with = _words(resource.what)
            if started_with[0] == provider:
                shared_words[key] = len(set(words).intersection(started_with))
        if shared_words:
            del self._running[max(shared_words, key=shared_words.__getitem__)]


def _words(target: str) -> list[str]:
    return re.split(r"[\s/=]+", target)
