"""Spells a plan as bubblewrap's options."""

import os

from wardkeep.confine.plan import Plan
from wardkeep.confine.table import devices, matches
from wardkeep.errors import UnavailableError
from wardkeep.this_process import user_id

MAX_MOUNTS = 2500
"""Bubblewrap takes 9,000 words, and a mount is three."""
# Not the user's PATH, which may lead into a workspace.
_FOLDERS = ("/usr/bin", "/bin", "/usr/local/bin", "/run/current-system/sw/bin")
# With these, root still works on other users' files. None of them can undo a mount.
_ROOT_KEEPS = ("CHOWN", "DAC_OVERRIDE", "FOWNER", "FSETID", "KILL", "SETGID", "SETUID", "NET_BIND_SERVICE")


def find() -> str:
    """Empty if it is not installed."""
    return next((path for folder in _FOLDERS if os.access(path := f"{folder}/bwrap", os.X_OK)), "")


def base_options() -> list[str]:
    """There is no namespace for processes, since its end would take a background server with it."""
    system = ["--ro-bind", "/", "/", "--dev", "/dev"]
    if user_id() == 0:
        kept = [word for name in _ROOT_KEEPS for word in ("--cap-add", f"CAP_{name}")]
        return ["--cap-drop", "ALL", *kept, *system]
    # A browser's own sandbox writes to /proc/self. Root could set the kernel's options there.
    return ["--unshare-user", "--cap-drop", "ALL", *system, "--bind", "/proc", "/proc"]


def options_for(plan: Plan) -> list[str]:
    mounts = dict.fromkeys(plan.pinned(), "write") | plan.rules
    if len(mounts) > MAX_MOUNTS:
        raise UnavailableError(f"it would take {len(mounts):,} mounts; have the user run it, or use a smaller folder")
    options, emptied = base_options(), []
    for device in devices():
        options += ["--dev-bind-try", device, device]
    for path in sorted(mounts):
        if mounts[path] == "write":
            options += ["--bind-try", path, path]
        elif mounts[path] == "read":
            options += ["--ro-bind-try", path, path]
        elif os.path.isdir(path):
            options += ["--tmpfs", path]
            emptied.append(path)
        else:
            options += ["--ro-bind", os.devnull, path]  # No device can be opened there, so a read fails aloud.
    return options + [word for path in emptied for word in ("--remount-ro", path)]


def files_to_copy() -> list[str]:
    """In a user namespace root's files seem to be nobody's, and ssh refuses to include such a file."""
    if user_id() == 0:
        return []
    included = map(os.path.realpath, matches("/etc/ssh/ssh_config.d/*.conf"))
    return [path for path in included if os.access(path, os.R_OK)]
