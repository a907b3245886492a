"""What the person did to the guard, and what happened to it: the record's control events, in words."""

from collections.abc import Callable, Iterator
from typing import Any

import msgspec

from wardkeep.globs import is_within
from wardkeep.home import near_home
from wardkeep.quantities import counted, spell_duration
from wardkeep.record.log import Control, Filter, Log

Details = dict[str, Any]

_WHY_CLOSED = {
    "settled": "a later try of its call was let through",
    "replaced": "a later try of its call raised a new one",
    "expired": "it had been open too long",
    "overflowed": "too many were open",
}


def _answered(details: Details) -> str:
    choice = details["choice"]
    verb = "denied" if choice == "deny" else f"allowed ({choice})"
    return f"question {details['question']} was {verb} on {details['channel']}"


def _snoozed(details: Details) -> str:
    if not details["seconds"]:
        return "the snooze was ended"
    return f"questions were snoozed for {spell_duration(details['seconds'])}"


def _away(details: Details) -> str:
    where = near_home(details["project"]) or "every project"
    cap = f", with a cap of {details['cap']}" if details["cap"] else ""
    return f"you went away for {spell_duration(details['seconds'])}, in {where}{cap}"


def _lapsed(details: Details) -> str:
    return f"question {details['question']} was closed with no answer, since {_WHY_CLOSED[details['cause']]}"


def _undone(details: Details) -> str:
    words = f"an undo restored {counted(details['restored'], 'path')}"
    return f"{words}, and failed on {details['failed']:,}" if details.get("failed") else words


_WORDS: dict[str, Callable[[Details], str]] = {
    "answered": _answered,
    "snoozed": _snoozed,
    "away": _away,
    "back": lambda details: f"you came back, in {near_home(details['project']) or 'every project'}",
    "undone": _undone,
    "lapsed": _lapsed,
    "locked": lambda _: "Wardkeep was locked",
    "unlocked": lambda _: "Wardkeep was unlocked",
    "trusted": lambda details: f"{near_home(details['path'])} was trusted",
    "distrusted": lambda details: f"{near_home(details['path'])} is no longer trusted",
    "revoked": lambda details: f"grant {details['grant']} was revoked",
    "planted": lambda details: f"during a command, {near_home(details['path'])} {details['what']}",
    "lost": lambda details: f"{details['file']} was found deleted, emptied or replaced",
    "pruned": lambda details: f"the details of events before {details['until']} were erased",
}


def in_words(control: Control) -> str:
    """One that has no wording, or whose body is erased, is shown as it was recorded."""
    try:
        return _WORDS[control.control](control.details)
    except (KeyError, TypeError):
        details = msgspec.json.encode(control.details).decode() if control.details else ""
        return f"{control.control} {details}".strip()


def controls_about(record: Log, wanted: Filter) -> Iterator[Control]:
    """Without those that are known to be about another project or session. A lock or a snooze is about them all."""
    for control in record.controls(wanted):
        if not (wanted.project or wanted.session) or _bears_on(record, control, wanted):
            yield control


def _bears_on(record: Log, control: Control, wanted: Filter) -> bool:
    details = control.details
    if wanted.session and details.get("session"):
        return bool(details["session"] == wanted.session)
    if place := details.get("project") or details.get("path"):
        return not wanted.project or is_within(str(place), wanted.project)
    own = Filter(project=wanted.project, session=wanted.session, before=control.seq)
    if control.control == "answered":
        about = [own._replace(verdict="ask", question=str(details.get("question")))]
    elif details.get("calls"):
        about = [own._replace(call=call) for call in details["calls"]]
    else:
        return True
    return any(next(record.calls(one, newest_first=True, limit=1), None) for one in about)
