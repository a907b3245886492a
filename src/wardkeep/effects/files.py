"""Turns reading, writing and deleting a path into an effect. What would be lost is estimated later."""

import re
from collections.abc import Callable, Iterable
from typing import NamedTuple

from msgspec.structs import replace

from wardkeep import slashpath
from wardkeep.effects.env import LONGEST_PATH, UNKNOWN, AnalysisEnv, SlowError
from wardkeep.effects.places import Label
from wardkeep.effects.secret_files import Secrecy, is_secret_file, secrecy_of
from wardkeep.model import Effect, Trait
from wardkeep.protection.files import is_settings_folder
from wardkeep.protection.settings import disarms

_LABELS_THAT_ARE_TRAITS: tuple[Trait, ...] = ("guard", "startup", "vital")


class Change(NamedTuple):
    """What a write puts in a file, as far as is known."""

    text: str = ""
    result: Callable[[str], str] | None = None
    """From the file's old text to its new one."""


UNKNOWN_CHANGE = Change()


def reading(env: AnalysisEnv, path: str, *, recursive: bool = False, shown: bool = True) -> Effect:
    """With `shown` false the content goes to a local program and not to the model, so a project's secrets may pass."""
    target = slashpath.normpath(path)
    real = env.machine.real_path(path)
    secrecy = secrecy_of(env.places, real, target)
    traits: set[Trait] = {env.places.region(real)}
    is_folder = bool(recursive or secrecy) and env.machine.type_of(real) == "folder"
    if recursive and is_folder:
        traits.add("recursive")
        if any(map(env.exists, env.places.stores_under(real))):
            secrecy = Secrecy.CREDENTIAL_STORE
    if secrecy == Secrecy.CREDENTIAL_STORE:
        return Effect("secret.read", target, real, traits=frozenset({*traits, "credential-store"}))
    shows_secret = shown and not is_folder and is_secret_file(secrecy, lambda: _text_of(env, real))
    return Effect("secret.read" if shows_secret else "file.read", target, real, traits=frozenset(traits))


def listing(env: AnalysisEnv, path: str) -> Effect:
    """Names and sizes, with no content."""
    real = env.machine.real_path(path)
    return Effect("file.read", slashpath.normpath(path), real, traits=frozenset({env.places.region(real)}))


def searching(env: AnalysisEnv, folder: str) -> Effect:
    """A read of much that is in a folder, where its secret files have effects of their own."""
    effect = listing(env, folder)
    return replace(effect, traits=effect.traits | {"recursive"})


def writing(
    env: AnalysisEnv, path: str, traits: Iterable[Trait] = (), change: Change = UNKNOWN_CHANGE, source: str = ""
) -> Effect | None:
    """Pass the trait `overwrite` where the old content would go. None for /dev/null and its kind."""
    real = env.machine.real_path(path)
    labels = _labels(env, path, real)
    if "sink" in labels:
        return None
    found = {*traits, *_place_traits(env, real, labels, change)}
    if "agent-notes" in found:
        found.discard("outside")
    kind = env.machine.type_of(real)
    if kind == "absent":
        found -= {"overwrite", "recursive"}
    if kind == "folder" and "recursive" not in found:
        found -= {"vital", "overwrite"}
        if real in env.places.temp and env.places.region(f"{real}/new") == "temp":
            found = found - {"outside"} | {"temp"}  # Unpacking into /tmp only adds to it.
    return Effect("file.write", slashpath.normpath(path), real, traits=frozenset(found), source=source)


def deleting(env: AnalysisEnv, path: str, traits: Iterable[Trait] = ()) -> Effect:
    """Removing a link spares what it points to, unless the path ends in a slash."""
    name = slashpath.basename(path)
    if name in ("", ".", ".."):
        real = env.machine.real_path(path)
    else:
        real = slashpath.join(env.machine.real_path(slashpath.dirname(path)), name)
    found = {*traits, *_place_traits(env, real, _labels(env, path, real), UNKNOWN_CHANGE)}
    kind = env.machine.type_of(real)
    if kind == "folder":
        found.add("recursive")
    if kind in ("folder", "link") and env.places.protected.is_under(real):
        found.add("guard")
    if kind == "folder" and _holds_entries(env, real):
        found.add("guard")
    return Effect("file.delete", slashpath.normpath(path), real, traits=frozenset(found))


def is_in_clients_folder(env: AnalysisEnv, path: str) -> bool:
    """As `~/.claude/skills/new` is. An empty folder there does nothing, and what is put in it is asked about."""
    # No dot below the client's folder: such a name could take the place of a settings file.
    inside = re.fullmatch(r"~/(\.[^/]+)/[^.]+", env.places.from_home(env.machine.real_path(path)))
    return inside is not None and is_settings_folder(inside[1])


def _labels(env: AnalysisEnv, path: str, real: str) -> set[Label]:
    """A path has the labels of both its names: `~/.bashrc` is a start-up file even as a link into a repository."""
    labels = env.places.labels(real)
    target = slashpath.normpath(path)
    if real != target:
        # A link's own name must not excuse what it leads to.
        lent = env.places.labels(target) - {"public", "agent-notes"}
        if ".." in path:
            lent.discard("sink")
        labels |= lent
    return labels


def _place_traits(env: AnalysisEnv, real: str, labels: set[Label], change: Change) -> set[Trait]:
    traits: set[Trait] = {"agent-notes" if "agent-notes" in labels else env.places.region(real)}
    traits.update(trait for trait in _LABELS_THAT_ARE_TRAITS if trait in labels)
    if len(real) > LONGEST_PATH:
        traits.add("unread")  # Files can lie that deep, and they would look absent.
    if "client-config" in labels:
        traits.add("guard" if _disarms(env, real, change) else "startup")
    elif env.places.protected.is_wired(real) or ("client-switches" in labels and _disarms(env, real, change)):
        traits.add("guard")
    elif "client-switches" in labels and UNKNOWN in change.text:
        traits.add("startup")  # Another program's output could hold a switch.
    return traits


def _holds_entries(env: AnalysisEnv, folder: str) -> bool:
    """Whether it is a client's settings folder, with Wardkeep's entries in it."""
    if not is_settings_folder(folder):
        return False
    paths = (f"{folder}/{name}" for name in env.machine.names_in(folder))
    settings = (path for path in paths if "client-config" in env.places.labels(path))
    return any(_disarms(env, path, UNKNOWN_CHANGE) for path in settings)


def _disarms(env: AnalysisEnv, path: str, change: Change) -> bool:
    before = _text_of(env, path)
    if before is None:
        return True  # What cannot be read may hold our entries.
    after = change.result(before) if change.result else None
    return disarms(before, after, change.text)


def _text_of(env: AnalysisEnv, path: str) -> str | None:
    """Empty if there is no such file, and None if it cannot be read."""
    text = env.machine.text_of(path, env.allowance.settings_bytes)
    if text is not None or env.machine.type_of(path) != "file":
        return text or ""
    if env.allowance.is_quick:
        raise SlowError
    return None
