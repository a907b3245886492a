"""Starts the daemon, with almost none of the door's environment."""

import os
import subprocess
import sys
import threading

from wardkeep.errors import UnavailableError
from wardkeep.home import Home
from wardkeep.ipc.origin import variables

# What the daemon may inherit: where programs, the screen and the network are. No secrets.
_INHERITED = frozenset({
    "PATH", "HOME", "USER", "LANG", "TZ", "PYTHONPATH", "SYSTEMROOT", "USERPROFILE", "APPDATA", "LOCALAPPDATA",
    "DISPLAY", "WAYLAND_DISPLAY", "XAUTHORITY", "XDG_RUNTIME_DIR", "DBUS_SESSION_BUS_ADDRESS",
    "SSL_CERT_FILE", "SSL_CERT_DIR", "HTTPS_PROXY", "https_proxy", "NO_PROXY", "no_proxy",
})  # fmt: skip


def start_daemon(home: Home, timeout: float) -> None:
    """Returns once a daemon serves, or `timeout` is up. Raises UnavailableError, with the cause, if none can."""
    home.create()
    try:
        log = os.open(home.log, os.O_WRONLY | os.O_APPEND | os.O_CREAT, 0o600)
    except OSError as error:
        raise home.unusable(error) from error
    try:
        problem = _problem_of(_spawn(home, log), timeout)
    except OSError as error:
        problem = f"{sys.executable}: {error.strerror}; install Wardkeep again"
    finally:
        os.close(log)
    if problem:
        raise UnavailableError(f"Wardkeep's daemon cannot start: {problem}")


def _spawn(home: Home, log: int) -> "subprocess.Popen[bytes]":
    return subprocess.Popen(
        # -P keeps a project's own `wardkeep.py` or `yaml.py` from being imported.
        [sys.executable, "-P", "-m", "wardkeep.daemon", home.path],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=log,
        cwd=os.path.abspath(os.sep),
        env=variables(dict(os.environ), _INHERITED),
        start_new_session=True,
        # A hidden console. With none at all, Windows would open one for each run of git.
        creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
    )


def _problem_of(daemon: "subprocess.Popen[bytes]", timeout: float) -> str:
    """The daemon prints one line: what went wrong, or nothing once it serves."""
    output = daemon.stdout
    assert output
    lines: list[bytes] = []
    reader = threading.Thread(target=lambda: lines.append(output.readline()), daemon=True)
    reader.start()
    reader.join(timeout)
    if lines and sys.platform != "win32" and daemon.wait():
        return f"{sys.executable} cannot import it; install Wardkeep again"
    return b"".join(lines).decode(errors="replace").strip()
