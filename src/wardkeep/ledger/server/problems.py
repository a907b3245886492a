"""What can be wrong with a device. Monitoring relies on the codes, so they never change."""

from collections.abc import Iterator
from typing import NamedTuple

from wardkeep.ledger.state import State

GONE_AFTER_DAYS = 7


class Problem(NamedTuple):
    meaning: str
    remedy: str
    is_grave: bool = True
    """False where nothing shows that the device is unguarded."""


_RETIRE = "If it is out of use, run `wardkeep ledger retire`."
_SET_UP_AGAIN = "If it was set up again, invite it with `wardkeep ledger invite --replace`."
_DOCTOR = "Run `wardkeep doctor` on the device."
_STATUS = "Run `wardkeep status` on the device."

PROBLEMS = {
    "forked": Problem("Its record no longer matches what the ledger holds.", "Find out why it was changed."),
    "worked-unguarded": Problem(
        "A client's transcript has a call that bypassed the gate.", "Run `wardkeep doctor --coverage` on the device."
    ),
    "uninstalled": Problem("Wardkeep was taken out of its clients.", "Run `wardkeep init` on the device."),
    "unwired": Problem("No client is guarded.", _DOCTOR),
    "partly-wired": Problem("A client is not fully guarded.", _DOCTOR),
    "observing": Problem("Its profile, or a trusted project's, is observe.", "Choose another profile on the device."),
    "snoozed": Problem("Its own questions are snoozed.", "Wait, or end the snooze on the device."),
    "unconfined": Problem(
        "Confinement is required, and no client is confined.", "Run `wardkeep init --confine` on the device."
    ),
    "left": Problem("It has left the ledger.", f"{_RETIRE} {_SET_UP_AGAIN}"),
    "revoked": Problem("It was revoked.", _RETIRE),
    "record-refused": Problem("The ledger refuses its events as broken.", _STATUS),
    "bad-policy": Problem("Its policy cannot be read, so it refuses every call.", _STATUS, is_grave=False),
    "stale-policy": Problem("It does not have the team's newest policy.", _STATUS, is_grave=False),
    "not-reporting": Problem("It has not said how it is guarded.", "Upgrade Wardkeep on the device.", is_grave=False),
    "gone": Problem(f"No contact for {GONE_AFTER_DAYS} days.", f"{_RETIRE} {_SET_UP_AGAIN}", is_grave=False),
    "offline": Problem(
        "No report for a whole lease. It may be asleep or idle.",
        "Nothing, unless it is in use. It reports again with its agent's next call.",
        is_grave=False,
    ),
}
"""The worst first."""
RANKS = {code: rank for rank, code in enumerate(PROBLEMS)}


def problems_of(standing: str, state: State | None, silence: str, newest_policy: int) -> list[str]:
    """The worst first. `silence` is `offline`, `gone` or empty; a silent device is judged by its last report."""
    if standing == "retired":
        return []
    if standing == "revoked":
        return ["revoked"]
    codes = ["forked"] if standing == "forked" else []
    if state and state.leaving:
        return [*codes, "left"]
    if state:
        codes += _in_wiring(state)
        codes += _in_policy(state, newest_policy)
    else:
        codes.append("not-reporting")
    if silence:
        codes.append(silence)
    return sorted(codes, key=RANKS.__getitem__)


def _in_wiring(state: State) -> Iterator[str]:
    if not state.guarded:
        yield "unwired"
    elif state.unguarded:
        yield "partly-wired"
    if state.uninstalled:
        yield "uninstalled"
    if state.unguarded_call:
        yield "worked-unguarded"
    if state.confinement_required and not state.confined:
        yield "unconfined"
    if state.record_refused:
        yield "record-refused"


def _in_policy(state: State, newest_policy: int) -> Iterator[str]:
    if not state.profile:
        yield "bad-policy"
    if state.profile == "observe" or state.observed_projects:
        yield "observing"
    if state.snoozed:
        yield "snoozed"
    if state.team_policy != newest_policy:
        yield "stale-policy"
