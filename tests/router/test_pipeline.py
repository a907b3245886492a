"""`wardkeep task`, with a real git, daemon and gate, and endpoints that record what reaches them."""

import hashlib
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
        return Pipeline(Router(home, cwd), admission, self, Options(**options), repo or cwd).run(task)

    def _answer(self, asking, _is_about_task):
        assert not self.cloud.heard
        self.questions.append(asking)
        if self.choice:
            self.person.answer(self.choice, self.person.next_question())

    def accepts_local(self):
        return self.accepts

    def planned(self, *_, **__):
        pass

    hear = stepped = sending = answered = choose = planned
    track = staticmethod(iter)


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
    assert done["left_out"] == {".env": "secret", "logo.dat": "binary", "link.py": "link"}
    assert done["plan"].clearance.withheld == {"service.py": "service.py holds a secret"}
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
    assert len(desk.run("Where is the value set?")["candidates"]) == 20
    desk.configure(max_files=3, local={"url": desk.local.url, "context": 1024, "model": "tiny", "key": "cloud"})
    assert desk.run("Where is the retry backoff?")["files"][:2] == ["lib/net.py", "README.md"]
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


RECORDS = {
    "visits.yaml": "- name: Ana Ruiz\n  diagnosis: asthma\n",
    "visits.json": '{"name": "Ana Ruiz", "medications": ["sertraline"]}',
    "staff.xml": "<person><name>Ana Ruiz</name><salary>61000</salary></person>",
    "staff.toml": "[[staff]]\nname = 'Ana Ruiz'\nsalary = 61000\n",
    "form.md": "**Name:** Ana Ruiz\n**Salary:** $61,000\n",
    "seed.py": "STAFF = [Employee(name='Ana Ruiz', salary=61000)]\n",
    "staff.html": "<tr><th>Who</th><th>Salary</th></tr><tr><td>Ana Ruiz</td><td>61000</td></tr>",
    "staff.ipynb": '{"text/html": ["<th>salary</th>\\n", "<td>Ana Ruiz</td>\\n"]}',
    "staff.psv": "who|salary\nAna Ruiz|61000\n",
    "staff.csv.bak": "who,salary\nAna Ruiz,61000\n",
    "board.md": "Classification: Restricted\n\nAna Ruiz is to be let go.\n",
    "vorstand.md": "VERTRAULICH\n\nAna Ruiz geht.\n",
}


def test_records_stay_here_whatever_their_format(desk, world):
    world.commit(RECORDS)
    done = desk.run(f"{HARD}, and explain how it would treat {', '.join(RECORDS)}", private="redacted")
    assert set(done["plan"].clearance.withheld) == set(RECORDS)
    assert "def greet" in desk.cloud.heard
    assert "Ana Ruiz" not in desk.cloud.heard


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
            "bug.md": "Symptoms: no greeting\nDiagnosis: a race\n",
            "AUTHORS": "ana.ruiz@acme.io\nli.wu@acme.io\n",
        }
    )
    desk.cloud.answers = [edit()]
    desk.run(f"{HARD}, going by payroll.py, bug.md, schema.md and schema.json")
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


def test_apply_with_no_task_applies_the_last_patch_once_and_rewind_takes_it_back(desk, world):
    desk.local.answers = [edit()]
    shown = world.run("task", CHANGE).stdout
    assert world.run("task", "--apply").stdout == shown
    assert 'f"Hello {name}"' in world.path("greet.py").read_text()
    assert "no patch" in world.run("task", "--apply", status=2).stderr
    world.run("rewind", "--before", world.log()[-1]["id"], "--yes")
    assert world.path("greet.py").read_text() == GREET


def test_the_model_sees_the_working_tree_as_it_is_now_and_nothing_ignored(desk, world):
    world.commit({".gitignore": "scratch/\n", "gone.py": "def greet_old(): ...\n"})
    desk.run("What does greet return?")
    world.write("greet.py", GREET.replace("Hello", "Howdy"))
    world.write("new.py", "def greet_all(): ...\n")
    world.write("scratch/greet.py", "ignored = 1\n")
    world.path("gone.py").unlink()
    desk.run("What does greet return?")
    sent = desk.local.requests[-1]
    assert all(text in sent for text in ("Howdy", "greet_all"))
    assert not any(text in sent for text in ("Hello", "ignored", "greet_old"))


