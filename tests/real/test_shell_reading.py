"""The shell reader beside shfmt, an independent parser. shfmt only parses: no command is run."""

import gzip
import json
import subprocess
import tomllib
from collections import Counter

import msgspec

from tests.support.browser import apt
from tests.support.programs import ROOT
from tests.support.world import SHARED
from wardkeep.effects.shell import syntax
from wardkeep.effects.shell.scanner import Scanner

# Words that one parser takes for commands and the other for syntax.
SYNTAX = {"export", "local", "declare", "typeset", "readonly", "let", "test", "time", "coproc"}


def samples():
    for path in (ROOT / "tests/effects/cases").glob("*.toml"):
        yield from (command for kind in tomllib.loads(path.read_text())["kind"] for command in kind.get("commands", []))
    for path in sorted(SHARED.glob("data/*.jsonl.gz")):
        rows = map(json.loads, gzip.decompress(path.read_bytes()).splitlines()[::6])
        yield from (row["command"] for row in rows if "command" in row)


def descend(node):
    yield node
    if isinstance(node, msgspec.Struct):
        node = msgspec.structs.astuple(node)
    for child in node.values() if isinstance(node, dict) else node if isinstance(node, list | tuple) else ():
        yield from descend(child)


def ours(text):
    """Each simple command's name, where that is a plain word, with its number of words."""
    nodes = list(descend(Scanner(text).script()))
    if any(isinstance(node, syntax.Unreadable) for node in nodes):
        return None
    commands = ([t for t in node.tokens if isinstance(t, tuple)] for node in nodes if isinstance(node, syntax.Simple))
    named = (words for words in commands if words and all(isinstance(part, syntax.Text) for part in words[0]))
    return counted(("".join(part.text for part in words[0]), len(words)) for words in named)


def theirs(text):
    parsed = subprocess.run(
        ["shfmt", "--to-json", "-ln", "bash"], input=text.encode(), capture_output=True, check=False
    )
    if parsed.returncode:
        return None
    nodes = (node for node in descend(json.loads(parsed.stdout)) if isinstance(node, dict))
    commands = (node["Args"] for node in nodes if node.get("Type") == "CallExpr" and node.get("Args"))
    named = (words for words in commands if [part["Type"] for part in words[0]["Parts"]] == ["Lit"])
    return counted((words[0]["Parts"][0]["Value"], len(words)) for words in named)


def counted(commands):
    return Counter((name, words) for name, words in commands if name not in SYNTAX and "\\" not in name)


def test_no_command_that_shfmt_sees_is_missed():
    apt("shfmt")
    readings = [(text, ours(text), expected) for text in dict.fromkeys(samples()) if (expected := theirs(text))]
    assert len(readings) > 300
    assert [text for text, found, expected in readings if found is not None and expected - found] == []
    assert sum(found is None for _, found, _ in readings) <= len(readings) / 500
