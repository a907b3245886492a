import json

import jsonschema
import pytest

from wardkeep.documents.syntax import parse

pytestmark = pytest.mark.slow

POLICY = """
version: 1
profile: balanced
approval: {timeout: 45s}
rules:
  - id: small-refunds
    when: {server: stripe, tool: create_refund}
    require: {amount: {max: 5000}, currency: {one_of: [eur, usd]}}
    then: allow
    examples:
      allow: [{tool: mcp__stripe__create_refund, arguments: {amount: 5, currency: eur}}]
      deny: {server: stripe, tool: create_refund, arguments: {amount: 5001, currency: eur}}
limits:
  - {when: {effect: message.send}, max: 10, per: 1m}
"""


def test_check_answers_each_line_in_order_and_leaves_no_trace(world):
    lines = [
        json.dumps({"tool": "Read", "arguments": {"file_path": "a"}, "cwd": str(world.project)}),
        "not json",
        "",
        json.dumps({"tool": "write_file", "arguments": {"path": str(world.outside), "content": "\ud83d"}}),
    ]
    verdicts = world.json_lines("check", "--jsonl", stdin="\n".join(lines) + "\n")
    assert [verdict["decision"] for verdict in verdicts] == ["allow", "deny", "deny", "ask"]
    assert verdicts[0]["effects"][0]["kind"] == "file.read"
    assert not world.state.exists()


def test_check_explains_and_its_exit_status_tells(world):
    out = world.run("check", "--tool", "Read", json.dumps({"file_path": str(world.key)}), status=1).stdout
    assert "Reads secrets in ~/.ssh/id_ed25519" in out
    world.policy("profle: strict")
    assert 'policy.yaml:1: unknown key "profle"; did you mean "profile"?' in world.run("check", "ls", status=2).stderr
    world.run("check", "--jsonl", status=2)


def test_policy_check_runs_the_examples(world):
    world.policy(POLICY)
    assert "1 rule, 2 examples" in world.run("policy", "check").stdout
    world.policy(POLICY.replace("5000", "6000"))
    assert "policy.yaml:12: an example of" in world.run("policy", "check", status=1).stdout


def test_policy_check_names_an_allow_that_a_broad_ask_hides(world):
    file = world.write(
        "draft.yaml",
        "rules:\n- {id: broad, when: {server: github}, then: ask}\n"
        "- {id: narrow, when: {server: github, tool: 'get_*'}, then: allow}\n"
        "- {id: other, when: {server: gitlab}, then: allow}\n",
    )
    (finding,) = json.loads(world.run("policy", "check", file, "--json", status=1).stdout)["findings"]
    assert 'draft.yaml:3: rule "narrow" never decides, since "broad"' in finding


def test_policy_show_says_where_each_part_comes_from(world):
    world.write("~/team.yaml", "approval: {timeout: 9s}\nrules: [{id: ours, when: {tool: a}, then: deny}]")
    world.policy("extends: ~/team.yaml\nprofile: strict")
    world.write(".wardkeep.yaml", "rules: [{id: here, when: {tool: b}, then: ask}]")
    out = world.run("policy", "show").stdout
    for expected in ("policy.yaml:2", "team.yaml:1", "ours", "not trusted", "credential-store"):
        assert expected in out


def test_schema_accepts_what_the_reader_does_and_rejects_a_typo(world):
    validator = jsonschema.Draft202012Validator(json.loads(world.run("policy", "schema").stdout))
    validator.validate(parse(POLICY, "policy").data)
    with pytest.raises(jsonschema.ValidationError):
        validator.validate(parse(POLICY.replace("one_of", "oneof"), "policy").data)


@pytest.mark.parametrize(("words", "stray"), [("rm -rf build", "-rf"), ("git status", "status"), ("--jsn", "--jsn")])
def test_command_without_its_quotes_gets_the_remedy_and_no_verdict(world, words, stray):
    done = world.run("check", *words.split(), status=2)
    assert f'"{stray}"; put the whole command in quotes' in done.stderr and not done.stdout


