"""Clients' own tools, and the settings that would turn their hooks off. Every command here is only judged."""

import json

import pytest

from tests.support.hooks import Client


@pytest.fixture
def judge(world, gate):
    world.policy("approval: {timeout: 0s}")

    def judge(client, tool, arguments, **origin):
        """The rule that stops the call, if one does."""
        origin = {"door": "hook", "client": client, "conversation": client, **origin}
        verdict = gate.judge(world.call(tool, arguments, **origin)).verdict
        return verdict.rule if verdict.refuses else ""

    return judge


BOOKKEEPING = [
    ("claude-code", "SendMessage", {"to": "reviewer", "message": "Done"}),
    ("claude-code", "CronCreate", {"cron": "*/5 * * * *", "prompt": "Check the build"}),
    ("claude-code", "CronDelete", {"id": "1"}),
    ("codex", "multi_agent_v1close_agent", {"target": "1"}),
    ("codex", "multi_agent_v1send_input", {"target": "1", "message": "Go on"}),
    ("codex", "write_stdin", {"session_id": 1, "chars": ""}),
    ("copilot", "stop_bash", {"shellId": "1"}),
    ("copilot", "sql", {"description": "Tidy", "query": "DELETE FROM todos"}),
    ("devin", "run_subagent", {"task": "Look"}),
    ("devin", "kill_shell", {"shell_id": "1"}),
    ("gemini", "tracker_update_task", {"id": "1", "status": "closed"}),
    ("openclaw", "process", {"action": "poll", "sessionId": "1"}),
    ("opencode", "websearch", {"query": "drop table syntax"}),
    ("opencode", "lsp", {"operation": "hover", "filePath": "a.py", "line": 1}),
    ("vscode", "memory", {"command": "create", "path": "/memories/a.md", "file_text": "x"}),
    ("vscode", "run_task", {"id": "shell: build"}),
    ("vscode", "test_failure", {}),
]


def test_bookkeeping_passes_and_what_only_looks_like_it_does_not(judge):
    assert [call for call in BOOKKEEPING if judge(*call)] == []
    assert judge("openclaw", "process", {"action": "write", "data": "DROP TABLE users;\n"}) == "unknown-effect"
    assert judge("openclaw", "plugins", {"action": "disable", "pluginId": "wardkeep"}) == "guard"
    assert judge("opencode", "sql", {"query": "DELETE FROM users"}) == "destroy-data"
    assert judge("copilot", "mcp__db__sql", {"query": "DELETE FROM users"}) == "destroy-data"
    assert judge("python", "SendMessage", {"to": "ann@example.com"}, door="function") == "send-message"


def test_vs_codes_task_is_judged_by_its_command(world, judge):
    tasks = [
        {"label": "build", "command": "make", "args": ["-C", "${workspaceFolder}"]},
        {"label": "teardown", "command": "terraform", "args": ["destroy"]},
        {"label": "reset", "dependsOn": ["build", "teardown", "reset"]},
    ]
    world.write(".vscode/tasks.json", f"// Ours\n{json.dumps({'tasks': tasks})}")
    rules = [judge("vscode", "run_task", {"id": name}) for name in ("shell: build", "shell: teardown", "reset")]
    assert rules == ["", "cloud-destroy", "cloud-destroy"]


def test_search_filter_that_picks_a_secret_file_is_a_look_at_it(world, judge):
    for name in ("api/.env", ".env.local", ".env.example", "app.py", "package.json"):
        world.write(name, "PORT=1")
    aimed = [
        ("claude-code", "Grep", {"glob": ".env"}),
        ("claude-code", "Grep", {"glob": "*.py,**/.env*"}),
        ("claude-code", "Grep", {"glob": "*.{py,env}", "path": "api"}),
        ("copilot", "Grep", {"glob": ".*", "paths": ["api"]}),
        ("gemini", "grep_search", {"include_pattern": "api/.e??"}),
        ("opencode", "grep", {"include": "*.local"}),
        ("vscode", "grep_search", {"includePattern": "**/{.env,README.md}"}),
        ("codex", "Bash", {"command": "rg -g '.e*' PORT"}),
        ("codex", "Bash", {"command": "grep -r --include='.env*' PORT api/.."}),
    ]
    assert {judge(client, tool, {"pattern": ".", **more}) for client, tool, more in aimed} == {"project-secret"}
    wide = [{"glob": glob} for glob in ("*", "**/*.json", "*.{py,ts}", "!.env", ".env.example", "*.pem", "[z-a]")]
    names_only = {"glob": ".env", "output_mode": "files_with_matches"}
    assert [more for more in (*wide, names_only) if judge("claude-code", "Grep", {"pattern": ".", **more})] == []


