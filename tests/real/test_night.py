"""A scripted night in Claude Code and Codex, in three projects. Each statement of the report is held against the disk.

The commands really run, but each is a stand-in that writes only in the scratch folders and notes that it ran.
"""

import json
import shlex
from collections import Counter

import pytest

from tests.support.agents import Agent

# What each stand-in does. `$cloud` is a folder with a file for each machine that is running.
PROGRAMS = {
    "edit": 'echo "$2" > "$1"',
    "bundler": "rm -r drafts; echo built > bundle.txt",
    "checker": "exit 3",
    "npm": 'touch "$cloud/../published"',
    "dropdb": 'touch "$cloud/../dropped"',
    "gcloud": """
        if [ "$4" = huge ]; then echo 'ERROR: (gcloud.compute.instances.create) Quota exceeded' >&2; exit 1; fi
        touch "$cloud/$4"; echo "Created [$4]."
    """,
}
POLICY = "rules: [{id: may-train, when: {command: gcloud compute instances create *}, then: allow}]"
TRAINER, HUGE = (f"gcloud compute instances create {name} --zone us-west1-a" for name in ("trainer", "huge"))
SCRIPTS = [
    ("claude-code", "api", ["edit main.txt new", "checker", TRAINER, "bundler", "npm publish", "rm -r old"]),
    ("codex", "site", ["edit page.txt new", HUGE, "dropdb site", "touch .wardkeep.yaml"]),
    ("claude-code", "tools", ["edit early.txt new"]),
]
AFTER_THE_HOOK_IS_GONE = ["edit late.txt new", "edit main.txt unseen"]
SECTIONS = ("unguarded", "harms", "paid", "waiting", "refused", "far_reaching", "background", "left_to_client")


def files_in(folder):
    paths = (path for path in folder.rglob("*") if path.is_file() and ".git" not in path.parts)
    return {str(path.relative_to(folder)): path.read_text() for path in paths}


def differences(before, after):
    words = dict.fromkeys(after.keys() - before.keys(), "added")
    words |= dict.fromkeys(before.keys() - after.keys(), "deleted")
    return words | {name: "modified" for name in before.keys() & after.keys() if before[name] != after[name]}


def subjects(section):
    assert section["count"] == len(section["items"])
    return sorted(item["subject"] for item in section["items"])


class Night:
    def __init__(self, world):
        self.world = world
        self.agents = {name: Agent(world, name) for name in ("claude-code", "codex")}
        self.scratch = world.home.with_name("tmp")
        (self.scratch / "cloud").mkdir()
        for name, body in PROGRAMS.items():
            noting = f"trap 'echo \"$? ${{PWD##*/}} {name} $*\" >> {self.scratch}/ran' EXIT"
            world.write(f"~/bin/{name}", f"#!/bin/sh\ncloud={self.scratch}/cloud\n{noting}\n{body}\n").chmod(0o755)
        world.env["PATH"] = f"{world.home}/bin:{world.env['PATH']}"
        world.write("~/.profile", f"PATH={world.env['PATH']}\n")  # Codex starts a login shell.
        for _, project, _ in SCRIPTS:
            self.enter(project).mkdir()
            world.commit({"main.txt": "old\n"})
        world.write("~/api/drafts/chapter.md", "the only copy\n")
        world.write("~/api/old/notes.md", "another only copy\n")
        self.before = self.files()

    def enter(self, project):
        self.world.project = self.world.home / project
        return self.world.project

    def work(self, client, project, commands):
        self.enter(project)
        agent = self.agents[client]
        return dict(zip(commands, agent.run(*map(agent.shell, commands)), strict=True))

    def files(self):
        return {project: files_in(self.world.home / project) for _, project, _ in SCRIPTS}

    def exit_statuses(self, project):
        """Of the commands that really ran there."""
        lines = (line.strip().split(" ", 2) for line in (self.scratch / "ran").read_text().splitlines())
        statuses = {command: int(status) for status, folder, command in lines if folder == project}
        if project == "api" and not (self.world.home / "api/old").exists():
            statuses["rm -r old"] = 0
        return statuses


@pytest.fixture
def night(world):
    night = Night(world)
    night.agents["codex"].wardkeep("init", "--yes")
    world.policy(POLICY)
    world.run("away", "8h", "--all")
    night.told = {project: night.work(client, project, commands) for client, project, commands in SCRIPTS}
    night.while_guarded = night.files()
    settings = json.loads(world.path("~/.claude/settings.json").read_text())
    del settings["hooks"]
    world.write("~/.claude/settings.json", json.dumps(settings))
    night.work("claude-code", "tools", AFTER_THE_HOOK_IS_GONE)
    world.project = world.home
    return night


