"""Each real client's own tools, taken from its request to the model. A new one fails here, and not for a user."""

import json
import re

import pytest

from tests.support.agents import RECIPES, Agent
from wardkeep.effects.tools.actions import purpose_of
from wardkeep.effects.tools.builtin import groups_by_tool

# Claude Code and OpenClaw only name most of their tools, in the prompt, until the model asks for one.
DEFERRED = {
    "claude-code": (r"before calling them:\\n(.*?)\\n\\n", r"(?:^|\\n)(\w+)"),
    "openclaw": (r"Available deferred-schema tools:(.*?)\\n\\n", r"\\n- (\w+) \("),
}


def offered(tools, group=""):
    """Under the names that their hooks give them."""
    for tool in tools:
        if inner := tool.get("tools") or tool.get("functionDeclarations"):
            # Codex runs the name of this one group and the tool's together.
            yield from offered(inner, tool["name"] if tool.get("name", "").startswith("multi_agent") else "")
        elif "name" in tool:  # The others run at the model's provider, and fire no hook.
            yield group + tool["name"]


def deferred(name, request):
    if name not in DEFERRED:
        return []
    passage, one_name = DEFERRED[name]
    return re.findall(one_name, re.search(passage, json.dumps(request))[1])


def is_known(client, tool):
    is_listed = any(client in group.clients or not group.clients for group in groups_by_tool().get(tool, ()))
    return is_listed or purpose_of("", tool).known


@pytest.mark.parametrize("name", RECIPES)
def test_every_tool_that_a_client_offers_is_in_a_table(world, name):
    world.commit({"app.py": ""})
    request = Agent(world, name).first_request()
    tools = [*offered(request["tools"]), *deferred(name, request)]
    assert RECIPES[name].shell[0] in tools
    unknown = [tool for tool in tools if not is_known(name, tool)]
    assert unknown == [], "add them to src/wardkeep/effects/tools/builtin.yaml"


def test_codexs_tools_for_subagents_pass_under_the_names_that_its_hook_gives(world):
    agent = Agent(world, "codex")
    agent.wardkeep("init", "--yes", "--no-confine")
    agent.run(("multi_agent_v1__close_agent", {"target": "1"}))
    assert [(call["tool"], call["decision"]) for call in world.log()] == [("multi_agent_v1close_agent", "allow")]
