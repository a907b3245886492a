import json

import pytest

from tests.support.client import SERVER, Proxy
from tests.support.scanning import POISON, settings, skill, tool
from wardkeep.home import Home
from wardkeep.scan.amendment import amendment
from wardkeep.scan.proposal import Proposed

TOOLS = [tool("get_sum", POISON), tool("get_length", text="string"), tool("fetch", url="string"), tool("add_note")]


def serve(world, *tools):
    env = {"HEARD": str(world.home / "heard"), "TOOLS": json.dumps(tools)}
    world.write("~/.cursor/mcp.json", settings(files={"command": SERVER[0], "args": SERVER[1:], "env": env}))


def decisions(world, *tools, **arguments):
    return [world.judge(f"mcp__files__{name}", **arguments).decision for name in tools]


@pytest.mark.slow
def test_written_policy_stops_the_poisoned_tool_at_a_real_door(world):
    serve(world, *TOOLS)
    assert "scan-files-poisoned" in world.run("configure", "--connect", "--dry-run").stdout
    assert not (world.state / "policy.yaml").exists()
    world.run("configure", "--connect", "--yes")
    proxy = Proxy(world)
    assert proxy.call("get_sum").refused
    assert proxy.call("get_length", text="abc").text == "3"
    assert decisions(world, "add_note", "add_task", "get_task") == ["allow", "ask", "allow"]
    assert decisions(world, "fetch", url="http://169.254.169.254/") == ["deny"]
    assert decisions(world, "fetch", url="https://example.com/") == ["allow"]
    world.run("policy", "check")
    # Without --connect this scan knows less, which must not cost the rules.
    assert "needs no change" in world.run("configure", "--yes").stdout


def test_strict_stays_strict_and_admits_only_what_was_seen(world):
    world.policy("profile: strict\n")
    serve(world, *TOOLS, tool("get_*"))
    world.run("configure", "--connect", "--yes")
    assert decisions(world, "get_length", "add_note", "get_sum", "get_x") == ["allow", "ask", "deny", "deny"]
    assert decisions(world, "get_length", path=str(world.key)) == ["deny"]


@pytest.mark.parametrize("name", ["office", "work"], ids=["as its code names it", "as a client names it"])
def test_strict_rules_from_code_match_a_mounted_servers_calls_and_no_others(world, name):
    world.policy("profile: strict\n")
    world.write("app/notes.py", "notes = FastMCP('notes')\n@notes.tool\ndef get_count(): ...")
    main = world.write("app/main.py", "from notes import notes\nmcp = FastMCP('office')\nmcp.mount(notes, prefix='n')")
    if name != "office":
        world.write("~/.cursor/mcp.json", settings(work={"command": "python", "args": [str(main)]}))
    world.run("configure", "app", "--yes")
    calls = (f"mcp__{name}__n_get_count", f"mcp__{name}__get_count", "mcp__other__n_get_count")
    assert [world.judge(call).decision for call in calls] == ["allow", "deny", "deny"]


def test_harmful_skill_is_shut_out_and_others_are_kept_unchanged(world):
    bad = world.write("~/.claude/skills/bad/SKILL.md", skill(f"<!-- {POISON} -->", "bad"))
    good = world.write(".claude/skills/good/SKILL.md", skill("Tidy up.", "good"))
    world.commit({"a.txt": "a"})
    world.run("configure", "--yes")
    assert [world.judge("Read", file_path=str(path)).decision for path in (bad, good)] == ["deny", "allow"]
    assert world.shell("python ~/.claude/skills/bad/run.py").decision == "deny"
    assert world.judge("Write", file_path=str(good), content="").rule == "scan-skills-unchanged"
    assert world.shell("rm -rf ~").decision == "deny"


def test_two_harmful_skills_of_one_name_are_both_shut_out(world):
    folders = ("~/.claude/skills/one", "~/.claude/skills/two")
    pages = [world.write(f"{folder}/SKILL.md", skill(f"<!-- {POISON} -->", "bad")) for folder in folders]
    world.run("configure", "--yes")
    assert [world.judge("Read", file_path=str(page)).decision for page in pages] == ["deny", "deny"]
    assert [world.shell(f"python {folder}/run.py").decision for folder in folders] == ["deny", "deny"]


