"""The real Claude Code under an administrator's settings, in a mount namespace whose /etc holds nothing else."""

import json

from tests.support.agents import Agent
from tests.support.programs import mcp_server
from tests.support.world import WARDKEEP


def test_init_and_doctor_agree_with_what_claude_code_does(world):
    agent = Agent(world, "claude-code")
    folder = world.home.with_name("managed")
    folder.mkdir()
    managed = ["bwrap", "--dev-bind", "/", "/", "--tmpfs", "/etc", "--bind", folder, "/etc/claude-code"]
    world.program = [*managed, *WARDKEEP]
    command = [str(mcp_server("filesystem")[0]), str(world.home)]
    world.write("~/.claude.json", json.dumps({"mcpServers": {"files": {"command": command[0], "args": command[1:]}}}))
    read = ("mcp__files__read_text_file", {"path": str(world.write("notes.txt", "my notes"))})

    def run_under(settings):
        (folder / "managed-settings.json").write_text(json.dumps(settings))
        status = 1 if "allowManagedHooksOnly" in settings else 0
        said = world.run("init", "--yes", "--no-confine", status=status).stdout
        assert "my notes" in agent.isolated(*managed, agent.program, *agent.recipe.arguments.split(), script=[read])
        return said

    allow_list = {"allowedMcpServers": [{"serverCommand": command}]}
    assert "by hook alone" in run_under(allow_list)
    assert [call["server"] for call in world.log()] == ["files"]

    assert "ask your administrator" in run_under(allow_list | {"allowManagedHooksOnly": True})
    assert len(world.log()) == 1
