"""Finds the local paths behind an argument that may be a wildcard, a listing, unresolved or on another machine."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from wardkeep import slashpath
from wardkeep.effects.env import UNKNOWN, AnalysisEnv
from wardkeep.effects.secret_files import Secrecy, is_named_secret, secrecy_of
from wardkeep.effects.shell import globbing
from wardkeep.effects.shell.analysis import Analysis, Listing
from wardkeep.effects.shell.state import Site
from wardkeep.effects.shell.values import ANY_NAME, is_known, listings_in, shown
from wardkeep.globs import is_within
from wardkeep.model import Effect, Kind, Trait

_REMOTE_TEMP = re.compile(r"/(var/|data/local/)?tmp/.")


class Targets(NamedTuple):
    paths: list[str]
    are_swept: bool = False
    """Whether a wildcard or a listing picked them, and nobody named them."""


def local_path(site: Site, path: str) -> str | None:
    """Where a path is on this machine, if it is."""
    if site.kind == "here":
        return path
    path = slashpath.normpath(path)
    for inner, outer in site.mounts:
        if is_within(path, inner):
            return outer + path[len(inner) :]
    return None


def is_secret_elsewhere(env: AnalysisEnv, site: Site, path: str) -> bool:
    """On another machine or in a lasting container, where a file's name is all there is to go by."""
    if site.kind == "throwaway" or local_path(site, path) is not None:
        return False
    return is_named_secret(env.places, slashpath.normpath(shown(path)))


def readable(analysis: Analysis, site: Site, path: str) -> Iterator[str]:
    """The paths to check for secrets. Nothing is walked for a mere read."""
    for listing in analysis.listings_of(path):
        yield from _secrets_near(analysis.env, listing)
    local = local_path(site, path)
    if not local or local.startswith(UNKNOWN) or listings_in(local):
        return
    if is_known(local):
        yield local
    else:
        yield from _matching(analysis, local)


def changed(analysis: Analysis, path: str, *, deletes: bool, overwrites: bool) -> Targets | None:
    """What a change to a path on this machine falls on. None if that cannot be told before it runs."""
    if is_known(path):
        return Targets([path], are_swept=slashpath.normpath(path) in analysis.swept)
    if listings := analysis.listings_of(path):
        found = []
        for listing in listings:
            # Only a loss is worth walking the disk for, and only where the listing is the whole path.
            is_exact = len(path) == 1 and (deletes or (overwrites and listing.accepts is not None))
            found += globbing.listed(analysis, listing) if is_exact else [listing.root]
        return Targets(found, are_swept=True)
    if UNKNOWN not in path or _stays_in_temp(analysis.env, path):
        return Targets(_matching(analysis, path), are_swept=True)
    return None


def mounts_under(site: Site, path: str) -> list[str]:
    """The folders of this machine that lie inside a container's folder."""
    folder = _folder_of(slashpath.normpath(shown(path)))
    return [outer for inner, outer in site.mounts if is_within(inner, folder)]


def remote_change(env: AnalysisEnv, site: Site, kind: Kind, path: str, traits: frozenset[Trait]) -> Effect | None:
    """A change on another machine or in a container, if it would last."""
    path = slashpath.normpath(shown(path))
    labels = env.places.labels(_folder_of(path))
    lasts = site.kind == "host" or (site.kind == "container" and kind == "file.delete")
    if not lasts or "sink" in labels or _REMOTE_TEMP.match(path):
        return None
    found: set[Trait] = {*traits, "remote"}
    is_vital = "vital" in labels or path in ("~", "~/*")
    if site.kind == "host" and is_vital and traits & {"recursive", "overwrite"}:
        found.add("vital")
    return Effect(kind, shown(f"{site.name}:{path}"), host=site.name, traits=frozenset(found))


def _folder_of(path: str) -> str:
    return path.removesuffix("/*") or "/"


def _secrets_near(env: AnalysisEnv, listing: Listing) -> Iterator[str]:
    """The secret files that a listing may hold, among the usual stores and at its top."""
    stores = list(env.places.stores_under(env.machine.real_path(listing.root)))
    folders = list(stores)
    if listing.accepts or secrecy_of(env.places, listing.root) == Secrecy.CREDENTIAL_STORE:
        folders.append(listing.root)
    inside = [f"{folder}/{name}" for folder in folders for name in env.machine.names_in(folder)]
    for path in (*stores, *inside):
        if is_named_secret(env.places, path) and env.exists(path) and listing.may_hold(path):
            yield path


def _stays_in_temp(env: AnalysisEnv, path: str) -> bool:
    """As `/tmp/job-$ID` does, whatever the variable is likely to hold. `/tmp/$ID` could be all of temp."""
    start = path.partition(UNKNOWN)[0]
    if not slashpath.isabs(start) or ".." in path:
        return False
    return env.places.region(env.machine.real_path(start)) == "temp"


def _matching(analysis: Analysis, path: str) -> list[str]:
    """The files that a path could be, with a wildcard for each part that is not known."""
    pattern = re.sub(f"{UNKNOWN}[^/]*|{ANY_NAME}", globbing.STAR, path)
    pattern = "".join(filter(is_known, pattern))
    return globbing.matches(analysis, pattern, "/") or [shown(path)]
