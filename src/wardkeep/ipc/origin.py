"""Describes a door's own process to the daemon. Hooks load this, so it imports little."""

import sys

from wardkeep.this_process import environment, getcwd, getpid, home_folder

TYPE_CHECKING = False
if TYPE_CHECKING:
    from wardkeep.ipc.messages import OriginFields

HEADER_PREFIX = "WARDKEEP_HEADER_"
"""A wrapped remote server's headers are in its environment: other users can read a command line."""

# Variables that say where things are, or which client runs a hook. None of them holds a secret.
_LOCATING = frozenset({
    "TMPDIR", "TEMP", "TMP", "USER", "PGHOST", "MYSQL_HOST", "DOCKER_HOST", "COPILOT_CLI",
    "USERPROFILE", "APPDATA", "LOCALAPPDATA", "SYSTEMROOT", "WINDIR", "PROGRAMFILES", "PROGRAMDATA",
})  # fmt: skip
_FOR_LAUNCH = ("PATH", "WARDKEEP_CONFINED")
_FOLDER_ENDINGS = ("_HOME", "_CONFIG", "_CONFIG_DIR", "_CONFIG_PATH", "_STATE_DIR")


def own_origin(door: str, cwd: str = "", client: str = "") -> "OriginFields":
    everything = environment()
    origin: OriginFields = {
        "door": door,
        "client": client,
        "cwd": _slashed(_absolute(cwd)),
        "home": _slashed(home_folder(everything)),
        "pid": getpid(),
        "env": variables(everything, _LOCATING),
    }
    if policy := everything.get("WARDKEEP_POLICY"):
        from wardkeep.home import named_policy

        origin["policy"] = _slashed(named_policy(policy))
    return origin


def launch_request(door: str, client: str, **what: object) -> "dict[str, object]":
    """With the variables that name paths, since a cache or a socket may be anywhere."""
    everything = environment()
    paths = {name: value for name, value in everything.items() if value.startswith("/") or name in _FOR_LAUNCH}
    return {"origin": own_origin(door, client=client), "variables": paths, **what}


def variables(everything: dict[str, str], names: frozenset[str]) -> dict[str, str]:
    """These variables, and those that move a program's settings, which is how every client's are moved."""
    return {name: value for name, value in everything.items() if name in names or _moves_settings(name, value)}


def _moves_settings(name: str, value: str) -> bool:
    # A `_CONFIG` can also hold the settings themselves, with their secrets.
    is_path = value.startswith(("/", "~/", "~\\", "\\")) or value == "~" or value[1:3] in (":/", ":\\")
    return is_path and name.endswith(_FOLDER_ENDINGS)


def _absolute(folder: str) -> str:
    try:
        if not folder:
            return getcwd()
        import os

        return os.path.abspath(folder)
    except FileNotFoundError:
        return "/"  # The process's folder has been deleted.


def _slashed(path: str) -> str:
    return path.replace("\\", "/") if sys.platform == "win32" else path
