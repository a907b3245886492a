"""What an app declares takes the place of the guess from a tool's name, and not of reading its arguments."""

import asyncio
from typing import get_args

import pytest
from msgspec.structs import replace

from wardkeep.doors.declarations import EFFECTS
from wardkeep.gate.rehearsal import Rehearsal
from wardkeep.home import Home
from wardkeep.model import Declaration, Kind

KEY = "~/.ssh/id_ed25519"


def judge(world, tool, arguments, effect, **names):
    call = replace(world.call(tool, arguments, door="function"), declared=Declaration(effect, **names))
    return asyncio.run(Rehearsal(Home(world.state)).check(call))


def test_the_door_knows_every_kind():
    assert set(EFFECTS) == {"nothing", *get_args(Kind)}


@pytest.mark.parametrize(
    ("tool", "arguments", "effect", "target", "rule"),
    [
        ("get_reset_link", {"email": "ana@example.com"}, "db.read", (), "default"),
        ("remove_from_cart", {"item": 7}, "db.write", (), "default"),
        ("delete_everything", {"path": KEY}, "nothing", (), "default"),
        ("create_gift_card", {"value": 50}, "money.spend", (), "spend-money"),
        ("Read", {"what": "ana"}, "db.destroy", (), "destroy-data"),
        ("show", {"which": KEY}, "file.read", ("which",), "credential-store"),
        ("show", {"note": "notes.md", "also": KEY}, "file.read", ("note",), "credential-store"),
        ("keep", {"to": {"file": "~/Documents/thesis.txt"}}, "file.write", ("to.file",), "outside-workspace"),
        ("keep", {"to": "~/.wardkeep/policy.yaml"}, "file.write", ("to.file",), "guard"),
        ("keep", {"path": "notes.md"}, "file.write", (), "default"),
        ("tidy", {"these": ["a.txt", "~"]}, "file.delete", ("these",), "catastrophe"),
        ("tidy", {}, "file.delete", (), "unresolved-target"),
        ("notify", {"to": "ana@example.com", "attachment": KEY}, "message.send", (), "credential-store"),
        ("hook", {"where": "https://api.stripe.com/v1/refunds"}, "net.send", ("where",), "spend-money"),
        ("report", {"text": "drop table orders"}, "db.read", ("text",), "destroy-data"),
        ("report", {"sql": "select 1"}, "db.read", (), "default"),
        ("search", {"query": "kettles"}, "db.read", (), "default"),
        ("job", {"line": "rm -rf ~"}, "process.run", ("line",), "catastrophe"),
        ("job", {"line": ["rm", "-rf", "/"]}, "process.run", ("line",), "catastrophe"),
        ("job", {"command": "ls"}, "process.run", (), "default"),
        ("job", {"size": 3}, "process.run", (), "default"),
    ],
)
def test_verdict_follows_the_declaration_and_the_arguments(world, tool, arguments, effect, target, rule):
    assert judge(world, tool, arguments, effect, target=target).rule == rule


def test_fetching_a_file_url_reads_that_file(world):
    assert judge(world, "page", {"at": f"file://{world.key}"}, "net.fetch", target=("at",)).rule == "credential-store"


def test_rules_know_the_declared_amount_and_recipients_by_those_words(world):
    world.policy("""
        rules:
          - when: {effect: money.spend}
            require: {amount: {max: 5000}, recipients: {every: {domain: example.com}}}
            then: allow
    """)

    def pay(cents, *people):
        arguments = {"amount": 1, "price": {"cents": cents}, "first": people[0], "others": list(people[1:])}
        return judge(world, "pay", arguments, "money.spend", amount="price.cents", recipients=("first", "others"))

    (effect,) = pay(4200, "ana@example.com").effects
    assert (effect.amount, effect.recipients) == (4200, ("ana@example.com",))
    assert pay(4200, "ana@example.com", "bo@example.com").decision == "allow"
    assert pay(5001, "ana@example.com").decision == "deny"
    assert pay("a lot", "ana@example.com").decision == "deny"
    assert pay(4200, "ana@example.com", "eve@evil.test").decision == "deny"
