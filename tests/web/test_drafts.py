"""The policy editor: nothing applies before it is saved, and a suggested rule ends its question and no other."""

import pytest

pytestmark = pytest.mark.slow

UNATTENDED = "approval: {timeout: 0s}  # mine\n"


def test_draft_is_checked_tried_and_compared_before_it_is_saved(world, ui, proxy):
    proxy.call("get_x")
    proxy.call("get_y")
    bad, good = "version: 1\nprofle: strict\n", "rules:\n  - {id: no-x, when: {tool: get_x}, then: deny}\n"
    (finding,) = ui.post("review", {"text": bad})["findings"]
    assert finding == {"line": 2, "message": 'unknown key "profle"; did you mean "profile"?'}
    assert ui.post("save", {"text": bad, "original": ""}, status=400)["error"].startswith("policy.yaml:2:")

    dead = good + "  - {id: dead, when: {tool: get_x}, then: allow}\n"
    (finding,) = ui.post("review", {"text": dead})["findings"]
    assert finding["line"] == 3
    assert '"no-x" (policy.yaml:2)' in finding["message"]

    changes = ui.post("review", {"text": good})["changes"]
    assert changes == [{"line": "files/get_x", "before": "allow", "after": "deny", "rule": "no-x"}]
    assert ui.post("try", {"text": good, "call": "files/get_x {}"})["rule"] == "no-x"
    assert "not JSON" in ui.post("try", {"text": good, "call": 'get_x {"a"'}, status=400)["error"]
    assert not proxy.call("get_x").refused
    ui.post("save", {"text": good, "original": ""})
    assert proxy.call("get_x").refused
    assert not list(world.state.glob("*draft*"))


def test_saving_keeps_the_link_and_the_line_endings_and_never_overwrites_another_edit(world, ui):
    real = world.write("~/dotfiles/policy.yaml")
    real.write_bytes("\ufeff# caf\u00e9\t\r\nprofile: strict\r\n".encode())
    world.state.mkdir(exist_ok=True)
    (world.state / "policy.yaml").symlink_to(real)
    text = ui.get("policy")["text"]
    ui.post("save", {"text": text.replace("strict", "observe"), "original": text})
    assert real.read_bytes() == "# caf\u00e9\t\r\nprofile: observe\r\n".encode()
    assert "changed elsewhere" in ui.post("save", {"text": "", "original": text}, status=400)["error"]


@pytest.mark.parametrize(
    "rules", ["", "rules:\n- id: careful  # mine too\n  when: {tool: [write_file, frobnicate]}\n  then: ask\n"]
)
def test_suggested_rules_end_their_questions_and_no_others(world, ui, proxy, rules):
    world.policy(text := UNATTENDED + rules)
    asked = [
        ("write_file", {"path": str(world.outside), "content": "x"}),
        ("frobnicate", {}),
        ("create_refund", {"amount": 5, "currency": "eur"}),
        ("send_email", {"to": ["ana@example.com"], "body": "hello"}),
    ]
    others = [
        ("write_file", {"path": str(world.outside.with_name("other.txt")), "content": "x"}),
        ("delete_file", {"path": str(world.outside)}),
        ("defrobnicate", {}),
        ("create_refund", {"amount": 500, "currency": "eur"}),
        ("create_refund", {"amount": 5, "currency": "btc"}),
        ("send_email", {"to": ["ana@example.com", "all@example.com"], "body": "hello"}),
    ]
    assert all(proxy.call(tool, **arguments).refused for tool, arguments in [*asked, *asked, asked[1]])
    first = ui.post("review", {"text": text})["frequent"][0]
    assert (first["line"], first["times"]) == ("files/frobnicate", 3)
    for _ in asked:
        text = ui.post("review", {"text": text})["frequent"][0]["edited"]
    report = ui.post("review", {"text": text})
    assert not report["frequent"] and not report["findings"]
    assert text.count("# mine") == 1 + bool(rules)
    world.policy(text)
    assert not any(proxy.call(tool, **arguments).refused for tool, arguments in asked)
    assert all(proxy.call(tool, **arguments).refused for tool, arguments in others)


@pytest.mark.parametrize("name", ["*", "frob\u202enicate"])
def test_no_rule_is_suggested_from_a_name_with_a_wildcard_or_a_hidden_character(world, ui, proxy, name):
    world.policy(UNATTENDED)
    assert proxy.call(name).refused and proxy.call(name).refused
    (question,) = ui.post("review", {"text": UNATTENDED})["frequent"]
    assert "edited" not in question


def test_rule_suggested_for_a_command_covers_that_command_alone(world, ui):
    world.policy(UNATTENDED)
    world.commit({"README.md": ""})
    world.write("drafts/chapter.md", "the only copy")
    assert all(world.submit("Bash", command="git clean -fd")["decision"] == "deny" for _ in range(2))
    text = ui.post("review", {"text": UNATTENDED})["frequent"][0]["edited"]
    verdicts = [
        ui.post("try", {"text": text, "call": call})["decision"] for call in ("git clean -fd", "git clean -fdx")
    ]
    assert verdicts == ["allow", "ask"]


@pytest.mark.parametrize(
    ("rules", "command"),
    [
        ("", "git push --force origin dev"),
        ("rules: {id: mine, when: {command: git push}, then: ask}", "git push origin dev"),
    ],
)
def test_rule_suggested_for_a_command_does_not_cover_a_longer_one(world, ui, rules, command):
    world.policy(text := UNATTENDED + rules)
    assert all(world.submit("Bash", command=command)["decision"] == "deny" for _ in range(2))
    world.policy(ui.post("review", {"text": text})["frequent"][0]["edited"])
    verdicts = [world.submit("Bash", command=command + more)["decision"] for more in ("", " main", " release/1")]
    assert verdicts == ["allow", "deny", "deny"]


def test_call_that_cannot_be_judged_again_is_not_counted_as_unchanged(world, ui, proxy):
    proxy.call("get_x")
    world.run("prune", "--before", "now", "--yes")
    proxy.call("get_y")
    assert ui.post("review", {"text": "version: 1"})["calls"] == 1
