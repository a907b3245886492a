"""Files that are not the user's alone: an administrator's settings, and a project's files that git tracks."""

import json

import pytest
from msgspec.structs import replace

from tests.support.hooks import Client, wire, wiring_of
from wardkeep.client_table import clients
from wardkeep.clients import health
from wardkeep.clients.servers import configured

SERVERS = json.dumps({"mcpServers": {"notes": {"command": "npx", "args": ["notes"]}}}, indent=2)


@pytest.fixture
def manage(world, monkeypatch):
    """Moves the administrator's folder into the scratch home. tests/real has the real client read the real one."""
    row = clients()["claude-code"]
    monkeypatch.setitem(clients(), "claude-code", replace(row, managed=replace(row.managed, folders=("~/etc",))))
    return lambda name, settings: world.write(f"~/etc/{name}", json.dumps(settings, indent=2))


def health_of(world):
    return health.health_of(wiring_of(world), "claude-code")


@pytest.mark.parametrize(
    ("name", "settings"),
    [
        ("managed-settings.json", {"allowManagedHooksOnly": True}),
        ("managed-settings.d/10-hooks.json", {"disableAllHooks": True}),
        ("managed-settings.json", {"strictPluginOnlyCustomization": ["skills", "hooks"]}),
    ],
)
def test_administrators_setting_that_turns_the_hooks_off_is_named(world, manage, name, settings):
    wire(world, "claude-code")
    manage("managed-settings.json", {"allowManagedHooksOnly": False, "strictPluginOnlyCustomization": ["skills"]})
    assert health_of(world).fixes == []
    path = manage(name, settings)
    found = health_of(world)
    assert found.guarded == [] and "administrator" in found.fixes[0] and f"{path}:2" in found.fixes[0]


def test_hooks_that_the_administrator_has_copied_still_run(world, manage):
    wire(world, "claude-code")
    hooks = json.loads(world.path("~/.claude/settings.json").read_text())
    manage("managed-settings.json", hooks | {"allowManagedHooksOnly": True})
    assert health_of(world).fixes == []


@pytest.mark.parametrize(
    "settings",
    [
        {"allowedMcpServers": [{"serverName": "a"}, {"serverCommand": ["npx", "notes"]}]},
        {"deniedMcpServers": [{"serverUrl": "https://*.example.com/*"}]},
    ],
)
def test_servers_are_left_to_the_hook_where_a_list_goes_by_command_or_url(world, manage, settings):
    path = world.write("~/.claude.json", SERVERS)
    manage("managed-settings.json", {"allowedMcpServers": [{"serverName": "notes"}]})
    wire(world, "claude-code")
    assert "by proxy" in health_of(world).guarded[-1]

    manage("managed-settings.json", settings)
    assert "it is wrapped" in health_of(world).unguarded[0]
    wire(world, "claude-code")
    assert path.read_text() == SERVERS
    assert health_of(world).fixes == [] and "by hook alone" in health_of(world).guarded[-1]


def test_administrators_servers_are_listed_and_never_changed(world, manage):
    path = manage("managed-mcp.json", json.loads(SERVERS))
    wire(world, "claude-code")
    assert path.read_text() == SERVERS
    assert health_of(world).guarded[-1] == 'MCP server "notes", by hook alone (your administrator set it up)'


def test_tracked_file_is_left_alone_and_its_servers_calls_are_still_judged(world):
    world.commit({".mcp.json": SERVERS})
    world.write(".cursor/mcp.json", SERVERS)
    world.policy("rules: [{when: {server: notes}, then: deny}]")
    wire(world, "claude-code", "cursor")
    assert world.git("diff") == ""
    servers = configured(str(world.home), str(world.project))[0]
    assert [(server.client, server.wrapped) for server in servers] == [("claude-code", False), ("cursor", True)]
    assert health_of(world).fixes == [] and "init --project" in health_of(world).guarded[-1]
    assert Client(world, wired=True).call("mcp__notes__get_x").decision == "deny"


@pytest.mark.slow
def test_init_wraps_a_tracked_file_only_when_asked_to(world):
    world.commit({".mcp.json": SERVERS})
    assert "git tracks its file" in world.run("init", "--yes", "--no-confine").stdout
    assert world.git("diff") == ""
    world.run("init", "--yes", "--no-confine", "--project")
    assert "launcher/wardkeep" in world.git("diff")
