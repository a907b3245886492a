"""Doors cannot import the daemon's types, so they have their own, which must agree with them."""

import re
from pathlib import Path
from typing import get_args

import msgspec
import pytest

from wardkeep import client_table, model
from wardkeep.daemon.calls import Listing
from wardkeep.ipc import messages
from wardkeep.ipc.origin import own_origin


@pytest.mark.parametrize(
    ("sent", "read"),
    [
        (messages.OriginFields, model.Origin),
        (messages.CallFields, model.Call),
        (messages.RoutedTaskFields, model.RoutedTask),
        (messages.OutcomeFields, model.Outcome),
        (messages.ListingFields, Listing),
    ],
)
def test_daemon_reads_every_field_that_a_door_sends(sent, read):
    assert sent.__annotations__.keys() <= {field.name for field in msgspec.structs.fields(read)}


def test_plain_allow_leaves_out_defaults_but_not_what_a_door_of_the_first_release_looks_up(world):
    reply = world.request("judge", {"tool": "Read", "origin": world.origin()}, b'{"file_path": "a"}')
    assert reply.keys() == {"call", "decision", "rule", "notices"}


def test_both_sides_know_the_same_outcomes():
    assert set(get_args(messages.Status)) == set(get_args(model.OutcomeStatus))


def test_door_passes_on_every_variable_that_moves_a_clients_files(monkeypatch):
    names = set(re.findall(r"\$\{(\w+)", Path(client_table.__file__).with_name("clients.yaml").read_text()))
    for name in names:
        monkeypatch.setenv(name, "/elsewhere")
    assert names <= own_origin("hook")["env"].keys()
    assert "CLAUDE_CONFIG_DIR" in names