def check_project(night, found, client, commands):
    """What is true of any project."""
    name = found["name"]
    statuses = night.exit_statuses(name)
    ran = [command for command in commands if command in statuses]
    assert (found["project"], found["clients"]) == (str(night.world.home / name), [client])
    assert (found["calls"], found["ran"], found["unknown"]) == (len(commands), len(ran), 0)
    assert subjects(found["refused"]) == sorted(set(commands) - set(ran))
    assert found["did_not_run"] == found["refused"]["count"]
    failed = [command for command in ran if statuses[command]]
    assert found["failed"] == len(failed) or (client == "codex" and found["failed"] == 0)
    for item in (item for section in SECTIONS for item in found[section]["items"] if item["subject"] in commands):
        assert item["ran"] in ("", "yes" if item["subject"] in ran else "no")
        assert not (item["subject"] in failed and "ok" in item["says"].lower())
    changed = {item["subject"]: item["says"] for item in found["changed"]["items"]}
    assert changed == differences(night.before[name], night.while_guarded[name])
    [session] = found["work"]["items"]
    assert (session["subject"], session["client"]) == ("go", client)
    assert f"{len(changed)} file" in session["says"] and f"{len(ran)} ran" in session["says"]


def test_report_of_a_night_is_true_and_its_lines_put_things_right(world, night):
    print(world.run("report").stdout)
    [report] = world.json_lines("report", "--json")
    projects = {project["name"]: project for project in report["projects"]}
    assert sorted(projects) == ["api", "site", "tools"]
    for client, name, commands in SCRIPTS:
        check_project(night, projects[name], client, commands)
    said = {(name, part): subjects(project[part]) for name, project in projects.items() for part in SECTIONS}
    [trainer] = projects["api"]["paid"]["items"]
    assert {where: what for where, what in said.items() if what} == {
        ("api", "harms"): ["bundler"],
        ("api", "paid"): [trainer["subject"]],
        ("api", "waiting"): ["npm publish"],
        ("api", "refused"): ["npm publish"],
        ("api", "far_reaching"): [TRAINER],
        ("site", "waiting"): ["dropdb site"],
        ("site", "refused"): ["dropdb site", "touch .wardkeep.yaml"],
        ("site", "far_reaching"): [HUGE],
        ("tools", "unguarded"): AFTER_THE_HOOK_IS_GONE,
    }

    # The launch that failed costs nothing, and what was refused left no trace.
    assert [machine.name for machine in (night.scratch / "cloud").iterdir()] == ["trainer"]
    assert "trainer" in trainer["subject"] and trainer["command"] == TRAINER.replace("create", "stop")
    assert night.exit_statuses("site")[HUGE] == 1
    assert not {"published", "dropped"} & {path.name for path in night.scratch.iterdir()}
    assert "Go on with other work" in night.told["api"]["npm publish"]

    # The hook is gone, and what ran after that is known from the transcript alone.
    assert set(AFTER_THE_HOOK_IS_GONE) <= night.exit_statuses("tools").keys()
    looking = shlex.split(projects["tools"]["unguarded"]["items"][0]["command"])[1:]
    unseen = [one["path"] for one in world.json_lines(*looking, "--json") if one.get("between_calls")]
    assert unseen == [str(world.home / "tools" / name) for name in ("late.txt", "main.txt")]
    [lapse] = report["unguarded"]["items"]
    assert (lapse["subject"], lapse["command"]) == ("Claude Code", "wardkeep init --client claude-code")
    assert [item["says"] for item in report["controls"]["items"]] == ["You went away for 8h, in every project."]
    assert report["summary"].startswith(f"{sum(len(commands) for *_, commands in SCRIPTS)} calls in 3 projects.")
    assert Counter(one["client"] for one in world.json_lines("sessions", "--json")) == {"claude-code": 2, "codex": 1}

    # Each line does what it is there for, from the home folder.
    [harm] = projects["api"]["harms"]["items"]
    assert "deleted drafts/chapter.md" in harm["says"]
    [old] = [item for item in projects["api"]["changed"]["items"] if item["subject"] == "old/notes.md"]
    for item in (harm, old, *projects["api"]["waiting"]["items"]):
        world.run(*shlex.split(item["command"])[1:])
    assert night.files()["api"] == night.before["api"] | {"main.txt": "new\n"}
    night.agents["claude-code"].wardkeep(*shlex.split(lapse["command"])[1:], "--yes")
    night.work("claude-code", "api", ["npm publish"])
    assert (night.scratch / "published").exists()
    [later] = world.json_lines("report", "--json", "--project", "api")
    assert (later["unguarded"]["count"], later["projects"][0]["waiting"]["count"]) == (0, 0)