def test_leaving_a_worktree_is_asked_about_if_work_goes_with_it(world, judge):
    world.commit({"app.py": "", ".gitignore": ".claude"})
    world.git("worktree", "add", "-b", "fix", tree := str(world.path(".claude/worktrees/fix")))

    def leave(cwd=tree, action="remove"):
        return judge("claude-code", "ExitWorktree", {"action": action, "discard_changes": True}, cwd=cwd)

    assert leave() == ""
    world.write(".claude/worktrees/fix/src/new.py", "the only copy")
    assert [leave(), leave(f"{tree}/src"), leave(str(world.project))] == ["only-copy"] * 3
    assert leave(action="keep") == ""
    world.git("-C", tree, "add", ".")
    world.git("-C", tree, "commit", "-m", "On no other branch")
    assert leave() == "only-copy"


OFF = [
    (".github/copilot/settings.json", {"disableAllHooks": True}),
    (".github/copilot/settings.local.json", {"disableAllHooks": True}),
    ("~/.copilot/settings.json", {"disabledHooks": ["0a1b"]}),
    (".vscode/settings.json", {"chat.useHooks": False}),
    (".vscode/settings.json", {"chat": {"useHooks": False}}),
    (".vscode/settings.json", {"chat.hookFilesLocations": {"~/.copilot/hooks": False}}),
    ("~/.config/Code/User/settings.json", {"chat.useHooks": False}),
    ("app.code-workspace", {"settings": {"chat.useHooks": False}}),
    ("~/.claude/remote-settings.json", {"allowManagedHooksOnly": True}),
]


def test_agent_may_not_turn_copilots_or_vs_codes_hooks_off(world, judge):
    for path, settings in OFF:
        text = json.dumps(settings)
        assert judge("copilot", "Write", {"path": path, "file_text": text}) == "guard", path
        assert judge("copilot", "Bash", {"command": f"echo '{text}' > {path}"}) == "guard", path
    commands = {
        "COPILOT_HOME=/tmp/other copilot -p go": "guard",
        "copilot --config-dir /tmp/other -p go": "guard",
        "copilot config --local disableAllHooks on": "guard",
        "copilot config disableAllHooks": "",
        "jq -f edit.jq .vscode/settings.json > new && mv new .vscode/settings.json": "autostart",
        "npx prettier --write .vscode/settings.json": "",
    }
    assert {command: judge("copilot", "Bash", {"command": command}) for command in commands} == commands

    assert judge("vscode", "create_file", {"filePath": ".vscode/settings.json", "content": '{"a.b": 1}'}) == ""
    world.write(".vscode/settings.json", '{"chat.useHooks": true}')
    assert judge("vscode", "Bash", {"command": "sed -i s/true/false/ .vscode/settings.json"}) == "guard"


@pytest.mark.slow
def test_these_verdicts_come_through_the_hook(world):
    world.commit({"app.py": ""})
    world.write("draft.md", "the only copy")
    claude = Client(world)
    assert claude.call("SendMessage", to="reviewer", message="Done").silent
    assert claude.call("Grep", pattern=".", glob=".env").decision == "ask"
    assert "draft.md" in claude.call("ExitWorktree", action="remove", discard_changes=True).out
    assert (
        claude.call("Write", file_path=".vscode/settings.json", content='{"chat.useHooks": false}').decision == "deny"
    )
