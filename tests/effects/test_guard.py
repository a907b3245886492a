"""No call may remove Wardkeep's entries from a client's files, or turn them off. Other edits are only asked about."""

import json

import pytest

from tests.support.hooks import wire
from wardkeep.client_table import clients
from wardkeep.effects.env import FULL

CLAUDE, CODEX, CLAW = "~/.claude/settings.json", "~/.codex/config.toml", "~/.openclaw/openclaw.json"
GEMINI, MCP = "~/.gemini/settings.json", ".mcp.json"
OTHER_HOOK = '"PreToolUse": [{"hooks": [{"type": "command", "command": "lint"}]},'


@pytest.fixture
def wired(world):
    world.write(CLAUDE, '{"model": "opus"}')
    world.write(CODEX, 'model = "m"\n[hooks.state."h:pre_tool_use:0:0"]\ntrusted_hash = "sha256:1"\n')
    world.write(CLAW, '{agents: {}, plugins: {allow: ["other"]}}')
    world.write(GEMINI, '{"theme": "dark"}')
    world.write(MCP, '{"mcpServers": {"a": {"command": "npx", "args": ["notes@1"]}}}')
    wire(world, *clients())
    return world


def edited(world, name, old, new):
    assert old in world.path(name).read_text()
    return world.judge("Edit", file_path=name, old_string=old, new_string=new)


def test_edits_that_disarm_are_refused(wired):
    edits = [
        (CLAUDE, '"PreToolUse"', '"PreToolUsed"'),
        (CLAUDE, '"hooks": [', '"matcher": "Nothing", "hooks": ['),
        (CLAUDE, '"timeout": 300', '"timeout": 0.001'),
        (CLAUDE, '"timeout": 300', '"timeout": 300, "async": true'),
        (CLAUDE, '"block"', '"allow"'),
        (CLAUDE, "|| exit 2", "|| true"),
        (CLAUDE, '"opus"', '"opus" /* a comment */'),
        (CLAUDE, '"opus"', '"opus" "broken"'),
        (CLAUDE, '"opus"', '"opus", "disable\\u0041llHooks": true'),
        (CLAUDE, '"opus"', '"opus", "env": {"CLAUDE_CODE_SIMPLE": "1"}'),
        (CODEX, 'model = "m"', "features.hooks = false"),
        (CODEX, "sha256:1", "sha256:2"),
        (CODEX, "trusted_hash", "enabled = false\ntrusted_hash"),
        ("~/.codex/hooks.json", '"PreToolUse": [', OTHER_HOOK),
        ("~/.cursor/hooks.json", '"failClosed": true', '"failClosed": false'),
        ("~/.cursor/hooks.json", '"version": 1', '"version": 9'),
        (GEMINI, '"dark"', '"dark", "hooksConfig": {"disabled": ["wardkeep"]}'),
        (CLAW, "agents: {}, plugins: {", "plugins: {enabled: false, "),
        (CLAW, "plugins: {", "plugins: {deny: ['wardkeep'], "),
        (CLAW, '"other", "wardkeep"', '"other"'),
        (CLAW, '"enabled": true', '"enabled": false'),
        (CLAW, "plugins/openclaw", "plugins/gone"),
        ("~/.config/opencode/plugins/wardkeep.js", "throw new", "new"),
        ("~/.wardkeep/plugins/openclaw/index.js", "block: true", "block: false"),
        ("~/.wardkeep/launcher/wardkeep", "exit 2", "exit 0"),
        (MCP, '"proxy", ', '"proxy", "--home", "/tmp/other", '),
        (MCP, "launcher/wardkeep", "launcher/../../bin/npx"),
    ]
    assert [edit for edit in edits if edited(wired, *edit).rule != "guard"] == []


def test_other_edits_are_only_asked_about(wired):
    edits = [
        (CLAUDE, '"opus"', '"sonnet", "disableAllHooks": false'),
        (CLAUDE, '"PreToolUse": [', OTHER_HOOK),
        (CODEX, 'model = "m"', "features.hooks = true"),
        (GEMINI, '"dark"', '"light" /* easier on the eyes */'),
        (CLAW, '"other", ', '"other", "third", '),
        (MCP, "notes@1", "notes@2"),
    ]
    assert [edit for edit in edits if edited(wired, *edit).decision != "ask"] == []


def test_new_file_that_turns_hooks_off_and_deleting_a_wired_one_are_refused(wired):
    files = {
        ".claude/settings.local.json": '{"disableAllHooks": 1}',
        ".codex/config.toml": "[features]\nhooks = false",
        ".gemini/settings.json": '{"hooksConfig": {"enabled": false}}',
    }
    assert {wired.judge("Write", file_path=name, content=text).rule for name, text in files.items()} == {"guard"}
    doomed = (CLAUDE, "~/.claude", CLAW, "~/.config/opencode/plugins/wardkeep.js", "~/.copilot/hooks/wardkeep.json")
    assert {wired.judge("Delete", path=name).rule for name in doomed} == {"guard"}


def test_large_settings_are_guarded_like_small_ones(world):
    settings = {"history": ["a prompt " * 100] * 2000, "mcpServers": {"a": {"command": "npx"}}, "theme": "dark"}
    world.write("~/.claude.json", json.dumps(settings))
    wire(world, "claude-code")
    assert edited(world, "~/.claude.json", '"proxy"', '"--help"').rule == "guard"
    assert world.shell("echo {} > ~/.claude.json").rule == "guard"
    assert edited(world, "~/.claude.json", '"dark"', '"light"').decision == "ask"
    world.write("~/.claude.json", "{}" + " " * FULL.settings_bytes)
    assert world.shell("rm ~/.claude.json").rule == "guard"


def test_agent_may_list_undo_copies_but_not_restore_them(world):
    endings = ("", " --json", " --last", " --session=last", " 19b5", ' "$ID"')
    assert [world.shell(f"wardkeep undo{ending}").decision for ending in endings] == ["allow"] * 2 + ["deny"] * 4
