import contextlib
import json
import os
import shlex
import ssl
import subprocess
import threading

import httpx

from tests.ledger.test_server import altered, refusal
from tests.support.browser import apt
from tests.support.certificates import certificate
from tests.support.ledger import Laptop, Served
from tests.support.pages import blocks
from tests.support.postgres import Cable, postgres, postgres_folder
from tests.support.world import eventually, on_the_wire
from wardkeep.home import Home
from wardkeep.ipc.connection import connect
from wardkeep.ledger import merkle
from wardkeep.ledger.keys import LedgerKey
from wardkeep.ledger.statements import leaf
from wardkeep.record.events import digest
from wardkeep.record.reader import Reader
from wardkeep.record.verify import header_of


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


def test_manuals_commands_set_up_postgresql_tls_and_two_replicas(world):
    [block] = [one for one in blocks("sh", pages=["docs/ledger-server.md"]) if "createdb" in one.text]
    on_loopback = {"0.0.0.0": "127.0.0.1", "DNS:ledger.example.com": "IP:127.0.0.1", "8470": "0", "8471": "0"}
    text = block.text
    for written, here in on_loopback.items():
        text = text.replace(written, here)
    with postgres() as url:
        apt("openssl")
        world.env |= {"PGHOST": "127.0.0.1", "PGPORT": str(httpx.URL(url).port), "PGUSER": "ledger"}
        world.env["PATH"] += os.pathsep + postgres_folder()
        started = [follow(world, *shlex.split(line)) for line in text.splitlines()]
        first, second = (process.stdout.readline().split()[-1] for process in started if process)
        world.env["SSL_CERT_FILE"] = str(world.path("tls.crt"))
        world.run("ledger", "enrol", first, world.run("ledger", "invite", "ana").stdout)
        headers = {"Authorization": f"Bearer {world.run('ledger', 'viewers', 'add', 'lead').stdout.strip()}"}
        trust = ssl.create_default_context(cafile=world.path("tls.crt"))
        assert "1 unwired" in httpx.get(second, headers=headers, verify=trust, timeout=60).text


def follow(world, program, *arguments):
    """One line of the manual, with no shell. Returns the process, if it is left running."""
    if program == "export":
        world.env |= dict(setting.split("=", 1) for setting in arguments)
    elif program == "cat":
        *names, _, target = arguments
        world.write(target, "".join(world.path(name).read_text() for name in names))
    elif program == "wardkeep":
        return world.start(*arguments[:-1], text=True, stderr=None)
    else:
        # In a session of its own there is no terminal, so the password is read from stdin.
        options = {"cwd": world.project, "env": world.env, "start_new_session": True, "capture_output": True}
        subprocess.run([program, *arguments], input=b"made-up\nmade-up\n", check=True, **options)
    return None


def test_repeated_nonce_is_a_replay_in_postgresql_too(world):
    with postgres() as url:
        laptop = Laptop(Served(world, database=url))
        events = laptop.record(30)
        nonce = header_of(events[0], 0).nonce
        for count in (2, 30):  # Few rows and many are stored in different ways.
            again = altered(events[count - 1], laptop.chain.device, nonce=nonce)
            assert refusal(laptop.client.send, [*events[: count - 1], again]) == "replay"
        assert laptop.client.send(events).receipt.index == 29


def test_browser_signs_in_at_one_replica_and_out_at_another(world):
    with postgres() as url, httpx.Client(trust_env=False) as browser:
        first, second = Served(world, database=url), Served(world, database=url)
        cookie = browser.post(f"{first.url}/sign-in", data={"token": first.viewer()}).cookies["wardkeep-viewer"]
        assert browser.get(f"{second.url}/policy").status_code == 200
        browser.post(f"{second.url}/sign-out")
        assert browser.get(f"{first.url}/policy", headers={"Cookie": f"wardkeep-viewer={cookie}"}).status_code == 401
