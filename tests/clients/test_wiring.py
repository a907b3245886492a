import json
import tomllib

import pytest

from tests.support.hooks import unwire, wire, wiring_of
from wardkeep.client_table import clients
from wardkeep.clients import health
from wardkeep.clients.config import Config
from wardkeep.clients.servers import configured
from wardkeep.clients.site import Site
from wardkeep.home import Home

MESSY = """\
// My settings
{
\t"mcpServers": {
\t\t"notes": { "command": "npx", "args": ["-y", "${NOTES}"], }, // mine
\t\t"café": {"command": "uvx", "args": []},
\t\t/* no arguments */ "bare": {"command": "bare"},
\t\t"tall": {
\t\t\t"command": "node",
\t\t\t"args": [
\t\t\t\t"server.js" // the entry
\t\t\t]
\t\t},
\t},
\t"hooks": {"BeforeTool": [{"hooks": [{"type": "command", "command": "other-tool"}]}]},
\t"theme": "dark"
}
"""
SAVED = {
    "plain": MESSY.encode(),
    "bom and crlf": MESSY.replace("\n", "\r\n").encode("utf-8-sig"),
    "utf-16": MESSY.encode("utf-16"),
    "code page": MESSY.encode("cp1252"),
    "one line": json.dumps(Config("a.json", MESSY.encode()).data, separators=(",", ":")).encode(),
}
LOCAL = {"command": "npx", "args": ["notes"]}
FILES = {
    "~/.claude.json": {"mcpServers": {"a": LOCAL}, "projects": {"/p": {"mcpServers": {"b": LOCAL}}}},
    ".mcp.json": {"mcpServers": {"a": LOCAL}},
    "~/.config/Claude/claude_desktop_config.json": {"mcpServers": {"a": LOCAL}},
    "~/.copilot/mcp-config.json": {"mcpServers": {"a": LOCAL}},
    "~/.cursor/mcp.json": {"mcpServers": {"a": LOCAL}},
    "~/.config/devin/mcp_config.json": {"mcpServers": {"a": LOCAL}},
    "~/.codeium/windsurf/mcp_config.json": {"mcpServers": {"a": LOCAL}},
    ".vscode/mcp.json": {"servers": {"a": LOCAL}},
    "~/.config/Code/User/profiles/1f/mcp.json": {"servers": {"a": LOCAL}},
    "~/.gemini/settings.json": {"mcpServers": {"a": LOCAL}},
    "~/.config/opencode/opencode.jsonc": {"mcp": {"a": {"type": "local", "command": ["npx", "notes"]}}},
    "~/.openclaw/openclaw.json": {"mcp": {"servers": {"a": LOCAL}}, "plugins": {"allow": ["other"]}},
}
TOML = '# Mine\nmodel = "m"\n\n[mcp_servers.a]\ncommand = "npx" # pinned\nargs = [\n  "notes",\n]\n\n[tui]\nx = 1\n'


def files_of(world):
    found = (path for path in world.home.rglob("*") if world.state not in (path, *path.parents))
    return {path: path.is_file() and path.read_bytes() for path in found}


def every_client(world):
    for name, data in FILES.items():
        world.write(name, json.dumps(data, indent=2))
    world.write("~/.codex/config.toml", TOML)


def servers_of(world):
    return configured(str(world.home), str(world.project))[0]


@pytest.mark.slow
def test_one_command_wires_every_client_and_another_gives_all_back(world):
    every_client(world)
    world.env["PATH"] = "/usr/bin:/bin"
    before = files_of(world)
    assert "It runs unknown programs" in world.run("init", "--dry-run").stdout
    assert (files_of(world), world.state.exists()) == (before, False)

    assert "test call was refused" in world.run("init", "--yes", status=1).stdout  # Codex is not there to trust them.
    assert {(server.wrapped, server.command, server.args) for server in servers_of(world)} == {
        (True, "npx", ("notes",))
    }
    assert {server.client for server in servers_of(world)} == set(clients())
    [report] = world.json_lines("doctor", "--json", status=1)
    assert [client["client"] for client in report["clients"] if client["fixes"]] == ["codex"]  # It is not trusted.
    assert world.log() == []

    world.run("uninstall", "--yes")
    assert files_of(world) == before


