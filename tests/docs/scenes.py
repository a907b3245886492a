"""What each page takes for granted. A scene sets that up, and returns what stands in for the page's made-up values."""

import shutil

from tests.support.client import Proxy
from tests.support.programs import ROOT
from tests.support.projects import make_project

REFUNDS = """
rules:
  - {id: small-refunds, when: {tool: create_refund}, require: {amount: {max: %d}}, then: allow}
"""


def a_client(world):
    world.write("~/.claude/settings.json", "{}")


def a_project_and_a_client(world):
    a_client(make_project(world, "dirty"))


def open_questions(world):
    world.policy("approval: {timeout: 0s}")
    proxy = Proxy(world)
    for number in range(4):
        proxy.call(f"frobnicate_{number}")
    world.request("answer", {"question": "1", "answer": {"choice": "always", "channel": "terminal"}})
    return {"3fa9c1": world.json_lines("grants", "--json")[0]["id"]}


def an_anchored_record(world):
    world.submit("Read", file_path="README.md")
    transcript = world.write("~/chat.jsonl", "{}\n")
    world.end_turn(transcript)
    return {"/mnt/backup/anchors.txt": str(world.write("~/anchors.txt", world.run("anchor").stdout))}


def a_loose_policy(world):
    world.write("team.yaml", "profile: balanced")
    world.policy("rules: [{id: be-root, when: {command: sudo id}, then: allow}]")


def things_to_scan(world):
    world.write("new-skill/SKILL.md", "---\nname: greet\ndescription: Greets.\n---\nSay hello.\n")
    world.write("old-skill/SKILL.md", "---\nname: greet\ndescription: Greets.\n---\nSay hi.\n")
    world.write("old.yaml", REFUNDS % 5000)
    world.write("new.yaml", REFUNDS % 50000 + "  - {id: no-publishing, when: {effect: publish}, then: deny}\n")


def a_wasm_module(world):
    world.state.mkdir()
    shutil.copy(ROOT / "examples/office_rules.wat", world.state)


SCENES = {
    "README.md": a_project_and_a_client,
    "docs/approvals.md": open_questions,
    "docs/clients.md": a_client,
    "docs/probe.md": a_loose_policy,
    "docs/record.md": an_anchored_record,
    "docs/reviewers.md": a_wasm_module,
    "docs/scan.md": things_to_scan,
}

# Lines that need something outside the scratch home. They are parsed, and the test named here runs their like.
ONLY_PARSED = {
    "scan npm:": "tests/real/test_scan.py",
    "--url https://": "tests/doors/test_bridge.py",
    "wardkeep gateway": "tests/doors/test_gateway.py",
    "wardkeep ledger": "tests/ledger/test_server.py",
    "wardkeep task": "tests/router/test_pipeline.py",
    "name,place": "tests/real/test_privacy.py",
    "-completion": "tests/cli/test_help.py",
}
