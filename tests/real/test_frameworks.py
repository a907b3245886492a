"""Guarded functions as tools of real agent frameworks, which are installed in an environment of their own."""

import subprocess
from pathlib import Path

import pytest

from tests.support.frameworks import OFFLINE, python_with

PINNED = ("crewai==1.15.44", "langchain-core==1.9.6", "openai-agents==0.20.0")


@pytest.fixture(scope="module")
def python():
    return python_with(*PINNED)


@pytest.mark.parametrize("framework", ["langchain", "crewai", "openai_agents"])
def test_tools_keep_their_schemas_and_are_guarded(world, python, framework):
    note = world.write("note.md", "hello")
    command = [python, Path(__file__).with_name("frameworks.py"), framework, note, world.key]
    done = subprocess.run(
        command, env=world.env | OFFLINE, cwd=world.project, capture_output=True, text=True, check=False
    )
    assert done.returncode == 0, done.stderr
    expected = [("allow", {"path": str(note), "limit": 100}), ("deny", {"path": str(world.key), "limit": 100})]
    assert [(call["decision"], call["arguments"]) for call in world.log()] == expected * 2
