import hashlib
import shutil
from types import SimpleNamespace

import httpx
import pytest

from tests.support.website import website
from tests.support.world import SHARED, eventually
from wardkeep.errors import InputError
from wardkeep.evidence import stamps
from wardkeep.evidence.blocks import Block
from wardkeep.home import Home
from wardkeep.record.verify import Anchor

pytestmark = pytest.mark.slow

# Bitcoin's block 358391.
HASH = "000000000000000003e892881a8cdcdc117c06d444057c98b6f04a9ee75a2319"
HEADER = (
    "02000000b96394585a281b7e5f438fd1c9ed492645a1fd61cb3802040000000000000000007ee445d23ad061"
    "af4a36b809501fab1ac4f2d7e7a739817dd0cbb7ec661b8a1e376755f58616186272def6"
)
PENDING, BITCOIN, SHA256 = bytes.fromhex("0083dfe30d2ef90c8e"), bytes.fromhex("000588960d73d71901"), b"\x08"


@pytest.fixture
def vectors(world):
    if not (SHARED / "vectors/ots").exists():
        pytest.skip("the published proofs are not here")
    return shutil.copytree(SHARED / "vectors/ots", world.path("ots"))


@pytest.fixture
def calendar():
    state = SimpleNamespace(mined=False, digests=[])

    def answer(path, _, body):
        if path == "/digest":
            state.digests.append(body)
            url = bytes([len(state.url)]) + state.url.encode()
            return 200, PENDING + bytes([len(url)]) + url
        known = bytes.fromhex(path.removeprefix("/timestamp/")) in state.digests
        return (200, SHA256 + BITCOIN + b"\x01\x07") if known and state.mined else (404, b"Pending")

    with website(answer) as state.url:
        yield state


def test_complete_proof_is_confirmed_by_its_blocks_header_from_either_source(world, vectors):
    proof = vectors / "hello-world.txt.ots"
    assert "existed by 2015-05-28T15:41:18" in world.run("stamp", "verify", proof, "--header", HEADER).stdout
    pages = {"/api/block-height/358391": HASH, f"/api/block/{HASH}/header": HEADER}
    with website(lambda path, *_: (200, pages[path].encode())) as url:
        (found,) = world.json_lines("stamp", "verify", proof, "--explorer", f"{url}/api", "--json")
    assert (found["state"], found["block"]) == ("confirmed", HASH)
    assert stamps.verify(str(proof), None).state == "unchecked"
    (vectors / "hello-world.txt").chmod(0o600)
    (vectors / "hello-world.txt").write_text("Goodbye")
    assert stamps.verify(str(proof), lambda _: Block.given(HEADER)).state == "invalid"


@pytest.mark.parametrize(
    ("name", "state"), [("incomplete", "pending"), ("two-calendars", "pending"), ("bad-stamp", "invalid")]
)
def test_other_proofs_are_never_confirmed(vectors, name, state):
    assert stamps.verify(f"{vectors}/{name}.txt.ots", lambda _: Block.given(HEADER)).state == state


def test_upgrade_asks_no_calendar_that_the_user_did_not_choose(world, calendar):
    world.submit("Read", file_path="a")
    proof = world.run("stamp", "create", "--calendar", calendar.url).stdout.strip()
    with pytest.raises(InputError, match="name it with --calendar"):
        stamps.upgrade(Home(world.state), str(world.path(proof)), [f"{calendar.url}/other"])
    assert "Pending" in world.run("stamp", "verify", proof, "--header", HEADER, status=1).stdout
    world.run("stamp", "upgrade", proof, "--calendar", calendar.url, status=1)
    calendar.mined = True
    world.run("stamp", "upgrade", proof, "--calendar", calendar.url)
    made_up = bytes(36) + hashlib.sha256(calendar.digests[0]).digest() + bytes(4) + b"\xff\xff\xff\x21" + bytes(4)
    assert "no proof of work" in stamps.verify(str(world.path(proof)), lambda _: Block(made_up)).detail


def test_daemon_stamps_on_its_schedule_and_upgrades(world, calendar):
    calendar.mined = True
    world.policy(f"evidence: {{stamps: {{folder: {world.project}, calendars: '{calendar.url}'}}}}")
    world.submit("Read", file_path="a")
    proof = eventually(lambda: next(world.project.glob("*.ots"), None))
    eventually(lambda: world.request("status")["anchors"][0]["age"] is not None)
    world.run("stop")
    world.submit("Read", file_path="b")
    eventually(lambda: stamps.verify(str(proof), None).height == 7)
    assert len(calendar.digests) == 1
    world.run("verify", "--anchor", proof.with_suffix(""))


def test_proofs_whose_calendar_is_down_hold_up_no_other(world, calendar):
    def anchor(seq):
        return Anchor(seq, "a" * 64, "b" * 64)

    def down(path, *_):
        url = bytes([len(broken)]) + broken.encode()
        return (200, PENDING + bytes([len(url)]) + url) if path == "/digest" else (500, b"")

    with website(down) as broken:
        proofs = [
            stamps.create(Home(world.state), world.project, anchor(seq), [broken if seq % 2 else calendar.url])
            for seq in range(12)
        ]
        calendar.mined = True
        stamps.upgrade_all(Home(world.state), world.project, [broken, calendar.url])
    assert [stamps.verify(proof, None).state for proof in proofs] == ["unchecked", "pending"] * 6


def test_proof_made_through_a_pool_is_upgraded_at_the_calendar_that_the_pool_named(world, calendar):
    def pass_on(_path, _headers, body):
        return 200, httpx.post(f"{calendar.url}/digest", content=body).content

    world.submit("Read", file_path="a")
    with website(pass_on) as pool:
        proof = world.run("stamp", "create", "--calendar", pool).stdout.strip()
    calendar.mined = True
    world.run("stamp", "upgrade", proof, "--calendar", pool)
    assert stamps.verify(str(world.path(proof)), None).height == 7
