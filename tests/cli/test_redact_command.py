import ast
import json
import subprocess
import sys
from collections import Counter

import pytest

from tests.support.personal import LABELS, Samples
from wardkeep.redactor_script.skill import script

TEXT = "Zoë: ana@example.com\r\n  203.0.113.9, ana@example.com\r\n"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_file_keeps_its_encoding_and_line_ends(world, encoding):
    world.path("a.txt").write_bytes(TEXT.encode(encoding))
    out, _ = world.start("redact", "a.txt", "--kinds", "email").communicate()
    assert out == TEXT.replace("ana@example.com", "[EMAIL_1]").encode(encoding)


def test_table_with_carriage_returns_alone_is_still_a_table(world):
    assert world.start("redact").communicate(b"n,dob\r1,3/4/80\r")[0] == b"n,dob\r1,[DATE_OF_BIRTH_1]\r"


def test_preview_shows_places_and_no_value(world):
    assert world.run("redact", "--preview", stdin=TEXT, status=1).stdout.splitlines() == [
        "-:1:6: [EMAIL_1]",
        "-:2:3: [IP_ADDRESS_1]",
        "-:2:16: [EMAIL_1]",
    ]


def test_each_line_gets_an_answer_even_a_bad_one(world):
    bad, good = world.json_lines("redact", "--jsonl", stdin='{"text": 5}\n{"text": "😀 a@example.com"}\n', status=2)
    assert "line 1" in bad["error"]
    assert good == {"text": "😀 [EMAIL_1]", "spans": [{"category": "email", "start": 2, "end": 15}]}


def test_what_cannot_be_read_is_an_error_and_not_passed_on(world):
    world.path("a.xlsx").write_bytes(b"PK\x03\x04\0\0")
    done = world.run("redact", world.write("a.txt", TEXT), "a.xlsx", status=2)
    assert (done.stdout, "a.xlsx: not plain text" in done.stderr) == ("", True)


def test_skills_script_needs_no_package_and_agrees_with_the_command(world):
    world.run("redact", "--skill", folder := world.path("~/skills/redact"))
    assert (folder / "SKILL.md").read_text().startswith("---\nname: redact\n")
    samples = Samples(1)
    lines = "".join(json.dumps({"text": samples.sentence(kind)[0]}) + "\n" for kind in LABELS for _ in range(30))
    command = [sys.executable, "-IS", folder / "scripts" / "redact.py", "--jsonl"]
    alone = subprocess.run(command, input=lines, text=True, capture_output=True, check=True, env=world.env)
    assert alone.stdout == world.run("redact", "--jsonl", stdin=lines).stdout


def test_modules_of_the_script_share_no_name():
    nodes = ast.parse(script()).body
    names = [node.name for node in nodes if isinstance(node, ast.FunctionDef | ast.ClassDef)]
    names += [node.targets[0].id for node in nodes if isinstance(node, ast.Assign)]
    assert [name for name, count in Counter(names).items() if count > 1] == []
