"""Adding to a policy changes nothing else in it."""

import pytest

from wardkeep.policy.source import Source
from wardkeep.policy_files.editing import amended

RULE = {"id": "new", "when": {"command": ["git push*:main"]}, "unless": [{"trait": ["temp"]}], "then": "ask"}


@pytest.mark.parametrize(
    "text",
    [
        "",
        "# Only a note.\n",
        "rules:\n  # - when: {effect: publish}\n",
        "rules: []  # None yet.\ndata:\n",
        "rules: {when: {effect: publish}, then: deny}",
        "---\r\n# Mine.\r\nrules:\r\n- when: {effect: publish}  # Why.\r\n  then: 'deny'\r\n",
        "rules:\n\u00a0\u00a0- {when: {effect: publish}, then: deny}\n",
        "data:\n    chains:\n        - {read: card, to: {effect: publish}}\n",
    ],
)
def test_a_policy_keeps_its_meaning_and_comments_however_it_is_written(text):
    before = Source(text, "policy.yaml", "personal")
    additions = [("rules", RULE), ("data.boundaries", {"id": "new", "data": ["card"]})]
    after = Source(amended(before, additions), "policy.yaml", "personal")
    assert after.file.rules[:-1] == before.file.rules
    assert after.file.data.chains == before.file.data.chains
    assert (after.file.rules[-1].when.command, after.file.data.boundaries[0].id) == (("git push*:main",), "new")
    assert all(line[line.index("#") :] in after.text for line in text.splitlines() if "#" in line)
    assert after.text.count("\r\n") == (after.text.count("\n") if "\r" in text else 0)


def test_a_comment_stays_with_the_section_that_it_heads():
    text = "rules:\n  - when: {effect: publish}\n    then: deny\n\n# Unattended.\napproval: {timeout: 0s}\n"
    after = amended(Source(text, "policy.yaml", "personal"), [("rules", RULE)])
    assert after.endswith("    then: ask\n\n# Unattended.\napproval: {timeout: 0s}\n")


def test_an_exception_joins_one_rule_and_not_another_that_shares_its_list():
    text = "rules:\n- {when: {tool: a}, unless: &x [{server: s}], then: ask}\n"
    text += "- {when: {tool: b}, unless: *x, then: deny}\n"
    after = amended(Source(text, "policy.yaml", "personal"), [("rules.0.unless", {"server": "t"})])
    assert [len(rule.unless) for rule in Source(after, "policy.yaml", "personal").file.rules] == [2, 1]


def test_an_entry_needs_no_id():
    after = amended(Source("# Mine.\n", "policy.yaml", "personal"), [("evidence.anchors", {"path": "/mnt/a (b"})])
    assert Source(after, "policy.yaml", "personal").file.evidence.anchors[0].path == "/mnt/a (b"


def test_a_list_of_short_mappings_keeps_its_braces():
    text = "rules:\n  - {when: {tool: a}, unless: [{effect: file.read}], then: flag}\n"
    assert text in amended(Source(text, "policy.yaml", "personal"), [], profile="strict")
