"""Remembers where content came from: what a session made itself, and what was only moved."""

import time
from collections.abc import Sequence

from wardkeep import slashpath
from wardkeep.effects.places import Places
from wardkeep.machine.disk import DISK
from wardkeep.machine.losses import History
from wardkeep.model import Effect
from wardkeep.sessions.state import Session
from wardkeep.store import Store

_MAX_MOVED_PATHS = 5000


class Provenance:
    def __init__(self, store: Store) -> None:
        self._moved_in = store.mapping("moved", float, _MAX_MOVED_PATHS)

    def history(self, session: Session) -> History:
        return History(frozenset(session.made), frozenset(self._moved_in))

    def note(self, effects: Sequence[Effect], session: Session, places: Places) -> list[str]:
        """Take note of a released call's moves. Returns the paths that it makes its session's own."""
        made = []
        for effect in effects:
            if effect.kind != "file.write" or not effect.path:
                continue
            if effect.source and not _is_disposable(effect.source, effects, self.history(session), places):
                self._moved_in[effect.path] = time.time()
            elif path := _made_by(effect):
                made.append(path)
        return made


def _is_disposable(path: str, effects: Sequence[Effect], history: History, places: Places) -> bool:
    is_expendable = history.is_own(path) or places.region(path) == "temp"
    is_moved_there_first = any(effect.source and effect.path == path for effect in effects)
    return is_expendable and not is_moved_there_first and not history.moved_at(path)


def _made_by(effect: Effect) -> str:
    """The path whose content will be the session's own after this write, if there is one."""
    if effect.loss and effect.loss.spare == (effect.path,) and DISK.type_of(effect.path) == "file":
        return effect.path
    # The outermost folder that has to be made for it.
    made, path = "", effect.path
    while DISK.type_of(path) == "absent" and path != made:
        made, path = path, slashpath.dirname(path)
    return made
