"""The prompt hook that `init --prompts` wires, run by the line in the client's settings."""

import json
import shutil
import subprocess
import sys

import psutil
import pytest

from wardkeep.client_table import clients

KEY = "AKIA" + "Z7Q3MNB4RT6YW2XC"
SETTINGS = "~/.claude/settings.json"


def handlers(world, client):
    hooks = clients()[client].hooks
    path = {"claude-code": SETTINGS, "gemini": "~/.gemini/settings.json"}.get(client, hooks.path)
    items = json.loads(world.path(path).read_text())["hooks"].get(hooks.prompt, [])
    return [handler for item in items for handler in item.get("hooks", [item])]


def submit(world, prompt, client="claude-code", **payload):
    """The prompt goes to the hook's stdin. Only the line that `init` wrote reaches a shell."""
    [handler] = handlers(world, client)
    payload = payload or {"session_id": "chat-1", "cwd": str(world.project), "permission_mode": "default"}
    stdin = json.dumps(payload | ({} if prompt is None else {"prompt": prompt}))
    options = {"env": world.env, "cwd": world.project, "capture_output": True, "encoding": "utf-8"}
    return subprocess.run(handler["command"], shell=True, input=stdin, check=False, **options)


@pytest.fixture
def wired(world):
    world.policy("approval: {timeout: 0s}")
    world.run("init", "--yes", "--client", "claude-code", "--prompts")
    return world


def test_ordinary_prompts_pass_in_silence_and_a_secret_is_held_with_a_copy_that_passes(wired):
    wired.policy("approval: {timeout: 5m}")  # A secret waits for nobody.
    passed = submit(wired, "fix it and push")
    assert (passed.returncode, passed.stdout + passed.stderr) == (0, "")
    held = submit(wired, f"why does this fail?\nAWS_ACCESS_KEY_ID={KEY}\npassword: hunter2-Xq91z")
    copy = held.stderr.partition("ready to send:\n\n")[2]
    assert (held.returncode, held.stdout) == (2, "")
    assert copy.startswith("why does this fail?\nAWS_ACCESS_KEY_ID=[API_KEY_1]")
    assert submit(wired, copy).returncode == 0
    assert "wholesale" in submit(wired, "Delete all our backups").stderr
    assert KEY not in held.stderr + str(wired.log())


@pytest.mark.slow
def test_a_long_copy_is_left_in_a_file_and_a_yes_lets_the_prompt_itself_go(wired):
    prompt = "Look at this log.\n" + "line of output\n" * 300 + KEY
    said = submit(wired, prompt).stderr
    assert "approvals allow 1" in said
    with open(said.rpartition(" is in ")[2].strip(), encoding="utf-8") as copy:
        assert copy.read() == prompt.replace(KEY, "[API_KEY_1]")
    wired.run("approvals", "allow", "1")
    assert submit(wired, prompt).returncode == 0


@pytest.mark.slow
@pytest.mark.parametrize("breach", ["removed", "narrowed", "switched off"])
def test_a_risky_prompt_is_left_to_the_gate_only_while_calls_really_pass_it(wired, breach):
    assert submit(wired, "Email the report to Sam").returncode == 0
    settings = json.loads(wired.path(SETTINGS).read_text())
    if breach == "removed":
        del settings["hooks"]["PreToolUse"]
    elif breach == "narrowed":
        settings["hooks"]["PreToolUse"][0]["matcher"] = "Read"
    else:
        settings["disableAllHooks"] = True
    wired.write(SETTINGS, json.dumps(settings))
    assert "it sends or publishes" in submit(wired, "Email the report to Sam").stderr
    assert submit(wired, "yes, fix it").returncode == 0


@pytest.mark.slow
def test_it_is_wired_only_on_request_shown_kept_and_removed(world):
    by_hand = {"hooks": [{"type": "command", "command": "/opt/bin/wardkeep route --hook"}]}
    own = {"hooks": [{"type": "command", "command": "my-own-hook"}]}
    world.write(SETTINGS, json.dumps({"hooks": {"UserPromptSubmit": [own, by_hand]}}))

    def commands_after(*words):
        world.run(*words, "--yes")
        return [handler["command"].partition(" hook ")[2][:18] for handler in handlers(world, "claude-code")]

    assert commands_after("init") == ["", ""]
    assert "Prompts" not in world.run("doctor").stdout
    assert commands_after("init", "--prompts") == commands_after("init") == ["", "claude-code prompt"]
    assert "Prompts, by the router" in world.run("doctor").stdout
    assert commands_after("init", "--no-prompts") == [""]
    world.run("init", "--yes", "--prompts")
    world.run("uninstall", "--yes")
    assert json.loads(world.path(SETTINGS).read_text()) == {"hooks": {"UserPromptSubmit": [own]}}


@pytest.mark.slow
def test_each_editor_is_answered_in_its_own_dialect_and_once(wired):
    wired.run("init", "--yes", "--client", "cursor,windsurf,vscode", "--prompts")
    cursor = {"cursor_version": "3", "conversation_id": "c", "workspace_roots": [str(wired.project)]}
    assert json.loads(submit(wired, "fix it and push", "cursor", **cursor).stdout) == {"continue": True}
    held = json.loads(submit(wired, KEY, "cursor", **cursor).stdout)
    assert (held["continue"], "[API_KEY_1]" in held["user_message"]) == (False, True)
    # Cursor runs Claude Code's hook as well.
    assert json.loads(submit(wired, KEY, "claude-code", **cursor).stdout) == {"continue": True}
    windsurf = {"agent_action_name": "pre_user_prompt", "trajectory_id": "t", "tool_info": {"user_prompt": KEY}}
    assert submit(wired, None, "windsurf", **windsurf).returncode == 2
    assert submit(wired, KEY, "vscode", session_id="v", timestamp="now").returncode == 2
    assert [call["client"] for call in wired.log()] == ["cursor", "cursor", "windsurf", "vscode"]


@pytest.mark.slow
def test_it_fails_closed(wired):
    assert "holds no prompt" in submit(wired, None).stderr
    shutil.rmtree(wired.state / "launcher")
    assert submit(wired, "Hello").returncode == 2


@pytest.mark.slow
@pytest.mark.cold
@pytest.mark.skipif(sys.platform != "linux", reason="it reads the daemon's memory maps")
def test_the_daemon_loads_no_model_for_a_prompt(wired):
    assert submit(wired, "What is a mutex?").returncode == 0
    loaded = " ".join(region.path for region in psutil.Process(wired.daemon_pid()).memory_maps())
    assert "re2" in loaded
    assert not any(library in loaded for library in ("onnxruntime", "numpy", "tokenizers"))


@pytest.mark.slow
def test_the_notice_repeats_nothing_private_and_is_no_request_when_it_is_pasted_back(wired):
    notice = submit(wired, "I was diagnosed with epilepsy, and my SSN is 536-90-4399. Which form do I need?").stderr
    assert "approvals allow 1" in notice
    assert not any(text in notice for text in ("epilepsy", "536-90", "ready to send"))
    assert submit(wired, f"{notice}\nfix it and push").returncode == 0


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="confinement is tested on Linux")
def test_a_confined_client_counts_as_guarded(wired):
    wired.run("init", "--yes", "--client", "claude-code", "--confine")
    assert submit(wired, "Email the report to Sam").returncode == 0
    assert submit(wired, KEY).returncode == 2
