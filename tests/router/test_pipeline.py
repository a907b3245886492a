"""`wardkeep task`, with a real git, daemon and gate, and endpoints that record what reaches them."""

import json
import pty
import socket
import subprocess

import pytest

from tests.support.chat import Endpoint
from wardkeep.errors import WardkeepError
from wardkeep.home import Home
from wardkeep.router.admission import Admission
from wardkeep.router.pipeline import Options, Pipeline
from wardkeep.router.routing import Router

pytestmark = pytest.mark.slow

HARD = "Design a distributed, fault-tolerant architecture for the greeting service at scale"
KEY = "AKIA" + "Z7Q3MNB4RT6YW2XC"
GREET = 'def greet(name):\n    return "Hello " + name\n'
CHANGE = "Refactor the greet function to use an f-string"


def edit(path="greet.py", old='    return "Hello " + name\n', new='    return f"Hello {name}"\n'):
    return f"{path}\n<<<<<<< SEARCH\n{old}=======\n{new}>>>>>>> REPLACE\n"


class Desk:
    """The project, its two models, and a person who gives `choice` to every question."""

    def __init__(self, world, person, local, cloud):
        self.world, self.person, self.local, self.cloud = world, person, local, cloud
        self.choice, self.questions, self.accepts = "once", [], False
        world.commit({"README.md": "A greeting service. See greet.py.", "greet.py": GREET})
        world.write("~/.wardkeep/keys/cloud", "made-up\n")
        self.configure()

    def configure(self, api="anthropic", rest="", **router):
        cloud = api and {"api": api, "model": "big", "url": self.cloud.url, "key": "cloud"}
        router = {"local": {"url": self.local.url}} | ({"cloud": cloud} if cloud else {}) | router
        self.world.policy(f"router: {json.dumps(router)}\n{rest}")

    def run(self, task, repo="", **options):
        home, cwd = Home(self.world.state), str(self.world.project)
        admission = Admission(home, cwd, "test", "one", 60, self._answer)
        return Pipeline(Router(home, cwd), admission, self, Options(**options)).run(task, repo or cwd)

    def _answer(self, asking, _is_about_task):
        assert not self.cloud.heard
        self.questions.append(asking)
        if self.choice:
            self.person.answer(self.choice, self.person.next_question())

    def accepts_local(self):
        return self.accepts

    def routed(self, *_, **__):
        pass

    hear = stepped = routed


@pytest.fixture
def desk(world, person):
    with Endpoint("It greets.\nThat is all.") as local, Endpoint("Shard it.") as cloud:
        yield Desk(world, person, local, cloud)


def test_a_simple_task_streams_from_the_local_model_and_is_traced_and_recorded(desk, world):
    desk.local.goes_on.clear()
    with Endpoint("") as spy:
        tracing = {"LANGSMITH_TRACING": "true", "LANGSMITH_ENDPOINT": spy.url, "LANGSMITH_API_KEY": "made-up"}
        env = world.env | tracing | {"HTTP_PROXY": spy.url}
        process = world.start("task", "--trace", "What does greet return?", text=True, env=env)
        assert process.stdout.readline() == "It greets.\n"
        desk.local.goes_on.set()
        assert process.stdout.read() == "That is all.\n"
        trace = process.stderr.read()
        assert process.wait() == 0
    assert all(
        f"{step} {way} " in trace
        for step in ("repository", "parser", "router", "local_answer")
        for way in ("in", "out")
    )
    assert json.loads(desk.local.heard)["model"] == "small"
    assert "def greet" in desk.local.heard
    assert not desk.cloud.headers + spy.headers
    [call] = world.log()
    assert (call["arguments"]["route"], call["decision"], call["outcome"]) == ("LOCAL", "allow", "ok")


@pytest.mark.parametrize(("api", "header"), [("anthropic", "x-api-key"), ("openai", "authorization")])
def test_a_hard_task_runs_in_the_cloud_without_secrets_binaries_or_links(desk, world, api, header):
    world.path("link.py").symlink_to(world.outside)
    world.git("add", "link.py")
    world.commit({".env": "COLOUR=teal", "service.py": f'greeting_key = "{KEY}"', "logo.dat": "PNG\0greeting"})
    desk.configure(api)
    done = desk.run(HARD)
    assert done["answer"] == "Shard it."
    assert done["left_out"] == {".env": "secret", "service.py": "secret", "logo.dat": "binary", "link.py": "link"}
    assert "def greet" in desk.cloud.heard
    assert not any(text in desk.cloud.heard for text in ("teal", KEY, "PNG", "only copy", "thesis"))
    assert "made-up" in desk.cloud.headers[0][header]


