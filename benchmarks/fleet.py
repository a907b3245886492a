"""A large team's ledger, on real PostgreSQL with two replicas.

    python -m benchmarks.fleet [DEVICES] [COMMIT]

DEVICES simulated devices (5,000) enrol, report and send events through the real routes. It then times the list, the
page and the metrics. Last, it compares the intake of events with the ledger's at COMMIT, in turns. That is by
default the last one in which devices did not report their state.
"""

import contextlib
import os
import statistics
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import httpx
import msgspec
import psutil
import psycopg
from msgspec.structs import replace

from tests.support.ledger import HEALTHY, Served
from tests.support.postgres import postgres
from tests.support.releases import install_version
from tests.support.world import World
from wardkeep.ledger.messages import Batch, Enrolling, Remark, SignedHeader
from wardkeep.ledger.statements import Request
from wardkeep.record.device import Device
from wardkeep.record.events import GENESIS, SIGNING_PREFIX, Header, canonical, digest, timestamp

EVENTS_OF_A_DEVICE = 20
REFUSED_ONE_IN = 20
STATES = [HEALTHY] * 7 + [replace(HEALTHY, snoozed=True), replace(HEALTHY, guarded=()), None]
ROUNDS = 15
BEFORE_REPORTS = "1696cc2"


class Simulated:
    """A device with no disk and no daemon. It signs what a real one signs, and does not check the answers."""

    def __init__(self, ledger_key):
        self.signer = Device(os.urandom(8).hex(), os.urandom(32))
        self._ledger_key, self._seq, self._head = ledger_key, 0, GENESIS

    def request(self, name, message):
        path, body = f"/v1/{name}", msgspec.json.encode(message)
        fields = {"device": self.signer.id, "path": path, "nonce": os.urandom(16).hex(), "body": digest(body)}
        statement = Request(ledger=self._ledger_key, time=timestamp(time.time()), **fields).signed_by(self.signer)
        return path, body, {"Authorization": f"Wardkeep {msgspec.to_builtins(msgspec.json.encode(statement))}"}

    def events(self, count, *, with_remarks):
        headers, remarks = [], []
        for _ in range(count):
            self._seq += 1
            is_refused = self._seq % REFUSED_ONE_IN == 0
            headers.append(self._signed("refused" if is_refused else "released"))
            if is_refused and with_remarks:
                remarks.append(Remark(self._seq, "deny", f"rule-{self.signer.id[0]}"))
        return self.request("events", Batch(headers, remarks))

    def _signed(self, status):
        who = {"device": self.signer.id, "key": self.signer.key, "client": "codex", "session": "1"}
        what = {"kind": "intent", "status": status, "call": f"{self._seq:019x}", "body": GENESIS}
        where = {"seq": self._seq, "prev": self._head, "time": timestamp(time.time()), "nonce": os.urandom(16).hex()}
        signed = canonical(Header(version=1, **who, **what, **where))
        self._head = digest(signed)
        return SignedHeader(signed.decode(), self.signer.sign(SIGNING_PREFIX + signed).hex())


