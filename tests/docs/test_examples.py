"""Every fenced block of the manual is tried, by its language. No line is given to a shell."""

import json
import re
import subprocess
import sys

import pytest
import yaml

from tests.docs.reader import Reader
from tests.docs.scenes import ONLY_PARSED, SCENES
from tests.support.commands import invocations, parse
from tests.support.pages import blocks
from tests.support.programs import ROOT

SHELL = blocks("sh", "console")
# Their blocks belong together, so tests/clients/test_headless.py and tests/real/test_installed.py run them.
RUN_WHOLE = ("docs/headless.md", "docs/tutorial.md")


def runs(line):
    return bool(invocations(line)) and not any(mark in line for mark in ONLY_PARSED)


def each(found):
    return pytest.mark.parametrize("block", found, ids=str)


def set_scene(world, block):
    return SCENES.get(block.page, lambda _: None)(world) or {}


@each(SHELL)
def test_command_lines_parse_and_name_what_exists(block):
    for line, _ in block.steps():
        for arguments in invocations(line):
            parse(arguments)
        for target in re.findall(r"^make ([\w-]+)", line):
            assert f"\n{target}:" in (ROOT / "Makefile").read_text()
        for extra in re.findall(r"install .*?\[(\w+)\]", line):
            assert f"\n{extra} = [" in (ROOT / "pyproject.toml").read_text()
        assert not re.search(r"install \"?wardkeep(?!.* @ )", line), "it is not on PyPI"


@each([one for one in SHELL if one.page not in RUN_WHOLE and any(runs(line) for line, _ in one.steps())])
@pytest.mark.slow
def test_commands_run_and_begin_with_the_output_shown(world, block):
    reader = Reader(world, set_scene(world, block))
    for line, shown in block.steps():
        if runs(line):
            printed = [one.rstrip() for one in reader.type(line).splitlines()]
            assert printed[: len(shown)] == shown, line


@each(blocks("yaml"))
def test_policies_tables_and_probes_load_and_hold(world, block):
    keys = yaml.safe_load(block.text)
    if "probes" in keys:
        found = world.start("probe", world.write("own.yaml", block.text), "--category", "own", "--json").communicate()
        assert [one["id"] for one in json.loads(found[0])["probes"]] == [one["id"] for one in keys["probes"]]
    elif "programs" in keys:
        world.write("~/.wardkeep/tables/own.yaml", block.text)
        assert [world.shell(f"acme {word}").decision for word in ("wipe", "wipe --dry-run")] == ["ask", "allow"]
    else:
        if "wasm" in keys:
            set_scene(world, block)
        world.policy(block.text)
        assert world.json_lines("policy", "check", "--json")[0]["findings"] == []


@each(blocks("yaml", pages=["docs/recipes.md"]))
def test_every_rule_of_a_recipe_has_examples(block):
    assert all(rule["examples"] for rule in yaml.safe_load(block.text)["rules"])


@each(blocks("python", "pycon"))
@pytest.mark.slow
def test_python_runs_and_prints_what_is_shown(world, block):
    world.commit({"README.md": ""}), world.write("draft.md", "the only copy")
    runner = ["-m", "doctest", "-o", "NORMALIZE_WHITESPACE"] if block.language == "pycon" else []
    command = [sys.executable, *runner, world.write("~/example.txt", block.text)]
    done = subprocess.run(command, env=world.env, cwd=world.project, capture_output=True, text=True, check=False)
    assert (done.returncode, done.stdout + done.stderr) == (0, "")


@each(blocks("json"))
def test_json_parses_and_so_do_the_commands_in_it(block):
    def check(entry):
        if entry.get("command", "").startswith("/path/to/wardkeep"):
            parse([*entry["command"].split()[1:], *entry.get("args", ())])
        return entry

    assert json.loads(block.text, object_hook=check)


def test_no_block_escapes_by_its_language():
    assert {block.language for block in blocks()} <= {"sh", "console", "yaml", "python", "pycon", "json", "text"}


def test_each_excuse_is_still_needed_and_names_a_test():
    for mark, test in ONLY_PARSED.items():
        assert any(mark in block.text for block in SHELL) and (ROOT / test).exists(), mark
