"""Finds the secret files that a push would hand to a remote. Secrets inside other files are not looked for."""

import re
from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase

from wardkeep.effects.places import Places
from wardkeep.effects.secret_files import MADE_UP, Secrecy, is_env_file, is_key_store, secrecy_of
from wardkeep.globs import is_within
from wardkeep.machine.disk import DISK
from wardkeep.machine.git import GitError, Repository
from wardkeep.model import TRACKED, Effect, Push
from wardkeep.privacy.secrets import holds_secret

MAX_FILES = 50
"""Versions of files that are read, out of those that are named like secrets. With more, the push is asked about."""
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
        git = Repository(push.root, places.home)
        versions = [*git.unpushed(push.revisions), *((path, "") for path in yet_to_be_committed(git, push))]
        suspects = [(path, blob) for path, blob in versions if _is_suspect(path, push.root, places)]
        for path, blob in suspects[:MAX_FILES]:
            if _holds_a_secret(git, path, blob, places):
                yield f"the secret file {places.from_home(path)}, to {push.remote}"
        if len(suspects) > MAX_FILES:
            yield f"more than {MAX_FILES} versions of files that are named like secrets, to {push.remote}"
    except GitError as error:
        # A repository that the same call makes is not there to be asked.
        if DISK.type_of(f"{push.root}/.git") != "absent":
            yield f"files that could not be checked for secrets ({error.reason}), to {push.remote}"


def _holds_a_secret(git: Repository, path: str, blob: str, places: Places) -> bool:
    """With no blob, the file on disk is meant."""
    # Many projects commit an env file of defaults, so its name is not enough.
    if is_key_store(places, path):
        return True
    text = git.small_blob(blob) if blob else DISK.text_of(path)
    return holds_secret(_HARMLESS.sub("", text or ""))


def _is_suspect(path: str, root: str, places: Places) -> bool:
    if secrecy_of(places, path) == Secrecy.NONE:
        return False
    return is_env_file(path) or not any(map(MADE_UP.fullmatch, path.removeprefix(root).split("/")))


def yet_to_be_committed(git: Repository, push: Push) -> Iterator[str]:
    """The files that the same call commits before it pushes."""
    if push.added is None:
        return
    for letters, path in git.status(ignored=bool(push.forced)):
        pathspecs = push.forced if letters == "!!" else push.added
        is_staged = _is_staged(path, pathspecs, before=letters[0] in "AM", tracked=letters[0] not in "?!")
        if is_staged and "D" not in letters:
            yield path


def _is_staged(path: str, pathspecs: Sequence[str], *, before: bool, tracked: bool) -> bool:
    """The last pathspec to match decides. One with "!" in front takes a file out again."""
    for spec in reversed(pathspecs):
        pattern = spec.removeprefix("!")
        if spec == TRACKED:
            if tracked:
                return True
        elif is_within(path, pattern) or fnmatchcase(path, pattern):
            return not spec.startswith("!")
    return before
