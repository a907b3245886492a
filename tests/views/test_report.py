"""The morning's report. tests/real/test_night.py holds one against what real clients did."""

import json
import shlex
import time

import pytest
from markdown_it import MarkdownIt

from tests.formats.kept import unpack
from tests.support.commands import parse
from tests.support.conversation import UNATTENDED
from tests.support.hooks import wire
from tests.support.work import Work
from wardkeep.home import Home
from wardkeep.record.events import timestamp
from wardkeep.views.report import sections_of
from wardkeep.views.reporting import Wanted, report_on

pytestmark = pytest.mark.slow

HOSTILE = "x`<img src=x> [a](http://e.example) @octocat #1 **b** www.e.example\n# c"


def subjects(section):
    return [item.subject for item in section.items]


@pytest.fixture
def night(world):
    wire(world, "claude-code")
    world.policy(UNATTENDED)
    world.commit({"main.py": "old"})
    notes = world.write("notes/idea.md", "the only copy")
    work = Work(world, prompt=HOSTILE)
    work.shell("./fix", lambda: [world.write("main.py", "new"), world.write("new.py")])
    work.shell("./build", notes.unlink, failed=True)
    work.shell("npm run dev &")
    work.begin("npm publish")
    work.begin(f"cat ~/.ssh/id_ed25519 {shlex.quote(HOSTILE)}")
    work.begin("ls")
    Work(world, "chat-2", folder=world.home / "site").unhooked("./deploy")
    return work


def test_report_says_what_happened_in_each_project_and_its_lines_act_on_that(world, night):
    report = report_on(Home(world.state), Wanted())
    app, site = report.projects
    assert app.summary == "claude-code; 6 calls: 3 ran (1 failed), 2 did not run, 1 not seen to run"
    assert [(item.says, item.subject) for item in app.changed.items] == [
        ("deleted", "notes/idea.md"),
        ("modified", "main.py"),
        ("added", "new.py"),
    ]
    assert (subjects(app.harms), subjects(app.waiting)) == (["./build"], ["npm publish"])
    assert (app.refused.count, subjects(app.background)) == (2, ["npm run dev &"])
    assert (site.name, site.calls, subjects(site.unguarded)) == ("site", 0, ["./deploy"])
    assert (report.unguarded.count, app.unguarded.count) == (0, 0)
    for project in report.projects:
        for _, section in sections_of(project):
            for line in (section.command, *(item.command for item in section.items)):
                parse(shlex.split(line)[1:])

    world.project = world.home
    for item in (*app.harms.items, *app.waiting.items):
        world.run(*shlex.split(item.command)[1:])
    assert (world.home / "app/notes/idea.md").read_text() == "the only copy"
    world.write("~/.claude/settings.json", "{}")
    after = report_on(Home(world.state), Wanted(project=app.project))
    [app] = after.projects
    assert (app.waiting.count, subjects(app.changed)) == (0, ["main.py", "new.py"])
    assert "allowed later" in app.refused.items[-1].says
    assert [item.command for item in after.unguarded.items] == ["wardkeep init", "wardkeep init --client claude-code"]


def test_every_format_keeps_an_agents_text_as_text(world, night):
    text = world.run("report", "-n", "1").stdout
    assert "and 2 more" in text and text.count("  npm publish") == 1 and "\n# c" not in text
    [parsed] = world.json_lines("report", "--json", "--project", "app")
    assert parsed["projects"][0]["waiting"]["items"][0]["command"] == "wardkeep approvals allow 1"
    written = world.run("report", "--format", "markdown").stdout
    inline = [child for token in MarkdownIt().parse(written) for child in token.children or ()]
    assert {token.type for token in inline} == {"text", "code_inline"}
    prose = " ".join(token.content for token in inline if token.type == "text")
    assert not {"@", "#", "<", "/"}.intersection(prose) and "example" not in prose


def test_report_on_a_new_machine_says_that_nothing_is_guarded_and_creates_nothing(world):
    assert "No client is guarded" in world.run("report").stdout
    assert "Nothing is recorded" in world.run("sessions").stderr
    assert not world.state.exists()


def test_changes_that_were_not_looked_at_are_not_reported_as_none(world):
    world.policy("undo: {snapshots: false}")
    Work(world).shell("./build", lambda: world.write("made.txt"))
    [app] = report_on(Home(world.state), Wanted()).projects
    assert app.summary.endswith("not all that 1 call changed is known")


