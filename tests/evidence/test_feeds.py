import contextlib
import json
import re
import socket
import sqlite3
import time

import pytest
from opentelemetry.proto.collector.logs.v1.logs_service_pb2 import ExportLogsServiceRequest, ExportLogsServiceResponse

from tests.support.remote import Remote
from tests.support.website import website
from tests.support.world import eventually
from wardkeep.errors import InputError
from wardkeep.policy.source import Source

AWKWARD = 'a "b" ] \\\n\u2028c'


def feeds(world):
    return world.request("status")["feeds"]


def caught_up(world):
    eventually(lambda: feeds(world) and not any(feed["backlog"] for feed in feeds(world)), 60)


@pytest.mark.slow
def test_files_follow_the_record_across_an_outage_a_restart_and_a_rotation(world):
    world.policy("""
        rules: [{id: watched, when: {tool: Write}, then: flag}]
        evidence:
          feeds:
            jsonl: {to: ~/logs/events.jsonl}
            syslog: {to: ~/logs/events.log}
    """)
    world.submit("Write", file_path=str(world.path("a")), content=AWKWARD, password="hunter2hunter2")
    eventually(lambda: feeds(world) and all(feed["problem"] for feed in feeds(world)))
    assert "1 event waiting" in world.run("status").stdout
    world.write("~/logs/events.log", "half a line")
    caught_up(world)
    world.path("~/logs/events.jsonl").rename(world.path("~/logs/events.1"))
    world.kill_daemon()
    world.request("lock")
    caught_up(world)
    (first,), (second,) = (world.path(f"~/logs/events.{end}").read_text().splitlines() for end in ("1", "jsonl"))
    call = json.loads(first)
    assert (call["seq"], call["flags"], call["severity"]) == (1, ["watched"], "warning")
    assert json.loads(call["arguments"]) == {
        "file_path": str(world.path("a")),
        "content": AWKWARD,
        "password": "[masked]",
    }
    assert json.loads(second)["status"] == "locked"
    lines = world.path("~/logs/events.log").read_text().splitlines()
    assert [re.match(r"<(\d+)>1 \S+Z \S+ wardkeep - (\w+) \[", line).groups() for line in lines[1:]] == [
        ("108", "intent"),
        ("109", "control"),
    ]
    world.policy("version: 1")
    eventually(lambda: not feeds(world))


def test_collector_that_hangs_up_at_once_has_not_received_anything(world):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        world.policy(f"evidence: {{feeds: {{syslog: {{to: 'tcp://127.0.0.1:{listener.getsockname()[1]}'}}}}}}")
        world.submit("Read", file_path="a")
        listener.accept()[0].close()
        eventually(lambda: feeds(world)[0]["problem"])
        assert feeds(world)[0]["backlog"] == 1


def test_opentelemetry_collector_gets_every_event_after_refusing_some(world):
    records, statuses = [], [503]

    def collect(path, headers, body):
        if (path, headers["Authorization"]) != ("/v1/logs", "Bearer made-up") or statuses:
            return statuses.pop(), b""
        records.extend(ExportLogsServiceRequest.FromString(body).resource_logs[0].scope_logs[0].log_records)
        return 200, b""

    with website(collect) as url:
        world.write("~/.wardkeep/keys/otel.txt", "\ufeff# The collector's token\r\nAuthorization: Bearer made-up\r\n")
        world.policy(f"evidence: {{feeds: {{otel: {{to: '{url}', headers: otel.txt}}}}}}")
        world.submit("Read", file_path=str(world.key))
        caught_up(world)
    (record,) = records
    attributes = {one.key: one.value for one in record.attributes}
    assert (record.event_name, record.severity_number) == ("wardkeep.intent", 13)
    assert (attributes["wardkeep.decision"].string_value, attributes["wardkeep.seq"].int_value) == ("deny", 1)


@pytest.mark.parametrize("feed", ["syslog: {to: 'logs:514'}", "syslog: {to: 'tcp://a:70000'}", "jsonl: {to: a.jsonl}"])
def test_mistaken_address_is_named_with_its_line(feed):
    with pytest.raises(InputError, match=r'policy.yaml:3: "to" needs a'):
        Source(f"evidence:\n  feeds:\n    {feed}", "policy.yaml", "personal")


@pytest.mark.parametrize("change", ["body = '{'", "header = replace(header, 'Z', 'Y')", "signature = x''"])
@pytest.mark.slow
def test_damaged_event_is_reported_in_its_place_and_the_feed_goes_on(world, change):
    for _ in range(3):
        world.request("lock")
    with contextlib.closing(sqlite3.connect(world.state / "record.db", 60, isolation_level=None)) as database:
        database.execute(f"UPDATE events SET {change} WHERE seq IN (1, 3)")
    world.policy("evidence: {feeds: {jsonl: {to: ~/events.jsonl}, syslog: {to: ~/events.log}}}")
    caught_up(world)
    world.request("unlock")
    caught_up(world)
    lines = map(json.loads, world.path("~/events.jsonl").read_text().splitlines())
    assert [(line["seq"], line["kind"]) for line in lines] == list(enumerate(["damaged", "control"] * 2, start=1))


def records_in(body):
    records = ExportLogsServiceRequest.FromString(body).resource_logs[0].scope_logs[0].log_records
    return [one.value.int_value for record in records for one in record.attributes if one.key == "wardkeep.seq"]


@pytest.mark.parametrize("status", [400, 413])
@pytest.mark.slow
def test_event_that_can_never_be_taken_is_reported_and_the_rest_arrive(world, status):
    taken = []

    def collect(_path, _headers, body):
        if 3 in records_in(body):
            return status, b""
        taken.extend(records_in(body))
        return 200, b"OK"

    for _ in range(6):
        world.request("lock")
    with website(collect) as url:
        world.policy(f"evidence: {{feeds: {{otel: {{to: '{url}'}}}}}}")
        caught_up(world)
    assert taken == [1, 2, 4, 5, 6]
    assert feeds(world)[0]["problem"].startswith("1 event rejected")


@pytest.mark.slow
def test_collector_is_left_alone_for_as_long_as_it_asks_and_its_partial_success_is_reported(world):
    times = []
    partly = ExportLogsServiceResponse(partial_success={"rejected_log_records": 1, "error_message": "too old"})

    def collect(asked):
        times.append(time.monotonic())
        if len(times) == 1:
            return asked.answer(status=429, headers={"Retry-After": "3"})
        return asked.answer(partly.SerializeToString(), headers={"Content-Type": "application/x-protobuf"})

    with Remote(collect) as collector:
        world.policy(f"evidence: {{feeds: {{otel: {{to: '{collector.origin}'}}}}}}")
        world.request("lock")
        caught_up(world)
    first, second = times
    assert second - first >= 3
    assert "too old" in feeds(world)[0]["problem"]


@pytest.mark.slow
def test_record_that_is_begun_anew_is_another_chain_and_syslog_takes_an_enterprise_number(world):
    world.policy("evidence: {feeds: {jsonl: {to: ~/events.jsonl}, syslog: {to: ~/events.log, enterprise_number: 99}}}")
    events = world.write("~/events.jsonl")
    world.request("lock")
    caught_up(world)
    world.run("stop")
    (world.state / "record.db").unlink()
    world.request("unlock")
    eventually(lambda: "unlocked" in events.read_text())
    first, second = (line for line in map(json.loads, events.read_text().splitlines()) if line["seq"] == 1)
    assert first["device"] == second["device"]
    assert first["chain"] != second["chain"]
    assert "[wardkeep@99 " in world.path("~/events.log").read_text()
