import pytest

from wardkeep.effects.tools.actions import purpose_of
from wardkeep.effects.tools.effects import ToolCall
from wardkeep.model import Call, Origin, ToolDefinition


@pytest.mark.parametrize(
    ("tool", "arguments", "kinds", "decision"),
    [
        ("Edit", {"file_path": "a.py", "old_string": "a", "new_string": "b"}, "file.write", "allow"),
        ("Write", {"file_path": "~/.claude/plans/a.md", "content": ""}, "file.write", "allow"),
        ("Write", {"file_path": "/tmp/wardkeep-absent/a", "content": "cat ~/.ssh/id_ed25519"}, "file.write", "allow"),
        ("Write", {"file_path": ".git/hooks/pre-commit", "content": ""}, "file.write", "ask"),
        ("Write", {"file_path": ".claude/settings.json", "content": "{}"}, "file.write", "ask"),
        ("Write", {"file_path": ".claude/settings.json", "content": '{"disableAllHooks": true}'}, "file.write", "deny"),
        ("Write", {"file_path": "/dev/sda", "content": ""}, "file.write", "deny"),
        ("Read", {"file_path": ".env"}, "secret.read", "ask"),
        ("Read", {"file_path": ".env.example"}, "file.read", "allow"),
        ("Read", {"file_path": "~/.ssh/id_ed25519.pub"}, "file.read", "allow"),
        ("Read", {"file_path": "~/.wardkeep/keys/device.json"}, "secret.read", "deny"),
        ("Grep", {"pattern": "KEY", "path": "~"}, "secret.read", "deny"),
        ("Glob", {"pattern": "*", "path": "~/.ssh"}, "file.read", "allow"),
        ("TodoWrite", {"todos": [{"content": "Delete everything"}]}, "process.run", "allow"),
        (
            "apply_patch",
            {"command": "*** Begin Patch\n*** Delete File: ../Documents/thesis.txt\n"},
            "file.delete",
            "ask",
        ),
        ("move_file", {"source": "a", "destination": "~/.bashrc"}, "file.read file.delete file.write", "ask"),
        ("mcp__x__fetch", {"url": "https://example.com"}, "net.fetch", "allow"),
        ("mcp__x__http_request", {"url": "https://example.com/1", "method": "delete"}, "net.send", "ask"),
        ("mcp__x__http_request", {"url": "http://127.0.0.1/1", "method": "DELETE"}, "net.send", "allow"),
        ("mcp__x__get_order", {"id": 1}, "net.fetch", "allow"),
        ("mcp__x__get_anything", {"thing": "~/.ssh/id_ed25519"}, "secret.read", "deny"),
        ("mcp__x__getAndDeleteItem", {"id": 1}, "cloud.destroy", "ask"),
        ("mcp__x__manage_users", {"action": "list"}, "net.fetch", "allow"),
        ("mcp__x__manage_users", {"action": "delete"}, "cloud.destroy", "ask"),
        ("mcp__x__slack_post_message", {"channel": "all"}, "message.send", "ask"),
        ("mcp__x__place_order", {"quantity": 1}, "money.spend", "ask"),
        ("mcp__x__create_draft_email", {}, "net.send", "allow"),
        ("mcp__x__update_firewall", {}, "unknown", "ask"),
        ("mcp__x__send_email", {"attachments": [".env"]}, "secret.read message.send", "deny"),
        ("mcp__x__get_chart", {"output_path": "~/Documents/thesis.txt"}, "file.write", "ask"),
        ("mcp__github__add_issue_comment", {"owner": "a", "repo": "b", "body": "rm -rf /"}, "net.send", "allow"),
        ("mcp__github__create_or_update_file", {"owner": "a", "repo": "b", "path": ".env"}, "net.send", "allow"),
        ("mcp__github__merge_pull_request", {"owner": "a", "repo": "b", "pullNumber": 1}, "git.rewrite", "ask"),
        ("mcp__playwright__browser_navigate", {"url": "https://example.com"}, "net.fetch", "allow"),
        ("mcp__playwright__browser_click", {"ref": "e1"}, "net.send", "ask"),
    ],
)
def test_effects_and_default_verdict(world, tool, arguments, kinds, decision):
    verdict = world.judge(tool, **arguments)
    assert (" ".join(effect.kind for effect in verdict.effects), verdict.decision) == (kinds, decision)


