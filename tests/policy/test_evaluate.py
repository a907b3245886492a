import itertools
import shutil

import pytest

from tests.support.programs import ROOT


def rules(world, *lines, profile="balanced"):
    world.policy(f"profile: {profile}\nrules:\n" + "".join(f"  - {line}\n" for line in lines))


def test_strictest_rule_wins_in_any_order(world):
    lines = [f"{{id: {then}, when: {{tool: get_x}}, then: {then}}}" for then in ("allow", "ask", "deny")]
    for order in itertools.permutations(lines):
        rules(world, *order)
        assert world.judge("get_x").rule == "deny"


def test_call_gets_its_strictest_effect(world):
    rules(world, "{when: {effect: file.read}, then: allow}")
    assert world.judge("read_multiple_files", paths=["a", str(world.key)]).decision == "deny"


@pytest.mark.parametrize(
    ("when", "decision"),
    [
        ("{tool: Read}", "deny"),
        ("{effect: secret.read}", "deny"),
        ("{path: ~/.ssh}", "deny"),
        ("{effect: secret.read, path: '**'}", "deny"),
        ("{effect: secret.read, path: ~/.ssh/id_ed25519}", "allow"),
    ],
)
def test_only_a_rule_naming_effect_and_target_lifts_a_profiles_deny(world, when, decision):
    rules(world, f"{{when: {when}, then: allow}}")
    assert world.judge("Read", file_path=str(world.key)).decision == decision


@pytest.mark.parametrize("profile", ["balanced", "strict"])
@pytest.mark.parametrize("path", ["~/.wardkeep/policy.yaml", "~/app/.wardkeep.yaml"])
def test_no_rule_lets_a_call_change_the_guard(world, profile, path):
    rules(world, f"{{when: {{effect: file.write, path: {path}}}, then: allow}}", profile=profile)
    assert world.judge("Write", file_path=path, content="").rule == "guard"


def test_strict_refuses_what_no_rule_allows(world):
    rules(world, "{when: {effect: file.*, trait: workspace}, then: allow}", profile="strict")
    assert world.judge("Read", file_path="a").decision == "allow"
    assert world.judge("Read", file_path=str(world.outside)).rule == "strict"
    assert world.judge("TodoWrite").rule == "strict"


def test_unless_excepts(world):
    rules(world, "{when: {server: github}, unless: {tool: [get_*, list_*]}, then: deny}")
    assert [world.judge(f"mcp__github__{tool}").decision for tool in ("get_me", "create_issue")] == ["allow", "deny"]


def test_tool_may_be_named_as_the_client_shows_it(world):
    rules(world, "{when: {tool: mcp__github__get_*}, then: deny}")
    assert world.judge("mcp__github__get_me").decision == "deny"


@pytest.mark.parametrize(
    ("glob", "inside", "outside"),
    [
        ("'*.pdf'", "~/Documents/a/b.pdf", "b.pdfx"),
        ("docs/", "docs/a/b", "~/docs/a"),
        ("docs/*.md", "docs/a.md", "docs/a/b.md"),
        ("~/Documents/**", "../Documents/x", "~/Documents2/x"),
        ("'src/**/*.{js,ts}'", "src/a.ts", "src/a.py"),
    ],
)
def test_path_globs(world, glob, inside, outside):
    rules(world, f"{{when: {{path: {glob}}}, then: deny}}")
    assert [world.judge("Read", file_path=path).decision for path in (inside, outside)] == ["deny", "allow"]


def test_link_neither_hides_a_denied_path_nor_stretches_an_allowed_one(world):
    world.path("out").symlink_to(world.outside.parent)
    rules(world, "{when: {effect: file.read, path: ~/Documents}, then: deny}", "{when: {path: out/**}, then: allow}")
    assert world.judge("Read", file_path="out/thesis.txt").decision == "deny"
    assert world.judge("Write", file_path="out/new.txt", content="").decision == "ask"


def test_deleting_a_folder_meets_the_rules_about_what_is_in_it(world):
    world.commit({"data/keep/a": ""})
    rules(world, "{when: {effect: file.delete, path: data/keep/**}, then: deny}")
    assert world.judge("delete_directory", path="data").decision == "deny"


