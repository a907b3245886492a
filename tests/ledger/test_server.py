import shutil
import tempfile
import time
from pathlib import Path

import httpx
import msgspec
import pytest

from tests.support.ledger import Laptop, Served
from tests.support.world import World
from wardkeep.errors import InputError
from wardkeep.ledger import client as client_module
from wardkeep.ledger.client import Client
from wardkeep.ledger.keys import LedgerKey, ProofError
from wardkeep.ledger.messages import MAX_REQUEST_BYTES, Entry, LedgerRefusedError, Token
from wardkeep.ledger.statements import Receipt
from wardkeep.record.device import Device
from wardkeep.record.events import SIGNING_PREFIX, canonical, digest, timestamp
from wardkeep.record.reader import Reader
from wardkeep.record.verify import header_of

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def served():
    root = Path(tempfile.mkdtemp(prefix="wk"))
    world = World(root)
    yield Served(world, "--rate", 20, "--name", "ledger.example.com/team")
    world.close()
    shutil.rmtree(root)


@pytest.fixture
def laptop(served):
    return Laptop(served)


def refusal(action, *arguments):
    with pytest.raises(LedgerRefusedError) as caught:
        action(*arguments)
    return caught.value.code


def incidents(served, laptop):
    return [
        kind for device, kind in served.rows("SELECT device, kind FROM incidents") if device == laptop.chain.device.id
    ]


def altered(event, signer, **fields):
    header = canonical(msgspec.structs.replace(header_of(event, 0), key=signer.key, **fields))
    return event._replace(header=header, signature=signer.sign(SIGNING_PREFIX + header))


def post(served, laptop, path, body, authorization=None):
    headers = {"Authorization": authorization or laptop.client.authorization(path, body)}
    return httpx.post(served.url + path, content=body, headers=headers)


def test_retry_gets_the_same_receipt_and_adds_nothing(served, laptop):
    events = laptop.record(5)
    first = laptop.client.send(events[:3])
    assert laptop.client.send(events[:3]).receipt == first.receipt
    last = laptop.client.send(events[1:])
    assert last.receipt.index == first.receipt.index + 2
    assert laptop.client.follow(first.inclusion.checkpoint, last.inclusion.checkpoint)
    assert not incidents(served, laptop)


def test_chain_continues_across_a_rotation_but_not_across_a_bare_change_of_key(served, laptop):
    events = laptop.record(1)
    laptop.client.send(events)
    laptop.chain.rotate()
    assert refusal(laptop.client.send, laptop.record(1)) == "gap"
    with Reader(laptop.home) as record:
        for event in record.events(after=1):
            laptop.client.send([event])
    assert refusal(laptop.client.send, [altered(laptop.record(1)[0], Device("", bytes(32)))]) == "fork"


def test_fork_is_refused_and_reported_and_ends_the_leases(served, laptop):
    events = laptop.record(3)
    laptop.client.send(events[:2])
    laptop.client.lease()
    assert refusal(laptop.client.send, [altered(events[1], laptop.chain.device, status="other")]) == "fork"
    assert refusal(laptop.client.send, [altered(events[2], laptop.chain.device, prev=digest(b"other"))]) == "fork"
    assert refusal(laptop.client.lease) == "revoked"
    assert f"{laptop.chain.device.id}  fork" in served.run("incidents", status=1).stdout


def test_repeated_nonce_or_request_is_a_replay(served, laptop):
    first, second = laptop.record(2)
    laptop.client.send([first])
    again = altered(second, laptop.chain.device, nonce=header_of(first, 0).nonce)
    assert refusal(laptop.client.send, [again]) == "replay"
    authorization = laptop.client.authorization("/v1/lease", b"")
    assert [post(served, laptop, "/v1/lease", b"", authorization).status_code for _ in range(2)] == [200, 409]
    assert incidents(served, laptop) == ["replay", "replay"]


@pytest.mark.parametrize(
    "fields", [{"device": "0" * 16}, {"nonce": "'; --"}, {"time": "now"}, {"seq": 0}, {"seq": 10**30}, {"kind": "\0"}]
)
def test_malformed_header_is_refused(laptop, fields):
    assert refusal(laptop.client.send, [altered(laptop.record(1)[0], laptop.chain.device, **fields)]) == "broken"


def test_wrong_signature_is_refused(laptop):
    assert refusal(laptop.client.send, [laptop.record(1)[0]._replace(signature=bytes(64))]) == "broken"


