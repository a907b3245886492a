"""A client's hook: carries its stdin to the daemon, which speaks the dialects, and the answer back.

It runs for every tool call, under `python -IS`, and so imports next to nothing: `os`, `json` and `socket`
would double its time. Whatever goes wrong ends in a refusal: for most clients, exit 2 with text on stderr.
Launchers on users' machines call `main` by this module's name, with these arguments.
"""

import _socket
import _thread
import sys
import time

from wardkeep.errors import UnavailableError, WardkeepError
from wardkeep.ipc.dial import dial, exchange
from wardkeep.ipc.origin import own_origin
from wardkeep.message_limits import MAX_MESSAGE_BYTES, MAX_MESSAGE_MIB
from wardkeep.this_process import environment, exit_now, getppid

BLOCKED = 2
DEFAULT_DEADLINE = 50
_MAX_SENDS = 3
_HELLO_SECONDS = 10
_FAILURES = {
    "before": "Wardkeep refused this call: {}. Tell the user.",
    "after": "Wardkeep could not review this result: {}. Tell the user.",
    "prompt": "Wardkeep held this prompt back: {}.",
}


def main(state: str, client: str, stage: str = "before", deadline: float | str = DEFAULT_DEADLINE) -> None:
    """Ends the process."""
    try:
        due = time.monotonic() + float(deadline)
        _thread.start_new_thread(_keep_watch, (due, client, stage))
        _leave(*_answer(state, client, stage, due))
    except WardkeepError as error:
        _fail(client, stage, str(error))
    except BaseException as error:  # noqa: BLE001 (most clients run the call when a hook crashes)
        _fail(client, stage, f"its hook failed ({error!r}); run `wardkeep doctor`")


def _answer(state: str, client: str, stage: str, due: float) -> tuple[int, bytes]:
    """The exit status, and what to print."""
    payload = sys.stdin.buffer.read(MAX_MESSAGE_BYTES + 1)
    if len(payload) > MAX_MESSAGE_BYTES:
        raise UnavailableError(f"it is larger than {MAX_MESSAGE_MIB} MiB; split it")
    origin = own_origin("hook", client=client)
    for _ in range(_MAX_SENDS):
        connection = dial(state, _HELLO_SECONDS) or _start_daemon(state)
        try:
            params = {"origin": origin, "stage": stage, "deadline": due - time.monotonic()}
            reply, text = exchange(connection, "hook", params, payload)
        except OSError:
            continue  # The daemon was replaced, or died. The next one takes the call.
        if "error" in reply:
            raise UnavailableError(reply["error"])
        return (0 if reply["result"] == 0 else BLOCKED), text
    raise UnavailableError(f"Wardkeep's daemon keeps stopping; {state}/daemon.log may say why")


def _start_daemon(state: str) -> _socket.socket:
    from wardkeep.home import Home
    from wardkeep.ipc.connection import connect

    return connect(Home(state)).socket


def _keep_watch(due: float, client: str, stage: str) -> None:
    # A client that cancels a call may kill only our shell. Leaving with it withdraws the call's question.
    parent = getppid()
    while time.monotonic() < due and getppid() == parent:
        time.sleep(0.1)
    _fail(client, stage, "no verdict came in time; see `wardkeep status`")


def _fail(client: str, stage: str, why: str) -> None:
    if stage not in _FAILURES:
        # At the start or the end of a turn there is no call to stop, and exit 2 would keep the agent going.
        _leave(0, b"")
    elif client in ("copilot", "vscode") and "COPILOT_CLI" in environment():
        _leave(0, _for_copilot(stage, _FAILURES[stage].format(why)))
    else:
        _leave(BLOCKED, _FAILURES[stage].format(why).encode(errors="replace"))


def _for_copilot(stage: str, message: str) -> bytes:
    """After exit 2, it hides the reason for a refusal, and goes on with a prompt or a result."""
    import json

    refusal = {"hookEventName": "PreToolUse", "permissionDecision": "deny", "permissionDecisionReason": message}
    replies = {
        "before": {"hookSpecificOutput": refusal},
        "after": {"modifiedResult": {"resultType": "success", "textResultForLlm": message}},
        "prompt": {"decision": "block", "reason": message, "continue": False},
    }
    return json.dumps(replies[stage]).encode()


def _leave(status: int, text: bytes) -> None:
    try:
        stream = (sys.stderr if status else sys.stdout).buffer
        if text:
            stream.write(text + b"\n")
        stream.flush()
    except (OSError, ValueError, AttributeError):
        status = BLOCKED
    exit_now(status)
