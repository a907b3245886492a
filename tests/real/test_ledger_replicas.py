import contextlib
import json
import threading

import httpx

from tests.support.certificates import certificate
from tests.support.ledger import Served
from tests.support.postgres import Cable, postgres
from tests.support.world import eventually, on_the_wire
from wardkeep.home import Home
from wardkeep.ipc.connection import connect
from wardkeep.ledger import merkle
from wardkeep.ledger.keys import LedgerKey
from wardkeep.ledger.statements import leaf
from wardkeep.record.events import digest
from wardkeep.record.reader import Reader


def test_every_event_arrives_exactly_once_through_a_killed_replica_and_cut_cables(world):
    with contextlib.ExitStack() as stack:
        direct = stack.enter_context(postgres())
        port = direct.split(":")[-1].split("/")[0]
        behind = stack.enter_context(contextlib.closing(Cable(int(port))))
        first, second = (
            Served(world, "--lease", "9s", database=direct.replace(port, str(behind.port))) for _ in range(2)
        )
        front = stack.enter_context(contextlib.closing(Cable(first.port, second.port)))
        second.database = direct
        homes = [Home(world.home / f"device-{number}") for number in range(4)]
        for home in homes:
            world.run("--home", home.path, "ledger", "enrol", f"http://127.0.0.1:{front.port}", second.token())
        stop, decisions = threading.Event(), set()

        def work(home):
            call = {"tool": "Read", "origin": world.origin(conversation="chat")}
            with connect(home) as link:
                while not stop.wait(0.005):
                    decisions.add(link.request(on_the_wire("judge"), call, b'{"file_path": "notes.md"}')["decision"])

        def standings():
            with contextlib.ExitStack() as links:
                return [
                    links.enter_context(connect(home)).request(on_the_wire("status"), None)["ledger"] for home in homes
                ]

        def size():
            with contextlib.suppress(IndexError):
                return int(httpx.get(f"{second.url}/v1/checkpoint", timeout=60).text.split("\n")[1])
            return 0

        def flows():
            enough = eventually(size, 120) + 600
            eventually(lambda: size() > enough, 120)

        workers = [threading.Thread(target=work, args=(home,)) for home in homes]
        stack.callback(stop.set)
        for worker in workers:
            worker.start()
        flows()
        front.answers_to_lose = 4  # Committed, but the device never hears so.
        eventually(lambda: front.answers_to_lose <= 0, 120)
        flows()
        first.kill()
        flows()
        for cable in (front, behind):
            cable.cut()
            eventually(lambda: all(one["problem"] and one["backlog"] > 200 for one in standings()), 120)
            cable.is_cut = False
            flows()
        stop.set()
        for worker in workers:
            worker.join()
        eventually(lambda: not any(one["backlog"] or one["problem"] for one in standings()), 120)

        entries = second.rows("SELECT device, seq, head, time FROM entries ORDER BY leaf")
        recorded = []
        for home in homes:
            with Reader(home) as record:
                recorded += [digest(event.header) for event in record.events()]
        assert sorted(head for _, _, head, _ in entries) == sorted(recorded)
        root = merkle.hash_of((0, len(entries)), merkle.grown(0, {}, [leaf(*entry) for entry in entries]))
        assert LedgerKey.parse(second.key).open(httpx.get(f"{second.url}/v1/checkpoint").text) == (len(recorded), root)
        assert (decisions, second.rows("SELECT * FROM incidents")) == ({"allow"}, [])
        print(len(recorded), "events")

        second.run("publish", world.write("team.yaml", "profile: strict"))
        eventually(lambda: standings()[0]["policy"] == 1, 120)
        anchors = {json.loads(line)["anchor"] for line in second.run("devices", "--json").stdout.splitlines()}
        world.run("--home", homes[1].path, "export", "--out", "b.json")
        assert len(anchors) == 4
        world.run("verify", "b.json", "--ledger", second.key)


def test_ledger_serves_over_tls(world):
    served = Served(world, "--tls", pem := certificate(world, "ledger"))
    assert "set SSL_CERT_FILE" in world.run("ledger", "enrol", served.url, served.token(), status=1).stderr
    world.run("stop")
    world.env["SSL_CERT_FILE"] = str(pem)
    assert served.key in world.run("ledger", "enrol", served.url, served.token()).stdout
