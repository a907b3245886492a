"""A repository's search index, in SQLite's FTS5. It is a cache: only files that have changed are read again."""

import contextlib
import glob
import hashlib
import os
import re
import sqlite3
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import NamedTuple

from wardkeep.database import database_errors
from wardkeep.errors import DamagedError
from wardkeep.home import Home
from wardkeep.router.file_roles import Role, role_of
from wardkeep.router.repository import Tree
from wardkeep.router.texts import text_of

MAX_KEPT = 20

Track = Callable[[list[str]], Iterable[str]]
"""Passes on the paths that are to be read, and may show how far that has got."""

_VERSION = 1
_WAIT_SECONDS = 600
"""For another task that is bringing the same index up to date."""
_SCHEMA = f"""
BEGIN IMMEDIATE;
CREATE TABLE IF NOT EXISTS files (path TEXT PRIMARY KEY, stamp TEXT, left_out TEXT);
CREATE TABLE IF NOT EXISTS fragments (id INTEGER PRIMARY KEY, path TEXT, role TEXT, start INT, end INT, symbols TEXT);
CREATE INDEX IF NOT EXISTS fragments_by_path ON fragments (path);
CREATE VIRTUAL TABLE IF NOT EXISTS words USING fts5(path, symbols, body, tokenize = 'porter unicode61');
PRAGMA user_version = {_VERSION};
COMMIT
"""
# A word counts for most in a path, and next in a symbol's name. FTS5 gives better matches lower scores.
_SEARCH = """
SELECT f.path, f.start, f.end, f.symbols, -bm25(words, 4, 3, 1) * CASE f.role {weights} END AS score
FROM words JOIN fragments f ON f.id = words.rowid
WHERE words MATCH ? {only}
ORDER BY score DESC, f.path, f.start LIMIT ?
"""
_HUMP = re.compile(r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})")


class Hit(NamedTuple):
    path: str
    start: int
    end: int
    symbols: str
    score: float


def in_words(text: str) -> str:
    """FTS5 splits `snake_case` by itself, and not `camelCase`."""
    return _HUMP.sub(" ", text)


@contextlib.contextmanager
def index_of(home: Home, tree: Tree, track: Track) -> Iterator["Index"]:
    """Up to date. That of a repository elsewhere is kept in memory alone."""
    path = _place_for(home, tree.root) if tree.root else ":memory:"
    try:
        index = _refreshed(path, tree, track)
    except DamagedError:
        _remove(path)
        index = _refreshed(path, tree, track)
    with contextlib.closing(index), database_errors(path):
        yield index


class Index:
    def __init__(self, path: str) -> None:
        self._database = sqlite3.connect(path, timeout=_WAIT_SECONDS, isolation_level=None)

    def close(self) -> None:
        self._database.close()

    def search(self, query: str, weights: Mapping[Role, float], limit: int, only: str = "") -> list[Hit]:
        """`query` is in FTS5's syntax. `only` is the one file to look in."""
        cases = " ".join(f"WHEN '{role}' THEN {weight}" for role, weight in weights.items())
        if only:
            rows = self._database.execute(_SEARCH.format(weights=cases, only="AND f.path = ?"), (query, only, limit))
        else:
            rows = self._database.execute(_SEARCH.format(weights=cases, only=""), (query, limit))
        return [Hit(*row) for row in rows]

    def opening_of(self, path: str, limit: int) -> list[Hit]:
        statement = "SELECT path, start, end, symbols, 0.0 FROM fragments WHERE path = ? ORDER BY start LIMIT ?"
        return [Hit(*row) for row in self._database.execute(statement, (path, limit))]

    def left_out(self) -> dict[str, str]:
        """The files whose content rules them out, each with the reason."""
        return dict(self._database.execute("SELECT path, left_out FROM files WHERE left_out != ''"))

    def refresh(self, tree: Tree, track: Track) -> None:
        version = self._database.execute("PRAGMA user_version").fetchone()[0]
        if version == 0:
            self._database.executescript(_SCHEMA)
        elif version != _VERSION:
            raise DamagedError("another release made this index")
        self._database.execute("BEGIN IMMEDIATE")
        known = dict(self._database.execute("SELECT path, stamp FROM files"))
        for path, stamp in known.items():
            if tree.stamps.get(path) != stamp:
                self._forget(path)
        for path in track([path for path, stamp in tree.stamps.items() if known.get(path) != stamp]):
            self._add(tree, path)
        self._database.execute("COMMIT")

    def _forget(self, path: str) -> None:
        self._database.execute("DELETE FROM words WHERE rowid IN (SELECT id FROM fragments WHERE path = ?)", (path,))
        self._database.execute("DELETE FROM fragments WHERE path = ?", (path,))
        self._database.execute("DELETE FROM files WHERE path = ?", (path,))

    def _add(self, tree: Tree, path: str) -> None:
        from wardkeep.router.fragments import fragments_of  # With nothing changed, no grammar need be loaded.

        text, left_out, _ = text_of(tree, path)
        self._database.execute("INSERT INTO files VALUES (?, ?, ?)", (path, tree.stamps[path], left_out))
        role = role_of(path)
        for fragment in fragments_of(path, text):
            row = (path, role, fragment.start, fragment.end, fragment.symbols)
            number = self._database.execute("INSERT INTO fragments VALUES (NULL, ?, ?, ?, ?, ?)", row).lastrowid
            words = map(in_words, (path, fragment.symbols, fragment.text))
            self._database.execute(
                "INSERT INTO words (rowid, path, symbols, body) VALUES (?, ?, ?, ?)", (number, *words)
            )


def _refreshed(path: str, tree: Tree, track: Track) -> Index:
    with database_errors(path), contextlib.ExitStack() as on_failure:
        index = on_failure.enter_context(contextlib.closing(Index(path)))
        index.refresh(tree, track)
        on_failure.pop_all()
        return index


def _place_for(home: Home, root: str) -> str:
    """Marks it as just used, and removes those that have been unused for longest."""
    folder = home.file("indexes")
    path = os.path.join(folder, f"{hashlib.sha256(os.fsencode(root)).hexdigest()[:32]}.db")
    home.create()
    try:
        os.makedirs(folder, mode=0o700, exist_ok=True)
        os.close(os.open(path, os.O_CREAT | os.O_WRONLY, 0o600))
        os.utime(path)
        for old in sorted(glob.glob(os.path.join(glob.escape(folder), "*.db")), key=os.path.getmtime)[:-MAX_KEPT]:
            _remove(old)
    except OSError as error:
        raise home.unusable(error) from error
    return path


def _remove(path: str) -> None:
    for name in (path, f"{path}-journal"):
        with contextlib.suppress(OSError):
            os.unlink(name)
