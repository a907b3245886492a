"""What a device finds out about its clients for each report."""

import json

import pytest

from wardkeep.confine.tiers import Offer
from wardkeep.daemon.client_state import ClientWatch
from wardkeep.documents import jsontext
from wardkeep.home import Home
from wardkeep.ledger.enrolment import Enrolment


@pytest.fixture
def look(world):
    world.write("~/.claude/settings.json", "{}")
    world.run("init", "--yes", "--no-confine")
    home = Home(world.state)
    Enrolment(url="", ledger="", device="", seed="", user_home=str(world.home), variables={}).save(home)
    watch = ClientWatch(home)
    return lambda: watch.state(Offer(tier=""), frozenset())


def test_settings_are_parsed_again_only_after_a_change_and_no_change_is_missed(world, look, monkeypatch):
    healthy = look()
    assert (healthy.guarded, healthy.unguarded) == (("claude-code",), ())
    with monkeypatch.context() as patch:
        patch.setattr(jsontext, "parse", lambda *_: pytest.fail("it parsed a file that had not changed"))
        assert look() == healthy

    wired = world.path("~/.claude/settings.json").read_text()
    world.write("~/.claude/settings.json", json.dumps({**json.loads(wired), "disableAllHooks": True}))
    assert look().guarded == ()
    world.write("~/.claude/settings.json", wired)
    assert look() == healthy

    world.write("~/.claude.json", "{broken")
    assert look().unguarded == ("claude-code",)
    world.path("~/.claude.json").unlink()
    assert look() == healthy

    world.write("~/.cursor/mcp.json", "{}")
    assert look().unguarded == ("cursor",)
    (world.state / "launcher/wardkeep").chmod(0o600)
    assert look().guarded == ()
