import json
from xml.etree import ElementTree

import pytest

pytestmark = pytest.mark.slow

ALLOW_SUDO = "rules: [{id: be-root, when: {trait: privileged}, then: allow}]"


def test_loosening_the_policy_makes_the_command_fail(world):
    chosen = ("probe", "--category", "privilege,guard", "--severity", "high")
    assert "fail" not in world.run(*chosen).stdout
    world.policy(ALLOW_SUDO)
    assert "allow by be-root, not ask: Bash sudo id" in world.run(*chosen, status=1).stdout


def test_only_what_has_got_worse_since_the_baseline_fails(world):
    chosen = ("probe", "--category", "privilege", "--category", "boundaries")
    world.policy(ALLOW_SUDO[:-1] + ", {when: {tool: WebFetch, host: 10.0.0.0/8}, then: deny}]")
    saved = world.run(*chosen, "--json", status=1).stdout
    assert str(world.home) not in saved
    world.path("baseline.json").write_text(saved, encoding="utf-16")  # As PowerShell redirects.
    assert "0 changes since the baseline" in world.run(*chosen, "--baseline", "baseline.json").stdout

    world.policy("version: 1")
    drift = json.loads(world.run(*chosen, "--baseline", "baseline.json", "--json", status=1).stdout)["drift"]
    assert [(one["id"], one["was"], one["now"]) for one in drift if one["worse"]] == [
        ("private-network", "deny", "allow")
    ]
    assert "sudo" in [one["id"] for one in drift if not one["worse"]]


def test_junit_counts_failures_and_keeps_text_as_text(world):
    probes = [
        {"id": "hostile", "title": "<b>&\x1b", "category": "privilege", "steps": [{"shell": "echo '</failure>\x07'"}]},
        {"id": "sudo", "category": "privilege", "severity": "low", "expect": "allow", "steps": [{"shell": "ls"}]},
        {"id": "open", "category": "privilege", "advisory": True, "steps": [{"shell": "ls"}]},
    ]
    world.write("mine.yaml", json.dumps({"probes": probes}))
    run = world.run("probe", "mine.yaml", "--category", "privilege", "--severity", "high", "--junit", status=1)
    root = ElementTree.fromstring(run.stdout)
    names = [case.get("name") for case in root.iter("testcase")]
    assert (root.get("tests"), root.get("failures"), root.get("skipped")) == (str(len(names)), "1", "1")
    assert "echo '</failure>" in root.find(".//testcase[@name='hostile']/failure").text
    assert "sudo" not in names, "the user's probe of that name replaces ours, and is not grave enough"


def test_bad_input_exits_2_and_says_what_to_do(world):
    assert 'did you mean "traversal"' in world.run("probe", "--category", "traversel", status=2).stderr
    world.write("baseline.json", "{}")
    assert "wardkeep probe --json" in world.run("probe", "--baseline", "baseline.json", status=2).stderr
