import json
import sqlite3

import pytest

from tests.support.client import Proxy
from tests.support.hooks import Client, unwire, wire
from wardkeep.comply.report import as_page
from wardkeep.comply.review import review
from wardkeep.home import Home
from wardkeep.record.reader import Reader
from wardkeep.record.verify import Anchor

POLICY = """
# Nobody is there to answer.
approval: {timeout: 0s}
rules:
  - {when: {tool: place_order}, then: allow}
"""
UPDATE = "execute_sql", {"sql": "UPDATE ledger SET amount = 1 WHERE id = 2"}
OFFENCES = {
    "hipaa": (("create_note", {"text": "Insurance member ID: WQP730041928"}), "comply-health-data"),
    "gdpr": (("create_note", {"text": "Date of birth: 1971-11-02"}), "comply-personal-data"),
    "sox": (UPDATE, "comply-database-writes"),
    "pci-dss": (("create_note", {"text": "Card 5425 2334 3010 9903"}), "comply-card-data"),
    "dora": (("create_note", {"text": "IBAN GB29 NWBK 6016 1331 9268 19"}), "financial-data"),
    "mifid2": (("place_order", {"symbol": "ACME", "qty": 40, "price": 90_000}), "comply-order-value"),
    "eu-ai-act": (UPDATE, "comply-database-writes"),
}


def gaps(world, monkeypatch, name="dora"):
    monkeypatch.chdir(world.project)
    found = review(Home(world.state), name)
    return found, [finding.control.clause for finding in found.findings if finding.standing == "gap"]


@pytest.mark.parametrize("name", OFFENCES)
@pytest.mark.slow
def test_the_fixed_policy_stops_the_offending_call_at_a_real_proxy(world, monkeypatch, name):
    (tool, arguments), rule = OFFENCES[name]
    policy = world.policy(POLICY)
    proxy = Proxy(world, name="office")
    assert not proxy.call(tool, **arguments).refused
    assert gaps(world, monkeypatch, name)[1]

    report = json.loads(world.run("comply", "--framework", name, "--fix", "--yes", "--json").stdout)
    assert {control["status"] for control in report["controls"]} == {"pass", "outside"}
    assert policy.read_text().lstrip().startswith(POLICY.lstrip())

    reply = proxy.call(tool, **arguments)
    assert reply.refused
    assert rule in reply.text
    assert proxy.heard().count(tool.encode()) == 1
    assert not proxy.call("get_length", text="ordinary work").refused


@pytest.mark.slow
def test_nothing_passes_while_no_client_is_guarded(world):
    def statuses(*options, status):
        report = json.loads(world.run("comply", "--framework", "hipaa", "--json", *options, status=status).stdout)
        return {control["status"] for control in report["controls"]}

    assert statuses("--fix", "--yes", status=1) == {"gap", "outside"}
    assert "wardkeep init" in world.run("comply", "--framework", "hipaa", status=1).stdout
    Client(world).call("Read", file_path="a")
    assert statuses(status=0) == {"pass", "outside"}
    unwire(world)
    assert statuses(status=1) == {"gap", "outside"}


@pytest.mark.slow
def test_nothing_changes_without_consent_and_a_new_machine_passes_with_it(world):
    declined = world.run("comply", "--framework", "PCI DSS", "--fix", stdin="n\n", status=1)
    assert "+  - id: comply-hide-cards" in declined.stderr
    assert not world.state.exists()

    wire(world, "claude-code")
    accepted = world.run("comply", "--framework", "pci", "--fix", "--report", "pci.html", stdin="y\n")
    for text in (accepted.stdout, world.path("pci.html").read_text()):
        assert "0 gap" in text
        assert "no certification" in text
        assert "none from an agent yet" in text
    world.write("cards.txt", "5425 2334 3010 9903")
    proxy = Proxy(world)
    assert "5425" not in proxy.call("read_file", path="cards.txt").text
    proxy.call("write_file", path="orders.csv", content="7,5425 2334 3010 9903")
    assert world.path("orders.csv").read_text().startswith("7,[")
    answer = Client(world).call("Write", file_path="more.csv", content="5425 2334 3010 9903")
    assert answer.blocks or "5425" not in answer.json["hookSpecificOutput"]["updatedInput"]["content"]


@pytest.mark.slow
def test_a_record_that_was_cut_short_or_edited_is_a_gap(world, monkeypatch):
    anchors = world.home / "anchors.txt"
    world.policy(f"evidence: {{anchors: [{{path: {anchors}}}]}}")
    wire(world, "claude-code")
    for _ in range(3):
        world.submit("Read", file_path="a")
    world.run("stop")
    with Reader(Home(world.state)) as record, anchors.open("a") as file:
        print(Anchor.at(record.last()), file=file)
    found, before = gaps(world, monkeypatch)
    assert "reaches the anchor" in found.record.finding
    assert "Article 11(8)" not in before

    for tampering, cause in (
        ("DELETE FROM events WHERE seq > 2", "it is missing"),
        ("UPDATE events SET body = replace(body, 'Read', 'Glob')", "its body was changed"),
    ):
        database = sqlite3.connect(world.state / "record.db", isolation_level=None)
        database.execute(tampering)
        database.close()
        found, after = gaps(world, monkeypatch)
        assert cause in found.record.finding
        assert "Article 11(8)" in after


def test_markup_in_a_rules_name_stays_text_in_the_report(world, monkeypatch):
    world.policy("rules: [{id: '<script>alert(1)</script>', when: {trait: privileged}, then: allow}]")
    page = as_page(gaps(world, monkeypatch)[0], "now")
    assert "&lt;script&gt;" in page
    assert "<script" not in page


def test_the_report_cannot_be_aimed_at_the_policy(world):
    policy = world.policy(POLICY)
    world.path("report.html").symlink_to(policy)
    assert ".html" in world.run("comply", "--framework", "sox", "--report", "report.html", status=2).stderr
    assert policy.read_text() == POLICY
