"""Reads and writes the person's own policy, for the commands that edit it on their behalf."""

import os
import stat

from wardkeep.errors import InputError, UnavailableError
from wardkeep.home import Home, write_whole
from wardkeep.policy.schema import Profile
from wardkeep.policy.source import Source
from wardkeep.policy_files.editing import amended
from wardkeep.policy_files.loading import folder_of_own_policy, read_source


def own_policy(home: Home) -> Source:
    """An empty one if there is no file."""
    path = folder_of_own_policy(home).policy
    text = read_source(path, "personal").text if os.path.lexists(path) else ""
    return Source(text, home.policy, "personal")


def replace_policy(home: Home, before: str, after: str) -> None:
    """For a change that was shown first, and so must not overwrite an edit made meanwhile."""
    if own_policy(home).text != before:
        raise InputError(f"{home.policy}: it was changed in the meantime; run the command again")
    save_policy(home, after)


def save_policy(home: Home, text: str) -> None:
    """A link into a dotfiles repository stays a link, and the file keeps its mode."""
    home.create()
    path = os.path.realpath(home.policy)
    try:
        write_whole(path, text.encode(), stat.S_IMODE(os.stat(path).st_mode) if os.path.exists(path) else 0o600)
    except OSError as error:
        raise UnavailableError(f"{path}: {error.strerror}; make it writable, or make the change by hand") from error


def set_profile(home: Home, profile: Profile) -> None:
    policy = own_policy(home)
    if policy.file.profile != profile:
        save_policy(home, amended(policy, (), profile=profile))
