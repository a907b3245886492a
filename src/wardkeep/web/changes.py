"""What calls changed, and taking that back."""

from typing import Any

import msgspec
from msgspec import Struct

from wardkeep.errors import InputError
from wardkeep.home import Home, near_home
from wardkeep.ipc import controls
from wardkeep.ipc.connection import request_once
from wardkeep.snapshots.reports import Restoration, Restoring, Scope
from wardkeep.views.changed_files import name_of


class OfCall(Struct):
    call: str


class Wanted(Struct):
    call: str = ""
    session: str = ""
    include_others: bool = False
    dry_run: bool = False
    previewed: str = ""


def of_call(home: Home, wanted: OfCall) -> list[dict[str, Any]]:
    found = request_once(home, controls.CHANGES, controls.ListingChanges(Scope(call=wanted.call), with_diffs=True))
    return [
        {
            "name": name_of(change.path, found.roots),
            "change": change.change,
            "undone": change.undone,
            "not_saved": change.not_saved,
            "overlapping": len(change.calls) - 1,
            "diff": (change.diff or "").replace("\t", "    ").split("\n") if change.diff else [],
        }
        for change in found.changes
    ]


def undo(home: Home, wanted: Wanted) -> Restoration:
    return _restore(home, wanted, is_rewind=False)


def rewind(home: Home, wanted: Wanted) -> Restoration:
    return _restore(home, wanted, is_rewind=True)


def _restore(home: Home, wanted: Wanted, *, is_rewind: bool) -> Restoration:
    if not (wanted.call or wanted.session):
        raise InputError("name the call or the session to undo")
    request = Restoring(
        scope=Scope(call=wanted.call, session=wanted.session),
        is_rewind=is_rewind,
        include_others=wanted.include_others,
        dry_run=wanted.dry_run,
        previewed=wanted.previewed,
    )
    report = request_once(home, controls.RESTORE, request)
    return msgspec.structs.replace(
        report,
        restored=list(map(near_home, report.restored)),
        removed=list(map(near_home, report.removed)),
        left=list(map(near_home, report.left)),
        failed={near_home(name): why for name, why in report.failed.items()},
    )
