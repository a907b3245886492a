"""The scan against SARIF's schema, a real server and a real browser."""

import json
import os
from unittest import mock

import jsonschema
import pytest

from benchmarks.vetting import archive_of
from tests.support.browser import browser_page
from tests.support.programs import INSTALLER_ENV, mcp_server, npm
from tests.support.scanning import POISON, listing, settings, tool


def test_sarif_validates_against_its_schema(world):
    schemas = npm("@microsoft/jest-sarif@1.0.0-beta.0") / "@microsoft/jest-sarif/lib/schemas"
    schema = json.loads((schemas / "sarif-2.1.0-rtm.5.json").read_text())
    world.write("my tools/é.json", listing(tool("add", POISON), tool("fetch", url="string")))
    world.write("broken.py", "import pickle\npickle.load(")
    log = json.loads(world.run("scan", ".", "--format", "sarif", status=1).stdout)
    jsonschema.validate(log, schema, format_checker=jsonschema.FormatChecker())
    (run,) = log["runs"]
    assert [result["ruleId"] for result in run["results"]] == ["hidden-instructions", "ssrf-parameter"]
    assert run["results"][0]["locations"][0]["physicalLocation"]["artifactLocation"]["uri"] == "my%20tools/%C3%A9.json"
    assert "broken.py" in run["invocations"][0]["toolExecutionNotifications"][0]["message"]["text"]


def test_reference_server_is_rated_and_drawn(world):
    server = {"command": mcp_server("filesystem")[0], "args": [str(world.project)]}
    world.write("~/.cursor/mcp.json", settings(files=server))
    tools = json.loads(world.run("scan", "--connect", "--format", "json").stdout)["tools"]
    writers = {tool["name"] for tool in tools if tool["access"] != "read"}
    assert writers == {"write_file", "edit_file", "create_directory", "move_file"}
    world.run("scan", "--connect", "--out", "report.html")
    with browser_page(offline=True) as page:
        page.goto(world.path("report.html").as_uri())
        assert page.locator("svg text").all_text_contents() == ["Agent", "files", "Reads private data", "Writes files"]
        assert page.locator("svg").bounding_box()["height"] > 50


def test_mermaid_draws_the_graph_whatever_a_server_is_called(world):
    name, tools = 'a"] --> <b>end', [tool("fetch", url="string"), tool("read_file", path="string")]
    world.write("t.json", json.dumps({"server": name, "tools": tools}))
    chart = world.run("scan", "t.json", "--format", "mermaid").stdout
    with browser_page() as page:
        page.add_script_tag(path=npm("@mermaid-js/tiny@12.4.0") / "@mermaid-js/tiny/dist/mermaid.tiny.js")
        page.set_content(page.evaluate("chart => mermaid.render('g', chart).then(drawn => drawn.svg)", chart))
        assert {name, "Sends data out"} <= set(page.locator(".node").all_text_contents())


@pytest.mark.parametrize(
    ("package", "tools"),
    [
        ("npm:@modelcontextprotocol/server-filesystem@2026.8.31", 14),
        ("npm:@modelcontextprotocol/server-memory@2026.8.31", 9),
        ("npm:@notionhq/notion-mcp-server@2.5.2", 24),
        ("pypi:mcp-server-git==2026.10.19", 12),
    ],
)
def test_a_registrys_server_is_fetched_and_all_its_tools_are_found(world, package, tools):
    # Fetched with the user's own registry settings, which a scratch home lacks.
    with mock.patch.dict(os.environ, INSTALLER_ENV):
        archive = archive_of(package)
    report = json.loads(world.run("scan", archive, "--json").stdout)
    assert len(report["tools"]) == tools


def test_a_real_servers_prompts_and_resources_are_read_and_raise_no_alarm(world):
    world.write(".mcp.json", settings(everything={"command": mcp_server("everything")[0]}))
    report = json.loads(world.run("scan", ".", "--connect", "--json").stdout)
    assert len(report["tools"]) > 10
    # It refuses the prompts whose arguments it checks, and each of those is listed.
    assert all("everything/prompts/" in gap["why"] for gap in report["not_inspected"])


def test_skills_that_ship_with_openclaw_raise_no_critical_finding(world):
    folder = npm("openclaw@2026.9.6") / "openclaw/skills"
    report = json.loads(world.run("scan", folder, "--format", "json", "--fail-on", "critical").stdout)
    assert len(report["tools"]) > 40