def test_token_works_once_in_time_and_only_at_its_ledger(served, laptop):
    other = Device("1" * 16, bytes(32))
    assert Client.enrol(served.url, laptop.token, laptop.chain.device) == laptop.enrolment
    assert refusal(Client.enrol, served.url, laptop.token, other) == "token"
    assert refusal(Client.enrol, served.url, Token.parse(served.token(seconds=-1)), other) == "token"
    assert refusal(Client.enrol, served.url, Token.parse(served.token()), laptop.chain.device) == "token"
    with pytest.raises(InputError, match="not the ledger that issued"):
        Client.enrol(served.url, Token("0" * 32, "0" * 32), other)


def test_revoked_device_is_refused_until_it_is_invited_back(served, laptop):
    served.run("revoke", laptop.chain.device.id)
    assert refusal(Client.enrol, served.url, laptop.token, laptop.chain.device) == "token"
    assert refusal(laptop.client.lease) == refusal(laptop.client.send, laptop.record(1)) == "revoked"
    token = served.run("invite", "back", "--device", laptop.chain.device.id).stdout
    assert Client(Client.enrol(served.url, Token.parse(token), laptop.chain.device)).lease()
    assert refusal(laptop.client.lease) == "unknown"


def test_request_is_bound_to_its_path_body_and_time(served, laptop, monkeypatch):
    sign = laptop.client.authorization
    assert post(served, laptop, "/v1/lease", b"", sign("/v1/policy", b"")).status_code == 401
    assert post(served, laptop, "/v1/lease", b"1", sign("/v1/lease", b"")).status_code == 401
    assert post(served, laptop, "/v1/lease", b"", "Bearer x").status_code == 401
    monkeypatch.setattr(client_module, "timestamp", lambda _: timestamp(time.time() - 3600))
    assert refusal(laptop.client.lease) == "clock"


def test_bodies_and_rates_are_limited(served, laptop):
    assert post(served, laptop, "/v1/events", bytes(MAX_REQUEST_BYTES + 1)).status_code == 413
    for body in (b'{"events": []}', b"[" * 100_000, b'{"events": [{"header": "\xff"}]}'):
        assert post(served, laptop, "/v1/events", body).status_code == 400
    assert refusal(lambda: [laptop.client.lease() for _ in range(100)]) == "rate"


@pytest.mark.parametrize(
    ("path", "body"),
    [
        ("/v1/events", b'{"events": [{"header": "\xff", "signature": ""}]}'),
        ("/v1/events", b'{"\xc3\x28": 1}'),
        ("/v1/enrol", b'{"secret": "\xff", "key": ""}'),
        ("/v1/lease", b'{"version": "1", "novel": "\xff"}'),
        ("/v1/lease", b'{"version": "1", "novel": ' + b"[" * 8000),
        ("/v1/lease", b'{"version": "1", "guarded": ["/home/ana/secret-project"]}'),
    ],
    ids=range(6),
)
def test_body_that_is_not_utf_8_or_not_a_message_gets_a_400(served, laptop, path, body):
    assert post(served, laptop, path, body).status_code == 400


def test_anyone_can_fetch_checkpoints_and_proofs(served, laptop):
    receipt = laptop.client.send(laptop.record(3)).receipt
    laptop.client.send(laptop.record(4))
    key, note = LedgerKey.parse(served.run("key").stdout.strip()), httpx.get(f"{served.url}/v1/checkpoint").text
    assert note.startswith(f"ledger.example.com/team\n{receipt.index + 5}\n")
    assert key.open(note + "— witness.example.com AAAA\n").size == receipt.index + 5
    entry = msgspec.json.decode(httpx.get(f"{served.url}/v1/inclusion/{receipt.index}").content, type=Entry)
    entry.inclusion.check(receipt, key)
    with pytest.raises(ProofError):
        entry.inclusion.check(Receipt(**msgspec.structs.asdict(receipt) | {"time": timestamp(0)}), key)
    for path, status in (("inclusion/-1", 400), (f"inclusion/{10**30}", 409), ("consistency?old=2&new=1", 409)):
        assert httpx.get(f"{served.url}/v1/{path}").status_code == status


def test_replica_with_another_key_does_not_start(served):
    started = served.world.run("ledger", "serve", "--port", 0, "--database", served.database, status=2)
    assert f"belongs to the ledger {served.key}" in started.stderr
