"""What `wardkeep status` shows. It comes from stored state, so it is there with the daemon stopped too."""

import math
import os
import time
from collections.abc import Iterator

import wardkeep
from wardkeep.approvals.desktop import dialogs
from wardkeep.approvals.grants import Grants
from wardkeep.approvals.switches import Switches
from wardkeep.approvals.telegram.pairing import stored_pairing
from wardkeep.daemon.channels import channel_problems
from wardkeep.daemon.confinement_status import confinement_status
from wardkeep.daemon.sinks import ANCHORING, stored_cursors
from wardkeep.daemon.witness import losses
from wardkeep.errors import InputError, UnavailableError
from wardkeep.gate.observer import snapshot_problems
from wardkeep.gate.paid_resources import PaidResources
from wardkeep.gate.pins import Pins
from wardkeep.gate.reviewers import Reviewers
from wardkeep.home import Home
from wardkeep.ipc import controls
from wardkeep.ipc.connection import connect_if_running
from wardkeep.ipc.status import DaemonStatus, DesktopStatus, LedgerStatus, SinkStatus, TelegramStatus
from wardkeep.ledger.enrolment import Enrolment, stored_progress
from wardkeep.policy.evaluate import Policy
from wardkeep.policy_files.loading import PolicyFiles
from wardkeep.quantities import counted, spell_duration
from wardkeep.record.reader import Reader
from wardkeep.record.room import lack_of_room, size_on_disk
from wardkeep.snapshots.status import snapshot_notes, snapshot_status
from wardkeep.store import Store, read_only_store

Notes = Iterator[tuple[str, str]]

_UNTIL_MENDED = "Every call is refused until that is mended."


def read_status(home: Home) -> DaemonStatus:
    if connection := connect_if_running(home):
        with connection:
            return connection.request(controls.STATUS, None)
    return stored_status(home)


def stored_status(home: Home) -> DaemonStatus:
    """It blocks."""
    with read_only_store(home) as store, Reader(home) as record:
        events = record.length()
        policy, problems = _policy(home, store)
        switches = Switches(store)
        sinks = list(_sinks(store, events))
        status = DaemonStatus(
            version=wardkeep.__version__,
            profile=policy.profile if policy else "",
            problems=[*problems, *losses(home, store)],
            locked=switches.locked,
            snoozed=round(switches.snooze_left),
            questions=store.count("questions"),
            grants=len(Grants(store).all()),
            events=events,
            record_bytes=size_on_disk(home),
            lack_of_room=lack_of_room(home),
            notes=[],
            desktop=DesktopStatus(dialogs.installed(), channel_problems(store).get("desktop", "")),
            ledger=_ledger(home, store, events),
            anchors=[sink for sink in sinks if sink.kind in ANCHORING],
            feeds=[sink for sink in sinks if sink.kind not in ANCHORING],
            paid_resources=PaidResources(store).running(),
            changed_tools=Pins(store).held(),
            telegram=_telegram(home, store),
            snapshots=snapshot_status(home, snapshot_problems(store)),
        )
    status.confinement, confinement_notes = confinement_status(home)
    status.notes = [
        *confinement_notes,
        *snapshot_notes(status.snapshots, is_on=not policy or policy.settings.undo.snapshots),
        *_notes(status, sinks),
        *_trial_notes(home, status.ledger),
        *_reviewer_notes(home, policy),
    ]
    return status


def _policy(home: Home, store: Store) -> tuple[Policy | None, list[str]]:
    files = PolicyFiles(home, store, forgiving=True)
    try:
        return files.in_force(os.path.expanduser("~")), list(files.problems.values())
    except InputError as error:
        return None, [f"{error}. {_UNTIL_MENDED}"]


def _sinks(store: Store, events: int) -> Iterator[SinkStatus]:
    for name, cursor in stored_cursors(store).items():
        if not cursor.in_use:
            continue
        kind, _, to = name.partition(" ")
        if cursor.reached:
            age = max(0, round(time.time() - cursor.at))
            yield SinkStatus(kind, to, age, max(0, events - cursor.reached.seq), cursor.trouble)
        else:
            yield SinkStatus(kind, to, None, events, cursor.trouble)


def _ledger(home: Home, store: Store, events: int) -> LedgerStatus | None:
    try:
        enrolment = Enrolment.load(home)
    except UnavailableError as error:
        return LedgerStatus(problem=str(error))
    if not enrolment:
        return None
    progress = stored_progress(store)
    return LedgerStatus(
        url=enrolment.url,
        key=enrolment.ledger,
        device=enrolment.device,
        backlog=max(0, events - progress.sent),
        age=round(time.time() - progress.sent_at) if progress.sent else None,
        lease=math.ceil(progress.lease_left),  # Up, so that a live lease is never shown as none.
        policy=progress.policy,
        problem=progress.problem,
    )


def _telegram(home: Home, store: Store) -> TelegramStatus | None:
    try:
        pairing = stored_pairing(home)
    except InputError as error:
        return TelegramStatus("", "", str(error))
    if not pairing:
        return None
    return TelegramStatus(pairing.bot, pairing.name, channel_problems(store).get("telegram", ""))


def _notes(status: DaemonStatus, sinks: list[SinkStatus]) -> Notes:
    if status.desktop.problem:
        yield "desktop", status.desktop.problem
    if status.ledger:
        yield from _ledger_notes(status.ledger)
    for sink in sinks:
        yield from _sink_notes(sink)
    for paid in status.paid_resources:
        remedy = f"; `{paid.stop}` stops it" if paid.stop else ""
        yield "paid", f"{paid.title}: {paid.standing(time.time())} (call {paid.call}){remedy}"
    if status.changed_tools:
        yield "Changed tools", f"{', '.join(status.changed_tools)}; the next call asks"
    if telegram := status.telegram:
        yield "telegram", telegram.problem or f"@{telegram.bot} is paired with {telegram.user}"


def _ledger_notes(ledger: LedgerStatus) -> Notes:
    if not ledger.url:
        yield "problem", ledger.problem
        return
    parts = [ledger.url, f"{counted(ledger.backlog or 0, 'event')} waiting"]
    if isinstance(ledger.age, int):
        parts.append(f"last receipt {spell_duration(ledger.age)} ago")
    parts.append(f"lease good for {spell_duration(ledger.lease)}" if ledger.lease else "no lease")
    if ledger.policy:
        parts.append(f"team policy {ledger.policy}")
    yield "ledger", ", ".join(parts)
    if ledger.problem:
        yield "problem", f"ledger: {ledger.problem}"


def _trial_notes(home: Home, ledger: LedgerStatus | None) -> Notes:
    if not ledger:
        return
    from wardkeep.ledger.team import trial_problem  # Only an enrolled device needs that module.

    if problem := trial_problem(home):
        yield "problem", problem


def _sink_notes(sink: SinkStatus) -> Notes:
    label = sink.kind if sink.kind in ANCHORING else "feed"
    last = "none yet" if sink.age is None else f"last {spell_duration(sink.age)} ago"
    yield label, f"{sink.to}, {last}, {counted(sink.backlog, 'event')} waiting"
    if sink.problem:
        yield "problem", f"{sink.to}: {sink.problem}"


def _reviewer_notes(home: Home, policy: Policy | None) -> Notes:
    if not policy:
        return
    try:
        Reviewers(home).load(policy)
    except InputError as error:
        yield "Reviewers", f"{error}. {_UNTIL_MENDED}"
