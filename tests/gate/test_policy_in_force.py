"""Policy files, edited under a running proxy."""

from tests.support.client import Proxy
from tests.support.programs import ROOT
from wardkeep.home import Home
from wardkeep.store import Store

NO_X = "rules: [{id: no-x, when: {tool: get_x}, then: deny, because: Not today., instead: Use get_y.}]"


def test_edit_applies_at_once_and_a_bad_one_keeps_the_last_good_policy(world, proxy):
    assert not proxy.call("get_x").refused
    world.policy(NO_X)
    assert "Not today. Use get_y." in proxy.call("get_x").text
    world.policy("rules: [")
    for _ in ("this daemon", "the next one"):
        assert (proxy.call("get_x").refused, proxy.call("get_y").refused) == (True, False)
        assert "last good version" in world.run("status").stdout
        world.run("stop")
    assert "policy.yaml:1" in proxy.close()


def test_with_no_good_policy_every_call_is_refused_until_it_is_mended(world):
    world.policy("profile: strikt")
    proxy = Proxy(world)
    assert 'did you mean "strict"' in proxy.call("get_x").text
    world.policy("")
    assert not proxy.call("get_x").refused


def test_observe_records_the_verdict_and_enforces_nothing(world, proxy):
    world.policy("profile: observe")
    assert proxy.call("read_file", path=str(world.key)).text == "not a real key"
    assert not proxy.call("frobnicate").refused
    assert [(call["decision"], call["enforced"]) for call in world.log()] == [("deny", False), ("ask", False)]


def test_project_file_only_tightens_until_that_exact_content_is_trusted(world, proxy):
    world.policy("approval: {timeout: 0s}")
    text = "rules: [{when: {tool: frobnicate}, then: allow}, {when: {tool: get_x}, then: deny}]"
    world.write(".wardkeep.yaml", text)
    assert (proxy.call("frobnicate").refused, proxy.call("get_x").refused) == (True, True)
    world.run("trust")
    assert not proxy.call("frobnicate").refused
    world.write(".wardkeep.yaml", text + "\n# changed")
    assert proxy.call("frobnicate").refused


def test_teams_denials_outlast_personal_rules_and_profile(world, proxy):
    world.write("~/team.yaml", NO_X)
    world.policy("extends: ../team.yaml\nprofile: observe\nrules: [{when: {tool: get_x}, then: allow}]")
    assert proxy.call("get_x").refused
    world.path("~/team.yaml").unlink()
    assert proxy.call("get_x").refused


def test_rate_limit_counts_released_calls_across_servers_and_restarts(world, proxy):
    world.policy("limits: [{id: slow, when: {tool: get_x}, max: 2, per: 1h}]")
    assert not proxy.call("get_x").refused
    assert not Proxy(world, name="other").call("get_x").refused
    world.run("stop")
    assert "Try again in 60m" in proxy.call("get_x").text
    assert not proxy.call("get_y").refused


def test_limit_that_team_and_user_both_name_counts_a_call_once(world, proxy):
    world.write("~/team.yaml", "limits: [{id: slow, when: {tool: get_x}, max: 9, per: 1h}]")
    world.policy("extends: ../team.yaml\nlimits: [{id: slow, when: {tool: get_x}, max: 2, per: 1h}]")
    assert [proxy.call("get_x").refused for _ in range(3)] == [False, False, True]


def test_large_limit_is_exact_and_stores_little(world, proxy):
    world.policy("limits: [{when: {tool: get_x}, max: 300, per: day}]")
    assert [proxy.call("get_x").refused for _ in range(301)] == [False] * 300 + [True]
    (uses,) = Store(Home(world.state).state, write=False).mapping("usage", list).values()
    assert len(uses) <= 101


def test_sum_limit_holds_for_calls_made_at_once(world, proxy):
    world.policy("""
        rules: [{when: {tool: create_refund}, then: allow}]
        limits: [{when: {effect: money.spend}, sum: amount, max: 100, per: session}]
    """)
    calls = [proxy.start("create_refund", amount=30) for _ in range(6)]
    assert sum(not proxy.reply(call).refused for call in calls) == 3
    assert [proxy.call("create_refund", amount=amount).refused for amount in (-50, "5", 10)] == [True, True, False]


def test_flag_marks_the_record_and_changes_nothing(world, proxy):
    world.policy("rules: [{id: watch, when: {client: inspector}, then: flag}]")
    proxy.request("initialize", clientInfo={"name": "inspector"})
    assert not proxy.call("get_x").refused
    assert [call["flags"] for call in world.log("--verdict", "flag")] == [["watch"]]


def test_workspace_also_widens_the_workspace(world, proxy):
    world.policy("workspace: {also: [~/Documents]}\napproval: {timeout: 0s}")
    assert not proxy.call("write_file", path=str(world.outside), content="").refused


def test_teams_limits_boundaries_and_lease_outlast_a_personal_observe(world, proxy):
    world.write(
        "~/team.yaml",
        "limits: [{when: {tool: get_x}, max: 0, per: 1h}]\nevidence: {require_lease: true}\n"
        "data: {boundaries: [{id: cards, data: card, only: {server: bank}, then: deny}]}",
    )
    world.policy("extends: ../team.yaml\nprofile: observe")
    assert "limit" in proxy.call("get_x").text
    assert "lease" in proxy.call("frobnicate").text
    assert proxy.call("create_note", text="card 4111 1111 1111 1111").refused
    assert not proxy.call("read_file", path=str(world.key)).refused


def test_table_applies_as_soon_as_it_is_added_edited_or_removed(world, proxy):
    world.policy("approval: {timeout: 0s}")
    assert proxy.call("frobnicate").refused
    for action, refused in (("read", False), ("delete", True), ("list", False)):
        table = world.write("~/.wardkeep/tables/own.yaml", f"tools: [{{actions: {{{action}: [frobnicate]}}}}]")
        assert proxy.call("frobnicate").refused == refused
    table.unlink()
    assert proxy.call("frobnicate").refused


def test_rule_that_happens_to_be_called_default_still_denies(world, proxy):
    world.policy("rules: [{id: default, when: {tool: get_x}, then: deny}]")
    assert proxy.call("get_x").refused


def test_links_in_a_policy_are_followed_as_they_stand_now(world):
    world.policy("approval: {timeout: 0s}\nworkspace: {also: [~/current]}\nwasm: [{module: ~/current/rules.wat}]")
    for name in ("one", "two"):
        world.write(f"~/{name}/rules.wat", (ROOT / "examples/office_rules.wat").read_text())
    for name, other in (("one", "two"), ("two", "one")):
        world.path("~/current").unlink(missing_ok=True)
        world.path("~/current").symlink_to(name)
        paths = (f"~/{name}/notes", f"~/{other}/notes", f"~/{name}/rules.wat")
        rules = [world.submit("Write", file_path=path, content="")["rule"] for path in paths]
        assert rules == ["default", "outside-workspace", "guard"]


def test_snooze_does_not_answer_for_a_command_that_was_not_read(world):
    world.policy("approval: {timeout: 0s}")
    world.run("snooze", "10m")
    assert world.submit("Bash", command="sudo id")["decision"] == "allow"
    assert world.submit("Bash", command="( " * 500 + "wardkeep unlock" + " )" * 500)["decision"] == "deny"
