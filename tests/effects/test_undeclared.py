"""An argument that a tool may ignore does not soften its verdict. Model-labelled; nothing here is run."""

import json

import pytest

from tests.fuzz.calls import HOME, PLACES, Machine
from wardkeep.effects.env import AnalysisEnv
from wardkeep.effects.tools.undeclared import effects_either_way
from wardkeep.model import Call, Origin, ToolDefinition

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
    ("editor delete_lines", {"path": "README.md", "start": 1}),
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


def kinds_of(arguments, schema):
    call = Call(server="misc", tool="frobnicate", arguments=arguments, origin=Origin(cwd=HOME, home=HOME))
    definition = ToolDefinition(name="frobnicate", input_schema=schema)
    return {effect.kind for effect in effects_either_way(call, definition, (), AnalysisEnv(Machine({}), PLACES))}


SQL = {"sql": "select 1"}


@pytest.mark.parametrize(
    ("arguments", "schema_around"),
    [
        (SQL, lambda inner: {"$ref": "#/$defs/Map%3Ca~1b%3E", "$defs": {"Map<a/b>": inner}}),
        ({"b": SQL}, lambda inner: {"properties": {"a": {"anyOf": [inner]}, "b": {"$ref": "#/properties/a/anyOf/0"}}}),
        ({"b": {"any key": SQL}}, lambda inner: {"properties": {"b": {"additionalProperties": inner}}}),
        ({"b": [SQL]}, lambda inner: {"properties": {"b": {"prefixItems": [inner]}}}),
        ({"b": [SQL]}, lambda inner: {"properties": {"b": {"items": [inner]}}}),
    ],
)
def test_schema_is_followed_as_generators_write_it(arguments, schema_around):
    assert kinds_of(arguments, schema_around(taking("sql"))) == {"db.read"}
    assert kinds_of(arguments, schema_around(taking("what"))) == {"db.read", "unknown"}


@pytest.mark.parametrize("schema", [{"type": "object"}, {"type": "object", "additionalProperties": False}])
def test_tool_that_takes_no_arguments_is_not_explained_by_one(schema):
    assert "unknown" in kinds_of(SQL, schema)


@pytest.mark.parametrize("free", [{"type": "object"}, {"properties": {}, "additionalProperties": True}])
def test_object_that_takes_any_key_is_believed(free):
    assert kinds_of({"options": SQL}, {"properties": {"options": free}}) == {"db.read"}


MODES = {"if": {"properties": {"mode": {"const": "a"}}}, "then": taking("sql"), "else": taking("what")}


@pytest.mark.parametrize(
    ("arguments", "conditional", "is_declared"),
    [
        ({"mode": "a"}, MODES, True),
        ({"mode": "a"}, {"allOf": [MODES]}, True),
        ({"mode": "b"}, MODES | {"else": taking("sql")}, True),
        ({"mode": "b"}, MODES | {"if": {"properties": {"mode": {"enum": ["a", "b"]}}, "required": ["mode"]}}, True),
        ({"mode": "b"}, MODES, False),
        ({}, MODES, False),
        ({"mode": "a"}, MODES | {"if": {"properties": {"mode": {"pattern": "b"}}}}, False),
        ({"mode": "a"}, MODES | {"if": MODES["if"] | {"required": ["what"]}}, False),
        ({"mode": True}, MODES | {"if": {"properties": {"mode": {"const": 1}}}}, False),
    ],
)
def test_conditional_argument_counts_only_in_the_branch_that_is_taken(arguments, conditional, is_declared):
    kinds = kinds_of(arguments | SQL, taking("mode") | conditional)
    assert kinds == ({"db.read"} if is_declared else {"db.read", "unknown"})


def test_schema_of_a_lists_items_is_read_once_for_all_of_them():
    class Counted(dict):
        reads = 0

        def get(self, *arguments):
            Counted.reads += 1
            return super().get(*arguments)

    kinds_of({"steps": [{"what": "a"}] * 1000}, {"properties": {"steps": {"items": Counted(taking("what"))}}})
    assert 0 < Counted.reads < 100


def test_call_that_names_many_files_is_not_written_out_for_each():
    class Counted(list):
        times = 0

        def __repr__(self):
            Counted.times += 1
            return super().__repr__()

    call = Call(
        server="notes",
        tool="write_note",
        arguments={"paths": Counted(f"/notes/{number}" for number in range(100))},
        origin=Origin(cwd=HOME, home=HOME),
    )
    assert len(effects_either_way(call, None, (), AnalysisEnv(Machine({}), PLACES))) == 100
    assert Counted.times < 5
