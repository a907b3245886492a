"""Projects and sessions, as people name them."""

import json
from datetime import datetime, timedelta

import pytest

from tests.support.conversation import KEY, UNATTENDED
from tests.support.work import Work
from wardkeep.cli.timespec import moment, period
from wardkeep.errors import InputError
from wardkeep.home import Home
from wardkeep.record.events import seconds_of
from wardkeep.views.first_prompts import _in_transcript
from wardkeep.views.projects import project_named

OWN_ID = "0b5c9e1a-77d2-4c1e-9a55-3f1d2e8b6c40"


@pytest.mark.slow
def test_sessions_are_listed_and_chosen_by_project_or_the_clients_own_id(world):
    world.policy(UNATTENDED)
    app = Work(world, OWN_ID, prompt=f"Release it\nwith {KEY}")
    app.shell("./build", lambda: [world.write(name) for name in ("a.txt", "scratch.txt")])
    app.shell("./clean", world.path("scratch.txt").unlink)
    app.begin("npm publish")
    Work(world, "chat-2", folder=world.home / "site", prompt="Fix the \x1b[2Jtitle").shell("ls")

    site, first = world.json_lines("sessions", "--json")
    told = [first[name] for name in ("project", "client", "conversation", "first_prompt", "refused", "changed_files")]
    assert told == [str(world.project), "claude-code", OWN_ID, "Release it with [masked]", 1, 1]
    assert "Fix the \\u{1b}[2Jtitle" in world.run("sessions").stdout
    assert [one["id"] for one in world.json_lines("sessions", "--json", "--project", "site")] == [site["id"]]
    assert [call["project"] for call in world.log("--project", ".")] == [str(world.project)] * 3
    assert len(world.log("--session", OWN_ID[:8])) == 3
    assert len(world.json_lines("replay", "--json", "--project", "app")) == 3
    assert [one["change"] for one in world.json_lines("changes", "--json", "--session", OWN_ID)] == ["added"]
    assert world.json_lines("undo", "--json", "--project", "site") == []
    bundle = world.run("export", "--project", "app").stdout
    assert ["npm publish" in bundle, "Release it" in bundle, "/site" in bundle] == [True, False, False]
    world.run("approvals", "allow", "1", "--always")
    assert [len(world.json_lines("grants", "--json", "--project", name)) for name in ("app", "site")] == [1, 0]


def test_project_is_found_by_name_or_path_even_when_it_is_gone(world, gate, monkeypatch):
    folders = [world.write(f"~/{name}/src/a").parent.parent for name in ("one/api", "two/api", "gone")]
    for folder in folders:
        gate.judge(world.call("Read", {"file_path": "a"}, cwd=str(folder), conversation=str(folder)))
    folders[2].rename(world.home / "moved")
    monkeypatch.chdir(folders[0] / "src")
    home = Home(world.state)
    assert [project_named(home, name) for name in (".", "~/two/api/", "gone")] == list(map(str, folders))
    for name, complaint in (("api", "several projects.*one/api"), ("apl", "no project.*~/gone")):
        with pytest.raises(InputError, match=complaint):
            project_named(home, name)


@pytest.mark.parametrize(
    "entry",
    [
        {"type": "user", "message": {"role": "user", "content": [{"type": "image"}, {"text": "<b> is odd"}]}},
        {"type": "event_msg", "payload": {"type": "user_message", "message": "<b> is odd"}},
        {"type": "user", "content": [{"text": "<b> is odd"}]},
    ],
)
def test_first_prompt_is_what_the_person_typed(world, entry):
    before = [
        "user",
        {"type": "user", "isMeta": True, "message": {"content": "Caveat"}},
        {"payload": {"role": "user", "content": [{"text": "<environment_context>"}]}},
    ]
    path = world.write("chat.jsonl", '{"user cut\n' + "\r\n".join(map(json.dumps, [*before, entry])))
    assert _in_transcript(str(path)) == "<b> is odd"


def test_times_are_read_as_people_write_them():
    def local(text):
        return datetime.fromtimestamp(seconds_of(moment(text)))

    now = datetime.now()
    assert local("Yesterday 9:30") == (now - timedelta(1)).replace(hour=9, minute=30, second=0, microsecond=0)
    assert now - timedelta(1) < local("22:00") <= datetime.now()
    assert moment("2h ago") < moment("90m") < moment("now")
    assert moment("2026-03-01T14:30Z") == "2026-03-01T14:30:00.000Z"
    for bad in ("25:00", "soon", "2026-13-01"):
        with pytest.raises(InputError, match="is not a time"):
            moment(bad)
    with pytest.raises(InputError, match="later than"):
        period("1h", "2h")
