"""The receipts that a device has collected. `export` puts them in bundles."""

from collections.abc import Iterator

import msgspec

from wardkeep.database import database_errors, open_database
from wardkeep.home import Home
from wardkeep.ledger.statements import Inclusion, Receipt

FORMAT_VERSION = 1
_SCHEMA = """CREATE TABLE receipts (
    ledger TEXT, device TEXT, seq INTEGER, receipt BLOB NOT NULL, inclusion BLOB, PRIMARY KEY (device, ledger, seq))"""


class Receipts:
    """Those about one device from one ledger: by default the latest, even if the device has since left it."""

    def __init__(self, home: Home, device: str, ledger: str = "", *, write: bool = False) -> None:
        self._path = home.file("receipts.db")
        self._database = open_database(self._path, _SCHEMA, FORMAT_VERSION, write=write)
        self._ours = (ledger or self._latest_ledger(device), device)

    def __enter__(self) -> "Receipts":
        return self

    def __exit__(self, *_: object) -> None:
        self._database.close()

    def __iter__(self) -> Iterator[tuple[Receipt, Inclusion | None]]:
        query = "SELECT receipt, inclusion FROM receipts WHERE ledger = ? AND device = ? ORDER BY seq"
        with database_errors(self._path):
            for receipt, inclusion in self._database.execute(query, self._ours):
                proof = msgspec.json.decode(inclusion, type=Inclusion) if inclusion else None
                yield msgspec.json.decode(receipt, type=Receipt), proof

    def add(self, receipt: Receipt, inclusion: Inclusion) -> None:
        """Only the newest keeps its proof, which covers the earlier events through the chain."""
        encode = msgspec.json.encode
        with database_errors(self._path), self._database:
            self._database.execute("BEGIN")
            self._database.execute(
                """UPDATE receipts SET inclusion = NULL WHERE rowid =
                (SELECT rowid FROM receipts WHERE ledger = ? AND device = ? AND seq < ? ORDER BY seq DESC LIMIT 1)""",
                (*self._ours, receipt.seq),
            )
            self._database.execute(
                "REPLACE INTO receipts VALUES (?, ?, ?, ?, ?)",
                (*self._ours, receipt.seq, encode(receipt), encode(inclusion)),
            )

    def _latest_ledger(self, device: str) -> str:
        query = "SELECT ledger FROM receipts WHERE device = ? ORDER BY rowid DESC LIMIT 1"
        with database_errors(self._path):
            row = self._database.execute(query, (device,)).fetchone()
        return str(row[0]) if row else ""
