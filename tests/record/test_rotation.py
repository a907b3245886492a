import contextlib

import pytest

from wardkeep.errors import UnavailableError
from wardkeep.home import Home
from wardkeep.record.device import Device
from wardkeep.record.reader import Reader
from wardkeep.record.verify import BrokenChainError, verify
from wardkeep.record.writer import RecordWriter


@pytest.fixture
def home(world):
    Home(world.state).create()
    return Home(world.state)


def verified(home):
    with Reader(home) as record:
        return verify(record.events())


def test_anchor_from_before_a_rotation_still_holds_and_the_old_key_is_gone(world):
    world.submit("Read", file_path="a")
    anchor, old = world.run("anchor").stdout.strip(), (world.state / "keys/device.json").read_text()
    new = world.run("rotate").stdout.split()[-1].rstrip(".")
    assert world.run("anchor").stdout.strip().endswith(new)
    assert old.split('"')[-2] not in (world.state / "keys/device.json").read_text()
    world.run("verify", "--anchor", anchor)


@pytest.mark.parametrize("handed_over", [False, True])
def test_crash_in_the_middle_of_a_rotation_loses_nothing(home, handed_over):
    with contextlib.closing(RecordWriter(home)) as chain:
        chain.append("control", "noted", {})
        successor = Device(chain.device.id, bytes(32))
        chain.device.save(home.device, successor)
        if handed_over:
            chain.append("handover", "rotated", {}, next_key=successor.key)
    RecordWriter(home).append("control", "noted", {})
    assert (verified(home).head.key == successor.key) == handed_over


def test_retired_key_cannot_go_on_signing(home):
    chain = RecordWriter(home)
    retired = chain.device
    chain.rotate()
    retired.save(home.device)
    with pytest.raises(UnavailableError, match="not the one that the record ends with"):
        RecordWriter(home)
    chain.device = retired
    chain.append("control", "noted", {})
    with pytest.raises(BrokenChainError, match="event 3: it is signed with another key"):
        verified(home)
