"""What is particular to the real Copilot CLI. Every call here only makes or reads a file in a scratch project."""

import json

from tests.support.agents import Agent
from tests.support.programs import mcp_server


def patch(path, line="x"):
    return "apply_patch", f"*** Begin Patch\n*** Add File: {path}\n+{line}\n*** End Patch\n"


def test_patches_servers_and_failures_with_vs_code_wired_too(world):
    agent = Agent(world, "copilot")
    server = {"command": str(mcp_server("filesystem")[0]), "args": [str(world.home)]}
    world.write("~/.copilot/mcp-config.json", json.dumps({"mcpServers": {"my-files": server}}))
    world.write(".mcp.json", json.dumps({"mcpServers": {"team": server}}))
    agent.wardkeep("init", "--yes", "--client", "copilot,vscode,claude-code")
    world.policy("rules: [{when: {tool: apply_patch}, then: redact, redact: {kinds: [email], in: arguments}}]")
    notes = str(world.write("notes.txt", "my notes"))
    _, refused_patch, read, _, refused_read, *_ = agent.run(
        patch("new.txt", "Write to ann@example.com"),
        patch(".wardkeep.yaml"),
        ("my-files-read_text_file", {"path": notes}),
        ("team-read_text_file", {"path": notes}),
        ("my-files-read_text_file", {"path": str(world.key)}),
        ("view", {"path": str(world.path("gone.txt"))}),
        ("sql", {"description": "Tidy", "query": "DELETE FROM todos"}),
        agent.shell("false"),
    )
    assert world.path("new.txt").read_text().startswith("Write to [EMAIL")
    assert "Wardkeep refused" in refused_patch and not world.path(".wardkeep.yaml").exists()
    assert "my notes" in read and "credential-store" in refused_read
    assert [(call["client"], call["server"], call["tool"], call["outcome"]) for call in world.log()] == [
        ("copilot", "", "apply_patch", "ok"),
        ("copilot", "", "apply_patch", ""),
        ("copilot", "my-files", "read_text_file", "ok"),
        ("copilot", "team", "read_text_file", "ok"),
        ("copilot", "my-files", "read_text_file", ""),
        ("copilot", "", "Read", "error"),
        ("copilot", "", "sql", "ok"),
        ("copilot", "", "Bash", "error"),
    ]


def test_moved_home_is_followed_a_switch_is_noticed_and_the_files_come_back(world):
    agent = Agent(world, "copilot")
    world.env["COPILOT_HOME"] = str(world.write("~/work/settings.json", "{}").parent)
    agent.wardkeep("init", "--yes")
    forbidden, marker = agent.shell("touch .wardkeep.yaml"), world.path(".wardkeep.yaml")
    agent.run(forbidden)
    assert not marker.exists() and "Copilot CLI" in world.run("doctor").stdout

    world.write(".github/copilot/settings.json", '{"disableAllHooks": true}')
    assert "disableAllHooks" in world.run("doctor", status=1).stdout
    agent.run(forbidden)
    assert marker.exists()

    world.run("uninstall", "--yes")
    assert not world.path("~/work/hooks").exists()
