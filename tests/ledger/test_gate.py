"""What a team's policy does in the gate: its requirements, its trial, and the remarks that follow from the record."""

import pytest

from wardkeep.gate.trial import Trial
from wardkeep.home import Home
from wardkeep.ledger.remarks import remarks_on
from wardkeep.ledger.team import rule_ids
from wardkeep.policy.source import Source
from wardkeep.record.reader import every_event

NEVER_WAIT = "approval: {timeout: 0s}\n"


def publish(world, text):
    world.write("~/.wardkeep/team/policy.yaml", text)


def remarks(world, team_rules=()):
    found = remarks_on(list(every_event(Home(world.state))), team_rules)
    return [(remark.decision, remark.rule, remark.trial) for remark in found]


def test_with_no_lease_only_what_can_do_harm_is_refused(world, gate):
    world.commit({".gitignore": "dist/\n", "src/app.py": "print()"})
    world.write("dist/app.js", "built")
    world.write("drafts/chapter.md", "the only copy")
    publish(world, "evidence: {require_lease: true}")
    for harmless in ("rm -rf dist", "rm -rf src", "git checkout .", "rm -rf absent"):
        assert gate.shell(harmless).verdict.decision == "allow", harmless
    for harmful in ("rm -rf drafts", "git clean -fd", "rm ~/Documents/thesis.txt", 'rm -rf "$X"', "npm publish"):
        assert gate.shell(harmful).verdict.rule == "no-lease", harmful


@pytest.mark.parametrize("personal", ["profile: observe", "confine: {required: false}", "version: 1"])
def test_required_confinement_refuses_an_unconfined_command_whatever_the_user_sets(world, gate, personal):
    publish(world, "confine: {required: true}")
    world.policy(personal)
    for tool, origin in (
        ("Bash", {"door": "hook", "client": "cursor"}),
        ("mcp__shell__run_command", {"door": "mcp-stdio"}),
    ):
        verdict = gate.judge(world.call(tool, {"command": "make test"}, **origin)).verdict
        assert (verdict.rule, verdict.refuses) == ("not-confined", True)
    for tool, arguments, origin in (
        ("Read", {"file_path": "README.md"}, {"door": "hook", "client": "cursor"}),
        ("Bash", {"command": "make test"}, {"door": "run"}),
        ("mcp__shell__run_command", {"command": "make test"}, {"door": "mcp-stdio", "confined": "full"}),
    ):
        assert gate.judge(world.call(tool, arguments, **origin)).verdict.decision == "allow"


def test_trial_changes_no_verdict_and_flags_what_it_would_stop(world, gate):
    world.policy(NEVER_WAIT)
    trial = """
        profile: balanced
        rules:
          - {id: no-payroll, when: {path: payroll.csv}, then: deny}
          - {id: "ask: deploys", when: {command: make deploy}, then: ask}
        limits: [{id: one-fetch, when: {effect: net.fetch}, max: 1, per: 1h}]
    """
    gate.gate.trial = Trial(3, Source(trial, "trial", "team").file)
    for command in ("cat payroll.csv", "make deploy", "ls", "curl https://a.example", "curl https://b.example"):
        assert gate.shell(command).verdict.decision == "allow"
    assert gate.shell("cat ~/.ssh/id_ed25519").verdict.refuses  # As it is today, so the trial adds nothing.
    assert remarks(world) == [("deny", "no-payroll", 3), ("ask", "ask: deploys", 3), ("deny", "one-fetch", 3)]


def test_only_the_teams_rules_are_named_to_the_ledger(world, gate):
    world.policy(NEVER_WAIT + "rules: [{id: project-falcon, when: {path: falcon.md}, then: deny}]")
    publish(
        world,
        "rules: [{id: no-prod, when: {path: prod.env}, then: deny}, {id: ci, when: {effect: publish}, then: ask}]",
    )
    gate.shell("cat falcon.md")
    gate.shell("cat prod.env")
    gate.shell("npm publish")
    assert remarks(world, {"no-prod", "ci"}) == [("deny", "no-prod", 0), ("ask", "ci", 0), ("deny", "ci", 0)]


def test_teams_boundaries_chains_and_modules_count_as_its_rules():
    policy = """
        data:
          boundaries: [{id: cards-stay, data: [card]}]
          chains: [{id: no-mail-after-hr, from: {server: hr}, to: {effect: message.send}}]
        wasm: [{module: rules/office.wasm}]
    """
    assert rule_ids(Source(policy, "team.yaml", "team")) == {"cards-stay", "no-mail-after-hr", "wasm-office"}
