import pytest

from wardkeep.clients.coverage import compare
from wardkeep.clients.transcripts import PastCall, Transcript
from wardkeep.record.log import LoggedCall

CALL = {"client": "claude-code", "time": "2026-01-05T10:00:00Z", "server": "runner", "tool": "run"}


@pytest.mark.parametrize(
    ("recorded", "is_bypassed"),
    [
        (["deploy", "--password", "[masked]"], False),
        (["deploy", "--password", "Tr0ub4dor-x"], False),
        (["destroy", "--password", "[masked]"], True),
    ],
)
def test_call_is_known_whether_or_not_its_record_was_masked_as_it_would_be_now(recorded, is_bypassed):
    said = PastCall(
        conversation="chat-1", cwd="/", arguments={"command": ["deploy", "--password", "Tr0ub4dor-x"]}, **CALL
    )
    logged = LoggedCall(id="1", seq=1, session="one", status="released", arguments={"command": recorded}, **CALL)
    coverage = compare([Transcript("chat.jsonl", calls=[said])], [logged], since="")
    assert bool(coverage.bypassed) == is_bypassed
