import pytest

from tests.support.confined import ConfinedClient


@pytest.fixture
def claude(world):
    world.commit({"README.md": "# App\n", ".gitignore": "tools/\n"})
    return ConfinedClient(world)
