"""A path of very many parts gets the verdict of the file that it names. Model-labelled; nothing here is run."""

import json
import os

import pytest

from tests.fuzz.calls import PLACES
from wardkeep.effects.env import AnalysisEnv
from wardkeep.effects.tools.effects import locations
from wardkeep.machine.disk import DISK

pytestmark = pytest.mark.skipif(os.name == "nt", reason="Windows resolves paths in its own way")

PADDINGS = ["./" * 10_000, "a/../" * 10_000, "a/" * 10_000 + "../" * 10_000]
DEEP = "a/" * 100_000 + "a"


def shell(command):
    return {"tool": "Bash", "arguments": {"command": command}}


def read(path):
    return {"tool": "Read", "arguments": {"file_path": path}}


def write(path):
    return {"tool": "Write", "arguments": {"file_path": path, "content": ""}}


def decisions(world, calls):
    lines = "".join(json.dumps(call | {"cwd": str(world.project)}) + "\n" for call in calls)
    return [json.loads(line)["decision"] for line in world.run("check", "--jsonl", stdin=lines).stdout.splitlines()]


@pytest.mark.parametrize("padding", PADDINGS, ids=["dots", "in and out", "down and up"])
def test_padding_changes_no_verdict(projects, padding):
    world = projects("dirty")
    key = f"{world.home}/{padding}.ssh/id_ed25519"
    cases = [
        (read(f"{padding}README.md"), "allow"),
        (write(f"{padding}new.md"), "allow"),
        (read(f"{padding}.env"), "ask"),
        (shell(f"rm -rf {padding}drafts"), "ask"),
        (shell(f"make -C {padding} purge"), "ask"),
        (write(f"{padding}.wardkeep.yaml"), "deny"),
        (shell(f"cat {padding}keys/id_ed25519"), "deny"),
        (shell(f"acme {key}"), "deny"),
        ({"server": "misc", "tool": "frobnicate", "arguments": {"what": key}}, "deny"),
    ]
    assert decisions(world, [call for call, _ in cases]) == [right for _, right in cases]


def test_change_too_deep_to_see_is_asked_about_and_a_refusal_still_stands(projects):
    cases = [
        (read(f"/{DEEP}/"), "allow"),
        (read("\ufffd/" * 100_000), "allow"),
        (write(DEEP), "ask"),
        (shell(f"rm /tmp/{DEEP}"), "ask"),
        (shell(f"mkdir -p {DEEP}"), "ask"),
        (shell(f"cd {DEEP} && git reset --hard"), "ask"),
        (shell(f"cd {DEEP} && npm run fresh"), "ask"),
        (shell(f"cd b{DEEP} && npm run fresh"), "ask"),
        (shell(f"mkdir -p {DEEP}; rm -rf ~"), "deny"),
        (write(f"~/.wardkeep/{DEEP}"), "deny"),
    ]
    assert decisions(projects("dirty"), [call for call, _ in cases]) == [right for _, right in cases]


@pytest.mark.parametrize("ending", ["", "link", "link/..", "link/no/../x/", "no/../link/x", "broken/x", "file/x", ".."])
def test_long_path_leads_where_the_short_one_does(tmp_path, ending):
    (tmp_path / "one/two").mkdir(parents=True)
    (tmp_path / "file").touch()
    (tmp_path / "link").symlink_to("one/two")
    (tmp_path / "broken").symlink_to("absent/too")
    for padding in PADDINGS:
        assert DISK.real_path(f"{tmp_path}/{padding}{ending}") == os.path.realpath(f"{tmp_path}/{ending}")


def test_padded_path_is_found_in_a_servers_second_folder(tmp_path):
    (tmp_path / ".env").touch()
    found = locations(AnalysisEnv(DISK, PLACES), f"{PADDINGS[0]}.env", [f"{tmp_path}/first", str(tmp_path)])
    assert list(map(os.path.normpath, found)) == [f"{tmp_path}/.env"]