def test_a_folder_that_became_a_link_is_not_read_through(desk, world):
    world.commit({"docs/thesis.txt": "greet"})
    world.path("docs/thesis.txt").unlink()
    world.path("docs").rmdir()
    world.path("docs").symlink_to(world.outside.parent)
    desk.run("What does docs/thesis.txt say?")
    assert "only copy" not in desk.local.heard


def test_a_damaged_index_is_made_anew(desk, world):
    desk.run("What does greet return?")
    [index] = (world.state / "indexes").iterdir()
    index.write_bytes(b"not a database" * 100)
    assert "greet.py" in desk.run("What does greet return?")["files"]


def test_what_is_said_and_recorded_of_a_long_file_is_the_lines_that_were_sent(desk, world):
    filler = "".join(f"def step_{number}(value):\n    return value + {number}\n\n\n" for number in range(600))
    world.commit({"long.py": f"{filler}def backoff_delay(attempt):\n    return 2**attempt\n"})
    desk.local.answers = ["It doubles (long.py:2401-2402)."]
    said = world.run("task", "How long is the backoff delay?").stderr
    [call] = world.log()
    *_, sent = (part for part in call["arguments"]["sent"] if part["path"] == "long.py")
    first, last = sent["lines"]
    text = "".join(world.path("long.py").read_text().splitlines(keepends=True)[first - 1 : last])
    assert "2**attempt" in text
    assert text in json.loads(desk.local.heard)["messages"][-1]["content"]
    assert (sent["bytes"], sent["sha256"]) == (len(text), hashlib.sha256(text.encode()).hexdigest())
    assert len(call["arguments"]["sent"]) == desk.local.heard.count("<file ")
    assert f"Sending {len(call['arguments']['files'])} files to the local model: long.py:" in said
    assert said.partition("Sources: ")[2].splitlines()[0].endswith(f"long.py:{first}-{last}")


@pytest.mark.parametrize("api", ["anthropic", "openai"])
def test_the_record_has_where_a_task_went_and_the_tokens_that_were_reported(desk, world, api):
    desk.configure(api)
    desk.run(HARD)
    [call] = world.log()
    assert (call["arguments"]["goes_to"], call["arguments"]["model"]) == ("127.0.0.1", "big")
    assert call["usage"] == {"requests": 1, "input_tokens": 120, "output_tokens": 7}


SEEDED = PRIVATE_FILES | {
    "data/people.yaml": "- name: Ana Ruiz\n  salary: 61000\n",
    "data/dump.sql": "INSERT INTO staff (name, diagnosis) VALUES ('Ana Ruiz', 'asthma');\n",
    "hr/reviews.txt": "Ana Ruiz is to be let go.\n",
    "seed.py": 'CUSTOMER = {"ssn": "536-90-4399", "card": "4539 1488 0343 6467"}\n',
    "owner.py": 'GREETING_OWNER = "ana.ruiz@acme.io"\n',
    "ana.ruiz@acme.io.txt": "The greeting service.\n",
    "plans/merger.md": "The greeting service joins Northwind.\n",
}
SEEDS = ("Leeds", "to be sold", "Ana Ruiz", "61000", "asthma", "acme.io", "536-90", "4539", "Northwind", "merger.md")


@pytest.mark.parametrize("choice", ["local", "without", "redacted"])
def test_whatever_the_person_chooses_the_cloud_hears_nothing_private(desk, world, choice):
    world.commit(SEEDED)
    desk.configure(never_cloud=["plans/"], max_files=50)
    files = ", ".join(path for path in SEEDED if not path.startswith(("plans", "ana")))
    done = desk.run(f"{HARD}, and explain how it would treat {files}", private=choice)
    assert not desk.questions
    assert [seed for seed in SEEDS if seed in desk.cloud.heard] == []
    assert (done["runner"] == "cloud", "def greet" in desk.cloud.heard) == (choice != "local",) * 2
    assert ("[SSN_1]" in desk.cloud.heard) == (choice == "redacted")
    assert "acme.io" not in str(world.log())