@pytest.mark.parametrize("content", SAVED.values(), ids=SAVED)
def test_a_file_keeps_all_else_and_twice_is_once(world, content):
    real = world.write("~/dotfiles/gemini.json")
    real.write_bytes(content)
    real.chmod(0o640)
    link = world.write("~/.gemini/x").with_name("settings.json")
    link.symlink_to(real)
    wire(world, "gemini")
    wired = real.read_bytes()
    assert link.is_symlink() and real.stat().st_mode & 0o777 == 0o640
    assert all(server.wrapped for server in servers_of(world))
    assert Config.read(str(link)).data["hooks"]["BeforeTool"][0]["hooks"][0]["command"] == "other-tool"
    assert (wired.count(b"\r\n") == wired.count(b"\n")) or b"\r" not in wired
    wire(world, "gemini")
    assert real.read_bytes() == wired
    unwire(world)
    assert real.read_bytes() == content


@pytest.mark.parametrize("saved", ["plain", "bom and crlf", "code page", "one line"])
@pytest.mark.parametrize("again", [False, True])
def test_uninstall_keeps_edits_made_since(world, saved, again):
    (path := world.write("~/.gemini/settings.json")).write_bytes(SAVED[saved])
    wire(world, "gemini")
    path.write_bytes(path.read_bytes().replace(b"dark", b"light"))
    if again:
        path.write_bytes(path.read_bytes().replace(b" 290 ", b" 280 "))
        wire(world, "gemini")
    unwire(world)
    assert path.read_bytes() == SAVED[saved].replace(b"dark", b"light")


@pytest.mark.parametrize("text", [TOML, TOML.replace("\n", "\r\n"), 'model = "m"\nmcp_servers.a = {command = "npx"}\n'])
def test_toml_keeps_edits_made_since(world, text):
    (path := world.write("~/.codex/config.toml")).write_bytes(text.encode())
    wire(world, "codex")
    wiring = wiring_of(world)
    wiring.amend(wiring.targets("codex")[0], {("hooks", "state", "/a.json:0"): {"trusted_hash": "sha256:0"}})
    assert tomllib.loads(path.read_text())["mcp_servers"]["a"]["args"][:3] == ["proxy", "--name", "a"]
    path.write_bytes(path.read_bytes().replace(b'"m"', b'"n"'))
    unwire(world)
    assert path.read_bytes() == text.replace('"m"', '"n"').encode()


def test_uninstall_works_without_the_state_folder_and_from_another_project(world):
    every_client(world)
    before = files_of(world)
    wire(world, *clients())
    project, world.project = world.project, world.outside.parent
    unwire(world)
    assert files_of(world) == before
    world.project = project
    wire(world, *clients())
    (world.state / "wired.json").unlink()
    unwire(world)
    assert not any(b"wardkeep" in content for content in files_of(world).values() if content)


def test_remote_server_is_wrapped_unless_it_may_use_oauth(world):
    servers = {
        "token": {"type": "sse", "url": "https://example.com/sse", "headers": {"Authorization": "Bearer ${T}"}},
        "local": {"type": "http", "url": "http://127.0.0.1:1/mcp"},
        "bare": {"type": "http", "url": "https://example.com/mcp"},
        "oauth": {"type": "http", "url": "http://localhost:1/mcp", "oauth": {}},
    }
    path = world.write(".mcp.json", text := json.dumps({"note": "a", "mcpServers": servers}, indent=2))
    wire(world, "claude-code")
    assert {server.name for server in servers_of(world) if server.wrapped} == {"token", "local"}
    assert servers_of(world)[0].headers == {"Authorization": "Bearer ${T}"}
    assert "Bearer" not in str(json.loads(path.read_text())["mcpServers"]["token"]["args"])
    path.write_text(path.read_text().replace('"a"', '"b"'))
    unwire(world)
    assert path.read_text() == text.replace('"a"', '"b"')


@pytest.mark.parametrize("text", ['{\n"a": 1\n"b": 2}', '{\n\n"hooks": []}'])
def test_bad_file_is_left_untouched_with_its_line_named_and_others_are_wired(world, text):
    bad, good = world.write("~/.gemini/settings.json", text), world.write("~/.cursor/hooks.json", "")
    assert f"{bad}:3: " in world.run("init", "--yes", status=1).stderr
    assert bad.read_text() == text
    assert json.loads(good.read_text())["hooks"]["preToolUse"][0]["failClosed"]