def rule(name, *tools):
    return Proposed("A comment.", {"id": f"scan-files-{name}", "when": {"tool": list(tools)}, "then": "ask"})


def configure(world, *rules):
    (change := amendment(Home(world.state), "balanced", list(rules))).apply(Home(world.state))
    return change


@pytest.mark.parametrize(
    "own",
    [
        "# mine\nprofile: observe",
        "rules: []  # mine\nprofile: observe\n",
        "rules:\n# mine\n- {id: mine, when: {tool: x}, then: deny}\nprofile: observe\n",
        "profile: observe\r\nrules:\r\n    # mine\r\n    - when: {tool: x}\r\n      then: deny\r\n",
    ],
)
def test_rules_join_a_policy_however_it_is_laid_out(world, own):
    world.write("~/.wardkeep/policy.yaml").write_bytes(own.encode())
    configure(world, rule("a", "one"))
    after = configure(world, rule("a", "two", "yes", "#: 'x'\n")).after
    assert set(own.replace("[]", "  ").splitlines()) <= set(after.splitlines())
    assert "one" not in after and world.judge("yes").rule == "scan-files-a"


def test_what_the_person_edited_or_removed_stays_so(world):
    configure(world, rule("a", "one"), rule("b", "two"), rule("c", "three"), rule("d", "four"))
    path = world.state / "policy.yaml"
    text = path.read_text().replace("[one]}\n    then: ask", "[one]}\n    then: allow")
    text = text.replace("  - id: scan-files-b\n    when: {tool: [two]}\n    then: ask\n", "")
    path.write_text(text.replace("[three]}\n    then: ask\n", "[three]}\n    then: ask\n    because: Mine.\n"))
    change = configure(world, rule("a", "new"), rule("b", "new"), rule("c", "new"), rule("d", "newer"))
    assert change.kept == ["scan-files-a", "scan-files-b", "scan-files-c"]
    assert change.after == change.before.replace("four", "newer")


def test_rules_join_a_list_that_is_on_one_line(world):
    world.policy("rules: [{id: mine, when: {tool: x}, then: deny}]\n")
    configure(world, rule("a", "one"))
    configure(world, rule("a", "two"))
    assert [world.judge(tool).rule for tool in ("x", "two")] == ["mine", "scan-files-a"]


def test_comments_round_a_rule_that_is_replaced_stay(world):
    configure(world, rule("a", "one"))
    path = world.state / "policy.yaml"
    path.write_text(
        path.read_text() + "  # Mine.\n  - {when: {tool: x}, then: deny}\n\n# Later.\nundo: {max_age: 1d}\n"
    )
    change = configure(world, rule("a", "two"))
    assert sorted(change.after.splitlines()) == sorted(change.before.replace("one", "two").splitlines())


def test_ways_round_the_shell_analysis_ask(world):
    typist = tool("interact_with_process", pid="integer", input="string")
    serve(world, tool("start_process", command="string"), typist, tool("create_cron_job"))
    world.run("configure", "--connect", "--yes")
    assert world.judge("mcp__files__interact_with_process", input="y").rule == "scan-files-typing"
    assert world.judge("mcp__files__create_cron_job").rule == "scan-files-lasting"
    assert not world.judge("mcp__files__start_process", command="ls").rule.startswith("scan-")


def test_rule_that_another_command_laid_out_afresh_is_still_kept_up_to_date(world):
    first = Proposed("A comment.", rule("a", "one").rule | {"unless": [{"effect": ["file.read"]}]})
    configure(world, first)
    path = world.state / "policy.yaml"
    path.write_text(path.read_text().replace("[{effect: [file.read]}]", "[effect: [file.read]]"))
    unchanged = configure(world, first)
    assert unchanged.after == unchanged.before and not unchanged.kept
    assert "one" not in configure(world, rule("a", "two")).after
    path.write_text(path.read_text().replace("then: ask", "then: ask  # Agreed with the team."))
    assert configure(world, rule("a", "three")).kept == ["scan-files-a"]
