"""Describes a door's own process to the daemon. Hooks load this, so it imports little."""

import os

TYPE_CHECKING = False
if TYPE_CHECKING:
    from wardkeep.ipc.messages import OriginFields

HEADER_PREFIX = "WARDKEEP_HEADER_"
"""A wrapped remote server's headers are in its environment: other users can read a command line."""

# Variables that say where things are. None of them holds a secret.
_LOCATING = frozenset({
    "TMPDIR", "TEMP", "TMP", "USER", "PGHOST", "MYSQL_HOST", "DOCKER_HOST",
    "USERPROFILE", "APPDATA", "LOCALAPPDATA", "SYSTEMROOT", "WINDIR", "PROGRAMFILES",
})  # fmt: skip
_FOLDER_ENDINGS = ("_HOME", "_CONFIG", "_CONFIG_DIR", "_CONFIG_PATH", "_STATE_DIR")


def own_origin(door: str, cwd: str = "", client: str = "") -> "OriginFields":
    try:
        cwd = os.path.abspath(cwd)
    except FileNotFoundError:
        cwd = os.sep
    return {
        "door": door,
        "client": client,
        "cwd": cwd.replace(os.sep, "/"),
        "home": os.path.expanduser("~").replace(os.sep, "/"),
        "pid": os.getpid(),
        "env": variables(_LOCATING),
    }


def variables(names: frozenset[str]) -> dict[str, str]:
    """These variables, and those that move a program's settings, which is how every client's are moved."""
    return {name: os.environ[name] for name in os.environ if name in names or _moves_settings(name)}


def _moves_settings(name: str) -> bool:
    # A `_CONFIG` can also hold the settings themselves, with their secrets.
    return name.endswith(_FOLDER_ENDINGS) and os.path.isabs(os.path.expanduser(os.environ[name]))
