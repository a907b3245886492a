"""What `wardkeep` alone says: where things stand, and what to do next. It starts no daemon, and writes nothing."""

from collections.abc import Iterator

from wardkeep.cli import restoring
from wardkeep.cli.commands.status import opening
from wardkeep.cli.context import home
from wardkeep.cli.output import say, say_table
from wardkeep.daemon.status import read_status
from wardkeep.ipc.status import DaemonStatus
from wardkeep.quantities import counted
from wardkeep.views.here import Here, here_and_now

_MAX_STEPS = 4
_FIRST_STEPS = (
    ("check 'npm publish'", "See how a command is judged. Nothing is run."),
    ("backtest", "See what would have been asked or refused in your past sessions."),
)
_EVERYDAY_STEPS = (
    ("report", "See what your agents did."),
    ("changes", "See what the last session did to your files. `wardkeep rewind` takes it back."),
    ("ui", "Open the dashboard."),
)


def show_overview() -> None:
    status = read_status(home())
    here = here_and_now(home(), restoring.project(None), status)
    say(("Wardkeep", "bold"), " is a firewall and flight recorder for local AI agents.")
    say()
    if here.guarding.guards_nothing and not status.events:
        say("No client is guarded yet.")
    else:
        say_table([*opening(here, status), *((("problem", "bold red"), problem) for problem in status.problems)])
    steps = [*_pressing_steps(here, status), *(_EVERYDAY_STEPS if status.events else _FIRST_STEPS)]
    say()
    say("Next:")
    rows = [*steps[:_MAX_STEPS], ("--help", "List every command.")]
    say_table((((f"wardkeep {command}", "bold"), purpose) for command, purpose in rows), indent="  ")


def _pressing_steps(here: Here, status: DaemonStatus) -> Iterator[tuple[str, str]]:
    if not here.profile:
        yield "policy check", "See what is wrong with the policy."
    if status.locked:
        yield "unlock", "Let calls be judged again."
    if status.questions:
        yield "approvals", f"Answer {counted(status.questions, 'open question')}."
    if here.guarding.guards_nothing:
        yield "init", "Guard the agent clients on this machine. It shows each change before it makes it."
    elif here.guarding.lapses or here.guarding.why_unknown:
        yield "doctor", "See what is not guarded, and how to fix it."
    if status.paid_resources:
        yield "status", f"See {counted(len(status.paid_resources), 'paid resource')} that may still be running."
