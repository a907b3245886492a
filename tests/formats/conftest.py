import pytest

from tests.formats.kept import V2, unpack


@pytest.fixture
def locked(world):
    """The version 1 home as it was left: snoozed, and then locked."""
    return unpack(world)


@pytest.fixture
def kept(locked):
    locked.request("unlock")
    locked.request("snooze", 0)
    return locked


@pytest.fixture
def second_locked(world):
    """The second home as it was left: away, and then locked."""
    return unpack(world, V2)


@pytest.fixture
def second(second_locked):
    second_locked.request("unlock")
    return second_locked
