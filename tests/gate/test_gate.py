"""The way of a call, through a whole gate in this process."""

import asyncio
import sys
import threading

import pytest

from tests.support.conversation import KEY, UNATTENDED
from wardkeep.gate import assessor, checks, results
from wardkeep.model import Outcome
from wardkeep.record.log import Filter, Log


def recorded(gate):
    with Log(gate.gate.home) as record:
        return list(record.calls(Filter()))


def test_call_is_on_record_before_it_is_released(gate):
    judgement = gate.shell("ls")
    [call] = recorded(gate)
    assert (judgement.verdict.decision, call.id, call.state) == ("allow", judgement.call, "released")


def test_door_hears_of_a_release_only_once_it_is_on_record(gate):
    heard = []

    def on_release(judgement):
        heard.append((judgement.call, [call.id for call in recorded(gate)]))

    allowed = gate.run(gate.gate.judge(gate.call("Bash", command="ls"), on_release=on_release))
    refused = gate.run(gate.gate.judge(gate.call("Bash", command="wardkeep stop"), on_release=on_release))
    assert refused.verdict.refuses
    assert heard == [(allowed.call, [allowed.call])]
    assert gate.gate.open_calls.get(allowed.call).state == "released"


def test_release_stands_if_the_call_cannot_be_followed(gate, monkeypatch):
    monkeypatch.setattr(gate.gate.open_calls, "add", None)
    judgement = gate.shell("ls")
    gate.finish(judgement)
    assert (judgement.verdict.decision, recorded(gate)[0].outcome) == ("allow", "ok")


@pytest.mark.parametrize("rule", ["mine", "away-cap", "confinement", "outside-workspace"])
def test_a_rules_id_does_not_change_what_an_answer_to_it_means(world, gate, rule):
    world.policy(f"approval: {{timeout: 2s}}\nrules: [{{id: {rule}, when: {{command: 'make *'}}, then: ask}}]")
    gate.shell("make one", answer="always")
    assert gate.shell("make one").verdict.answered_by == "grant"
    gate.shell("make two", answer="deny")
    gate.gate.switches.snooze(60)
    assert gate.shell("make three").verdict.answered_by == "snooze"
    assert gate.shell("make two", answer="deny").verdict.refuses


def test_loss_is_saved_after_the_yes_and_before_the_release(world, gate):
    judgement = gate.shell(f"rm {world.outside}", answer="once")
    assert judgement.verdict.decision == "allow"
    assert recorded(gate)[0].saved


def test_yes_does_not_outlast_a_lock_that_came_while_the_question_waited(world, gate):
    def lock():
        gate.gate.switches.lock()

    assert gate.shell(f"rm {world.outside}", answer="once", meanwhile=lock).verdict.rule == "locked"


def test_yes_does_not_outlast_a_rule_that_came_while_the_question_waited(world, gate):
    def forbid():
        world.policy("rules: [{id: keep, when: {effect: file.delete}, then: deny}]")

    assert gate.shell(f"rm {world.outside}", answer="once", meanwhile=forbid).verdict.rule == "keep"


@pytest.mark.parametrize("place", range(len(checks.CHECKS)), ids=[check.__name__ for check in checks.CHECKS])
def test_any_check_that_fails_refuses(gate, monkeypatch, place):
    def broken(*_):
        raise ImportError

    monkeypatch.setattr(assessor, "CHECKS", (*checks.CHECKS[:place], broken, *checks.CHECKS[place + 1 :]))
    assert gate.shell("ls").verdict.rule == "internal-error"
    assert [call.state for call in recorded(gate)] == ["refused"]


def test_reviewer_that_cannot_be_loaded_refuses(world, gate, monkeypatch):
    world.write("~/.wardkeep/rules.wat", "(module)")
    world.policy("wasm: [{module: rules.wat}]")
    monkeypatch.setitem(sys.modules, "wasmtime", None)
    verdict = gate.shell("ls").verdict
    assert verdict.decision == "deny"
    assert '"wasm" extra' in verdict.reason


def test_lease_is_required_although_no_task_talks_to_a_ledger(world, gate):
    world.policy("evidence: {require_lease: true}")
    assert gate.shell("ls").verdict.decision == "allow"
    assert gate.shell("npm publish").verdict.rule == "no-lease"


def test_cancelled_inspection_changes_no_session_behind_the_loops_back(world, gate, monkeypatch):
    world.policy(UNATTENDED)
    entered, may_go_on, left = threading.Event(), threading.Event(), threading.Event()

    def slow_inspection(*arguments):
        entered.set()
        may_go_on.wait()
        try:
            return inspect_result(*arguments)
        finally:
            left.set()

    inspect_result = results.inspect_result
    monkeypatch.setattr(results, "inspect_result", slow_inspection)
    call = gate.call("Read", file_path="notes.md")
    outcome = Outcome(call=gate.judge(call).call, status="ok")
    session = gate.gate.memory.sessions.of(call.origin)

    async def cancel_midway():
        finishing = asyncio.create_task(gate.gate.finish(outcome, f'"{KEY}{" " * 10_000}"'.encode()))
        await asyncio.to_thread(entered.wait)
        finishing.cancel()
        await asyncio.wait([finishing])
        before = session.taint
        may_go_on.set()
        await asyncio.to_thread(left.wait)
        return before

    assert gate.run(cancel_midway()) == session.taint
    assert gate.shell("ls").verdict.decision == "allow"


def test_check_refuses_what_a_door_would_for_want_of_a_lease(world, gate):
    world.policy("evidence: {require_lease: true}")
    world.write("drafts/notes.md", "the only copy")
    assert world.shell("rm -r drafts").rule == gate.shell("rm -r drafts").verdict.rule == "no-lease"