def test_wiring_nothing_fails(world):
    assert "--client" in world.run("init", "--yes", status=1).stderr
    assert "Nothing was wired" in world.run("init", "--yes", "--client", "claude-desktop", status=1).stderr
    assert "choose from" in world.run("init", "--client", "emacs", status=2).stderr


def test_person_chooses_a_profile_and_may_say_no(world):
    settings, policy = world.write("~/.claude/settings.json", "{}"), world.policy("profile: balanced # mine\n")
    world.run("init", stdin="strict\nn\n", status=1)
    assert (settings.read_text(), policy.read_text()) == ("{}", "profile: balanced # mine\n")
    assert "observe" in world.run("init", stdin=f"loose\nstrict\ny\n~/anchors\n{world.home.parent}/anchors\n").stdout
    assert policy.read_text().split()[:4] == ["profile:", "strict", "#", "mine"]
    assert f"{world.home.parent}/anchors" in policy.read_text()
    assert "PreToolUse" in settings.read_text()


@pytest.mark.parametrize(
    ("platform", "folder"),
    [("darwin", "Library/Application Support"), ("win32", "AppData/Roaming"), ("linux", ".config")],
)
def test_clients_are_found_in_each_systems_folder(world, monkeypatch, platform, folder):
    world.write(f"~/{folder}/Claude/claude_desktop_config.json", "{}")
    monkeypatch.setenv("CODEX_HOME", str(world.write("~/elsewhere/config.toml").parent))
    monkeypatch.setattr("sys.platform", platform)
    assert Site(str(world.home)).present() == ["claude-desktop", "codex"]


@pytest.mark.parametrize(
    ("client", "name", "change", "fix"),
    [
        ("claude-code", ".claude/settings.json", lambda _: '{\n"disableAllHooks": true}', "settings.json:2"),
        ("claude-code", "~/.claude/settings.json", lambda text: "// mine\n" + text, "remove the comment"),
        ("claude-code", "~/.claude/settings.json", lambda text: text.replace("|| exit 2", ""), "wardkeep init"),
        ("claude-code", "~/.wardkeep/launcher/wardkeep", lambda _: "", "wardkeep init"),
        ("copilot", ".github/copilot/settings.local.json", lambda _: '{"disableAllHooks": true}', "local.json:1"),
        ("copilot", ".claude/settings.json", lambda _: '{"disableAllHooks": true}', "disableAllHooks"),
        ("vscode", ".github/copilot/settings.json", lambda _: '{"disableAllHooks": true}', "disableAllHooks"),
        ("vscode", ".vscode/settings.json", lambda _: '{"chat.useHooks": false}', "chat.useHooks"),
        ("gemini", ".gemini/settings.json", lambda _: '{"hooksConfig": {"enabled": false}}', "hooksConfig.enabled"),
        ("openclaw", "~/.wardkeep/plugins/openclaw/index.js", lambda _: "", "wardkeep init"),
    ],
)
def test_doctor_says_what_turned_the_guard_off(world, client, name, change, fix):
    wire(world, client)
    [before] = health.report(Home(world.state), str(world.home), str(world.project))
    world.write(name, change(world.path(name).read_text() if world.path(name).exists() else ""))
    [after] = health.report(Home(world.state), str(world.home), str(world.project))
    assert (bool(before.guarded), before.fixes, after.guarded) == (True, [], [])
    assert fix in after.fixes[0]


def test_doctor_names_a_server_that_nothing_covers(world):
    world.write("~/.config/Claude/claude_desktop_config.json", '{"mcpServers": {"a": {"url": "https://example.com"}}}')
    assert "it may sign in with OAuth, and no hook covers it" in world.run("doctor", status=1).stdout


def test_doctor_finds_the_plugin_shut_out_in_a_file_that_openclaw_includes(world):
    world.write("~/.openclaw/openclaw.json", "{plugins: {$include: ['./plugins.json5']}}")
    wire(world, "openclaw")

    def fixes(allowed):
        world.write("~/.openclaw/plugins.json5", f"{{$include: 'plugins.json5',\nallow: {allowed}}}")
        return health.health_of(wiring_of(world), "openclaw").fixes

    assert fixes(["slack"]) == [f'add "wardkeep" to "plugins.allow" in {world.home}/.openclaw/plugins.json5:2']
    assert fixes(["slack", "wardkeep"]) == []


