import pytest

from tests.support.projects import make_project
from tests.support.workbench import Workbench

OVERNIGHT = "approval: {timeout: 0s, unanswered: allow-if-saved}\n"


@pytest.fixture
def bench(world, gate):
    world.policy(OVERNIGHT)
    return Workbench(world, gate)


@pytest.fixture
def dirty(world):
    world.policy(OVERNIGHT)
    return make_project(world, "dirty")
