"""Version 1 stays readable, and docs/record.md is enough to check it by. Never make the fixtures anew."""

import json
import shutil
import sqlite3
from contextlib import closing

import pytest
from nacl.exceptions import BadSignatureError

from tests.support import stranger
from tests.support.bundles import KEPT, SPOILED, anchor_and_ledger

ANCHOR, LEDGER = anchor_and_ledger(KEPT.read_text())


@pytest.fixture
def kept_record(world):
    """It holds the kept bundle's events."""
    world.state.mkdir()
    return shutil.copy(KEPT.with_name("record-v1.db"), world.state / "record.db")


def test_verifier_written_from_the_manual_accepts_the_kept_bundle_and_a_new_one_with_a_rotation(world):
    assert stranger.verify(KEPT.read_text(), [ANCHOR], LEDGER) == 7
    world.submit("Read", "chat-1", file_path="é\u2028\U0001f600")
    world.run("rotate")
    world.submit("Read", "chat-2", file_path=str(world.key))
    anchor = world.run("anchor").stdout.strip()
    for selection in ((), ("--session", "last")):
        assert stranger.verify(world.run("export", *selection).stdout, [anchor]) == 4


@pytest.mark.parametrize("name", SPOILED)
def test_verifier_written_from_the_manual_rejects_a_spoiled_bundle(name):
    text = SPOILED[name][0](KEPT.read_text())
    with pytest.raises((AssertionError, BadSignatureError, KeyError, json.JSONDecodeError)):
        stranger.verify(text, [ANCHOR], LEDGER)


def test_version_1_record_opens_verifies_and_exports(world, kept_record):
    assert "It ends at the anchor" in world.run("verify", "--anchor", ANCHOR).stdout
    assert [call["decision"] for call in world.log()] == ["allow", "allow", "deny"]
    assert stranger.verify(world.run("export").stdout, [ANCHOR]) == 7


def test_row_slipped_in_before_the_first_event_breaks_the_record(world, kept_record):
    with closing(sqlite3.connect(kept_record)) as database, database:
        database.execute("""INSERT INTO events (seq, header, signature)
            SELECT -1, json_set(header, '$.kind', 'outcome', '$.status', 'ok'), signature FROM events WHERE seq = 6""")
    assert "broken at event 1" in world.run("verify", "--anchor", ANCHOR, status=1).stdout
