"""The sessions that apps name: each has its own limits, taint and grants, and none needs to stay in memory."""

import gc
import time

import pytest
from msgspec.structs import replace

from wardkeep.errors import InputError
from wardkeep.gate import app_sessions
from wardkeep.model import Declaration
from wardkeep.sessions.state import Session

TOKEN = "ghp_" + "a1B2c3D4" * 5
MAIL = "rules: [{when: {effect: message.send}, then: allow}]\n"


@pytest.fixture
def call(world, gate):
    def call(customer, effect="message.send", app="shop", answer=None, **arguments):
        made = world.call("tool", arguments, door="function", conversation=customer, app=app)
        return gate.judge(replace(made, declared=Declaration(effect)), answer=answer)

    return call


def test_each_customer_has_their_own_limits(world, call):
    world.policy(MAIL)
    assert {call(f"customer {number}").verdict.decision for number in range(70)} == {"allow"}
    assert [call("ana").verdict.rule for _ in range(61)].index("runaway") == 60
    assert call("ana", app="another shop").verdict.decision == "allow"


def test_shared_limit_spans_all_customers(world, call):
    world.policy(MAIL + "limits: [{id: all, when: {effect: message.send}, max: 2, per: day, shared: true}]")
    assert [call(name).verdict.decision for name in ("ana", "bo", "cy")] == ["allow", "allow", "deny"]


def test_grant_for_one_customer_covers_no_other_and_can_be_revoked(world, gate, call):
    world.policy("approval: {timeout: 5s}")
    assert call("ana", answer="session").verdict.decision == "allow"
    world.policy("approval: {timeout: 0s}")
    assert [call(name).verdict.decision for name in ("ana", "bo")] == ["allow", "deny"]
    (grant,) = gate.gate.memory.grants.all()
    gate.gate.memory.grants.revoke(grant.id)
    assert call("ana").verdict.decision == "deny"


@pytest.mark.parametrize("restarts", [False, True])
def test_idle_session_leaves_memory_and_comes_back_with_its_limits_and_taint(world, gate, call, monkeypatch, restarts):
    monkeypatch.setattr(app_sessions, "MAX_IN_MEMORY", 3)
    gate.restart()
    world.policy(MAIL + "limits: [{id: one, when: {effect: db.write}, max: 1, per: session}]")
    gate.finish(call("ana", "db.write"), f"The token is {TOKEN}")
    for number in range(20):
        gate.finish(call(f"customer {number}", "nothing"))
    gc.collect()
    assert sum(isinstance(one, Session) and one.is_named for one in gc.get_objects()) == 3
    if restarts:
        gate.restart()
    assert [call(name, "db.write").verdict.rule for name in ("ana", "bo")] == ["one", "default"]
    assert call("ana", text=TOKEN[::-1]).verdict.decision == "deny"
    assert call("bo", text=TOKEN[::-1]).verdict.decision == "allow"


def test_session_that_is_idle_for_two_weeks_is_forgotten(world, gate, call):
    world.policy("limits: [{id: one, when: {effect: db.write}, max: 1, per: session}]")
    gate.finish(call("ana", "db.write"))
    list(gate.gate.memory.sweep(time.time() + 15 * 86400))
    gate.restart()
    assert gate.gate.store.count("app sessions") + gate.gate.store.count("app session ids") == 0
    assert call("ana", "db.write").verdict.decision == "allow"


def test_count_for_each_session_cannot_be_shared(world):
    world.policy("limits: [{when: {effect: db.write}, max: 1, per: session, shared: true}]")
    with pytest.raises(InputError, match="cannot be shared"):
        world.shell("ls")
