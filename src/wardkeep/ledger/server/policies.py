"""The team's policies, and those on trial, which devices observe and do not enforce."""

import time
from typing import Literal, NamedTuple

import msgspec

from wardkeep.errors import InputError
from wardkeep.ledger.keys import key_of
from wardkeep.ledger.messages import LedgerRefusedError
from wardkeep.ledger.server.database import Database, Transaction
from wardkeep.ledger.statements import TeamPolicy, TrialPolicy
from wardkeep.record.device import Device
from wardkeep.record.events import timestamp


class Published(NamedTuple):
    serial: int
    time: str
    """Empty for one that the first release published."""
    text: str


class Policies:
    """Each is signed when it is published, so that access to the database alone cannot change what devices apply."""

    def __init__(self, database: Database, signer: Device) -> None:
        self._database = database
        self._signer = signer
        self._key = str(key_of(signer))

    def publish(self, text: str, modules: tuple[tuple[str, str], ...] = ()) -> int:
        """Returns its serial. A trial ends, since it was a draft of the next policy."""
        with self._database.transaction(alone=True) as sql:
            serial = _next_serial(sql, "policies")
            policy = TeamPolicy(ledger=self._key, serial=serial, text=text, modules=modules)
            statement = msgspec.json.encode(policy.signed_by(self._signer))
            sql.insert("policies", [(serial, statement, timestamp(time.time()), text)])
            _end_trial(sql)
        return serial

    def start_trial(self, text: str) -> int:
        with self._database.transaction(alone=True) as sql:
            _end_trial(sql)
            serial = _next_serial(sql, "trials")
            trial = TrialPolicy(ledger=self._key, serial=serial, text=text)
            statement = msgspec.json.encode(trial.signed_by(self._signer))
            sql.insert("trials", [(serial, statement, timestamp(time.time()), text, "")])
        return serial

    def end_trial(self) -> int:
        with self._database.transaction(alone=True) as sql:
            trial = running_trial(sql)
            if not trial:
                raise InputError("no policy is on trial; `wardkeep ledger publish --observe` starts a trial")
            _end_trial(sql)
        return trial.serial

    def statement(self, table: Literal["policies", "trials"]) -> msgspec.Raw:
        """The newest, as it was signed."""
        with self._database.transaction() as sql:
            statement = sql.value(f"SELECT statement FROM {table} ORDER BY serial DESC LIMIT 1")
        if not statement:
            raise LedgerRefusedError("gap", "no such policy is published")
        return msgspec.Raw(bytes(statement))


def newest_policy(sql: Transaction) -> Published | None:
    row = sql.row("SELECT serial, published, text FROM policies ORDER BY serial DESC LIMIT 1")
    return Published(*row) if row else None


def running_trial(sql: Transaction) -> Published | None:
    row = sql.row("SELECT serial, published, text FROM trials WHERE ended = ''")
    return Published(*row) if row else None


def current_serials(sql: Transaction) -> tuple[int, int]:
    """Of the policy and of the trial that devices should have. 0 stands for none."""
    query = "SELECT (SELECT max(serial) FROM policies), (SELECT max(serial) FROM trials WHERE ended = '')"
    policy, trial = sql.row(query)
    return policy or 0, trial or 0


def _next_serial(sql: Transaction, table: str) -> int:
    return int(sql.value(f"SELECT coalesce(max(serial), 0) + 1 FROM {table}"))


def _end_trial(sql: Transaction) -> None:
    sql.run("UPDATE trials SET ended = ? WHERE ended = ''", timestamp(time.time()))
