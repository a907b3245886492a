"""Says which paths of a workspace may have changed.

The kernel queues an inotify event during the system call that causes it, so one read is a barrier: all that a call did
is there when its outcome comes. Nothing reads the queue between calls. If it overflows, the next look walks.
"""

import errno
import sys
from typing import Any

_HAS_INOTIFY = sys.platform == "linux"

if _HAS_INOTIFY:
    from inotify_simple import INotify, flags

    _EVENTS = (
        flags.MODIFY
        | flags.CLOSE_WRITE
        | flags.ATTRIB
        | flags.CREATE
        | flags.DELETE
        | flags.MOVED_FROM
        | flags.MOVED_TO
    )
    _OWN_END = flags.DELETE_SELF | flags.MOVE_SELF
    _OPTIONS = flags.ONLYDIR | flags.DONT_FOLLOW | flags.EXCL_UNLINK

_REMEDIES = {
    errno.ENOSPC: "no file watches are left; raise fs.inotify.max_user_watches",
    errno.EMFILE: "no file watchers are left; raise fs.inotify.max_user_instances",
}


class Watcher:
    def __init__(self, root: str) -> None:
        self._root = root
        self._folders: dict[int, str] = {}
        self._events: Any = None
        self.problem = ""
        """Why there are no events, where this system should have them."""
        if _HAS_INOTIFY:
            try:
                self._events = INotify()
            except OSError as error:
                self._give_up(error)

    def watch(self, folder: str) -> None:
        """Call it before listing the folder, so that nothing falls in between."""
        if not self._events:
            return
        try:
            self._folders[self._events.add_watch(folder, _EVENTS | _OWN_END | _OPTIONS)] = folder
        except (FileNotFoundError, NotADirectoryError, PermissionError):
            pass  # Listing it fails too, and the folder above tells when that changes.
        except OSError as error:
            self._give_up(error)

    def drain(self) -> set[str]:
        """The paths with events since the last time. If those are not known, the root, which stands for all."""
        if not self._events or self._root not in self._folders.values():
            return {self._root}
        paths = set()
        for event in self._events.read(timeout=0):
            folder = self._folders.get(event.wd, "")
            if event.mask & flags.IGNORED:
                self._folders.pop(event.wd, None)
            if event.mask & flags.Q_OVERFLOW or (folder == self._root and not event.name):
                paths.add(self._root)
            elif folder and event.name:
                paths.add(f"{folder}/{event.name}")
        return paths

    def close(self) -> None:
        if self._events:
            self._events.close()
        self._events = None
        self._folders.clear()

    def _give_up(self, error: OSError) -> None:
        """Half a workspace's watches are of no use, and other programs need them."""
        self.problem = _REMEDIES.get(error.errno or 0, f"files cannot be watched ({error.strerror})")
        self.close()
