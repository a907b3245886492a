import gc
import os
import shutil
import sys
import tempfile
from contextlib import closing
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from tests.support.client import Person, Proxy
from tests.support.gate import LocalGate
from tests.support.warm import warm_python_path
from tests.support.world import World

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")

_LOCATING = (
    "WARDKEEP_", "XDG_", "GIT_", "CLAUDE", "CODEX", "GEMINI", "OPENC", "PG", "DATABASE_", "DISPLAY", "WAYLAND",
    "APPDATA", "COPILOT",
)  # fmt: skip


def _move_home(monkeypatch, home):
    for name in ("HOME", "USERPROFILE") if os.name == "nt" else ("HOME",):
        monkeypatch.setenv(name, str(home))


@pytest.fixture(autouse=True)
def _never_the_real_home(monkeypatch, tmp_path_factory):
    _move_home(monkeypatch, tmp_path_factory.getbasetemp() / "no-home")
    for name in [name for name in os.environ if name.startswith(_LOCATING)]:
        monkeypatch.delenv(name)


def pytest_addoption(parser):
    parser.addoption("--cold", action="store_true", help="Start every process afresh. See tests/support/warm.")


def pytest_collection_finish():
    gc.freeze()  # The collector would otherwise walk every module and test, again and again.


@pytest.fixture(scope="session")
def _warm():
    with warm_python_path() as folder:
        yield folder


@pytest.fixture
def world(_never_the_real_home, monkeypatch, request):
    # Not pytest's tmp_path, which is too long for a Unix socket.
    root = Path(tempfile.mkdtemp(prefix="wk")).resolve()
    world = World(root)
    _move_home(monkeypatch, world.home)
    is_cold = request.config.getoption("cold") or request.node.get_closest_marker("cold")
    if sys.platform == "linux" and not is_cold:
        world.warm_path = world.env["PYTHONPATH"] = request.getfixturevalue("_warm")
        monkeypatch.setenv("PYTHONPATH", world.warm_path)
    yield world
    world.close()
    shutil.rmtree(root, ignore_errors=True)


@pytest.fixture
def proxy(world):
    return Proxy(world)


@pytest.fixture
def person(world):
    return Person(world)


@pytest.fixture
def gate(world):
    with closing(LocalGate(world)) as gate:
        yield gate
