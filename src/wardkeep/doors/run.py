"""`wardkeep run`: one command, judged, confined, observed and recorded."""

import contextlib
import os
import shlex
import shutil
import sys
import time
from typing import NoReturn

# ruff: noqa: E402 (for mypy, the assertion has to come before the imports that Windows lacks)
assert sys.platform != "win32"

from wardkeep.doors import shell
from wardkeep.doors.supervisor import hold_signals, leave
from wardkeep.doors.tap import Tap
from wardkeep.errors import UnavailableError, WardkeepError
from wardkeep.home import Home
from wardkeep.ids import new_id
from wardkeep.ipc import frames, messages
from wardkeep.ipc.connection import connect, connect_if_running
from wardkeep.ipc.messages import Asking, CallFields, Judged, OutcomeFields, Status
from wardkeep.ipc.origin import launch_request, own_origin

NOT_FOUND = 127
_DEADLINE_SECONDS = 600


def run(command: list[str], home: Home) -> NoReturn:
    if not shutil.which(command[0]):
        print(f"wardkeep: {command[0]}: no such program; for a shell's line, use -- sh -c 'LINE'", file=sys.stderr)
        leave(NOT_FOUND)
    try:
        judged = _judge(command, home)
        if judged.decision != "allow":
            shell.refuse(judged.message)
        leave(_run(command, home, judged))
    except WardkeepError as error:
        shell.refuse(f"Wardkeep refused this command: {error}.")
    except KeyboardInterrupt:
        leave(-2)


def _judge(command: list[str], home: Home) -> Judged:
    origin = own_origin("run")
    # Commands from one terminal or script, in one folder and on one day, are a session.
    origin["conversation"] = f"run {os.getsid(0)} {time.strftime('%F')} {origin['cwd']}"
    call = CallFields(id=new_id(), tool="Bash", origin=origin, deadline=_DEADLINE_SECONDS)
    arguments = frames.to_json({"command": shlex.join(command)})
    try:
        with connect(home) as connection:
            return connection.request(messages.JUDGE, call, arguments, on_asking=_say_asking)
    except OSError as error:
        raise UnavailableError("the daemon stopped before it answered; try again") from error


def _say_asking(asking: Asking) -> None:
    print(f"wardkeep: question {asking.question} awaits an answer: {asking.reason}", file=sys.stderr, flush=True)


def _run(command: list[str], home: Home, judged: Judged) -> int:
    hold_signals()
    try:
        connection, launch = shell.claim(home.path, launch_request("run", "", call=judged.call))
        with Tap() as tap:
            status = shell.run_claimed(connection, launch, command, tap.outputs)
    except WardkeepError:
        _finish(home, judged.call, "cancelled", "")
        raise
    _finish(home, judged.call, "error" if status else "ok", tap.text)
    return status


def _finish(home: Home, call: str, status: Status, output: str) -> None:
    """The command's exit status stands even if the daemon has gone. One started from here would be confined too."""
    with contextlib.suppress(WardkeepError, OSError):
        if not (connection := connect_if_running(home)):
            return
        with connection:
            outcome = OutcomeFields(call=call, status=status)
            finished = connection.request(messages.FINISH, outcome, frames.to_json(output))
        if finished.note:
            print(finished.note, file=sys.stderr, flush=True)
