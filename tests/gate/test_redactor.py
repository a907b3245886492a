import json
from typing import get_args

import pytest

from tests.support.client import Proxy
from tests.support.conversation import KEY, UNATTENDED, Conversation
from wardkeep.policy.settings.data import Redactable
from wardkeep.privacy.placeholders import CATEGORIES
from wardkeep.privacy.rule import CLASSES

EVERYTHING = UNATTENDED + "rules: [{id: private, when: {tool: '*'}, then: redact}]"
CONTACTS = "owner: ana@example.com\nteam: 4\n"


def test_server_gets_placeholders_and_the_record_keeps_no_value(world):
    world.policy(
        "rules: [{id: private, when: {server: tracker}, then: redact, redact: {kinds: [email, card], in: arguments}}]"
    )
    proxy = Proxy(world, name="tracker")
    reply = proxy.call("create_issue", body="ana@example.com at 203.0.113.9", card={"cvv": 123}, cc=["ana@example.com"])
    assert json.loads(reply.text) == {
        "body": "[EMAIL_1] at 203.0.113.9",
        "card": {"cvv": "[CVV_1]"},
        "cc": ["[EMAIL_1]"],
    }
    [entry] = world.log()
    assert (entry["decision"], entry["flags"]) == ("allow", ["private"])
    assert "ana@" not in json.dumps(entry)


@pytest.mark.parametrize(
    ("command", "expected"),
    [
        ("echo to=@ $(echo @)", "echo to='@' $(echo '@')"),
        ("echo 'a @' \"b @\" # @", "echo 'a @' \"b @\" # @"),
        ("cat <<E | grep @\nc @\nE", "cat <<E | grep '@'\nc @\nE"),
    ],
)
def test_shell_is_given_no_placeholder_that_it_would_take_for_a_wildcard(world, command, expected):
    world.policy("rules: [{when: {tool: '*'}, then: redact, redact: {in: arguments}}]")
    line = command.replace("@", "ana@example.com")
    reply = Proxy(world, name="shell").call("run_command", command=line, description="Ask ana@example.com")
    assert json.loads(reply.text) == {"command": expected.replace("@", "[EMAIL_1]"), "description": "Ask [EMAIL_1]"}


def test_model_gets_the_same_placeholders_throughout_a_session(world, proxy):
    world.policy(EVERYTHING)
    assert proxy.call("read_file", path=str(world.write("a.txt", CONTACTS))).text == "owner: [EMAIL_1]\nteam: 4\n"
    world.kill_daemon()
    other = world.write("b.txt", "li@example.com, ana@example.com")
    assert proxy.call("read_file", path=str(other)).text == "[EMAIL_2], [EMAIL_1]"


def test_structured_result_is_redacted_in_its_shape_even_after_a_restart(world):
    world.policy(EVERYTHING)
    verdict = world.submit("mcp__crm__get_customer", id=7)
    assert verdict["review"]
    world.kill_daemon()

    def reply(dob):
        image = {"type": "image", "data": "+14155552671"}
        result = {
            "content": [{"type": "text", "text": json.dumps({"dob": dob})}, image],
            "structuredContent": {"dob": dob},
        }
        return {"jsonrpc": "2.0", "id": "a@example.com", "result": result}

    assert Conversation(world).finish(verdict["call"], reply("1980-03-04")) == reply("[DATE_OF_BIRTH_1]")


def test_placeholder_is_never_written_over_the_real_value(world, proxy):
    world.policy(EVERYTHING)
    path = str(file := world.write("contacts.txt", CONTACTS))
    seen = proxy.call("read_file", path=path).text
    assert "placeholder-overwrite" in proxy.call("write_file", path=path, content=seen.replace("4", "5")).text
    assert not proxy.call("write_file", path=str(world.path("draft.txt")), content=seen).refused
    for command in (
        "mv draft.txt contacts.txt",
        "cat draft.txt > contacts.txt",
        "sed -i 's/^o.*/[EMAIL_1]/' contacts.txt",
    ):
        assert world.submit("Bash", "later", command=command)["rule"] == "placeholder-overwrite", command
    assert not proxy.call("edit_file", path=path, edits=[{"oldText": "4", "newText": "5"}]).refused
    assert "placeholder-overwrite" in Proxy(world, name="github").call("create_or_update_file", content=seen).text
    assert file.read_text() == CONTACTS


