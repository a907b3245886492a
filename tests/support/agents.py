"""The real agent clients, pinned, each with a made-up key and nothing on its network but a scripted model."""

import json
import os
import platform
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

from tests.support import scripted_model
from tests.support.node import OPENCLAW, with_node
from tests.support.programs import npm
from tests.support.scripted_model import URL, results_in
from tests.support.world import WARDKEEP

_CPU = {"x86_64": "x64", "aarch64": "arm64"}.get(platform.machine())
_OPENCLAW_MODEL = {"id": "m", "name": "m", "contextWindow": 200000, "maxTokens": 4096}


class Recipe(NamedTuple):
    package: str
    program: str
    arguments: str
    shell: tuple[str, ...]
    """Its shell tool, that tool's argument for the command, and any other that it needs."""
    file: str
    settings: object
    env: dict


RECIPES = {
    "claude-code": Recipe(
        "@anthropic-ai/claude-code@2.1.358",
        f"@anthropic-ai/claude-code-linux-{_CPU}/claude",
        "-p go --permission-mode default --allowedTools Bash,Read,Write,mcp__files",
        ("Bash", "command"),
        "~/.claude/settings.json",
        {},
        {"ANTHROPIC_BASE_URL": URL, "ANTHROPIC_API_KEY": "made-up", "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1"},
    ),
    "codex": Recipe(
        "@openai/codex@0.177.3",
        ".bin/codex",
        "exec --skip-git-repo-check -s danger-full-access go",
        ("exec_command", "cmd"),
        "~/.codex/config.toml",
        'model = "mock"\nmodel_provider = "mock"\n\n[model_providers.mock]\nname = "mock"\n'
        f'base_url = "{URL}/v1"\nenv_key = "MOCK_KEY"\nwire_api = "responses"\n',
        {"MOCK_KEY": "made-up"},
    ),
    "copilot": Recipe(
        "@github/copilot@1.0.102",
        f"@github/copilot-linux-{_CPU}/copilot",
        "-p go --allow-all-tools --trust-folder",
        ("bash", "command", "description"),
        "~/.copilot/settings.json",
        {},
        {
            "COPILOT_OFFLINE": "true",
            "COPILOT_PROVIDER_BASE_URL": URL,
            "COPILOT_PROVIDER_API_KEY": "made-up",
            "COPILOT_PROVIDER_WIRE_API": "responses",
            "COPILOT_MODEL": "gpt-5.4",
        },
    ),
    "gemini": Recipe(
        "@google/gemini-cli@0.72.0",
        ".bin/gemini",
        "-m gemini-2.5-flash --approval-mode yolo -p go",
        ("run_shell_command", "command"),
        "~/.gemini/settings.json",
        {"security": {"auth": {"selectedType": "gemini-api-key"}}, "privacy": {"usageStatisticsEnabled": False}},
        {"GEMINI_API_KEY": "made-up", "GOOGLE_GEMINI_BASE_URL": URL, "GEMINI_CLI_TRUST_WORKSPACE": "true"},
    ),
    "opencode": Recipe(
        "opencode-ai@1.19.5",
        f"opencode-linux-{_CPU}/bin/opencode",
        "run go",
        ("bash", "command"),
        "~/.config/opencode/opencode.json",
        {
            "model": "anthropic/claude-sonnet-4-5",
            "provider": {"anthropic": {"options": {"baseURL": f"{URL}/v1", "apiKey": "made-up"}}},
        },
        {"OPENCODE_DISABLE_MODELS_FETCH": "1", "npm_config_offline": "true"},
    ),
    "openclaw": Recipe(
        OPENCLAW,
        ".bin/openclaw",
        "agent --local --session-id {run} --message go --json",
        ("exec", "command"),
        "~/.openclaw/openclaw.json",
        {
            "models": {
                "providers": {
                    "mock": {
                        "baseUrl": URL,
                        "apiKey": "made-up",
                        "api": "anthropic-messages",
                        "models": [_OPENCLAW_MODEL],
                    }
                }
            },
            "agents": {"defaults": {"model": {"primary": "mock/m"}, "workspace": "~/app"}},
        },
        {},
    ),
}


class Agent:
    def __init__(self, world, name):
        self.world, self.recipe, self._runs = world, RECIPES[name], 0
        self.program = npm(self.recipe.package) / self.recipe.program
        (temp := world.home.with_name("tmp")).mkdir(exist_ok=True)
        world.env |= self.recipe.env | with_node({"PATH": f"{self.program.parent}:/usr/bin:/bin", "TMPDIR": str(temp)})
        settings = self.recipe.settings
        world.write(self.recipe.file, settings if isinstance(settings, str) else json.dumps(settings, indent=2))

    def shell(self, command):
        """A step of a script. This command really runs, unless it is stopped."""
        tool, argument, *also_needed = self.recipe.shell
        return tool, {argument: command} | dict.fromkeys(also_needed, "A step")

    def run(self, *script, arguments=None):
        """What the model was told of each call."""
        self._runs += 1
        words = (arguments or self.recipe.arguments).format(run=f"run-{self._runs}").split()
        results = results_in(json.loads(self.isolated(self.program, *words, script=script)))
        assert len(results) == len(script)
        return [json.dumps(result) for result in results]

    def first_request(self):
        """What the client sends its model, with the tools that it offers."""
        return json.loads(self.isolated(self.program, *self.recipe.arguments.format(run="tools").split()))

    def wardkeep(self, *arguments):
        """`init` starts Codex, to have its hooks trusted."""
        self.isolated(*WARDKEEP, *arguments)

    def isolated(self, *command, script=()):
        (heard := self.world.home.with_name("heard.json")).write_text("{}")
        unshare = ["unshare", "-n" if os.geteuid() == 0 else "-rn", sys.executable, "-I", Path(scripted_model.__file__)]
        options = {"cwd": self.world.project, "env": self.world.env, "capture_output": True, "text": True}
        done = subprocess.run([*unshare, json.dumps(script), heard, *command], check=False, **options)
        print(done.stdout[-2000:], done.stderr[-2000:])
        assert done.returncode == 0
        return heard.read_text()
