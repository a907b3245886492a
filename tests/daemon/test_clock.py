"""A clock that is moved must not stretch a permission, nor a refusal."""

import pytest

from tests.support.client import Proxy
from tests.support.clocks import DAY, HOUR, Clock
from tests.support.ledger import Served
from tests.support.world import eventually


@pytest.fixture
def clock(world, monkeypatch):
    world.policy("approval: {timeout: 0s}")
    clock = Clock(world)
    monkeypatch.setenv("PYTHONPATH", world.env["PYTHONPATH"])  # For daemons that this process starts.
    return clock


def passes(world, tool="frobnicate", **arguments):
    return world.submit(tool, **arguments)["decision"] == "allow"


@pytest.mark.parametrize("moved", [-400 * DAY, 2 * HOUR])
def test_snooze_ends_when_the_clock_leaves_it(world, clock, moved):
    world.request("snooze", HOUR)
    assert passes(world)
    clock.move(moved)
    assert not passes(world)


def test_snooze_that_is_over_does_not_come_back_with_the_clock(world, clock):
    world.request("snooze", HOUR)
    clock.elapse(2 * HOUR)
    clock.move(-1.5 * HOUR)
    world.kill_daemon()
    assert not passes(world)


@pytest.mark.parametrize(
    ("elapsed", "moved", "expected"),
    [(HOUR, 0, True), (2 * DAY, 0, False), (2 * DAY, -1.5 * DAY, False), (0, -400 * DAY, False)],
)
@pytest.mark.slow
def test_late_once_lasts_a_day_at_most(world, clock, person, elapsed, moved, expected):
    assert not passes(world)
    person.answer("once")
    clock.elapse(elapsed)
    clock.move(moved)
    assert passes(world) == expected


def test_limit_holds_when_the_clock_goes_back_and_frees_after_one_window(world, clock):
    world.policy("limits: [{when: {tool: get_x}, max: 1, per: 1h}]")
    assert passes(world, "get_x")
    clock.move(-400 * DAY)
    assert not passes(world, "get_x")
    clock.elapse(HOUR + 1)
    assert passes(world, "get_x")


@pytest.mark.parametrize("moved", [-400 * DAY, 400 * DAY])
@pytest.mark.slow
def test_waiting_question_can_still_be_answered(world, clock, person, moved):
    world.policy("version: 1")
    call = (proxy := Proxy(world)).start("frobnicate")
    question = person.next_question()
    clock.move(moved)
    person.answer("once", question)
    assert not proxy.reply(call).refused


@pytest.mark.slow
def test_lease_that_is_over_does_not_come_back_with_the_clock(world, clock):
    served = Served(world)
    world.run("ledger", "enrol", served.url, served.token())
    world.policy("{evidence: {require_lease: true}, rules: [{when: {tool: send_email}, then: allow}]}")
    eventually(lambda: passes(world, "send_email", to="ana@example.com"))
    served.kill()
    world.kill_daemon()
    clock.elapse(DAY)
    clock.move(-DAY)
    assert world.submit("send_email", to="ana@example.com")["rule"] == "no-lease"


@pytest.mark.slow
def test_last_call_to_undo_is_the_latest_although_the_clock_went_back(world, clock):
    first, second, proxy = world.write("first", "old"), world.write("second", "old"), Proxy(world)
    for path in (first, second):
        assert not proxy.call("write_file", path=str(path), content="new").refused
        clock.move(-HOUR)
    world.kill_daemon()
    world.run("undo", "--last")
    assert (first.read_text(), second.read_text()) == ("new", "old")
