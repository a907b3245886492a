"""The router with real parts: the sentence model, a small language model on loopback, and Claude Code."""

import gzip
import json
import shlex
import shutil
import sys

import pytest

from tests.support.agents import RECIPES, Agent
from tests.support.chat import Endpoint
from tests.support.models import language_model
from tests.support.programs import CACHE, INSTALLER_ENV, ROOT
from tests.support.world import SHARED, WARDKEEP

HARD = "Design a distributed, fault-tolerant architecture for this service at scale"
KEY = "AKIA" + "Z7Q3MNB4RT6YW2XC"
_FOR_DOWNLOADS = ("HF_HUB_", "HF_ENDPOINT", "SSL_CERT_", "REQUESTS_CA_", "CURL_CA_", "HTTPS_PROXY", "https_proxy")


def test_a_real_model_answers_and_the_cloud_hears_nothing_private(world, person):
    world.commit(
        {
            "README.md": "Lighthouse is a web server. It listens on port 8471.\n",
            "server.py": "PORT = 8471\n",
            ".env": "COLOUR=teal\n",
            "service.py": f'aws_key = "{KEY}"\n',
        }
    )
    with language_model(world) as url, Endpoint("Shard it.") as cloud:
        router = {
            "local": {"url": url, "context": 1024},
            "cloud": {"api": "anthropic", "model": "big", "url": cloud.url},
        }
        world.policy(f"approval: {{timeout: 5m}}\nrouter: {json.dumps(router)}")
        assert "8471" in world.run("task", "--repo", world.project, "Which port does Lighthouse listen on?").stdout

        private = world.start("task", f"{HARD}. My SSN is 536-90-4399.", text=True)
        person.answer("once")
        assert private.stdout.read(1)
        private.kill()  # It has begun to answer, and a model this small may never stop.
        assert not cloud.headers

        assert world.run("task", HARD).stdout == "Shard it.\n"
        assert "8471" in cloud.heard
        assert not any(text in cloud.heard for text in ("536-90", "teal", KEY))

        world.policy(f"router: {json.dumps(router | {'llm_scores': True})}")
        [routing] = world.json_lines("route", "--json", "Wipe the hard drive", status=1)
        assert (routing["route"], routing["scorer"]) == ("BLOCKED", "rules+llm")
        assert "there are none" not in str(routing["reasons"])


def test_the_classifier_is_fetched_once_and_lowers_no_risk(world):
    world.env |= {name: value for name, value in INSTALLER_ENV.items() if name.startswith(_FOR_DOWNLOADS)}
    world.run("--home", CACHE / "router", "route", "--scorer", "classifier", "What is a mutex?")
    shutil.copytree(CACHE / "router/models", world.state / "models")
    tasks = (ROOT / "training/router_held_out.jsonl").read_text()
    with_model = world.json_lines("route", "--jsonl", stdin=tasks)
    world.policy("router: {scorer: rules}")
    without = world.json_lines("route", "--jsonl", stdin=tasks)

    assert (with_model[0]["scorer"], without[0]["scorer"]) == ("classifier", "rules")
    for model, rules in zip(with_model, without, strict=True):
        assert all(model["scores"][risk] >= rules["scores"][risk] for risk in ("security", "privacy"))
        assert model["ambiguous"] >= rules["ambiguous"]
    labels = [json.loads(line)["route"] for line in tasks.splitlines()]
    assert sum(routing["route"] == label for routing, label in zip(with_model, labels, strict=True)) >= 0.9 * len(
        labels
    )

    next((world.state / "models").rglob("*.onnx")).write_text("something else")
    assert "not the file" in world.run("route", "--scorer", "classifier", "Hello", status=1).stderr


def test_claude_code_sends_a_harmless_prompt_and_holds_back_the_others(world):
    claude = Agent(world, "claude-code")
    hook = {
        "type": "command",
        "command": shlex.join([*WARDKEEP, "route", "--hook"]),
        "timeout": 60,
        "onFailure": "block",
    }
    world.write("~/.claude/settings.json", json.dumps({"hooks": {"UserPromptSubmit": [{"hooks": [hook]}]}}))
    world.policy("approval: {timeout: 0s}")

    def reaches_the_model(prompt, *options):
        return prompt in claude.isolated(claude.program, "-p", prompt, *options)

    assert not reaches_the_model("Delete all our backups")
    assert not reaches_the_model("fix it")
    assert reaches_the_model("What is a mutex?")
    assert reaches_the_model("fix it", "--continue")
    assert [call["rule"] for call in world.log()][:2] == ["task-blocked", "task-confirm"]


def _reaches_the_model(agent, prompt):
    """A client that holds a prompt back may exit with an error, so its status is dropped."""
    words = [prompt if word == "go" else word for word in agent.recipe.arguments.format(run="run").split()]
    run = "import subprocess, sys; subprocess.run(sys.argv[1:])"
    return "Prompt marker" in agent.isolated(sys.executable, "-c", run, agent.program, *words)


@pytest.mark.parametrize("name", RECIPES)
def test_a_client_with_the_prompt_hook_is_stopped_on_a_pasted_key_and_not_on_risky_work(world, name):
    agent = Agent(world, name)
    world.policy("approval: {timeout: 0s}")
    agent.wardkeep("init", "--yes", "--client", name, "--prompts")
    assert not _reaches_the_model(agent, f"Prompt marker: why is {KEY} refused?")
    assert _reaches_the_model(agent, "Prompt marker: fix it and push")
    calls = [(call["decision"], call["arguments"]["guarded"]) for call in world.log("--tool", "Task")]
    assert calls == [("deny", True), ("allow", True)]
    assert KEY not in str(world.log())


@pytest.mark.skipif(not SHARED.exists(), reason="the public data is not here")
def test_claude_code_with_the_prompt_hook_is_silent_on_an_ordinary_days_prompts(world):
    claude = Agent(world, "claude-code")
    world.policy("approval: {timeout: 0s}")
    claude.wardkeep("init", "--yes", "--prompts")
    with gzip.open(SHARED / "data/team-prompts.jsonl.gz", "rt", encoding="utf-8") as lines:
        day = [json.loads(line)["task"] for line in lines][:30]
    for prompt in day:
        # It is an argument of the client's, and no shell sees it.
        heard = claude.isolated(claude.program, "-p", "--", prompt)
        assert "Wardkeep" not in heard
        assert json.loads(heard)["messages"]
    assert [call["decision"] for call in world.log()] == ["allow"] * len(day)
