"""A seeded harness: agents keep calling while the daemon, doors, servers, disk and clock are made to fail.

`python -m tests.support.faults SEED ROUNDS [FAULT…]` is the long run; the test suite has a short one.
"""

import contextlib
import fcntl
import itertools
import json
import os
import random
import re
import resource
import shutil
import sqlite3
import sys
import tempfile
import threading
import time
from collections import Counter
from pathlib import Path

import psutil

import wardkeep
from tests.support.client import Proxy
from tests.support.clocks import DAY, Clock
from tests.support.damage import DAMAGE
from tests.support.faults_shell import CONFINED, ShellAgent, file_of
from tests.support.world import World, eventually
from wardkeep.errors import DamagedError
from wardkeep.home import Home
from wardkeep.record.log import Filter, Log
from wardkeep.record.reader import every_event
from wardkeep.record.verify import BrokenChainError, verify

# The limit makes every call depend on state.db and on the clock.
# The rule comes last, so that a file which is cut short anywhere has lost it.
POLICY = """\
approval: {timeout: 0s}
limits: [{when: {effect: file.write}, max: 5000, per: 1s}]  # Never reached.
confine: {servers: [confined]}
rules: [{when: {path: '*.forbidden'}, then: deny}]
"""
SERVERS = ("confined", "agent1", "agent2")
"""Each has an agent that calls it through a proxy."""
SHELL = len(SERVERS)
"""The number of the last agent, which makes shell calls."""
AGENTS = SHELL + 1
FAULTS = (
    "kill_daemon", "kill_proxy", "kill_server", "kill_launcher", "fill_disk", "lock_record", "upgrade",
    "clock_forwards", "clock_back", "damage_record", "damage_state", "damage_index",
    "delete_store", "replace_store", "open_stores", "cut_policy",
)  # fmt: skip
_REMEDY = re.compile(r"(/\S+) is damaged .*; run `wardkeep stop`, then move the file aside together with any -wal")
_RELEASED = re.compile(rb'"status":"released".{100,130}?"arguments":"\{\\"(?:path|command)\\":\\"([^\\]+)', re.DOTALL)
_PAUSE_SECONDS = 0.05  # Agents that never rest would starve a daemon that is starting.