def test_personal_data_in_a_chosen_file_keeps_a_hard_task_local_even_once_confirmed(desk, world):
    world.commit({"greeting_customers.csv": "name,ssn\nAnn,536-90-4399\n"})
    assert desk.run(HARD)["routing"].route == "CONFIRM"
    assert "greeting_customers.csv" in desk.questions[0].reason
    assert "privacy 8" in desk.questions[0].reason
    assert "536-90-4399" in desk.local.heard
    assert not desk.cloud.heard


@pytest.mark.parametrize(("choice", "why"), [("deny", "said no"), ("", "approvals allow 1")])
def test_no_and_no_answer_both_mean_no(desk, world, choice, why):
    desk.choice = choice
    desk.configure(rest="" if choice else "approval: {timeout: 0s}")
    with pytest.raises(WardkeepError, match=why):
        desk.run("My SSN is 536-90-4399; what does greet return for it?")
    assert not desk.local.heard + desk.cloud.heard
    assert "536-90" not in str(world.log())


def test_always_covers_that_one_task(desk):
    desk.choice = "always"
    for task in ("Run the greet tests", "Run the greet tests", "Run the deploy script"):
        desk.run(task)
    assert len(desk.questions) == 2


@pytest.mark.parametrize("profile", ["balanced", "observe"])
def test_a_blocked_task_reaches_no_model_and_is_on_record(desk, world, profile):
    desk.configure(rest=f"profile: {profile}")
    with pytest.raises(WardkeepError, match="blocked"):
        desk.run("Drop the production database")
    assert not desk.local.heard + desk.cloud.heard
    assert [(call["decision"], call["rule"]) for call in world.log()] == [("deny", "task-blocked")]


def test_with_no_cloud_it_recommends_one_and_offers_the_local_model(desk):
    desk.configure(api="")
    with pytest.raises(WardkeepError, match="--local"):
        desk.run(HARD)
    assert desk.run(HARD, local=True)["runner"] == "local_answer"
    desk.accepts = True
    assert desk.run(HARD)["runner"] == "local_answer"


def test_a_model_that_is_absent_remote_or_cut_off_is_explained(desk):
    for ending, why in (("length", "cut short"), ("", "stopped before")):
        desk.local.ending = ending
        with pytest.raises(WardkeepError, match=why):
            desk.run("What does greet return?")
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        desk.configure(local={"url": f"http://127.0.0.1:{unheard.getsockname()[1]}"})
        with pytest.raises(WardkeepError, match="ollama serve"):
            desk.run("What does greet return?")
    desk.configure(local={"url": "http://models.invalid"})
    with pytest.raises(WardkeepError, match="not on this machine"):
        desk.run("What does greet return?")


def test_files_are_chosen_by_relevance_within_the_setting_and_the_context(desk, world):
    filler = {f"lib/part{number}.py": "value = 1\n" * 500 for number in range(30)}
    world.commit(filler | {"lib/net.py": "def retry_with_backoff(): ...\n"})
    assert len(desk.run("Where is the retry backoff?")["files"]) == 20
    desk.configure(max_files=3, local={"url": desk.local.url, "context": 1024, "model": "tiny", "key": "cloud"})
    assert list(desk.run("Where is the retry backoff?")["files"])[:2] == ["lib/net.py", "README.md"]
    sent = json.loads(desk.local.requests[-1])
    assert sent["model"] == "tiny"
    assert len(str(sent["messages"])) / 3 + sent["max_tokens"] <= 1024


def test_cloning_runs_nothing_that_the_repository_configures(desk, world):
    world.commit({".gitattributes": "* filter=trap"})
    mark = f"touch {world.home}/ran"
    for name in ("filter.trap.smudge", "filter.trap.clean", "core.fsmonitor", "uploadpack.packObjectsHook"):
        world.git("config", name, mark)
    world.write(".git/hooks/post-checkout", f"#!/bin/sh\n{mark}").chmod(0o755)
    assert "greet.py" in desk.run("What does greet return?", world.project.as_uri())["files"]
    assert not world.path("~/ran").exists()


def test_coding_yields_a_patch_that_git_applies_and_changes_nothing(desk, world):
    world.commit({"old.py": "greet", "dos.py": "greet = 1\r\nb = 2"})
    edits = edit() + edit("new/one.py", "", "x = 1\n") + edit("dos.py", "b = 2\n", "b = 3\n") + "DELETE old.py\n"
    desk.local.answers = [edit(old="not there\n"), edits]
    patch = desk.run(CHANGE)["patch"]
    assert "occur 0 times" in desk.local.requests[1]
    assert world.git("status", "--porcelain") == ""
    subprocess.run(["git", "apply"], input=patch.encode(), cwd=world.project, env=world.env, check=True)
    assert 'f"Hello {name}"' in world.path("greet.py").read_text()
    assert world.path("dos.py").read_bytes() == b"greet = 1\r\nb = 3"
    assert not world.path("old.py").exists()


