"""Stands in for a client's shell: claims the command's plan from the daemon, and runs the command under it.

A wrapped server that is to be confined starts here too. Whatever goes wrong, the command does not run unconfined.
Launchers on users' machines call `main` by this module's name, with these arguments.
"""

import _socket
import sys

# ruff: noqa: E402 (for mypy, the assertion has to come before the imports that Windows lacks)
assert sys.platform != "win32"

from wardkeep.doors.supervisor import leave, supervise
from wardkeep.errors import UnavailableError, WardkeepError
from wardkeep.ipc.dial import dial, exchange
from wardkeep.ipc.origin import launch_request

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, NoReturn

NOT_RUN = 126
"""What a shell gives for a command that it found and could not run."""
_MAX_SENDS = 3
_HELLO_SECONDS = 10


def main(state: str, client: str, *words: str) -> "NoReturn":
    """`words` are `--` and the shell's own command line. For a server, its name and its folders come first."""
    split = words.index("--")
    argv = list(words[split + 1 :])
    request = launch_request("shell", client, line=argv[-1])
    if split:
        request = launch_request("shell", client, server=words[0], folders=list(words[1:split]))
    try:
        if not _has_sockets():
            leave(supervise(_lone_plan(state, request), argv))
        connection, launch = claim(state, request)
        leave(run_claimed(connection, launch, argv))
    except WardkeepError as error:
        refuse(f"Wardkeep refused this command: {error}. Tell the user.")


def claim(state: str, request: "dict[str, Any]") -> "tuple[_socket.socket, dict[str, Any]]":
    """The daemon takes the end of the connection for the end of the command."""
    for _ in range(_MAX_SENDS):
        connection = dial(state, _HELLO_SECONDS) or _start_daemon(state)
        try:
            reply, _ = exchange(connection, "launch", request)
        except OSError:
            continue  # The daemon was replaced, or died. The next one has the default plan.
        if "error" in reply:
            raise UnavailableError(reply["error"])
        return connection, reply["result"]
    raise UnavailableError(f"Wardkeep's daemon keeps stopping; {state}/daemon.log may say why")


def run_claimed(
    connection: _socket.socket, launch: "dict[str, Any]", argv: "list[str]", outputs: "dict[int, int] | None" = None
) -> int:
    try:
        return supervise(launch, argv, outputs)
    except UnavailableError:
        try:  # noqa: SIM105 (`contextlib` is slow to import)
            exchange(connection, "launch_failed", None)
        except OSError:
            pass  # Then nothing is on record that says it ran.
        raise


def refuse(message: str) -> "NoReturn":
    print(message, file=sys.stderr, flush=True)
    leave(NOT_RUN)


def _has_sockets() -> bool:
    """Claude Code's own sandbox forbids them."""
    try:
        _socket.socket(_socket.AF_UNIX).close()
    except PermissionError:
        return False
    return True


def _lone_plan(state: str, request: "dict[str, Any]") -> "dict[str, Any]":
    import json
    import subprocess

    command = [sys.executable, "-I", "-m", "wardkeep.gate.lone_plan", state]
    done = subprocess.run(command, input=json.dumps(request).encode(), capture_output=True, check=False)
    if done.returncode:
        raise UnavailableError(done.stderr.decode(errors="replace").strip())
    return dict(json.loads(done.stdout))


def _start_daemon(state: str) -> _socket.socket:
    from wardkeep.home import Home
    from wardkeep.ipc.connection import connect

    return connect(Home(state)).socket