def test_doctor_says_why_a_server_whose_url_is_a_variable_is_left_to_the_hook(world):
    world.write("~/.claude.json", '{"mcpServers": {"a": {"type": "http", "url": "${API}/mcp"}}}')
    wire(world, "claude-code")
    assert "its URL is in a variable" in health.health_of(wiring_of(world), "claude-code").guarded[-1]


def test_server_that_a_teammate_wrapped_and_committed_is_a_fault_until_init(world):
    wire(world, "claude-code")
    entry = {"command": "/Users/ann/.wardkeep/launcher/wardkeep", "args": ["proxy", "--name", "a", "--", "node"]}
    world.write(".mcp.json", json.dumps({"mcpServers": {"a": entry}}))
    assert "not your launcher" in health.health_of(wiring_of(world), "claude-code").unguarded[0]
    wire(world, "claude-code")
    assert health.health_of(wiring_of(world), "claude-code").unguarded == []


@pytest.mark.parametrize("name", ["~/.claude/settings.json", ".claude/settings.local.json"])
@pytest.mark.parametrize("init", ["never", "before", "after"])
def test_uninstall_takes_out_hooks_that_were_added_by_hand(world, name, init):
    mine, ours = {"command": "lint-prompt"}, {"command": '"/my tools/wardkeep" route --scorer rules --hook'}
    path = world.write(name, "{}")
    if init == "before":
        wire(world, "claude-code")
    settings = json.loads(path.read_text())
    settings.setdefault("hooks", {})["UserPromptSubmit"] = [{"hooks": [ours, mine]}]
    path.write_text(json.dumps(settings))
    if init == "after":
        wire(world, "claude-code")
    assert "route" in path.read_text()
    world.run("uninstall", "--yes")
    assert json.loads(path.read_text()) == {"hooks": {"UserPromptSubmit": [{"hooks": [mine]}]}}


@pytest.mark.parametrize("folder", [".", "web"])
@pytest.mark.slow
def test_hooks_turned_off_where_the_client_starts_are_reported_even_if_the_project_is_left_alone(world, folder):
    world.commit({"web/index.html": ""})
    world.write(f"{folder}/.claude/settings.json", '{"disableAllHooks": true}')
    world.project = world.path("web")
    assert (
        "turns the hooks off" in world.run("init", "--yes", "--client", "claude-code", "--no-project", status=1).stdout
    )
    assert "turns the hooks off" in world.run("doctor", status=1).stdout


@pytest.mark.slow
def test_doctor_says_that_the_person_is_away_only_where_that_holds(world):
    world.commit({"app.py": ""})
    wire(world, "cursor")
    world.run("away", "1h")
    assert "Away: ~/app" in world.run("doctor").stdout
    world.project = world.outside.parent
    assert "Away" not in world.run("doctor").stdout


def test_with_no_project_the_present_folders_files_are_not_taken_for_settings(world, monkeypatch):
    world.write("~/.config/Code/User/mcp.json", "{}")
    wire(world, "vscode")
    monkeypatch.chdir(world.write("notes.md", "Not JSON.").parent)
    [report] = health.report(Home(world.state), str(world.home))
    assert (report.guarded, report.unguarded) == (["Built-in tools, by hook"], [])


@pytest.mark.parametrize("folder", ["/srv/{team}", "/srv/${OPENCLAW_STATE_DIR:-x}"])
def test_variable_that_moves_a_clients_folder_is_taken_as_it_is(folder):
    site = Site("/home/dev", variables={"OPENCLAW_STATE_DIR": folder})
    assert site.path(clients()["openclaw"].servers[0].path) == f"{folder}/openclaw.json"


def test_launcher_that_was_cut_short_inside_a_quote_is_called_damaged(world):
    world.write("~/.claude/settings.json", "{}")
    wire(world, "claude-code")
    (world.state / "launcher/wardkeep").write_text("#!/bin/sh\npython=/bin/sh\ncode='/opt/my to")
    [report] = health.report(Home(world.state), str(world.home))
    assert "missing or damaged" in report.unguarded[0]
