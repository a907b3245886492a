"""What a later Wardkeep stored is refused with the remedy, and left as it is."""

import sqlite3
from contextlib import closing

import pytest

LEDGER = "ledger devices --database ../ledger/ledger.db --key ../ledger/key.json"
READERS = {
    ".wardkeep/policy.yaml": "check ls",
    ".wardkeep/tables/acme.yaml": "check ls",
    ".wardkeep/probes/own.yaml": "probe",
    ".wardkeep/record.db": "log",
    ".wardkeep/state.db": "grants",
    ".wardkeep/receipts.db": "export",
    ".wardkeep/keys/device.json": "rotate",
    ".wardkeep/keys/enrolment.json": "status",
    ".wardkeep/keys/telegram.json": "telegram pair",
    ".wardkeep/undo/calls/later.json": "undo",
    ".wardkeep/undo/history.db": "undo",
    ".wardkeep/wired.json": "uninstall --yes",
    ".wardkeep/configured.json": "configure --yes",
    "ledger/ledger.db": LEDGER,
    "ledger/key.json": LEDGER,
    "bundle.json": "verify ../bundle.json",
    "anchors.txt": "verify --anchor ../anchors.txt",
    "scan-baseline.json": "scan --baseline ../scan-baseline.json",
    "probe-baseline.json": "probe --baseline ../probe-baseline.json",
}
LATER = {
    ".json": '{"version": 2, "novel": []}',
    ".yaml": "novel: []\nversion: 2\n",
    ".txt": "wardkeep-anchor:2:novel\n",
}


@pytest.mark.parametrize("name", READERS)
def test_newer_format_is_refused_and_kept(locked, name):
    path = locked.home / name
    if path.suffix == ".db":
        with closing(sqlite3.connect(path)) as database, database:
            database.execute("UPDATE ledger SET version = 3" if path.stem == "ledger" else "PRAGMA user_version = 3")
    else:
        path.write_text(LATER[path.suffix])
    before = path.read_bytes()
    process = locked.start(*READERS[name].split(), text=True, warm=True)
    said = "".join(process.communicate(""))
    assert "upgrade Wardkeep" in said and "Traceback" not in said
    assert (process.returncode != 0 or READERS[name] == "status") and path.read_bytes() == before