class Storm:
    def __init__(self, world, seed):
        self.world = world
        # Otherwise each import lists the project again, which comes to hold a file for every call.
        world.env["PYTHONSAFEPATH"] = "1"
        self.random = random.Random(seed)
        self.counts = Counter()
        self.clock = Clock(world)
        self.installed = world.home / "site" / "wardkeep"
        shutil.copytree(Path(wardkeep.__file__).parent, self.installed)
        with open(self.installed / "record/index.py", "a") as index:
            index.write("STEP = 20\n")  # So that a short record has a search index to damage.
        self.shell = ShellAgent(world, POLICY)  # This turns confinement on. Snapshots are on by default.
        self.proxies = [self._proxy_for(number) for number in range(len(SERVERS))]
        self.successes = [0] * AGENTS
        self.refusal = ""
        self.over = threading.Event()
        self._refused = []
        """The files of the calls that were refused for a fault."""
        self._failures = []
        """What went wrong in the agents' threads."""
        ways = list(itertools.product(DAMAGE, (self._frozen, self._stopped)))
        self._ways = {
            name: itertools.cycle(self.random.sample(ways, len(ways)))
            for name in ("record.db", "state.db", "search.db")
        }
        losses = list(itertools.product(("record.db", "state.db"), (self._frozen, self._stopped)))
        self._deletions = itertools.cycle(self.random.sample(losses, len(losses)))
        self._replacements = itertools.cycle(self.random.sample(losses, len(losses)))
        self._taken = []
        """A copy of each record from just before it was deleted or replaced."""
        self._damaged = {}
        """Each damaged file that is still in place, and the folder that it will be moved to."""
        self._records = []
        """For each damaged record, a copy from just before, and where it ended up."""

    def run(self, rounds, faults=FAULTS):
        agents = [threading.Thread(target=self._work, args=(number,), daemon=True) for number in range(AGENTS)]
        for agent in agents:
            agent.start()
        try:
            for fault in itertools.islice(itertools.cycle(self.random.sample(faults, len(faults))), rounds):
                self._await_service()
                time.sleep(self.random.random() / 20)
                getattr(self, fault)()
                self.counts[fault] += 1
            self._await_service()
        except AssertionError as error:
            error.add_note(f"After {dict(self.counts)}, the last refusal was: {self.refusal}")
            raise
        finally:
            self.over.set()
            for agent in agents:
                agent.join(60)
        assert not any(agent.is_alive() for agent in agents)
        assert not self._failures, self._failures
        self._check()

    def kill_daemon(self):
        self.world.kill_daemon()

    def kill_proxy(self):
        self.random.choice(self.proxies).process.kill()

    def kill_server(self):
        # A proxy may be on its way out from the fault before.
        with contextlib.suppress(psutil.NoSuchProcess):
            for child in psutil.Process(self.random.choice(self.proxies).process.pid).children(recursive=True):
                if "".join(child.cmdline()).endswith("server.py"):
                    child.kill()

    def kill_launcher(self):
        eventually(lambda: self.shell.launcher.returncode is None, 60)
        self.shell.launcher.kill()

    def fill_disk(self):
        """For the daemon, no file can take another byte."""
        daemon = psutil.Process(self.world.daemon_pid())
        daemon.rlimit(resource.RLIMIT_FSIZE, (0, resource.RLIM_INFINITY))
        self._await_refusal("has space")
        daemon.rlimit(resource.RLIMIT_FSIZE, (resource.RLIM_INFINITY,) * 2)

    def lock_record(self):
        with contextlib.closing(sqlite3.connect(self.world.state / "record.db", 60, isolation_level=None)) as other:
            other.execute("BEGIN IMMEDIATE")
            self._await_refusal("close the program")

    def upgrade(self):
        old = self.world.daemon_pid()
        (self.installed / "__init__.py").touch()
        eventually(lambda: self.world.daemon_pid() not in (0, old), 60)

    def clock_forwards(self):
        self.clock.move(self.random.choice([2, DAY, 400 * DAY]))

    def clock_back(self):
        self.clock.move(-self.random.choice([2, DAY, 400 * DAY]))

    def damage_record(self):
        with self._damaging("record.db") as folder:
            before = folder.with_name(f"{folder.name}-before")
            before.mkdir()
            for path in self.world.state.glob("record.db*"):
                shutil.copy(path, before)
            self._records.append((Home(before), Home(folder)))
        self._recover("record.db")

    def damage_state(self):
        with self._damaging("state.db"):
            pass
        self._recover("state.db")

    def damage_index(self):
        """It is only a cache, so no call may fail, and no search may fail or miss a call."""
        home, wanted = Home(self.world.state), Filter(text=".txt", tool="write_*")

        def indexed():
            with Log(home) as record:
                return record._indexed

        reach, refusals = eventually(indexed, 60), self.counts["refused for a fault"]
        with Log(home) as record:
            expected = [call.id for call in record.calls(wanted._replace(before=reach))]
        with self._damaging("search.db"):
            pass
        self._damaged.clear()
        found = [call["id"] for call in self.world.log("--text", wanted.text, "--tool", wanted.tool)]
        assert set(expected) <= set(found)
        self._await_service()
        assert self.counts["refused for a fault"] == refusals

    def delete_store(self):
        name, daemon = next(self._deletions)
        self._lose(name, daemon, Path.unlink)

    def replace_store(self):
        """With a backup that an earlier daemon's time left, as a restore or a sync tool would."""
        name, daemon = next(self._replacements)
        backup = Path(tempfile.mkdtemp(dir=self.world.home)) / name
        with _opened(self.world.state / name) as source, _opened(backup) as target:
            source.backup(target)
        self.kill_daemon()
        self._await_service()
        self.kill_daemon()
        self._await_service()
        self._lose(name, daemon, backup.replace)

    def open_stores(self):
        """Another program reads them, flushes their logs and leaves, after a call has named them."""
        daemon = self.world.daemon_pid()
        for name in ("record.db", "state.db"):
            self.world.submit("Bash", command=f"sh ~/.wardkeep/{name}")
            with _opened(self.world.state / name) as other:
                other.execute("SELECT count(*) FROM sqlite_master").fetchall()
            assert (self.world.state / f"{name}-wal").exists()
        self._await_service()
        assert self.world.daemon_pid() == daemon

    def cut_policy(self):
        """Within a line, or to nothing. A cut between two lines cannot be told from an edit."""
        sizes = [size for size in range(1, len(POLICY)) if "\n" not in POLICY[size - 1 : size + 1]]
        for size in (self.random.choice(sizes), POLICY.index("reached"), 0):
            self.world.policy(POLICY[:size])
            self._await_service()
            assert any("last good version" in problem for problem in self.world.request("status")["problems"])
        self.kill_daemon()
        self._await_service()
        self.world.policy(POLICY)

    def _lose(self, name, daemon, lose):
        """The lock must hold through the loss, and the next daemon must put the loss on the record."""
        self.world.request("lock")
        copy = Path(tempfile.mkdtemp(dir=self.world.home))
        began = self._losses_recorded()
        with daemon():
            for path in self.world.state.glob("record.db*"):
                shutil.copy(path, copy)
            self._taken.append(Home(copy))
            if daemon == self._stopped:
                for path in self.world.state.glob(f"{name}-*"):
                    path.unlink()
            lose(self.world.state / name)

        def is_on_record():
            # Until the daemon notices, the old file's log lies beside the new file, and the two do not fit.
            with contextlib.suppress(DamagedError):
                return name in [file for nonce, file in self._losses_recorded().items() if nonce not in began]

        eventually(is_on_record, 60)
        released = self._released_so_far()
        self._await_refusal("unlock")
        assert self._released_so_far() == released
        self.world.request("unlock")

    def _released_so_far(self):
        """A command may end long after its hook let it through."""
        return sum(self.successes[:SHELL]) + self.shell.released

    def _losses_recorded(self):
        """Each by its own event's nonce."""
        events = [(json.loads(event.header), event.body) for event in every_event(Home(self.world.state))]
        return {
            header["nonce"]: json.loads(body)["file"]
            for header, body in events
            if header["status"] == "lost" and header["kind"] == "control"
        }

    @contextlib.contextmanager
    def _damaging(self, name):
        """The caller can look at the file as it was at the moment before."""
        damage, daemon = next(self._ways[name])
        folder = Path(tempfile.mkdtemp(dir=self.world.home))
        with daemon():
            yield folder
            damage(self.world.state / name, self.random)
            self._damaged[self.world.state / name] = folder

    @contextlib.contextmanager
    def _frozen(self):
        """The daemon goes on afterwards, with the file open and some of it in memory."""
        daemon = psutil.Process(self.world.daemon_pid())
        daemon.suspend()
        eventually(lambda: daemon.status() == psutil.STATUS_STOPPED)
        try:
            yield
        finally:
            daemon.resume()

    @contextlib.contextmanager
    def _stopped(self):
        """Holding the daemon's lock keeps the agents from starting another."""
        ended = {0}

        def has_lock():
            with contextlib.suppress(BlockingIOError):
                return not fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            if (pid := self.world.daemon_pid()) not in ended:
                ended.add(pid)
                psutil.Process(pid).terminate()
            return False

        with open(self.world.state / "daemon.lock") as lock:
            eventually(has_lock, 60)
            yield

    def _recover(self, name):
        """Damage can lie unread, so a new daemon must cope with it too. The next round gets a sound file."""
        path = self.world.state / name
        self._await_service()
        if path in self._damaged:
            self.kill_daemon()
            self._await_service()
        if path in self._damaged:
            self.counts["damage that stopped no call for good"] += 1
            self._move_aside(path)

    def _move_aside(self, path):
        self.world.run("stop")
        folder = self._damaged.pop(path)
        for name in (f"{path.name}-wal", f"{path.name}-shm", path.name):
            with contextlib.suppress(FileNotFoundError):
                path.with_name(name).rename(folder / name)
        # A daemon that an agent started meanwhile has the old file, and must notice that by itself.
        eventually(path.exists, 60)

    def _await_service(self):
        """Does what a refusal says, and nothing else."""
        before, self.refusal = list(self.successes), ""

        def is_back():
            assert not self._failures, self._failures
            if (remedy := _REMEDY.search(self.refusal)) and Path(remedy[1]) in self._damaged:
                self.counts["remedies followed"] += 1
                self._move_aside(Path(remedy[1]))
                before[:] = self.successes
            # An agent's first success may be of a call that began before the fault.
            return all(now > then + 2 for now, then in zip(self.successes, before, strict=True))

        eventually(is_back, 60)

    def _await_refusal(self, remedy):
        self.refusal = ""
        eventually(lambda: remedy in self.refusal, 60)

    def _proxy_for(self, number):
        return Proxy(self.world, name=SERVERS[number], env={"HEARD": os.devnull})

    def _work(self, number):
        try:
            for count in itertools.count():
                if self.over.wait(_PAUSE_SECONDS):
                    return
                self._call(number, self.world.path(f"{number}-{count}.{'forbidden' if count % 4 == 0 else 'txt'}"))
        except AssertionError as error:
            self._failures.append(error)

    def _call(self, number, path):
        try:
            refusal = self.shell.write(path) if number == SHELL else self._write_by_proxy(number, path)
        except OSError:
            return  # Its door was killed, so it may or may not have run.
        if not refusal:
            self.successes[number] += 1
        elif path.suffix == ".txt":
            self.refusal = refusal
            self.counts["refused for a fault"] += 1
            self._refused.append(path)

    def _write_by_proxy(self, number, path):
        """What Wardkeep refused it with, if it did."""
        try:
            reply = self.proxies[number].call("write_file", path=str(path), content="")
        except (OSError, ValueError) as error:
            self.proxies[number] = self._proxy_for(number)  # As a client would.
            raise ChildProcessError from error
        if "restart the server" in reply.text:  # It was started while the daemon could not say to confine it.
            self.proxies[number].process.kill()
        return reply.text if reply.refused else ""

    def _check(self):
        ran = {str(path) for path in self.world.project.iterdir()}
        self.counts["calls that ran"] = len(ran)
        self.counts["of those, through the confined server"] = len(list(self.world.project.glob("0-*")))
        assert not [path for path in ran if path.endswith(".forbidden")]
        assert not [path for path in self._refused if path.exists()]
        self.world.run("verify")
        whole = [Home(self.world.state), *self._taken]
        recorded = set().union(*map(_released, whole), *(self._accounted_for(*pair) for pair in self._records))
        assert ran <= recorded, f"unrecorded: {sorted(ran - recorded)}"
        self._check_commands([*whole, *(before for before, _ in self._records)])

    def _check_commands(self, records):
        """Whatever failed, none ran unconfined. A record may not know how one ran, but it says nothing false."""
        written = {str(path): path.read_text() for path in self.world.project.glob(f"{SHELL}-*")}
        assert set(written.values()) == {CONFINED}
        calls = [call for home in records for call in _calls(home) if _file_of(call.arguments) in written]
        assert not [call for call in calls if call.why_unconfined]
        self.counts["of those, shell commands, all confined"] = len(written)
        self.counts["of those, on record as confined"] = len({call.id for call in calls if call.confined})

    def _accounted_for(self, before, after):
        """A damaged record still has every call, or else `verify` names the place.

        Then each call was in it before the damage, or can be found in its bytes.
        """
        anchor = verify(every_event(before)).head
        stored = b"".join(path.read_bytes() for path in Path(after.path).iterdir())
        try:
            verify(every_event(after), anchor)
        except BrokenChainError as error:
            said = self.world.run("verify", "--home", after.path, "--anchor", str(anchor), "--json", status=1)
            assert json.loads(said.stdout)["event"] == error.seq
            self.counts["records whose damage verify named"] += 1
            return _released(before) | {file_of(text.decode(errors="replace")) for text in _RELEASED.findall(stored)}
        self.counts["records that lost nothing"] += 1
        return {
            _file_of(json.loads(json.loads(event.body)["arguments"]))
            for event in every_event(after)
            if json.loads(event.header)["status"] == "released"
        }


def _calls(home):
    with Log(home) as record:
        return list(record.calls(Filter()))


def _released(home):
    return {_file_of(call.arguments) for call in _calls(home) if call.status == "released"}


def _file_of(arguments):
    return arguments.get("path") or file_of(arguments["command"])


def _opened(database):
    return contextlib.closing(sqlite3.connect(database, 60))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch, contextlib.closing(World(Path(scratch).resolve())) as scene:
        storm = Storm(scene, int(sys.argv[1]))
        storm.run(int(sys.argv[2]), sys.argv[3:] or FAULTS)
        for what, count in storm.counts.items():
            print(f"{count:>8,}  {what}")
