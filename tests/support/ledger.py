"""A real `wardkeep ledger serve` on loopback, and devices that talk to it."""

import itertools
import os

from wardkeep.home import Home
from wardkeep.ledger.client import Client
from wardkeep.ledger.messages import Token
from wardkeep.ledger.server import fleet
from wardkeep.ledger.server.opening import Ledger
from wardkeep.ledger.state import State
from wardkeep.record.reader import Reader
from wardkeep.record.writer import RecordWriter

HEALTHY = State(version="0.1.0", guarded=("claude-code",), profile="balanced")
_numbers = itertools.count()


class Served:
    """Its state is in ~/ledger, apart from any device's."""

    def __init__(self, world, *options, database=None, parent=()):
        self.world, self.options, self.port, self._parent = world, options, 0, parent
        self.folder = world.home / "ledger"
        self.folder.mkdir(exist_ok=True)
        self.database, self.key_file = database or str(self.folder / "ledger.db"), str(self.folder / "key.json")
        self._where = ("--database", self.database, "--key", self.key_file)
        self.start()

    def start(self):
        command = ("ledger", "serve", "--port", self.port, *self.options, *self._where)
        self.process = self.world.start(*command, text=True, stderr=None, parent=self._parent)
        _, self.key, _, self.url = self.process.stdout.readline().split()
        self.port = int(self.url.rpartition(":")[2])

    def kill(self):
        self.process.kill()
        self.process.wait()

    def run(self, *arguments, **options):
        return self.world.run("ledger", *arguments, *self._where, **options)

    def opened(self):
        return Ledger(self.database, self.key_file)

    def token(self, label="laptop", seconds=600, device=""):
        with self.opened() as ledger:
            return str(ledger.members.invite(label, seconds, device))

    def json_lines(self, *arguments, **options):
        return self.world.json_lines("ledger", *arguments, "--json", *self._where, **options)

    def members(self):
        """By label. It is what `ledger devices` lists, read in this process."""
        with self.opened() as ledger, ledger.database.transaction() as sql:
            return {member.label: member for member in fleet.members(sql)}

    def viewer(self, name="lead"):
        with self.opened() as ledger:
            return ledger.viewers.add(name, 600)

    def rows(self, query):
        with self.opened() as ledger, ledger.database.transaction() as sql:
            return [tuple(row) for row in sql.run(query)]


class Laptop:
    """A record and a client in this process, with no daemon."""

    def __init__(self, served, url=None, home=None):
        self.home = home or Home(served.world.home / f"laptop-{next(_numbers)}")
        self.home.create()
        self.chain = RecordWriter(self.home)
        self.label = os.path.basename(self.home.path)
        self.token = Token.parse(served.token(self.label))
        self.enrolment = Client.enrol(url or served.url, self.token, self.chain.device)
        self.client = Client(self.enrolment)

    def record(self, count):
        """The new events."""
        for number in range(count):
            self.chain.append("control", "noted", {"number": number})
        with Reader(self.home) as record:
            return list(record.events(after=self.chain.seq - count))

    def stop_call(self, call, kind="intent", status="refused"):
        """Records a refusal or a question, and returns its event."""
        self.chain.append(kind, status, {}, call=call)
        with Reader(self.home) as record:
            return record.last()
