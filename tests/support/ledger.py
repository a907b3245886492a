"""A real `wardkeep ledger serve` on loopback, and devices that talk to it."""

import itertools
import os

from wardkeep.home import Home
from wardkeep.ledger.client import Client
from wardkeep.ledger.messages import Token
from wardkeep.ledger.server.opening import Ledger
from wardkeep.record.reader import Reader
from wardkeep.record.writer import RecordWriter

_numbers = itertools.count()


class Served:
    """Its state is in ~/ledger, apart from any device's."""

    def __init__(self, world, *options, database=None):
        self.world, self.options, self.port = world, options, 0
        self.folder = world.home / "ledger"
        self.folder.mkdir(exist_ok=True)
        self.database, self.key_file = database or str(self.folder / "ledger.db"), str(self.folder / "key.json")
        self._where = ("--database", self.database, "--key", self.key_file)
        self.start()

    def start(self):
        command = ("ledger", "serve", "--port", self.port, *self.options, *self._where)
        self.process = self.world.start(*command, text=True, stderr=None)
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

    def rows(self, query):
        with self.opened() as ledger, ledger.database.transaction() as sql:
            return [tuple(row) for row in sql.run(query)]


class Laptop:
    """A record and a client in this process, with no daemon."""

    def __init__(self, served, url=None, home=None):
        self.home = home or Home(served.world.home / f"laptop-{next(_numbers)}")
        self.home.create()
        self.chain = RecordWriter(self.home)
        self.token = Token.parse(served.token(os.path.basename(self.home.path)))
        self.enrolment = Client.enrol(url or served.url, self.token, self.chain.device)
        self.client = Client(self.enrolment)

    def record(self, count):
        """The new events."""
        for number in range(count):
            self.chain.append("control", "noted", {"number": number})
        with Reader(self.home) as record:
            return list(record.events(after=self.chain.seq - count))
