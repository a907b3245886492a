"""Notices that `state.db` or `record.db` was deleted, emptied or replaced, and says so on the record and in `status`.

A small file beside them holds a random mark that is also in the store, and the record's newest anchor. It is renewed
when the daemon starts, when it ends and now and then between, so an older copy of either database does not match it.
It shows accidents. Only an anchor that is kept elsewhere shows tampering.
"""

import asyncio
import contextlib
import logging
import os
import time

import msgspec
from msgspec import Struct

from wardkeep.documents.versions import refuse_newer
from wardkeep.errors import WardkeepError
from wardkeep.gate.gate import Gate
from wardkeep.home import Home, write_whole
from wardkeep.quantities import spell_duration
from wardkeep.record.events import digest
from wardkeep.record.reader import Reader
from wardkeep.record.verify import Anchor
from wardkeep.record.writer import make_durable
from wardkeep.store import DiskDict, PersistentDict, Store

_RENEWAL_SECONDS = 600
_SHOWN_SECONDS = 7 * 86400
_CONSEQUENCES = {
    "state.db": "Grants, open questions, trusted policies, counts towards limits and what sessions read may be gone",
    "record.db": "Events that it held are missing from it",
}

log = logging.getLogger(__name__)


class _WitnessFile(Struct):
    version: int
    mark: str
    anchor: Anchor | None


class Witness:
    def __init__(self, gate: Gate) -> None:
        self._gate = gate
        self._home = gate.home

    async def keep_renewing(self) -> None:
        while True:
            await asyncio.sleep(_RENEWAL_SECONDS)
            self.renew()

    def renew(self) -> None:
        """A full disk must not keep the daemon from serving, or from ending."""
        try:
            if self._gate.is_in_place:
                self._record_losses()
                self._renew_mark()
            elif os.path.exists(_path(self._home)):
                self._mark_loss()
        except (WardkeepError, OSError) as error:
            log.warning("%s was not renewed: %s", _path(self._home), error)

    def _record_losses(self) -> None:
        gate = self._gate
        for name in _unnoticed_losses(self._home, gate.store):
            gate.record.note("lost", file=name)
            _noticed_at(gate.store)[name] = time.time()
        if gate.switches.adopt_lock():
            gate.record.note("locked")

    def _renew_mark(self) -> None:
        """The store takes the new mark first and keeps the old one, so that a crash in between is no loss."""
        earlier, mark = _read_file(self._home), os.urandom(8).hex()
        _stored_marks(self._gate.store)["marks"] = [earlier.mark if earlier else "", mark]
        self._gate.store.make_durable()
        self._write(mark)

    def _mark_loss(self) -> None:
        """For the next daemon to find. Nothing can be written to a database that is no longer in its place."""
        earlier = _read_file(self._home)
        self._write(earlier.mark if earlier and self._gate.store.in_place else os.urandom(8).hex())

    def _write(self, mark: str) -> None:
        make_durable(self._home)
        write_whole(_path(self._home), msgspec.json.encode(_WitnessFile(1, mark, self._gate.record.anchor)))


def losses(home: Home, store: Store) -> list[str]:
    """In words, those of the last week, and any that no daemon has seen yet."""
    ages = {name: time.time() - when for name, when in _noticed_at(store).items()}
    whens = {name: f"{spell_duration(max(0, age))} ago" for name, age in ages.items() if age < _SHOWN_SECONDS}
    whens |= dict.fromkeys(_unnoticed_losses(home, store), "just now")
    return [
        f"{home.file(name)} was deleted, emptied or replaced (noticed {when}). {_CONSEQUENCES[name]}."
        for name, when in whens.items()
    ]


def _unnoticed_losses(home: Home, store: Store) -> list[str]:
    witnessed = _read_file(home)
    if not witnessed:
        return []
    lost = []
    if witnessed.mark not in _stored_marks(store).get("marks", ()):
        lost.append("state.db")
    if witnessed.anchor and not _holds(home, witnessed.anchor):
        lost.append("record.db")
    return lost


def _holds(home: Home, anchor: Anchor) -> bool:
    with Reader(home) as record:
        event = record.event(anchor.seq)
    return event is not None and digest(event.header or b"") == anchor.head


def _read_file(home: Home) -> _WitnessFile | None:
    """One that is missing or damaged shows nothing, and is written anew."""
    with contextlib.suppress(OSError, ValueError), open(_path(home), "rb") as file:
        content = file.read(4096)
        refuse_newer(_path(home), content)
        return msgspec.json.decode(content, type=_WitnessFile)
    return None


def _noticed_at(store: Store) -> PersistentDict[float]:
    """By the name of the database that was lost."""
    return store.mapping("losses", float)


def _stored_marks(store: Store) -> DiskDict[list[str]]:
    return store.on_disk("witness", list[str])


def _path(home: Home) -> str:
    return home.file("witness.json")