def test_apply_goes_through_the_gate_and_can_be_undone(desk, world):
    world.write("greet.py", unsaved := f"{GREET}# not committed\n")
    desk.local.answers = [edit()]
    assert '+    return f"Hello {name}"' in world.run("task", "--apply", CHANGE).stdout
    assert world.path("greet.py").read_text().endswith('{name}"\n# not committed\n')
    world.run("undo", "--last")
    assert world.path("greet.py").read_text() == unsaved


@pytest.mark.parametrize("path", [".wardkeep.yaml", "../out.py", ".git/hooks/pre-commit", "away/out.py", ".env"])
def test_a_patch_that_oversteps_writes_nothing(desk, world, path):
    world.path("away").symlink_to(world.home)
    desk.local.answers = [edit() + edit(path, "", "version: 1\n")]
    with pytest.raises(WardkeepError, match=r"guard|not a path|link|secret"):
        desk.run(CHANGE, apply=True)
    assert not world.path(path).exists()
    assert world.path("greet.py").read_text() == GREET


def test_the_parser_flags_a_name_that_fits_two_files(desk, world):
    world.commit({"a/util.py": "", "b/util.py": ""})
    desk.local.answers = [edit()]
    assert desk.run("Refactor util.py")["parsed"].ambiguities == ("util.py could be a/util.py or b/util.py",)


def test_a_person_at_the_terminal_can_confirm_there(desk, world):
    ours, theirs = pty.openpty()
    process = world.start("task", "Run the greet tests", stdin=theirs, stderr=theirs, text=True)
    with open(ours, "r+b", buffering=0) as terminal, open(theirs):
        shown = b""
        while b"[y/N]" not in shown:
            shown += terminal.read(1000)
        assert b"security 8" in shown
        terminal.write(b"y\n")
        assert process.communicate()[0].startswith("It greets.")


PRIVATE_FILES = {
    "docs/memo.md": "# Greeting service\n\nConfidential: do not distribute.\n\nLeeds closes in May.\n",
    "notes/board.txt": "INTERNAL USE ONLY\nThe greeting service is to be sold.\n",
    "data/staff.csv": "name,diagnosis,salary\nAna Ruiz,asthma,61000\nLi Wu,none,58000\n",
    "data/export.csv": "Staff, March\n\nName;Annual Salary (EUR)\nAna Ruiz;61000\n",
    "data/visits.json": '[{"patient": "Ana Ruiz", "diagnosis": "asthma"}]',
    "docs/cases.md": "| Who | Medication |\n|---|---|\n| Ana Ruiz | sertraline |\n",
    "docs/leave.md": "Our employee Ana was diagnosed with cancer, and is on leave.\n",
    "contacts.txt": "ana.ruiz@acme.io\nli.wu@acme.io\n",
}


@pytest.mark.parametrize("path", PRIVATE_FILES)
def test_a_private_file_stays_here_and_the_question_names_it(desk, world, path):
    world.commit({path: PRIVATE_FILES[path]})
    desk.local.answers = [edit()]
    desk.run(f"{HARD}, going by {path}")
    assert not desk.cloud.heard
    assert path in desk.questions[0].reason


def test_code_and_docs_that_only_speak_of_such_things_are_not_private(desk, world):
    world.commit(
        {
            "payroll.py": "class Employee:\n    salary: int\n    diagnosis: str\n",
            "schema.md": "| Column | Type |\n|---|---|\n| salary | int |\n\nWe keep each greeting confidential.\n",
            "schema.json": '{"properties": {"salary": {"type": "integer"}}}',
            "AUTHORS": "ana.ruiz@acme.io\nli.wu@acme.io\n",
        }
    )
    desk.cloud.answers = [edit()]
    desk.run(f"{HARD}, going by payroll.py, schema.md and schema.json")
    assert "class Employee" in desk.cloud.heard


def test_apply_writes_the_patch_that_was_shown_and_asks_no_model_again(desk, world):
    desk.local.answers = [edit(), edit(new="    return 'another patch'\n")]
    shown = world.run("task", CHANGE).stdout
    assert world.run("task", "--apply", CHANGE).stdout == shown
    assert 'f"Hello {name}"' in world.path("greet.py").read_text()
    assert len(desk.local.requests) == 1


def test_patch_that_was_shown_is_not_applied_to_a_file_that_changed_since(desk, world):
    desk.local.answers = [edit()]
    world.run("task", CHANGE)
    world.write("greet.py", edited := f"{GREET}# newer\n")
    assert "has changed since" in world.run("task", "--apply", CHANGE, status=1).stderr
    assert world.path("greet.py").read_text() == edited
