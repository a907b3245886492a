"""The little of `os` that a hook needs. Importing `os` itself would be an eighth of a hook's time."""

import sys

if sys.platform == "win32":
    from os import _exit as exit_now
    from os import environ, getcwd, getpid, getppid

    def user_id() -> int:
        """Windows has no such number."""
        return -1

else:
    from posix import _exit as exit_now
    from posix import environ, getcwd, getpid, getppid
    from posix import geteuid as user_id

__all__ = ["environment", "exit_now", "getcwd", "getpid", "getppid", "home_folder", "user_id"]


def environment() -> dict[str, str]:
    if sys.platform == "win32":
        return dict(environ)
    # This is the dictionary behind `os.environ`, so it has the process's own changes too.
    return {_text(name): _text(value) for name, value in environ.items()}


def home_folder(variables: dict[str, str]) -> str:
    if sys.platform != "win32" and variables.get("HOME"):
        return variables["HOME"].rstrip("/") or "/"
    import os

    return os.path.expanduser("~")


def _text(raw: bytes) -> str:
    return raw.decode(sys.getfilesystemencoding(), "surrogateescape")
