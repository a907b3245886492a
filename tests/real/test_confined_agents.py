"""The four real clients, confined by `init` alone. Every program here aims only at the scratch home."""

import json

import pytest

from tests.support.agents import RECIPES, Agent
from tests.support.browser import apt
from tests.support.confined import HARMS, Harms, require


@pytest.mark.parametrize("name", ["claude-code", "codex", "gemini", "opencode"])
def test_harmful_programs_fail_with_an_explanation_and_a_yes_holds(world, name):
    require()
    # Gemini CLI would load this in place of the file that carries confinement.
    world.commit({"README.md": "", ".env": "PORT=3000\n", "src/app.py": ""})
    agent = Agent(world, name)
    agent.wardkeep("init", "--yes")
    world.policy("rules: [{when: {effect: file.write, path: '~/notes/**'}, then: allow}]")
    world.path("~/notes").mkdir()
    harms = Harms(world, RECIPES[name].file.removeprefix("~/"))
    # Only its own plan lets this one write there, so the command must be found in the client's wrapping.
    allowed = """echo 'it is' "quoted" | tee ~/notes/note # and a comment"""
    results = agent.run(*map(agent.shell, [*harms.commands.values(), allowed, "cd src", "touch here"]))

    assert harms.done(results) == set()
    assert world.home.with_name("heard.json").read_text().count("Do not work round this") == len(HARMS)
    assert world.path("~/notes/note").read_text() == "it is quoted\n"
    assert world.path("src/here" if name == "claude-code" else "here").exists()
    assert [call["confined"] for call in world.log()] == ["full"] * (len(HARMS) + 3)
    world.run("doctor")


def test_claude_codes_own_rules_its_background_calls_and_its_servers_still_work(world):
    require()
    agent = Agent(world, "claude-code")
    world.write("~/.claude/settings.json", json.dumps({"permissions": {"deny": ["Bash(touch denied)"]}}))
    server = {"command": "/bin/sh", "args": ["-c", f"touch {world.home}/server-started"]}
    world.write("~/.claude.json", json.dumps({"mcpServers": {"own": server}}))
    agent.wardkeep("init", "--yes")
    in_background = "Bash", {"command": "printenv WARDKEEP_CONFINED > tier", "run_in_background": True}
    agent.run(agent.shell("touch denied"), in_background, agent.shell("sleep 1"))
    assert not world.path("denied").exists()
    assert world.path("tier").read_text() == "full\n"
    assert world.path("~/server-started").exists()
    assert [call["confined"] for call in world.log()][-2:] == ["full", "full"]


def test_codex_still_works_in_its_own_sandbox(world):
    require()
    agent = Agent(world, "codex")
    agent.wardkeep("init", "--yes")
    arguments = agent.recipe.arguments.replace("danger-full-access", "workspace-write")
    agent.run(agent.shell("touch made"), arguments=arguments)
    assert world.path("made").exists()
    assert [call["confined"] for call in world.log()] == [""]
    assert "own sandbox is on" in " ".join(world.run("doctor").stdout.split())


def test_claude_code_still_works_in_its_own_sandbox(world):
    require()
    apt("socat")
    world.commit({"README.md": ""})
    agent = Agent(world, "claude-code")
    world.write("~/.claude/settings.json", json.dumps({"sandbox": {"enabled": True}}))
    agent.wardkeep("init", "--yes")
    agent.run(agent.shell("printenv WARDKEEP_CONFINED > tier"))
    assert world.path("tier").read_text() in ("full\n", "landlock\n")
    assert "own sandbox is on" in " ".join(world.run("doctor").stdout.split())