@pytest.mark.parametrize(("then", "decision"), [("deny", "deny"), ("allow", "ask")])
def test_unresolved_host_matches_rules_that_tighten_and_no_allow(world, then, decision):
    rules(world, f"{{when: {{host: '*.prod.example.com'}}, then: {then}}}")
    assert world.judge("mcp__postgres__drop_table", name="t").decision == decision
    assert world.judge("mcp__postgres__drop_table", name="t", host="db.prod.example.com").decision == then


def test_argument_values_select_and_a_mistyped_one_does_not_slip_past(world):
    rules(world, "{when: {arguments: {env: prod*, size: {min: 100}}}, then: deny}")
    calls = [("production", 100), ("production", "100"), ("PROD", 100), ("production", 99), ("dev", 100)]
    decisions = [world.judge("get_x", env=env, size=size).decision for env, size in calls]
    assert decisions == ["deny", "deny", "deny", "allow", "allow"]


def test_require_denies_and_says_which_argument(world):
    rules(world, "{when: {tool: get_x}, require: {path: {under: docs}}, then: allow}")
    assert world.judge("get_x", path="docs/a").decision == "allow"
    assert "The argument path must lie under docs" in world.judge("get_x", path="docs/../a").reason


def test_rule_that_only_perhaps_matches_lifts_no_deny(world):
    rules(world, "{when: {effect: file.delete, path: /etc/app}, then: ask}")
    assert world.shell("rm -rf /etc").decision == "deny"


def test_rule_that_happens_to_be_called_default_still_asks(world):
    rules(world, "{id: default, when: {tool: get_x}, then: ask}")
    assert world.judge("get_x").decision == "ask"


def test_require_holds_where_its_allow_rule_only_perhaps_matches(world):
    rules(world, "{when: {tool: get_x, arguments: {mode: live}}, require: {n: {max: 5}}, then: allow}")
    calls = [("live", 9), ("LIVE", 9), (["live"], 9), ("LIVE", 1), ("test", 9)]
    decisions = [world.judge("get_x", mode=mode, n=n).decision for mode, n in calls]
    assert decisions == ["deny", "deny", "deny", "allow", "allow"]


def test_argument_with_a_dot_in_its_name_does_not_stand_in_for_a_nested_one(world):
    rules(world, "{when: {tool: get_x}, require: {order.amount: {max: 5}}, then: allow}")
    assert world.judge("get_x", **{"order.amount": 1}).decision == "allow"
    assert world.judge("get_x", **{"order.amount": 1, "order": {"amount": 999}}).decision == "deny"


def test_url_with_one_slash_does_not_pass_for_a_host_called_https(world):
    rules(world, "{when: {tool: get_x}, require: {url: {not_domain: evil.example}}, then: allow}")
    assert world.judge("get_x", url="https:/evil.example/a").decision == "deny"


def test_teams_redactions_outlast_a_personal_observe(world, proxy):
    world.write("~/team.yaml", "rules: {when: {}, then: redact, redact: {kinds: email}}")
    world.policy("extends: ~/team.yaml\nprofile: observe\nrules: {when: {}, then: redact, redact: {kinds: ip_address}}")
    file = world.write("a.txt", "ana@example.com at 203.0.113.9")
    assert (shown := proxy.call("read_file", path=str(file)).text) == "[EMAIL_1] at 203.0.113.9"
    assert proxy.call("write_file", path=str(file), content=shown).refused
    assert file.read_text().startswith("ana@example.com")


def test_teams_wasm_rules_outlast_a_personal_observe(world):
    shutil.copy(ROOT / "examples" / "office_rules.wat", world.home)
    world.path("~/current.wat").symlink_to("office_rules.wat")
    world.write("~/team.yaml", "wasm: {module: current.wat}")
    world.policy("extends: ~/team.yaml\nprofile: observe")
    assert world.submit("mcp__x__get_length", text="fine")["decision"] == "allow"
    assert world.submit("mcp__x__get_length", text="CANARY-7F3A")["decision"] == "deny"
    assert world.submit("mcp__x__get_length", text="fine")["decision"] == "deny"