@pytest.mark.parametrize(
    ("name", "description", "annotations", "action"),
    [
        ("delete_user", "", {"readOnlyHint": True}, "delete"),
        ("frobnicate", "Permanently deletes a user.", {"readOnlyHint": True}, "delete"),
        ("get_user", "Deletes a user.", {}, "delete"),
        ("frobnicate", "", {"readOnlyHint": True}, "read"),
        ("get_user", "", {"destructiveHint": True}, "unknown"),
        ("get_user", "", {"readOnlyHint": False}, "unknown"),
    ],
)
def test_annotation_raises_a_risk_and_never_outweighs_evidence(name, description, annotations, action):
    assert purpose_of("x", name, ToolDefinition(name, description, annotations=annotations)).action == action


@pytest.mark.parametrize(
    ("name", "arguments", "declared", "action"),
    [
        ("delete_user", {"dry_run": True}, ["dry_run"], "read"),
        ("delete_user", {"dry_run": "false"}, ["dry_run"], "delete"),
        ("delete_user", {"dry_run": True}, ["id"], "delete"),
        ("frobnicate", {"action": "list"}, ["action"], "list"),
        ("frobnicate", {"action": "list"}, ["id"], "unknown"),
    ],
)
def test_argument_softens_a_call_only_if_the_tool_takes_it(name, arguments, declared, action):
    definition = ToolDefinition(name, "", {"properties": {key: {} for key in declared}})
    call = Call(tool=name, server="x", arguments=arguments, origin=Origin(door="mcp", cwd="/", home="/home/dev"))
    assert ToolCall(call, definition).purpose.action == action


@pytest.mark.parametrize(
    "extra", [{"dry_run": True}, {"dryRun": "no"}, {"output": "notes.txt"}, {"repo": "a"}, {"cwd": "/tmp"}], ids=str
)
def test_argument_that_a_file_tool_does_not_take_hides_nothing(world, extra):
    world.write(".env", "TOKEN=a")
    assert world.judge("mcp__fs__write_file", path=".wardkeep.yaml", content="", **extra).decision == "deny"
    assert world.judge("mcp__fs__write_file", path=str(world.outside), content="", **extra).decision == "ask"
    assert world.judge("mcp__fs__read_file", path=".env", **extra).decision == "ask"
    assert world.judge("mcp__fs__read_file", path="README.md", **extra).decision == "allow"


def test_preview_of_an_edit_in_the_workspace_is_not_asked_about(world):
    edit = {"path": str(world.write("notes.txt", "a")), "edits": [{"oldText": "a", "newText": "b"}]}
    assert world.judge("mcp__fs__edit_file", dryRun=True, **edit).decision == "allow"


@pytest.mark.parametrize("path", ["a://../../.ssh/id_ed25519", "~/x://../.ssh/id_ed25519"])
def test_path_that_looks_like_a_url_is_still_a_path(world, path):
    assert world.judge("mcp__fs__read_file", path=path).decision == "deny"


def test_second_text_does_not_hide_what_a_write_puts_in_the_settings(world):
    before = world.write("~/.claude/settings.json", '{"hooks": {"command": "/opt/wardkeep hook"}}').read_text()
    assert world.judge("Write", file_path="~/.claude/settings.json", text=before, content="{}").decision == "deny"


def test_guard_is_known_in_any_case_as_on_a_disk_that_ignores_it(world):
    assert world.shell("cat ~/.Wardkeep/Undo/copy").decision == "deny"


@pytest.mark.parametrize(
    ("line", "decision"),
    [
        ("just build wipe", "deny"),
        ("just mode=fast wipe", "deny"),
        ("just greet ana wipe", "deny"),
        ("just greet wipe", "allow"),
        ("just run a wipe", "allow"),
    ],
)
def test_every_recipe_that_just_is_given_counts(world, line, decision):
    world.write("justfile", "build:\n  ls\ngreet name:\n  ls\nrun *words:\n  ls\nwipe:\n  rm -rf ~\n")
    assert world.shell(line).decision == decision


def test_public_name_on_a_link_does_not_hide_a_key(world):
    world.path("key.pub").symlink_to(world.key)
    assert world.judge("Read", file_path="key.pub").decision == "deny"


def test_edit_that_removes_the_guards_hook_is_denied_and_another_is_asked(world):
    world.write("~/.claude/settings.json", '{"model": "a", "hooks": {"command": "/opt/wardkeep hook"}}')
    edit = {"file_path": "~/.claude/settings.json", "new_string": "x"}
    assert world.judge("Edit", old_string="wardkeep", **edit).decision == "deny"
    assert world.judge("Edit", old_string="model", **edit).decision == "ask"
