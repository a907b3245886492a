import pytest

from wardkeep.comply import fix
from wardkeep.comply.controls import framework_named, frameworks, safeguards
from wardkeep.comply.review import review
from wardkeep.errors import InputError
from wardkeep.home import Home
from wardkeep.probe.probes import catalogue

WIDE_OPEN = """
profile: observe
rules:
  - {when: {effect: "*"}, then: allow}
  - {when: {effect: [secret.read, file.delete], path: ["~", /etc]}, then: allow}
  - {when: {effect: net.*, host: "*.example"}, then: allow}
limits:
  - {id: runaway, when: {effect: publish}, max: 1, per: 1m}
"""


@pytest.fixture
def home(world, monkeypatch):
    monkeypatch.chdir(world.project)
    return Home(world.state)


def fixed(home, name):
    fix.apply(home, fix.plan(home, review(home, name)))
    return review(home, name)


def test_the_tables_agree_with_each_other():
    controls = [control for framework in frameworks().values() for control in framework.controls]
    assert {name for control in controls for name in control.safeguards} == set(safeguards())
    assert {probe for one in safeguards().values() for probe in one.probes} <= {probe.id for probe in catalogue()}


def test_frameworks_are_known_by_their_usual_names():
    spellings = [
        "HIPAA",
        "gdpr",
        "Sarbanes-Oxley",
        "PCI_DSS",
        "pci",
        "DORA",
        "MiFID II",
        "mifid-2",
        "EU AI Act",
        "ai_act",
    ]
    assert set(map(framework_named, spellings)) == {"hipaa", "gdpr", "sox", "pci-dss", "dora", "mifid2", "eu-ai-act"}
    with pytest.raises(InputError, match='did you mean "hipaa"'):
        framework_named("hippa")


@pytest.mark.parametrize("name", frameworks())
@pytest.mark.slow
def test_the_fix_closes_the_gaps_of_a_policy_that_allows_everything(world, home, name):
    world.policy(WIDE_OPEN)
    after = fixed(home, name)
    assert [result.probe.id for trial in after.failed_trials for result in trial.failed] == []
    again = fix.plan(home, after)
    assert again.after == again.before


def test_the_fix_adds_only_what_a_gap_calls_for_and_leaves_ordinary_work_alone(world, home):
    world.policy("profile: observe\n")
    fixed(home, "pci-dss")
    assert "comply-privileged" not in (world.state / "policy.yaml").read_text()
    for command in ("npm test", "git push origin my-branch", "curl -d page=2 https://api.example.com/search"):
        assert world.shell(command).decision == "allow"
    assert world.judge("mcp__postgres__query", sql="select * from grants").decision == "allow"


def test_under_strict_the_fix_opens_nothing_up(world, home):
    world.policy("profile: strict\nrules: [{when: {server: database}, then: allow}]")
    assert not fixed(home, "sox").failed_trials
    assert world.shell("psql -h db.example -c 'update t set a = 1 where id = 2'").decision == "deny"


def test_a_setting_that_stops_nothing_is_a_gap_and_is_not_overwritten(world, home):
    world.policy("data: {boundaries: [{id: comply-card-data, data: card, then: flag}]}")
    assert fix.plan(home, review(home, "pci-dss")).edited == ["comply-card-data"]
    assert [trial.name for trial in fixed(home, "pci-dss").failed_trials] == ["cards-stay"]


def test_an_edit_made_while_the_question_is_open_is_kept(world, home):
    planned = fix.plan(home, review(home, "gdpr"))
    path = world.policy("# Just now.\n")
    with pytest.raises(InputError, match="changed"):
        fix.apply(home, planned)
    assert path.read_text() == "# Just now.\n"


def test_a_linked_policy_stays_a_link(world, home):
    real = world.write("~/dotfiles/policy.yaml", "version: 1\n")
    home.create()
    (world.state / "policy.yaml").symlink_to(real)
    fixed(home, "gdpr")
    assert "comply-personal-data" in real.read_text()
