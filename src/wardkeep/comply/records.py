"""The record as evidence: it holds calls, it verifies, and it reaches every anchor that can be found."""

import os
from collections.abc import Sequence
from typing import NamedTuple

import msgspec

from wardkeep.errors import WardkeepError
from wardkeep.evidence import anchors
from wardkeep.home import Home
from wardkeep.ipc.connection import request_once
from wardkeep.ipc.messages import JUDGE, CallFields
from wardkeep.ipc.origin import own_origin
from wardkeep.policy.evaluate import Policy
from wardkeep.quantities import counted
from wardkeep.record.log import Filter, Log
from wardkeep.record.verify import Anchor, header_of, verify

_TEST_CLIENT = "wardkeep-comply"


class RecordCheck(NamedTuple):
    holds: bool
    finding: str
    head: str = ""
    """An anchor for the newest event, which ties a report to this record."""
    is_empty: bool = False


def check_record(home: Home, policy: Policy, given: Sequence[Anchor] = ()) -> RecordCheck:
    try:
        with Log(home) as record:
            last = record.last()
            expected = list(given)
            if last:
                expected += _kept(policy, header_of(last, record.length()).device)
            verified = verify(record.events(), *expected)
            first = next(record.calls(Filter(), limit=1), None)
            newest = next(record.calls(Filter(), newest_first=True, limit=1), None)
    except WardkeepError as error:
        return RecordCheck(False, f"The record does not verify: {error}. No change of policy can mend that.")
    if not (first and newest):
        return RecordCheck(False, "The record holds no call. `wardkeep init` wires your clients.", is_empty=True)
    calls = f"calls from {first.time[:10]} to {newest.time[:10]}"
    if newest.client == _TEST_CLIENT:
        calls = "Wardkeep's own test call and none from an agent yet"
    finding = f"The record verifies: {counted(verified.events, 'signed event')}, with {calls}."
    if expected:
        finding += f" It reaches the anchor at event {max(expected).seq:,}."
    else:
        finding += " With no anchor, it is not proved that none were cut off its end, or all signed anew."
    return RecordCheck(True, finding, str(verified.head))


def send_test_call(home: Home) -> None:
    """One that every enforcing policy refuses. No tool stands behind it, so nothing would run in any case."""
    call = CallFields(tool="Write", origin=own_origin("comply", client=_TEST_CLIENT))
    request_once(home, JUDGE, call, msgspec.json.encode({"file_path": home.policy}))


def _kept(policy: Policy, device: str) -> list[Anchor]:
    """The anchors in the policy's anchor files. A missing file may be on a drive that is not mounted, so it is left."""
    places = (anchor.path for source in policy.sources for anchor in source.file.evidence.anchors)
    found = []
    for path in (anchors.file_for(place, device) for place in places):
        if os.path.isfile(path) and os.path.getsize(path):
            found += anchors.given(path)
    return found
