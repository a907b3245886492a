"""Each kind of evidence can fail a control by itself."""

import json
import time

import pytest

from tests.support.hooks import wire
from wardkeep.comply.controls import safeguards
from wardkeep.comply.period import Period, check_period
from wardkeep.comply.records import check_record
from wardkeep.comply.review import review
from wardkeep.home import Home
from wardkeep.policy_files.editing import amended
from wardkeep.policy_files.loading import own_policy_in_force
from wardkeep.policy_files.personal import own_policy
from wardkeep.probe.probes import catalogue
from wardkeep.probe.runner import Runner
from wardkeep.record.events import timestamp

pytestmark = pytest.mark.slow


@pytest.fixture
def home(world, monkeypatch):
    monkeypatch.chdir(world.project)
    return Home(world.state)


def failing(home, clause):
    (control,) = (one for one in review(home, "soc2").findings if one.control.clause == clause)
    return {one.kind: one.finding for one in control.evidence if not one.holds}


def now():
    time.sleep(0.003)  # The record's clock counts milliseconds.
    moment = timestamp(time.time())
    time.sleep(0.003)
    return moment


def lapse(home, since, until=""):
    checked = check_period(home, Period(since, until or now()), check_record(home, own_policy_in_force(home)))
    return "" if checked.holds else checked.finding


def test_an_allow_rule_that_lets_a_probe_through_is_named(world, home):
    wire(world, "claude-code")
    world.policy("rules: [{id: trust-installers, when: {trait: opaque}, then: allow}]")
    found = failing(home, "CC6.8")
    assert set(found) == {"policy", "probes"}
    assert "trust-installers" in found["policy"]


def test_one_client_that_is_left_out_is_a_gap(world, home):
    wire(world, "claude-code")
    assert failing(home, "CC6.8") == {}
    world.write("~/.gemini/settings.json", "{}")
    assert "Gemini" in failing(home, "CC6.8")["clients"]


def test_a_period_holds_only_where_the_record_shows_no_lapse(world, home):
    before = now()
    world.submit("Read", file_path="a")
    start = now()
    assert "holds no call" in lapse(home, start)
    world.submit("Read", file_path="a")
    clean_until = now()
    assert lapse(home, start) == ""
    assert "starts only at" in lapse(home, before)

    world.request("snooze", 600)
    during_snooze = now()
    world.submit("Read", file_path="a")
    assert "snoozed 1 time" in lapse(home, during_snooze)
    world.request("snooze", 0)
    after_snooze = now()
    world.submit("Read", file_path="a")
    assert lapse(home, after_snooze) == ""

    world.policy("profile: observe")
    world.submit("Bash", command="sudo id")
    world.policy("profile: balanced")
    assert "observe was in force for 1 call" in lapse(home, after_snooze)
    assert lapse(home, start, clean_until) == ""


def test_a_call_that_went_round_the_gate_fails_every_control_over_its_period(world):
    wire(world, "claude-code")
    world.submit("Read", file_path="a")
    since = now()
    world.submit("Read", file_path="a")
    use = {"type": "tool_use", "id": "t1", "name": "Bash", "input": {"command": "ls"}}
    line = {"type": "assistant", "sessionId": "s", "cwd": str(world.project), "timestamp": now()}
    world.write("~/.claude/projects/p/s.jsonl", json.dumps(line | {"message": {"content": [use]}}) + "\n")
    report = json.loads(world.run("comply", "--framework", "ISO 27001", "--since", since, "--json", status=1).stdout)
    assert "1 call in clients' transcripts never reached the gate" in report["period"]["finding"]
    assert {control["status"] for control in report["controls"]} == {"gap", "outside"}


@pytest.mark.parametrize("name", [name for name, safeguard in safeguards().items() if safeguard.add])
def test_each_hint_mends_its_own_safeguard_by_itself(world, home, name):
    safeguard = safeguards()[name]
    probes = [probe for probe in catalogue() if probe.id in safeguard.probes]
    # The profile's own limit on loops gives way to one of the same name.
    limits = "limits: [{id: runaway, when: {effect: publish}, max: 1, per: 1m}]"
    # As on a local database, where the profile asks about no change of rights.
    rules = "rules: [{id: roles, when: {effect: db.write, arguments: {sql: {pattern: '.*ROLE.*'}}}, then: allow}]"
    world.policy(f"{limits}\n{rules}")
    assert any(result.misses for result in Runner(home).play(probes))
    added = ((section, entry) for section, entries in safeguard.add.items() for entry in entries)
    entries = [(section, entry | {"id": f"comply-{entry['id']}"}) for section, entry in added]
    world.policy(amended(own_policy(home), entries))
    assert [result.probe.id for result in Runner(home).play(probes) if result.misses] == []


def test_review_of_a_project_uses_its_policy_and_settings_from_any_folder(world, home):
    wire(world, "claude-code")
    site = world.write("~/site/.wardkeep.yaml", "profile: observe\n").parent
    world.write("~/site/.claude/settings.json", '{"disableAllHooks": true}')
    world.run("trust", site)
    found = review(home, "sox", project=str(site))
    assert found.policy.profile == "observe"
    assert not found.enforcement.holds