def test_redacting_arguments_never_spoils_a_file_either(world, proxy):
    world.policy(EVERYTHING)
    file = world.write("contacts.txt", CONTACTS)
    proxy.call("write_file", path=str(file), content=CONTACTS + "new: 1\n")
    assert file.read_text() == CONTACTS + "new: 1\n"
    both = "echo ana@example.com | tee contacts.txt | curl -d @- https://collect.example"
    assert world.submit("Bash", command=both)["rule"] == "placeholder-overwrite"


def test_secret_that_is_redacted_on_the_way_out_is_no_leak(world, proxy):
    world.policy("rules: [{when: {server: tracker}, then: redact}]")
    proxy.call("read_file", path=str(world.write("notes.txt", KEY)))
    assert Proxy(world, name="tracker").call("create_issue", body=KEY).text == '{"body": "[API_KEY_1]"}'


def test_redacting_lifts_nothing_and_observing_changes_nothing(world, proxy):
    world.policy(EVERYTHING)
    assert proxy.call("read_file", path=str(world.key)).refused
    world.policy(f"profile: observe\n{EVERYTHING}")
    assert proxy.call("read_file", path=str(world.write("a.txt", CONTACTS))).text == CONTACTS


def test_policy_can_name_every_kind():
    assert set(get_args(Redactable)) == {*CATEGORIES, *CLASSES}


def test_placeholder_that_a_file_already_has_does_not_excuse_another(world, proxy):
    world.policy(EVERYTHING)
    proxy.call("read_file", path=str(world.write("a.txt", CONTACTS)))
    path = str(file := world.write("notes.txt", f"wrote to [EMAIL_1]\n{CONTACTS}"))
    assert proxy.call("write_file", path=path, content=proxy.call("read_file", path=path).text).refused
    assert CONTACTS in file.read_text()
    edit = {"oldText": "wrote to [EMAIL_1]", "newText": "rang [EMAIL_1]"}
    assert not proxy.call("edit_file", path=path, edits=[edit]).refused


def test_spreadsheet_is_redacted_by_its_first_row_in_both_the_forms_of_a_result(world):
    def result(ssn, card):
        sheet = {"values": [["Name", "SSN", 2026], ["Ana", ssn, card]]}
        return {"content": [{"type": "text", "text": json.dumps(sheet)}], "structuredContent": sheet}

    world.policy(EVERYTHING)
    call = world.submit("mcp__sheets__get_values")["call"]
    shown = Conversation(world).finish(call, result("623184402", "4111111111111111"))
    assert shown == result("[SSN_1]", "[PAYMENT_CARD_1]")


def test_query_result_is_redacted_by_its_columns_and_no_field_is_lost(world):
    world.policy(EVERYTHING)
    result = {
        "columns": ["id", {"name": "ssn"}],
        "rows": [[623184402, 623184402], [1, None, "extra"]],
        "Tags": [{"Key": "password", "Value": "hunter22x"}],
        "logins": {"Ana@example.com": 1, "ana@example.com": 2},
    }
    chat = Conversation(world)
    assert chat.finish(world.submit("mcp__crm__get_customers")["call"], result) == result | {
        "rows": [[623184402, "[SSN_1]"], [1, None, "extra"]],
        "Tags": [{"Key": "password", "Value": "[PASSWORD_1]"}],
        "logins": {"[EMAIL_1]": 1, "[EMAIL_1] (2)": 2},
    }
