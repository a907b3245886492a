"""The texts in hidden.txt, through the module, the command and the one-file script."""

import json
import re
import subprocess
import sys
from pathlib import Path

import pytest

import wardkeep
from tests.support.world import SHARED
from wardkeep.privacy.placeholders import PLACEHOLDER

LINES = Path(__file__).with_name("hidden.txt").read_text("utf-8").splitlines()
ESCAPES = {r"\n": "\n", r"\t": "\t", "\\\\": "\\"}
MARKED = [re.sub(r"\\[nt\\]", lambda one: ESCAPES[one[0]], line) for line in LINES if line[:1] not in ("", "#")]


def given(marked):
    return re.sub("[«»]", "", marked)


@pytest.mark.parametrize("marked", MARKED)
def test_marked_values_are_replaced_whole_and_nothing_else_is(marked):
    assert PLACEHOLDER.sub("«»", wardkeep.redact(given(marked)).text) == re.sub("«[^»]*»", "«»", marked)


def test_script_and_command_hide_the_same(world):
    reported = SHARED / "cases/redaction.jsonl"
    rows = [json.loads(line) for line in reported.read_text().splitlines()] if reported.exists() else []
    texts = [*(row["text"] for row in rows), *map(given, MARKED)]
    lines = "".join(json.dumps({"text": text}) + "\n" for text in texts)
    world.run("redact", "--skill", folder := world.path("~/skills/redact"))
    command = [sys.executable, "-IS", folder / "scripts" / "redact.py", "--jsonl"]
    alone = subprocess.run(command, input=lines, text=True, capture_output=True, check=True, env=world.env).stdout
    assert alone == world.run("redact", "--jsonl", stdin=lines).stdout
    for row, answer in zip(rows, map(json.loads, alone.splitlines()), strict=False):
        assert any(row["must_hide"] in row["text"][span["start"] : span["end"]] for span in answer["spans"])


def test_record_holds_no_value_of_a_named_field_or_a_secrets_manifest(world):
    manifest = {"kind": "Secret", "data": {"smtp": "c2hvcGxhbXA="}}
    world.submit(
        "get_x", env=[{"name": "API_TOKEN", "value": "lamp-track"}], manifest=manifest, text="password=k9;Lw(2)&x<Zq7"
    )
    assert world.log()[0]["arguments"] == {
        "env": [{"name": "API_TOKEN", "value": "[masked]"}],
        "manifest": {"kind": "Secret", "data": {"smtp": "[masked]"}},
        "text": "password=[masked]",
    }
