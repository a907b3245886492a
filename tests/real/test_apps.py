"""Python apps on their real frameworks and servers, with scripted models."""

import json
import shutil
import socket
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import httpx
import psutil
import pytest

from tests.support.frameworks import OFFLINE, python_with
from tests.support.programs import ROOT

PINNED = (
    "langchain-core==1.9.6", "langgraph==1.3.6", "langgraph-checkpoint-sqlite==3.2.0", "openai-agents==0.20.0",
    "pydantic-ai-slim==2.85.0", "gunicorn==27.0.1", "pytest==9.2.0",
)  # fmt: skip
HERE = Path(__file__).parent
EXAMPLES = ROOT / "examples/apps"
CHAT = "My kettle leaks. I paid with 4539 1488 0343 6467."


@pytest.fixture(scope="module")
def python():
    return python_with(*PINNED)


def run(world, *command, **variables):
    env = world.env | OFFLINE | variables
    env.pop("PYTHONPATH", None)
    done = subprocess.run(command, env=env, cwd=world.project, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.mark.parametrize("framework", ["langgraph", "openai_agents", "pydantic_ai"])
def test_two_customers_wait_through_a_restart_and_only_the_approved_refund_is_made(world, python, framework):
    def both(*commands):
        with ThreadPoolExecutor() as pool:
            return list(pool.map(lambda words: run(world, python, EXAMPLES / f"with_{framework}.py", *words), commands))

    for said in both(["ask", "ana", CHAT], ["ask", "bo", CHAT]):
        assert said.startswith("Waiting for approval") and "4200" in said.replace(",", "")
    assert not world.path("refunds.jsonl").exists()
    tickets = [json.loads(world.path(f"{name}.tickets.json").read_text())[0] for name in ("ana", "bo")]
    world.kill_daemon()

    ana, bo = both(["answer", "ana", "once", "maria"], ["answer", "bo", "deny", "omar"])
    assert ana.startswith("Refunded") and not bo.startswith(("Refunded", "Waiting"))
    assert world.path("refunds.jsonl").read_text().splitlines() == ['{"order": "1001", "cents": 4200}']
    refunds = sorted((c["conversation"], c["decision"], c["approver"], c["ran"]) for c in world.log("--tool", "refund"))
    assert refunds == [("ana", "allow", "app:maria", "yes"), ("bo", "deny", "app:omar", "no")]
    world.run("verify")
    stored = b"".join(path.read_bytes() for path in world.state.rglob("*") if path.is_file()).decode(errors="replace")
    assert [text for text in ("kettle", "0343 6467", "03436467", *tickets) if text in stored] == []


def test_runs_that_are_replayed_or_resumed_early_make_each_call_once(world, python):
    world.policy("rules: [{when: {arguments: {amount: {max: 10}}}, then: allow}]")
    run(world, python, HERE / "app_cases.py", EXAMPLES)
    assert {key for call in world.log() for key in call["arguments"]} == {"cents"}
    assert [call["outcome"] for call in world.log("--tool", "fail")] == ["error"]


SERVERS = {
    "gunicorn": ["--preload", "--workers=3", "--bind=fd://{}", "web_app:wsgi"],
    "uvicorn": ["--workers=3", "--lifespan=off", "--fd={}", "web_app:asgi"],
}


@pytest.mark.parametrize("server", SERVERS)
def test_one_worker_answers_what_another_was_asked(world, python, server):
    shutil.copy(HERE / "web_app.py", world.project)
    with socket.create_server(("127.0.0.1", 0)) as listener:
        command = [python, "-m", server, *(word.format(listener.fileno()) for word in SERVERS[server])]
        process = subprocess.Popen(command, env=world.env, cwd=world.project, pass_fds=[listener.fileno()])
        url = f"http://127.0.0.1:{listener.getsockname()[1]}/"

    def get(**query):
        return httpx.get(url, params=query, timeout=60, trust_env=False).json()

    try:
        asked = get(customer="ana")
        # Stopped, so that another worker has to take the next requests.
        first = psutil.Process(asked["worker"])
        first.suspend()
        other, made = get(customer="bo"), get(customer="ana", ticket=asked["said"])
        first.kill()
    finally:
        process.terminate()
        process.wait()
    assert (other["said"][:4], made["said"]) == ("wkt_", "refunded")
    assert made["worker"] != asked["worker"]


AS_PROCESS_1 = """
import json, os, subprocess, sys, wardkeep

assert os.getpid() == 1 and not os.access(os.path.expanduser("~"), os.W_OK)
look_up = wardkeep.guard(effect="db.read", name="look_up")(lambda: "found")
refund = wardkeep.guard(effect="money.spend", name="refund", on_refusal=lambda error: error.rule)(lambda: "refunded")
print(look_up(), refund())
subprocess.run([sys.executable, "-m", "wardkeep", "stop"], check=True, capture_output=True)
print(look_up())
call = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": "refund", "arguments": {"amount": 1}}}
proxy = [sys.executable, "-m", "wardkeep", "proxy", "--name", "shop", "--", "cat"]
subprocess.run(proxy, input=json.dumps(call) + "\\n", text=True, check=True, capture_output=True)
"""


@pytest.mark.skipif(not shutil.which("bwrap"), reason="needs bubblewrap")
def test_app_runs_as_process_1_with_a_read_only_home_and_a_named_policy(world, python):
    policy = world.write("policy.yaml", "rules: [{id: closed, when: {tool: refund}, then: deny}]")
    world.state.mkdir()
    container = ["bwrap", "--ro-bind", "/", "/", "--dev", "/dev", "--proc", "/proc", "--bind", world.state, world.state]
    container += ["--unshare-pid", "--as-pid-1", "--unshare-net", "--die-with-parent"]
    said = run(world, *container, python, "-c", AS_PROCESS_1, WARDKEEP_POLICY=str(policy))
    assert said.split() == ["found", "closed", "found"]
    calls = world.log()
    assert [call["rule"] for call in calls] == ["default", "closed", "default", "closed"]
    assert len({call["session"] for call in calls}) == 1
    (world.state / "daemon.lock").unlink()  # Its number is of a process in the container.


APPS_TESTS = """
import os, threading, pytest, wardkeep

refund = wardkeep.guard(effect="money.spend", name="refund", on_refusal=lambda error: error.rule)(lambda: "refunded")

@pytest.mark.parametrize("again", [1, 2])
def test_with_the_fixture(wardkeep_gate, again):
    assert refund() == "spend-money"
    wardkeep_gate.policy("rules: [{when: {tool: refund}, then: allow}]")
    assert refund() == "refunded"
    assert [(call["decision"], call["outcome"]) for call in wardkeep_gate.calls()] == [("deny", ""), ("allow", "ok")]

def test_it_left_nothing():
    for thread in threading.enumerate()[1:]:
        thread.join(20)
    assert threading.active_count() == 1 and os.listdir(os.environ["TMPDIR"]) == []
    assert not os.path.exists(os.path.expanduser("~/.wardkeep")) and "WARDKEEP_HOME" not in os.environ

def test_without_the_fixture():
    assert wardkeep.guard(effect="nothing")(lambda: "ran")() == "ran"
"""


def test_apps_test_suite_leaves_no_daemon_behind(world, python):
    world.write("test_shop.py", APPS_TESTS)
    (temp := world.path("~/tmp")).mkdir()
    assert "4 passed" in run(world, python, "-m", "pytest", "-q", TMPDIR=str(temp))
    lines = (" ".join(process.info["cmdline"] or ()) for process in psutil.process_iter(["cmdline"]))
    assert [line for line in lines if str(world.home) in line] == []
