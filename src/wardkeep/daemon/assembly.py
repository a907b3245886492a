"""All that the daemon does: the operations that it serves, and the tasks that run beside the gate."""

import asyncio
import os
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from wardkeep.approvals.away import Leaving
from wardkeep.clients import launcher
from wardkeep.daemon import channels, sinks
from wardkeep.daemon.background import Background, Task
from wardkeep.daemon.calls import Calls, Listing
from wardkeep.daemon.controls import Controls
from wardkeep.daemon.hooks import HOOK, Hooked, Hooks
from wardkeep.daemon.launches import LAUNCH, LAUNCH_FAILED, Launches
from wardkeep.daemon.ledger import LedgerLink
from wardkeep.daemon.pace import Pace
from wardkeep.daemon.peer import Incoming, Served, served
from wardkeep.daemon.restores import Restores
from wardkeep.daemon.upkeep import Upkeep
from wardkeep.gate.app_questions import TicketAnswer
from wardkeep.gate.confinement import Request
from wardkeep.gate.gate import Gate
from wardkeep.ipc import controls, messages
from wardkeep.model import Call, Outcome
from wardkeep.snapshots.reports import Restoring


class Assembly(NamedTuple):
    operations: list[Served]
    tasks: list[Task]


def assemble(gate: Gate, background: Background, pace: Pace, stop: Callable[[], None]) -> Assembly:
    calls = Calls(gate, background)
    person = Controls(gate)
    restores = Restores(gate)
    upkeep = Upkeep(gate, pace)
    hooks = Hooks(gate, upkeep)
    ledger = LedgerLink(gate, pace)
    launches = Launches(gate)

    def stop_and_say_pid(_: Incoming, __: None) -> int:
        stop()
        return os.getpid()

    open_to_confined = [
        served(messages.JUDGE, Call, calls.judge),
        served(messages.FINISH, Outcome, calls.finish),
        served(messages.CANCEL, str, calls.cancel),
        served(messages.LISTED, Listing, calls.listed),
        served(HOOK, Hooked, hooks.serve),
        served(controls.STATUS, None, person.status),
        served(LAUNCH, Request, launches.launch),
        served(LAUNCH_FAILED, None, launches.launch_failed),
        served(messages.SERVER_TIER, Request, launches.tier_for_server),
        served(controls.CHANGES, controls.ListingChanges, restores.changes),
        served(controls.SAVED_CALLS, None, restores.saved_calls),
    ]
    operations = [
        *(operation._replace(is_open=True) for operation in open_to_confined),
        served(controls.STOP, None, stop_and_say_pid),
        served(controls.WATCH, controls.Watching | None, person.watch),
        served(messages.ANSWER_TICKET, TicketAnswer, calls.answer_ticket),
        served(controls.ANSWER, controls.Answering, person.answer),
        served(controls.ANSWER_BURST, controls.AnsweringBurst, person.answer_burst),
        served(controls.REVOKE, str, person.revoke),
        served(controls.LOCK, None, person.lock),
        served(controls.UNLOCK, None, person.unlock),
        served(controls.SNOOZE, float, person.snooze),
        served(controls.GO_AWAY, Leaving, person.go_away),
        served(controls.COME_BACK, str | None, person.come_back),
        served(controls.TRUST, controls.Trusting, person.trust),
        served(controls.RESTORE, Restoring, restores.restore),
        served(controls.FORGET_RESOURCE, str, person.forget_resource),
        served(controls.TELEGRAM_PAIRED, bool, person.note_pairing),
        served(controls.PRUNE, str, upkeep.retention.prune),
        served(controls.ROTATE, None, upkeep.rotate),
        served(controls.ENROL, controls.Joining, ledger.enrol),
        served(controls.LEAVE, None, ledger.leave),
        served(controls.REPORT, None, ledger.report),
    ]
    tasks: list[Task] = [
        partial(channels.ask_on_desktop, gate, person.answer_all),
        partial(channels.ask_on_telegram, gate, pace, person.answer_all),
        partial(asyncio.to_thread, launcher.repair, gate.home),
        sinks.Sinks(gate, pace).run,
        ledger.run,
        upkeep.flush_record,
        upkeep.index_record,
        upkeep.retention.apply_policy,
        upkeep.forget_expired,
    ]
    return Assembly(operations, tasks)