@pytest.mark.parametrize(
    ("package", "extra", "section"),
    [
        ("opentelemetry", "otel", "feeds: {otel: {to: 'http://127.0.0.1:9'}}"),
        ("opentimestamps", "stamp", "stamps: {folder: /mnt/stamps, calendars: 'http://127.0.0.1:9'}"),
    ],
)
def test_policy_check_gives_the_line_that_installs_a_missing_extra(world, package, extra, section):
    world.policy(f"evidence:\n  {section}")
    world.run("policy", "check")
    world.env["PYTHONPATH"] = str(world.write(f"~/hidden/{package}.py", "raise ImportError").parent)
    out = world.run("policy", "check", status=1).stdout
    assert f'policy.yaml:2: this needs the "{extra}" extra; run: ' in out


def test_policy_check_says_when_it_found_no_file(world):
    world.write("~/.wardkeep/policy.yml", "profile: strict")
    assert f"There is no {world.state}/policy.yaml" in world.run("policy", "check").stderr


def test_policy_show_and_diff_count_every_file_whose_section_is_in_force(world):
    world.write("~/team.yaml", "profile: strict\nevidence: {require_lease: true}")
    own = "profile: observe\nevidence: {anchors: {path: /mnt/a.txt}}"
    world.policy(f"{own}\nextends: ~/team.yaml")
    world.write(".wardkeep.yaml", "profile: strict\nworkspace: {also: /srv}")
    (shown,) = world.json_lines("policy", "show", "--json")
    rows = [(one["name"], one["from"].rpartition("/")[2]) for one in shown["settings"] if one["from"] != "default"]
    assert rows == [
        ("profile", "policy.yaml:1"),
        ("profile", "team.yaml:1, for its denials"),
        ("profile", ".wardkeep.yaml:1, not trusted: it can only tighten"),
        ("extends", "policy.yaml:3"),
        ("evidence", "policy.yaml:2"),
        ("evidence", "team.yaml:2"),
    ]
    compared = world.run("policy", "diff", world.state / "policy.yaml", world.write("alone.yaml", own), status=1)
    assert "looser  evidence.require_lease" in compared.stdout


def test_trust_takes_only_the_file_that_was_named_and_shows_all_that_it_sets(world):
    world.commit({".wardkeep.yaml": "profile: observe", "lib/.wardkeep.yaml": "", "draft.yaml": ""})
    for slip in ("lbi", "lib/.wardkeep.yaml", "draft.yaml"):
        world.run("trust", slip, status=2)
    assert world.submit("Read", file_path=str(world.key))["decision"] == "deny"
    for name in (".wardkeep.yaml", "lib"):
        assert "profile  observe" in world.run("trust", name).stdout


@pytest.mark.parametrize(
    ("broad", "narrow", "dead"),
    [
        ("docs", "docs/a", 1),
        ("*.{a,b}", "*.{a,b}", 1),
        ("docs/", "docs", 0),
        ("docs/", "docs/../a", 0),
        ("*/a", "~/a", 0),
    ],
)
def test_policy_check_calls_a_rule_dead_only_if_its_path_lies_within_the_other(world, broad, narrow, dead):
    world.policy(f"rules: [{{when: {{path: '{broad}'}}, then: deny}}, {{when: {{path: '{narrow}'}}, then: allow}}]")
    world.run("policy", "check", status=dead)


def test_policy_check_does_not_pass_a_project_file_that_nothing_would_read(world):
    world.commit({".wardkeep.yaml": "profile: strict", "lib/.wardkeep.yaml": "profile: strict"})
    assert "profile strict" in world.run("policy", "check", ".wardkeep.yaml").stdout
    assert "only at the root" in world.run("policy", "check", "lib/.wardkeep.yaml", status=2).stderr
