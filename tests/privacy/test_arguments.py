import pytest

from wardkeep.privacy.arguments import mask_arguments


def test_arguments_are_masked_by_name_at_any_depth():
    arguments = {"headers": [{"X-Api-Key": "abc"}], "max_tokens": 5, "pageToken": "p2", "pin": {"password": 1234}}
    assert mask_arguments(arguments) == arguments | {
        "headers": [{"X-Api-Key": "[masked]"}],
        "pin": {"password": "[masked]"},
    }


@pytest.mark.parametrize(
    "table",
    [
        lambda cell: {"columns": ["user", "password"], "rows": [["ana", cell], None, ["bob", cell, "more"]]},
        lambda cell: {"table": {"records": [["ana", cell]], "fields": [{"name": "user"}, {"name": "api_key"}]}},
        lambda cell: {"header": [{"title": "Password (temporary)"}, "User"], "data": [[{"value": cell}, "ana"]]},
        lambda cell: {"columns": ["user", "password"], "values": ["ana", cell]},
        lambda cell: {"columns": ["user", "password"], "rows": [{"id": 1, "values": ["ana", cell]}]},
        lambda cell: {"rows": [{"cells": ["Password", "User"]}, {"cells": [cell, "ana"]}]},
        lambda cell: {"range": "A1", "values": [["User", "Password"], ["ana", cell]]},
        lambda cell: {"values": [["Staff"], [], ["Password", "User", "Team"], [cell, "ana", "a", "more"], [cell]]},
        lambda cell: {"headers": [["Accept", "text/plain"], ["X-Api-Token", cell], ["Origin", "null"]]},
    ],
)
def test_a_json_table_is_masked_by_its_columns(table):
    assert mask_arguments(table("blue whale")) == table("[masked]")


def test_a_tables_passwords_reach_neither_the_record_nor_a_question(world):
    world.policy("approval: {timeout: 0s}")
    table = {"columns": ["user", "password"], "rows": [["ana", "swordfish"]], "csv": "user,password\nbob,blue whale"}
    world.submit("mcp__crm__import_users", **table)
    for listing in (("log", "--json"), ("approvals", "list", "--json")):
        shown = world.run(*listing).stdout
        assert "import_users" in shown
        assert "swordfish" not in shown
        assert "whale" not in shown


@pytest.mark.parametrize(
    "arguments",
    [
        lambda word: {"argv": ["deploy", "--password", word, "--verbose"]},
        lambda word: {"command": ["docker", "login", "-u", "ana", "-p", word]},
        lambda word: {"command": "redis-cli", "args": ["-n", 2, "-a", word, "ping"]},
        lambda word: {"commands": [["ls"], ["deploy", "--api-key", word]]},
    ],
)
@pytest.mark.parametrize("secret", ["Tr0ub4dor-x", "blue whale 42"])
def test_a_word_of_a_command_is_masked_by_the_words_before_it(arguments, secret):
    assert mask_arguments(arguments(secret)) == arguments("[masked]")


def test_a_script_among_the_words_loses_only_its_secret():
    masked = mask_arguments({"command": ["bash", "-lc", "deploy --token Tr0ub4dor-x && rm -rf drafts"]})
    assert masked == {"command": ["bash", "-lc", "deploy --token [masked] && rm -rf drafts"]}


@pytest.mark.parametrize(
    "arguments",
    [
        {"commands": [["gh", "auth", "token"], ["rm", "-rf", "drafts"]]},
        {"command": "mkdir", "args": ["-p", "build/out"]},
        {"argv": ["gh", "auth", "login", "--with-token", "--hostname", "git.example.com"]},
        {"argv": ["docker", "login", "--password-stdin", "registry.example.com"]},
    ],
)
def test_a_command_with_no_secret_is_kept(arguments):
    assert mask_arguments(arguments) == arguments


@pytest.mark.parametrize(
    ("tool", "arguments"),
    [
        ("shell", {"command": ["mysql", "-u", "root", "-pswordfish7", "-e", "drop table t"]}),
        ("mcp__runner__run_command", {"command": "deploy", "args": ["--password", "swordfish7", "--force"]}),
        ("mcp__ci__trigger", {"argv": ["--token", "swordfish7"]}),
    ],
)
def test_a_listed_commands_password_reaches_neither_the_record_nor_a_question(world, tool, arguments):
    world.policy("approval: {timeout: 0s}\nrules: [{when: {tool: '*'}, then: ask}]")
    assert "swordfish" not in str(world.submit(tool, **arguments))
    for listing in (("log", "--json"), ("approvals", "list", "--json")):
        shown = world.run(*listing).stdout
        assert "[masked]" in shown
        assert "swordfish" not in shown