class Team:
    """Two replicas of one version, on a database of their own."""

    def __init__(self, stack, cluster, name, venv=None):
        root = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="wk")))
        world = stack.enter_context(contextlib.closing(World(root)))
        if venv:
            world.program = [venv / "bin/wardkeep"]
        with psycopg.connect(cluster, autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name}")
        self.database = f"{cluster.rpartition('/')[0]}/{name}"
        self.replicas = [Served(world, "--lease", "1h", "--rate", 100_000, database=self.database) for _ in range(2)]
        self.http = stack.enter_context(httpx.Client(timeout=120))
        self.takes_remarks = not venv
        self.devices = []

    def enrol(self, count):
        """Tokens go straight into the table, in the columns that both versions have."""
        secrets = [os.urandom(16).hex() for _ in range(count)]
        expires = timestamp(time.time() + 3600)
        rows = [(digest(secret.encode()), f"laptop-{secret[:8]}", "", expires, "") for secret in secrets]
        with psycopg.connect(self.database) as connection:
            connection.cursor().executemany("INSERT INTO tokens VALUES (%s, %s, %s, %s, %s)", rows)
        self.devices = [Simulated(self.replicas[0].key) for _ in secrets]
        secret_of = dict(zip(self.devices, secrets, strict=True))
        self.post_each(self.devices, lambda one: one.request("enrol", Enrolling(secret_of[one], one.signer.key)))

    def post_each(self, items, request_for):
        def post(number, item):
            path, body, headers = request_for(item)
            self.http.post(self.replicas[number % 2].url + path, content=body, headers=headers).raise_for_status()

        with ThreadPoolExecutor(4) as threads:
            list(threads.map(post, range(len(items)), items))

    def intake(self, devices, events):
        """Events a second, and the microseconds of CPU that each costs the replicas and PostgreSQL."""
        requests = [device.events(events, with_remarks=self.takes_remarks) for device in self.devices[:devices]]
        cpu, start = self._cpu_seconds(), time.perf_counter()
        self.post_each(requests, lambda request: request)
        took, spent = time.perf_counter() - start, self._cpu_seconds() - cpu
        return devices * events / took, spent / (devices * events) * 1e6

    def _cpu_seconds(self):
        with psycopg.connect(self.database) as connection:
            query = "SELECT pid FROM pg_stat_activity WHERE datname = current_database() AND pid != pg_backend_pid()"
            pids = [pid for (pid,) in connection.execute(query)]
        total = 0
        for pid in (*pids, *(replica.process.pid for replica in self.replicas)):
            with contextlib.suppress(psutil.NoSuchProcess):
                total += sum(psutil.Process(pid).cpu_times()[:2])
        return total


def median_seconds(action):
    """By the clock, and in the CPU time of the commands that it ran."""
    times = []
    for _ in range(5):
        start, cpu = time.perf_counter(), sum(os.times()[2:4])
        action()
        times.append((time.perf_counter() - start, sum(os.times()[2:4]) - cpu))
    return map(statistics.median, zip(*times, strict=True))


def views(team):
    served = team.replicas[0]
    headers = {"Authorization": f"Bearer {served.viewer()}"}
    assert len(served.json_lines("devices")) == len(team.devices)
    print(f"{len(team.devices):,} devices and {served.rows('SELECT size FROM ledger')[0][0]:,} events; median of 5")
    for command in ("key", "devices", "devices --json", "refusals --since 1d"):
        took, cpu = median_seconds(lambda command=command: served.run(*command.split()))
        print(f"  {'ledger ' + command:28}{took:6.2f} s, with start-up; {cpu:.2f} s of CPU")
    for path in ("/", "/?q=laptop-a", f"/device?id={team.devices[0].signer.id}", "/policy", "/refusals", "/metrics"):
        took, _ = median_seconds(lambda path=path: team.http.get(served.url + path, headers=headers).raise_for_status())
        print(f"  {'GET ' + path.partition('=')[0]:28}{took:6.2f} s")


def compare_intake(teams):
    print(f"Intake from 4 connections, one event in {REFUSED_ONE_IN} a refusal; median of {ROUNDS} turns")
    for devices, events in ((100, 3), (8, 500)):
        turns = [[team.intake(devices, events) for team in teams.values()] for _ in range(ROUNDS)]
        for name, results in zip(teams, zip(*turns, strict=True), strict=True):
            rate, cpu = map(statistics.median, zip(*results, strict=True))
            print(f"  batches of {events:<4}{name:9}{rate:8,.0f} events/s {cpu:7,.0f} µs of CPU each")


def main(devices="5000", commit=BEFORE_REPORTS):
    with contextlib.ExitStack() as stack:
        cluster = stack.enter_context(postgres())
        now = Team(stack, cluster, "now")
        now.enrol(int(devices))
        now.post_each(now.devices, lambda one: one.request("lease", STATES[int(one.signer.id, 16) % len(STATES)]))
        now.post_each(now.devices, lambda one: one.events(EVENTS_OF_A_DEVICE, with_remarks=True))
        views(now)
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        earlier = Team(stack, cluster, "earlier", install_version(commit, folder, "[ledger]"))
        # As large as the other, since the size of the indexes bears on the intake.
        earlier.enrol(int(devices))
        earlier.post_each(earlier.devices, lambda one: one.events(EVENTS_OF_A_DEVICE, with_remarks=False))
        compare_intake({commit: earlier, "now": now})


if __name__ == "__main__":
    main(*sys.argv[1:])
