"""What the page is told, and what it can do, against a real daemon."""

import errno
import json
import tempfile

import pytest

from tests.support.asking import left_to_client
from tests.support.world import eventually, is_alive
from wardkeep.approvals.away import current_absences
from wardkeep.home import Home
from wardkeep.web import activity
from wardkeep.web.alarms import Alarms

pytestmark = pytest.mark.slow


def test_only_a_tab_that_is_being_looked_at_keeps_a_question_from_the_clients_own_prompt(world, ui):
    assert left_to_client(world)
    with ui.live(noticed=False) as stream:
        next(lines := stream.iter_lines())
        next(lines)
        assert left_to_client(world)
    with ui.live(noticed=True):
        eventually(lambda: not left_to_client(world))
    eventually(lambda: left_to_client(world))


def test_open_tab_shows_kept_questions_and_does_not_undo_a_stop(world, ui, proxy):
    world.policy("approval: {timeout: 0s}")
    for number in range(20):
        proxy.call("frobnicate", n=number, text="a\u202e" + "\n" * 50 + "b\nc")
    pid = world.daemon_pid()
    proxy.close()
    world.run("stop")
    with ui.live(noticed=True) as stream:
        (burst,) = json.loads(next(stream.iter_lines()))["bursts"]
    assert not is_alive(world.daemon_pid()) and world.daemon_pid() == pid
    assert len(burst["questions"]) == 20
    assert burst["questions"][0]["fields"][1] == ["text", "a\\u{202e}" + "\\n" * 50 + "b\nc"]

    ui.post("answer", {"questions": ["1"], "choice": "always", "width": "tool"})
    (grant,) = ui.get("grants")
    assert grant["covers"] == "Every call to files/frobnicate."
    assert "no longer open" in ui.post("answer", {"questions": ["1"], "choice": "deny"}, status=400)["error"]
    ui.post("revoke", grant["id"])
    assert not ui.get("grants")


def test_activity_pages_filters_and_exports(world, ui, proxy):
    assert "nothing is recorded" in ui.http.get("/api/export").json()["error"]
    for number in range(60):
        proxy.call("get_x", n=number)
    proxy.call("read_file", path=str(world.key))
    first = ui.get("calls")
    rest = ui.get("calls", before=first["more"])
    assert (len(first["calls"]), len(rest["calls"]), rest["more"]) == (50, 11, 0)
    assert ui.get("calls", after=0)["calls"][0]["line"] == 'files/get_x {"n":0}'
    for wanted in ({"verdict": "deny"}, {"text": "ED25519"}, {"tool": "read_*", "within": "1h"}):
        assert [call["line"] for call in ui.get("calls", **wanted)["calls"]] == ["files/read_file ~/.ssh/id_ed25519"]
    assert not ui.get("calls", text="' OR 1=1 --")["calls"]
    (session,) = ui.get("sessions")["sessions"]
    assert (session["calls"], session["denied"]) == (61, 1)

    bundle = world.write("bundle.json", ui.http.get("/api/export", params={"session": session["id"]}).text)
    world.run("verify", bundle)
    assert ui.post("verify", {})["events"] > 60
    for query in ({"before": "x"}, {"before": 2**70}, {"within": "soon"}):
        assert ui.http.get("/api/calls", params=query).status_code == 400
    ui.post("undo", {}, status=400)
    ui.post("snooze", 10**6, status=400)


def test_search_too_short_for_the_index_goes_a_stretch_at_a_time_and_misses_nothing(world, proxy, monkeypatch):
    monkeypatch.setattr(activity, "_STRETCH", 4)
    for _ in range(9):
        proxy.call("get_zq")
    pages = [activity.calls(Home(world.state), activity.Search(text="zq"))]
    while before := pages[-1]["more"]:
        pages.append(activity.calls(Home(world.state), activity.Search(text="zq", before=before)))
    assert len(pages) > 3
    assert [call["id"] for page in pages for call in page["calls"]] == [call["id"] for call in world.log()][::-1]


def test_project_with_a_wide_space_in_its_name_can_be_chosen_and_come_back_to(world, ui):
    world.project = world.write("~/\u65b0\u3000app/notes").parent
    world.submit("Read", file_path="notes")
    [(project, _)] = ui.get("sessions")["projects"]
    assert [call["project"] for call in ui.get("calls", project=project)["calls"]] == [project]
    assert [one["project"] for one in ui.get("report", project=project)["projects"]] == [project]
    ui.post("away", {"duration": "1h", "project": project})
    with ui.live(noticed=False) as stream:
        [away] = json.loads(next(stream.iter_lines()))["away"]
    ui.post("away", {"duration": "off", "project": away["project"]})
    assert not current_absences(Home(world.state))


def test_away_can_be_ended_for_a_project_that_is_gone(world, ui):
    ui.post("away", {"duration": "1h", "project": str(world.project)})
    world.project.rename(world.home / "moved")
    ui.post("away", {"duration": "off", "project": str(world.project)})
    assert not current_absences(Home(world.state))


def test_export_of_one_project_withholds_the_calls_of_the_others(world, ui):
    world.submit("Read", "in-app", file_path="ours.txt")
    app, world.project = world.project, world.write("~/site/notes").parent
    world.submit("Read", "in-site", file_path="theirs.txt")
    bundle = ui.http.get("/api/export", params={"project": str(app)}).text
    assert "ours.txt" in bundle and "theirs.txt" not in bundle


def test_every_view_is_told_of_a_full_disk(world, monkeypatch):
    def no_room(**_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(tempfile, "TemporaryFile", no_room)
    assert "is full" in Alarms(Home(world.state)).state()["alarms"][0]
