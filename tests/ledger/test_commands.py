import os
import pty
import termios

import pytest

from tests.support.ledger import Served
from tests.support.world import eventually

pytestmark = pytest.mark.slow


@pytest.fixture
def served(world):
    return Served(world)


def test_token_can_come_on_stdin(world, served):
    assert "not a token" in world.run("ledger", "enrol", served.url, status=2).stderr
    token = served.run("invite", "laptop").stdout
    assert served.key in world.run("ledger", "enrol", served.url, stdin=f"\ufeff{token}").stdout


def test_token_is_asked_for_on_a_terminal_and_not_shown(world, served):
    ours, theirs = pty.openpty()
    process = world.start("ledger", "enrol", served.url, stdin=theirs, start_new_session=True)
    eventually(lambda: not termios.tcgetattr(theirs)[3] & termios.ECHO)
    os.write(ours, f"{served.token()}\n".encode())
    out, _ = process.communicate()
    os.close(ours)
    os.close(theirs)
    assert served.key in out.decode()


@pytest.mark.parametrize("command", ["incidents", "invite laptop", "publish team.yaml"])
def test_command_that_is_given_the_wrong_database_fails_and_creates_none(world, served, command):
    world.write("team.yaml", "profile: strict")
    for database in ("typo.db", world.write("empty.db")):
        done = world.run("ledger", *command.split(), "--key", served.key_file, "--database", database, status=2)
        assert "no ledger is there" in done.stderr
    assert not world.path("typo.db").exists()


def test_token_is_not_given_a_shorter_life_than_was_asked_for(served):
    assert "up to 365d" in served.run("invite", "laptop", "--valid", "900d", status=2).stderr


def test_wasm_module_that_does_not_load_is_not_published(world, served):
    world.write("rules.wasm", "not a module")
    done = served.run("publish", world.write("team.yaml", "wasm: {module: rules.wasm}"), status=2)
    assert "not a WebAssembly module" in done.stderr
    assert served.rows("SELECT serial FROM policies") == []