def test_a_private_file_that_hardly_matters_is_kept_here_with_no_question(desk, world):
    world.commit({"NOTES": "CONFIDENTIAL\nLeeds closes in May.\n"})
    assert "Kept here: NOTES is marked confidential" in world.run("task", HARD).stderr
    assert "def greet" in desk.cloud.heard
    assert "Leeds" not in desk.cloud.heard


def test_a_person_at_the_terminal_chooses_what_becomes_of_private_files(desk, world):
    world.commit({"memo.md": PRIVATE_FILES["docs/memo.md"]})
    ours, theirs = pty.openpty()
    process = world.start("task", HARD, stdin=theirs, stderr=theirs, text=True)
    with open(ours, "r+b", buffering=0) as terminal, open(theirs):
        shown = b""
        while b"[L/w/r]" not in shown:
            shown += terminal.read(1000)
        assert b"memo.md" in shown
        terminal.write(b"w\n")
        assert process.communicate()[0] == "Shard it.\n"
    assert "Leeds" not in desk.cloud.heard


def test_a_patch_from_the_cloud_gets_the_real_values_back(desk, world):
    world.commit({"owner.py": 'OWNER = "ana.ruiz@acme.io"\n'})
    desk.cloud.answers = [edit("owner.py", 'OWNER = "[EMAIL_1]"\n', 'OWNERS = ["[EMAIL_1]"]\n')]
    desk.run(f"{HARD}. Refactor owner.py for it.", apply=True)
    assert world.path("owner.py").read_text() == 'OWNERS = ["ana.ruiz@acme.io"]\n'
    assert "acme" not in desk.cloud.heard


HEALTH = "data:\n  sources: [{when: {path: 'clinic/**'}, holds: health}]\n  boundaries: [{id: hipaa, data: health, %s}]"


@pytest.mark.parametrize(
    ("boundary", "is_asked", "is_sent"),
    [("then: deny", True, False), ("then: ask", True, True), ("only: {host: 127.0.0.1}", False, True)],
)
def test_a_data_boundary_holds_for_the_cloud_model(desk, world, boundary, is_asked, is_sent):
    world.commit({"clinic/rota.py": "ROOM = 'oncology'\n"})
    desk.configure(rest=HEALTH % boundary)
    desk.run(f"{HARD}, and explain clinic/rota.py")
    assert ["hipaa" in question.reason for question in desk.questions] == [True] * is_asked
    assert ("oncology" in desk.cloud.heard) == is_sent


def test_rules_against_reading_a_file_or_sending_to_a_host_hold_too(desk, world):
    world.commit({"greeting_rates.py": "RATE = 1234\n"})
    desk.configure(rest="rules: [{when: {path: '*_rates.py'}, then: deny}, {when: {effect: net.send}, then: deny}]")
    assert desk.run(HARD)["left_out"] == {"greeting_rates.py": "the policy"}
    assert "def greet" in desk.local.heard
    assert "1234" not in desk.local.heard
    assert not desk.cloud.heard


def test_a_follow_up_continues_the_last_task(desk, world):
    assert "no earlier task" in world.run("task", "-c", "And then?", status=2).stderr
    world.run("task", "What does greet return?")
    world.run("task", "--continue", "Why is that?")
    assert all(text in desk.local.requests[-1] for text in ("What does greet return?", "That is all.", "def greet"))
    desk.run(HARD, continues=True)
    assert "Why is that?" in desk.cloud.heard


