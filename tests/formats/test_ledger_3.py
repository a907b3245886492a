"""A ledger's database at version 3. The sample is that of `fixtures/v2`, migrated, with a sign-in that lasts."""

import shutil

from tests.formats.kept import V2
from wardkeep.ledger.server.opening import Ledger

SAMPLE = V2.parent / "ledger-3"


def test_browser_is_still_signed_in(tmp_path):
    database = shutil.copy(SAMPLE / "ledger.db", tmp_path)
    with Ledger(database, str(V2 / "ledger/key.json"), create=False) as ledger:
        with ledger.database.transaction() as sql:
            sql.run("UPDATE viewers SET expires = '9999'")  # The sample's token was good for 90 days.
        assert ledger.viewers.signed_in_with((SAMPLE / "cookie.txt").read_text().strip()) == "lead"
