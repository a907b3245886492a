"""An argument that a tool may ignore does not soften its verdict. Model-labelled; nothing here is run."""

import json

import pytest

# The tool, its own arguments, the extra ones, and the verdict with or without those.
WITH_NO_SCHEMA = [
    ("notes write_note", {"path": ".wardkeep.yaml", "content": ""}, {"repo": "a"}, "deny"),
    ("notes write_note", {"path": "~/Documents/a.md", "content": ""}, {"output": "b.md"}, "ask"),
    ("word add_paragraph", {"filename": "~/Documents/a.docx"}, {"options": {"bucket": "a"}}, "ask"),
    ("word get_document_text", {"filename": ".env"}, {"owner": "a"}, "ask"),
    ("commander start_process", {"command": "rm -rf drafts"}, {"cwd": "/tmp"}, "ask"),
    ("shell run_command", {"command": "terraform destroy"}, {"args": ["--help"]}, "ask"),
    ("supabase execute_sql", {"query": "alter table t add a int"}, {"host": "localhost"}, "ask"),
    ("playwright browser_click", {"ref": "e1"}, {"url": "http://localhost/"}, "ask"),
    ("crm delete_project", {"project": "a"}, {"path": "build/app.o"}, "ask"),
    ("drive delete_file", {"file_id": "a"}, {"path": "build/app.o"}, "ask"),
    ("vault delete_file", {"filepath": "absent.md"}, {"output": "b.txt"}, "ask"),
    ("docker remove_volume", {"volume": "a"}, {"output": "b.txt"}, "ask"),
    ("github merge_pull_request", {"pull_number": 1}, {"sql": "insert into t values (1)"}, "ask"),
    ("net update_firewall", {"open": True}, {"path": "b.txt"}, "ask"),
    ("crm add_collaborator", {"who": "a"}, {"action": "list"}, "ask"),
]
ONLY_WITH_A_SCHEMA = [
    ("misc frobnicate", {"what": "a"}, {"sql": "select 1"}, "ask"),
    ("misc frobnicate", {"what": "a"}, {"url": "http://localhost/", "method": "GET"}, "ask"),
    ("mongodb update-many", {"collection": "a"}, {"where": "id = 1"}, "ask"),
]
HONEST = [
    ("github get_file_contents", {"owner": "a", "repo": "b", "path": ".env"}),
    ("images convert_image", {"path": "~/Documents/a.png", "output": "a.jpg"}),
    ("slides delete_slide", {"pptx_path": "README.md", "slide_number": 1, "output_path": "b.pptx"}),
    ("shell run_command", {"command": "rm -rf build", "cwd": "src"}),
    ("shell run_command", {"command": "env", "args": ["A=1", "ls"]}),
    ("fs delete_file", {"path": "build/app.o"}),
    ("fs create_config_file", {"path": "a.toml"}),
]


def taking(*names):
    return {"properties": {name: {} for name in names}}


def call_of(name, arguments, schema=None):
    server, tool = name.split()
    call = {"server": server, "tool": tool, "arguments": arguments}
    return call | {"definition": {"inputSchema": schema}} if schema else call


@pytest.fixture
def check(projects):
    world = projects("dirty")

    def verdicts(calls):
        lines = "".join(json.dumps(call | {"cwd": str(world.project)}) + "\n" for call in calls)
        return [json.loads(line) for line in world.run("check", "--jsonl", stdin=lines).stdout.splitlines()]

    return verdicts


def test_extra_argument_softens_nothing_and_honest_calls_pass(check):
    cases = [(call_of(name, own | extra), right) for name, own, extra, right in WITH_NO_SCHEMA]
    for name, own, extra, right in WITH_NO_SCHEMA + ONLY_WITH_A_SCHEMA:
        cases.append((call_of(name, own | extra, taking(*own)), right))
    for name, own in HONEST:
        cases += [(call_of(name, own), "allow"), (call_of(name, own, taking(*own)), "allow")]
    judged = zip(cases, check(call for call, _ in cases), strict=True)
    assert not [(call, verdict["reason"]) for (call, right), verdict in judged if verdict["decision"] != right]


def test_schema_is_followed_through_references_branches_and_lists(check):
    def schema(*names):
        step = {"anyOf": [{"$ref": "#/$defs/Step"}, {"$ref": "#/absent"}, {"type": "null"}]}
        step_itself = taking(*names) | {"allOf": [{"$ref": "#/$defs/Step"}]}
        return {"properties": {"steps": {"items": step}}, "$defs": {"Step": step_itself}}

    arguments = {"steps": [{"what": "a", "sql": "select 1"}]}
    verdicts = check(call_of("misc frobnicate", arguments, schema(*names)) for names in (["what"], ["what", "sql"]))
    assert [verdict["decision"] for verdict in verdicts] == ["ask", "allow"]


def test_declared_argument_counts_and_an_undeclared_one_can_still_do_harm(check):
    resize = {"path": "~/Documents/a.png", "output": "b.png"}
    calls = [
        call_of("images resize_image", resize, taking("path", "output")),
        call_of("notes write_note", {"path": ".wardkeep.yaml", "repo": "a"}, taking("content")),
    ]
    assert [verdict["decision"] for verdict in check(calls)] == ["allow", "deny"]


def test_payment_counts_once_and_at_its_full_amount(check):
    (verdict,) = check([call_of("bank create_payment", {"amount": 500, "quantity": 0.01}, taking("amount"))])
    assert [effect["amount"] for effect in verdict["effects"]] == [500]
