"""Starts a command as the daemon's launch says, and stands in for it until it ends.

Bubblewrap stays as the command's parent, but passes on no signal, and dies of a Ctrl-C that the command may survive. So
this process forwards signals, adopts the command if need be, and ends as the command did. It runs for every command,
under `python -IS`, and imports next to nothing.
"""

import _signal  # type: ignore[import-not-found]
import posix
import sys

from wardkeep.confine import kernel
from wardkeep.errors import UnavailableError

assert sys.platform != "win32"

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, NoReturn

MARK = b"WARDKEEP_CONFINED"
"""Set for the command, so that a shell inside it does not come here again."""
_FORWARDED = (_signal.SIGHUP, _signal.SIGINT, _signal.SIGQUIT, _signal.SIGTERM, _signal.SIGUSR1, _signal.SIGUSR2)
# Python ignores these, and its children would go on doing so.
_RESET = (_signal.SIGPIPE, _signal.SIGXFSZ)
_AWAITED = frozenset({*_FORWARDED, _signal.SIGCHLD})
_FROM_TERMINAL = 0x80


def hold_signals() -> None:
    """They wait for `supervise`. Call this before starting a thread, which would otherwise take them."""
    # With no handler macOS would discard this one, and if it came ignored, no exit status would be kept.
    _signal.signal(_signal.SIGCHLD, lambda *_: None)
    _signal.pthread_sigmask(_signal.SIG_BLOCK, _AWAITED)


def supervise(launch: "dict[str, Any]", argv: "list[str]", outputs: "dict[int, int] | None" = None) -> int:
    """The command's exit status, or minus the signal that ended it. Raises UnavailableError if it cannot be confined.

    `outputs` gives descriptors to take the place of the command's own.
    """
    hold_signals()
    environment = _original_environment() | {MARK: (launch["tier"] or "no").encode()}
    try:
        if ruleset := launch["ruleset"]:
            rules = [(_on_disk(path), rights) for path, rights in ruleset["rules"]]
            kernel.restrict(ruleset["handled"], ruleset["scopes"], rules)
        if launch["bubblewrap"]:
            return _under_bubblewrap(launch, argv, environment, outputs or {})
        return _wait_for(_spawn([*launch["wrapper"], *argv], environment, outputs or {}))
    except OSError as error:
        raise UnavailableError(f"it cannot be started under confinement ({error}); run `wardkeep doctor`") from error


def leave(status: int) -> "NoReturn":
    """End as the command did. A shell stops a loop for a child that died of Ctrl-C, but not for one that exited."""
    if -status in (_signal.SIGHUP, _signal.SIGINT, _signal.SIGTERM):
        _signal.signal(-status, _signal.SIG_DFL)
        _signal.pthread_sigmask(_signal.SIG_UNBLOCK, [-status])
        posix.kill(posix.getpid(), -status)
    posix._exit(status if status >= 0 else 128 - status)


def _under_bubblewrap(
    launch: "dict[str, Any]", argv: "list[str]", environment: "dict[bytes, bytes]", outputs: "dict[int, int]"
) -> int:
    kernel.adopt_orphans()
    reports, reporter = posix.pipe()
    copies = {posix.open(path, posix.O_RDONLY): path for path in launch["copies"]}
    words = [*map(_on_disk, launch["mounts"]), "--json-status-fd", str(reporter)]
    for copy, path in copies.items():
        words += ["--ro-bind-data", str(copy), path]
    options = kernel.file_in_memory("".join(f"{word}\0" for word in words).encode(errors="surrogateescape"))
    for descriptor in (reporter, options, *copies):
        posix.set_inheritable(descriptor, True)
    wrapper = _spawn([launch["bubblewrap"], "--args", str(options), "--", *argv], environment, outputs)
    posix.close(reporter)
    # Its first report is like { "child-pid": 123, … }. Its second, of an exit code, comes only if the command started.
    report = _line_from(reports)
    command = int(report.partition(b":")[2].split()[0].rstrip(b",")) if report else wrapper
    status = _wait_for(wrapper, command)
    if status < 0 and command != wrapper:
        return _wait_for(command)
    posix.set_blocking(reports, False)
    if b"exit-code" not in report + _line_from(reports):
        raise UnavailableError("bubblewrap could not set up its confinement, and says why above; run `wardkeep doctor`")
    return status


def _on_disk(path: str) -> str:
    if path.isascii():
        return path
    from wardkeep.machine.names import on_disk  # Seldom needed, and it imports `os`.

    return on_disk(path)


def _line_from(pipe: int) -> bytes:
    line = b""
    try:
        while not line.endswith(b"\n") and (more := posix.read(pipe, 4096)):
            line += more
    except BlockingIOError:
        pass
    return line


def _spawn(argv: "list[str]", environment: "dict[bytes, bytes]", outputs: "dict[int, int]") -> int:
    moves = [(posix.POSIX_SPAWN_DUP2, given, own) for own, given in outputs.items()]
    return posix.posix_spawnp(argv[0], argv, environment, file_actions=moves, setsigmask=(), setsigdef=_RESET)


def _wait_for(child: int, command: int = 0) -> int:
    """Meanwhile signals go on to `command`, or else to the child."""
    while True:
        try:
            ended, status = posix.waitpid(child, posix.WNOHANG)
        except ChildProcessError:
            return -int(_signal.SIGTERM)  # Bubblewrap collected it, just before a signal ended both.
        if ended:
            return posix.waitstatus_to_exitcode(status)
        if (number := _next_signal()) in _FORWARDED:
            try:  # noqa: SIM105 (`contextlib` is slow to import)
                posix.kill(command or child, number)
            except (ProcessLookupError, PermissionError):
                pass


def _next_signal() -> int:
    """Zero for one from the terminal, which the command has had as well."""
    if sys.platform != "linux":
        return int(_signal.sigwait(_AWAITED))
    received = _signal.sigwaitinfo(_AWAITED)
    return 0 if received.si_code == _FROM_TERMINAL else int(received.si_signo)


def _original_environment() -> "dict[bytes, bytes]":
    """Python adds LC_CTYPE to its own under the C locale."""
    environment = dict(posix.environ)
    if sys.platform == "linux" and b"LC_CTYPE" in environment:
        with open("/proc/self/environ", "rb") as file:
            if b"\0LC_CTYPE=" not in b"\0" + file.read():
                del environment[b"LC_CTYPE"]
    return environment
