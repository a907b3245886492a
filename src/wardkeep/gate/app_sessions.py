"""The sessions that apps name with `wardkeep.session`: one for each customer, and so too many to keep in memory."""

import hashlib
import os
from collections.abc import Iterator
from functools import lru_cache
from weakref import WeakValueDictionary

from wardkeep.bounded import BoundedDict, sweep
from wardkeep.ids import new_id
from wardkeep.machine.disk import DISK
from wardkeep.machine.workspace import project_root, roots_for
from wardkeep.model import Origin
from wardkeep.sessions.state import Session
from wardkeep.store import Store

MAX_IN_MEMORY = 500


class AppSessions:
    """One that leaves memory loses what a restart would take too: its trail of recent calls."""

    def __init__(self, store: Store) -> None:
        self._stored = store.on_disk("app sessions", Session)
        self._ids = store.on_disk("app session ids", str)
        self._recent = BoundedDict[str, Session](MAX_IN_MEMORY)
        """By key."""
        self._in_use: WeakValueDictionary[str, Session] = WeakValueDictionary()
        """By id. A call that is under way holds its session, and there must never be a second copy of that."""

    def of(self, origin: Origin) -> Session:
        key = _key(origin)
        session = self._recent.get(key) or self.get(self._ids.get(key, ""))
        if not session:
            session = Session(id=new_id(), keys=[key], roots=roots_for(origin), is_named=True)
            self._in_use[session.id] = session
        self._recent[key] = session
        return session

    def get(self, session_id: str) -> Session | None:
        session = self._in_use.get(session_id) or self._stored.get(session_id)
        if session:
            self._in_use[session_id] = session
        return session

    def save(self, session: Session) -> None:
        self._stored[session.id] = session
        self._ids[session.keys[0]] = session.id

    def sweep(self, idle_since: float) -> Iterator[None]:
        """Forget the idle ones. One that is still in memory is stored again if it comes back."""
        yield from sweep(self._stored, lambda session: session.seen_at < idle_since)
        yield from sweep(self._ids, lambda session_id: session_id not in self._stored)


def _key(origin: Origin) -> str:
    """Two apps may each have a customer 42."""
    names = (origin.is_nested, _app_named(origin.app), origin.conversation)
    return "app " + hashlib.sha256(repr(names).encode()).hexdigest()


@lru_cache(maxsize=64)
def _app_named(name: str) -> str:
    return project_root(DISK.real_path(name)) if os.path.isabs(name) else name
