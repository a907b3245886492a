"""Remembers the calendars behind each pool. A pool takes a stamp, and names another host to fetch its proof from."""

from collections.abc import Iterable

import msgspec
from msgspec import Struct

from wardkeep.documents.versions import refuse_newer
from wardkeep.errors import UnavailableError
from wardkeep.home import Home, write_whole


class _Pools(Struct):
    version: int = 1
    calendars: dict[str, set[str]] = {}


def calendars_behind(home: Home, pools: Iterable[str]) -> set[str]:
    known = _load(home).calendars
    return {calendar for pool in pools for calendar in known.get(pool.rstrip("/"), ())}


def note_calendars(home: Home, pool: str, named: Iterable[str]) -> None:
    """`named` came from the pool itself, and not from a file that someone may have changed since."""
    pool = pool.rstrip("/")
    schemes = ("https://",) if pool.startswith("https:") else ("http://", "https://")
    others = {url.rstrip("/") for url in named if url.startswith(schemes)} - {pool}
    pools = _load(home)
    known = pools.calendars.setdefault(pool, set())
    if not others <= known:
        known |= others
        write_whole(_path(home), msgspec.json.encode(pools))


def _load(home: Home) -> _Pools:
    try:
        with open(_path(home), "rb") as file:
            content = file.read()
        refuse_newer(_path(home), content)
        return msgspec.json.decode(content, type=_Pools)
    except FileNotFoundError:
        return _Pools()
    except (OSError, ValueError) as error:
        raise UnavailableError(f"{_path(home)}: cannot read it ({error}); delete it") from error


def _path(home: Home) -> str:
    return home.file("pools.json")
