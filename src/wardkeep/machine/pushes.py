"""Finds the secret files that a push would hand to a remote. Secrets inside other files are not looked for."""

import re
from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase

from wardkeep import slashpath
from wardkeep.effects.places import Places
from wardkeep.effects.secret_files import MADE_UP, Secrecy, secrecy_of
from wardkeep.globs import is_within
from wardkeep.machine.disk import DISK
from wardkeep.machine.git import GitError, Repository
from wardkeep.model import TRACKED, Effect, Push
from wardkeep.privacy.secrets import holds_secret

MAX_FILES = 50
"""Versions of files that are read, out of those that are named like secrets."""
# The password of a service on this machine or in a container beside it, and what was encrypted to be committed.
_HARMLESS = re.compile(
    r"://[^\s@/]*@(127\.0\.0\.1|[\w-]+)(?=[:/])|\b(ENC\[|encrypted:).*|\bencryptedData:(?s:.*?)(?=\n---|\Z)"
)


def secrets_pushed(effects: tuple[Effect, ...], places: Places) -> tuple[Effect, ...]:
    """A `publish` for each such file, and for each push whose files git cannot list."""
    found = (
        Effect("publish", what, command=effect.command)
        for effect in effects
        if effect.push
        for what in _given_away(effect.push, places)
    )
    return tuple(dict.fromkeys(found))


def _given_away(push: Push, places: Places) -> Iterator[str]:
    try:
        for path in _secret_files(push, places):
            yield f"the secret file {places.from_home(path)}, to {push.remote}"
    except GitError as error:
        # A repository that the same call makes is not there to be asked.
        if DISK.type_of(f"{push.root}/.git") != "absent":
            yield f"files that could not be checked for secrets ({error.reason}), to {push.remote}"


def _secret_files(push: Push, places: Places) -> Iterator[str]:
    git = Repository(push.root, places.home)
    suspects = [(path, blob) for path, blob in git.unpushed(push.revisions) if _is_suspect(path, push.root, places)]
    suspects += [(path, "") for path in yet_to_be_committed(git, push) if _is_suspect(path, push.root, places)]
    for path, blob in suspects[:MAX_FILES]:
        # Many projects commit an env file of defaults. A key store's secret is in a form that no pattern knows.
        is_a_key = "secret" in places.labels(path) and not _is_env_file(path)
        if is_a_key or holds_secret(_HARMLESS.sub("", git.small_blob(blob) if blob else DISK.text_of(path) or "")):
            yield path


def _is_env_file(path: str) -> bool:
    return ".env" in slashpath.basename(path) or path.endswith(".vars")


def _is_suspect(path: str, root: str, places: Places) -> bool:
    if secrecy_of(places, path) == Secrecy.NONE:
        return False
    return _is_env_file(path) or not any(map(MADE_UP.fullmatch, path.removeprefix(root).split("/")))


def yet_to_be_committed(git: Repository, push: Push) -> Iterator[str]:
    """The files that the same call commits before it pushes."""
    for letters, path in git.status(ignored=bool(push.forced)) if push.added is not None else ():
        if "D" not in letters:
            added = push.forced if letters == "!!" else push.added or ()
            if _is_staged(path, added, before=letters[0] in "AM", tracked=letters[0] not in "?!"):
                yield path


def _is_staged(path: str, pathspecs: Sequence[str], *, before: bool, tracked: bool) -> bool:
    """The last pathspec to match decides. One with "!" in front takes a file out again."""
    for spec in reversed(pathspecs):
        pattern = spec.removeprefix("!")
        if tracked if spec == TRACKED else is_within(path, pattern) or fnmatchcase(path, pattern):
            return spec == pattern
    return before