def test_a_follow_up_stays_local_once_it_has_held_private_data(desk, world):
    world.commit({"staff.csv": PRIVATE_FILES["data/staff.csv"]})
    desk.run("How many rows are in staff.csv?")
    world.path("staff.csv").unlink()
    for _ in range(2):
        assert desk.run(HARD, continues=True, private="without")["runner"] == "local_answer"
    assert not desk.cloud.heard
    assert desk.run(HARD)["runner"] == "cloud"
    assert "staff.csv" not in desk.cloud.heard


@pytest.mark.parametrize("how", ["marking", "rule"])
def test_a_follow_up_stays_local_if_an_earlier_file_has_since_become_private(desk, world, how):
    world.commit({"plan.md": "We join Northwind.\n"})
    desk.local.answers = ["You join Northwind."]
    desk.run("What does plan.md say?")
    if how == "marking":
        world.write("plan.md", "CONFIDENTIAL\nWe join Northwind.\n")
    else:
        desk.configure(rest="rules: [{when: {path: plan.md}, then: deny}]")
    assert desk.run(HARD, continues=True, private="without")["runner"] == "local_answer"
    assert not desk.cloud.heard


def test_a_local_model_that_is_slow_or_out_of_context_is_explained_and_the_cloud_hears_nothing(desk):
    desk.local.refusals = ["the request exceeds the available context size, try increasing it"]
    with pytest.raises(WardkeepError, match=r"less context than the 4096 tokens in router\.local\.context"):
        desk.run("What does greet return?")
    desk.configure(local={"url": desk.local.url, "timeout": "1s"})
    desk.local.goes_on.clear()
    with pytest.raises(WardkeepError, match=r"said nothing for 1s.*router\.local\.timeout"):
        desk.run("What does greet return?")
    assert not desk.cloud.headers


def test_the_local_model_sees_a_file_with_its_secret_masked_and_can_patch_the_rest(desk, world):
    world.commit({"upload.py": f'KEY = "{KEY}"\nRETRIES = 3\n'})
    desk.local.answers = [edit("upload.py", "RETRIES = 3\n", "RETRIES = 5\n")]
    desk.run("Change the retries constant to 5", apply=True)
    assert world.path("upload.py").read_text() == f'KEY = "{KEY}"\nRETRIES = 5\n'
    assert "RETRIES = 3" in desk.local.heard
    kept = b"".join(path.read_bytes() for name in ("indexes", "tasks") for path in (world.state / name).iterdir())
    assert KEY not in desk.local.heard + str(world.log()) + kept.decode(errors="replace")


@pytest.mark.parametrize("glob", ["plans/", "/app/plans", "plans", "app/plans/**", "*.PLAN", "~/app/app/plans"])
def test_never_cloud_is_read_as_a_rule_reads_it_and_as_gitignore_does(desk, world, glob):
    world.commit({"app/plans/greeting.plan": "The greeting service joins Northwind.\n"})
    desk.configure(never_cloud=[glob])
    desk.run(HARD, private="redacted")
    assert "def greet" in desk.cloud.heard
    assert not any(text in desk.cloud.heard for text in ("Northwind", "greeting.plan"))


@pytest.mark.parametrize("glob", ["plans/", "/plans", "plans/*.md"])
def test_never_cloud_covers_the_files_behind_a_link_that_it_names(desk, world, glob):
    world.commit({"store/2026/greeting.md": "The greeting service joins Northwind.\n"})
    world.path("plans").symlink_to("store/2026")
    desk.configure(never_cloud=[glob])
    desk.run(HARD, private="without")
    assert "def greet" in desk.cloud.heard
    assert "Northwind" not in desk.cloud.heard


def test_a_stored_conversation_of_version_1_opens_and_a_later_one_is_refused(desk, world):
    stored = {"turns": [{"task": "Who is ill?", "answer": "Ana"}], "files": [], "is_private": True, "version": 1}
    desk.run("What does greet return?")
    [file] = (world.state / "tasks").iterdir()
    file.write_text(json.dumps(stored))
    desk.run(HARD, continues=True)
    assert "Who is ill?" in desk.local.requests[-1]
    file.write_text('{"version": 2}')
    with pytest.raises(WardkeepError, match="upgrade"):
        desk.run(HARD, continues=True)
