"""`wardkeep lock`."""

from wardkeep.approvals.switches import leave_lock_file
from wardkeep.cli.context import examples, home, new_app, request
from wardkeep.cli.output import remark, say
from wardkeep.errors import UnavailableError
from wardkeep.ipc import controls

app = new_app()


@app.command(epilog=examples("wardkeep lock"))
def lock() -> None:
    """Refuse every call, from every agent, until `wardkeep unlock`."""
    try:
        request(controls.LOCK, None)
    except UnavailableError as error:
        _lock_without_daemon()
        remark(f"The lock holds, but it is not on the record yet: {error}.")
    say("Locked: every call is refused until `wardkeep unlock`.")


def _lock_without_daemon() -> None:
    try:
        leave_lock_file(home().path)
    except OSError as error:
        raise home().unusable(error) from error