def test_first_releases_record_is_summed_up(world):
    unpack(world)
    [report] = world.json_lines("report", "--json", "--since", "2000-01-01")
    calls = world.log()
    assert sum(project["calls"] for project in report["projects"]) == len(calls)
    assert sum(project["ran"] for project in report["projects"]) == [call["ran"] for call in calls].count("yes") > 0
    assert [project["paid"]["count"] for project in report["projects"] if project["name"] == "app"] == [1]
    assert {one["id"] for one in world.json_lines("sessions", "--json")} == {call["session"] for call in calls}


def test_what_a_snooze_let_through_went_unguarded(world):
    wire(world, "claude-code")
    world.request("snooze", 600)
    Work(world).shell("npm publish")
    report = report_on(Home(world.state), Wanted())
    [app] = report.projects
    assert subjects(app.unguarded) == subjects(app.far_reaching) == ["npm publish"]
    assert [item.command for item in report.unguarded.items] == ["wardkeep snooze off"]


def test_a_call_that_was_tried_again_is_listed_once_while_its_question_waits(world):
    world.policy(UNATTENDED)
    work = Work(world)
    for command in ("npm publish", "cargo publish", "npm publish", "wardkeep snooze 1h"):
        work.begin(command)
    [app] = report_on(Home(world.state), Wanted(says_it_once=True)).projects
    assert subjects(app.waiting) == ["npm publish", "cargo publish"]
    assert (subjects(app.refused), app.refused.summary) == (["wardkeep snooze 1h"], "1, besides 3 still waiting")


def test_report_on_one_session_has_nothing_of_another(world, night):
    other = Work(world, "chat-3", prompt="Another task")
    other.shell("./other", lambda: world.write("other.py"))
    other.begin("cargo publish")
    other.unhooked("./other-unseen")
    night.unhooked("./unseen")
    [report] = world.json_lines("report", "--json", "--session", "chat-1")
    [app] = report["projects"]
    assert "other" not in str(report) and "cargo" not in str(report)
    assert [app["calls"], *(app[name]["count"] for name in ("waiting", "changed", "unguarded"))] == [6, 1, 3, 1]
    changed = world.json_lines(*shlex.split(app["changed"]["command"])[1:], "--json")
    assert {one["path"] for one in changed} == {item["path"] for item in app["changed"]["items"]}
    world.run("report", "--session", "chat-1", "--project", world.home / "site", status=2)


def rollout(world, name, command, *, is_over=True, **meta):
    """A Codex transcript with one call, made in a folder of its own."""
    items = [("session_meta", {"id": name, "cwd": str(world.home / name), **meta})]
    call = {"type": "function_call", "name": "shell", "call_id": name, "arguments": json.dumps({"command": command})}
    items.append(("response_item", call))
    if is_over:
        items.append(("response_item", {"type": "function_call_output", "call_id": name, "output": ""}))
    lines = [json.dumps({"timestamp": timestamp(time.time()), "type": kind, "payload": item}) for kind, item in items]
    world.write(f"~/.codex/sessions/rollout-{name}.jsonl", "\n".join(lines))


def test_report_on_a_session_has_the_bypasses_of_its_subagents_and_of_nobody_else(world):
    def hook(command):
        said = {
            "session_id": "root",
            "cwd": str(world.project),
            "tool_name": "Bash",
            "tool_input": {"command": command},
        }
        origin = world.origin(door="hook", client="codex")
        world.request("hook", {"origin": origin, "stage": "before", "deadline": 20}, json.dumps(said).encode())

    hook("ls")
    rollout(world, "child", "./child", source={"subagent": {"thread_spawn": {"parent_thread_id": "root"}}})
    rollout(world, "grandchild", "./grandchild", parent_thread_id="child")
    rollout(world, "distant", "./distant", session_id="root", parent_thread_id="gone")
    rollout(world, "fork", "./fork", session_id="fork", forked_from_id="root", source="cli")
    rollout(world, "stranger", "./stranger", parent_thread_id="another")
    rollout(world, "queued", "./queued", is_over=False, parent_thread_id="root")
    rollout(world, "guarded", "./guarded", parent_thread_id="root")
    hook("./guarded")
    [app] = report_on(Home(world.state), Wanted(session="root")).projects
    assert sorted(subjects(app.unguarded)) == ["./child", "./distant", "./grandchild"]


def test_claude_codes_subagent_belongs_to_the_session_in_whose_folder_it_lies(world):
    Work(world).shell("ls")
    subagent = Work(world, "another-id")
    subagent.unhooked("./unseen")
    subagent.transcript.replace(world.write("~/.claude/projects/-app/chat-1/subagents/agent-1.jsonl"))
    [app] = report_on(Home(world.state), Wanted(session="chat-1")).projects
    assert subjects(app.unguarded) == ["./unseen"]
