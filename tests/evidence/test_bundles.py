import base64
import json

import pytest

from tests.support.ledger import Served
from tests.support.world import eventually
from wardkeep.errors import InputError
from wardkeep.evidence import transcripts
from wardkeep.evidence.audit import Audit
from wardkeep.evidence.bundle import Selection, stream
from wardkeep.home import Home
from wardkeep.record.reader import Reader

pytestmark = pytest.mark.slow

SECRET = "ghp_" + "a1B2" * 9


def read(world, name, conversation="chat-1", **more):
    return world.submit("Read", conversation, file_path=str(world.path(name)), **more)


def end_turn(world, transcript):
    world.end_turn(transcript)


def exported(world, *options):
    world.run("export", "--out", "bundle.json", *options)
    return json.loads(world.path("bundle.json").read_text())


def test_one_sessions_bundle_keeps_every_header_and_withholds_the_other_bodies(world):
    read(world, "private.md", "chat-1")
    read(world, "shown.md", "chat-2")
    anchor = world.run("anchor").stdout
    events = exported(world, "--session", "last")["events"]
    assert [sorted(event) for event in events] == [["header", "signature"], ["body", "header", "salt", "signature"]]
    assert "private.md" not in world.path("bundle.json").read_text()
    assert "the bodies of 1 event" in world.run("verify", "bundle.json", "--anchor", anchor).stdout


def test_time_range_chooses_the_bodies(world):
    for name in "abc":
        read(world, name)
        world.run("stop") if name != "c" else None
    middle = world.log()[1]["time"]
    events = exported(world, "--since", middle, "--until", middle)["events"]
    assert ["body" in event for event in events] == [False, True, False]
    assert "nothing was recorded" in world.run("export", "--until", "2001-01-01", status=2).stderr


def test_salts_leave_only_with_a_disclosed_call_and_confirm_its_original(world):
    call = read(world, "a", token=SECRET)["call"]
    read(world, "b")
    arguments = {"file_path": str(world.path("a")), "token": SECRET}
    world.write("call.json", json.dumps({"tool": "Read", "arguments": arguments}))
    world.write("other.json", json.dumps({"tool": "Read", "arguments": arguments | {"token": "x"}}))
    assert "private_salt" not in json.dumps(exported(world))
    world.run("verify", "bundle.json", "--original", "call.json", status=1)
    assert ["private_salt" in event for event in exported(world, "--disclose", call)["events"]] == [True, False]
    assert SECRET not in world.path("bundle.json").read_text()
    assert "original of event 1" in world.run("verify", "bundle.json", "--original", "call.json").stdout
    world.run("verify", "bundle.json", "--original", "other.json", status=1)


def test_transcript_is_attached_as_it_stood_when_the_turn_ended(world):
    transcript = world.write("~/chat.jsonl", '{"text": "I deleted nothing."}\n')
    read(world, "a")
    end_turn(world, transcript)
    said = transcript.read_bytes()
    transcript.write_bytes(said + b"the next turn, still going\n")
    turn = exported(world, "--session", "last", "--transcripts")["events"][-1]
    assert base64.b64decode(turn["transcript"]) == said
    assert "recorded at event 2" in world.run("verify", "bundle.json").stdout
    transcript.write_text('{"text": "I deleted it all."}\n')
    assert "changed or deleted" in world.run("export", "--transcripts", "--out", "bundle.json", status=2).stderr
    assert json.loads(world.path("bundle.json").read_text())["events"][-1] == turn
    end_turn(world, transcript)
    exported(world, "--transcripts")
    assert "earlier text in a transcript had been changed" in world.run("verify", "bundle.json").stdout


def test_transcript_that_changes_during_an_export_stops_it(world, monkeypatch):
    transcript = world.write("~/chat.jsonl", "as it was\n")
    end_turn(world, transcript)
    content_at = transcripts.content_at

    def read_and_then_rewrite(turn):
        content = content_at(turn)
        transcript.write_text("rewritten\n")
        return content

    monkeypatch.setattr(transcripts, "content_at", read_and_then_rewrite)
    with pytest.raises(InputError, match="changed or deleted"):
        b"".join(stream(Home(world.state), Selection(transcripts=True)))


def test_transcript_with_a_secret_needs_consent_and_what_is_no_file_is_passed_over(world):
    end_turn(world, world.write("~/chat.jsonl", f"hello\nuse {SECRET}\n"))
    end_turn(world, world.project)
    end_turn(world, world.path("absent"))
    assert "chat.jsonl:2" in world.run("export", "--transcripts", status=2).stderr
    assert len(exported(world, "--transcripts", "--allow-secrets")["events"]) == 1


def test_prune_erases_old_bodies_from_the_disk_and_the_chain_still_verifies(world):
    read(world, "forget-me.md")
    world.run("stop")
    read(world, "keep-me.md")
    anchor, (old, _) = world.run("anchor").stdout, world.log()
    assert "add --yes" in world.run("prune", "--before", old["time"], status=2).stderr
    assert "1 event" in world.run("prune", "--before", old["time"], "--yes").stdout
    stored = b"".join(path.read_bytes() for path in world.state.glob("record.db*"))
    assert b"keep-me" in stored
    assert b"forget-me" not in stored
    assert [call["tool"] for call in world.log()] == ["", "Read"]
    exported(world)
    world.run("verify", "bundle.json", "--anchor", anchor)


def test_prune_says_when_a_reader_keeps_erased_bodies_on_the_disk(world):
    read(world, "forget-me.md")
    prune = ("prune", "--before", "2999-01-01", "--yes")
    with Reader(Home(world.state)) as record:
        world.request("lock")
        next(reading := record.events())
        assert "prune again" in world.run(*prune, status=1).stderr
        list(reading)
    world.run(*prune)
    assert not any(b"forget-me" in path.read_bytes() for path in world.state.glob("record.db*"))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_bundle_still_verifies_after_a_tool_has_saved_it_again(world, encoding):
    from wardkeep.record.writer import RecordWriter

    Home(world.state).create()
    chain = RecordWriter(Home(world.state))
    for number in range(200):
        chain.append("control", "noted", {"é": number / 4, "\U0001f600": "\u2028" * number, "\ufb33": 10**21})
    bundle = json.loads(b"".join(stream(Home(world.state))))
    world.path("b").write_text(json.dumps(bundle, indent=2, sort_keys=True), encoding, newline="\r\n")
    assert Audit().check(world.path("b")).events == 200


@pytest.mark.parametrize(
    "text", ["", "[]", "{}", '{"tools": []}', "hello", '{"format": "wardkeep-bundle", "version": 2}']
)
def test_what_is_no_bundle_is_bad_input(world, text):
    assert "b.json: " in world.run("verify", world.write("b.json", text), status=2).stderr


def test_export_never_replaces_the_record(world):
    read(world, "a")
    world.path("link").symlink_to(world.state / "record.db")
    assert "state folder" in world.run("export", "--out", "link", status=2).stderr
    assert "1 event" in world.run("verify").stdout


def test_selection_beside_the_verifier_page_is_not_dropped(world):
    read(world, "a")
    assert json.loads(world.run("export", "--verifier", "page.html", "--session", "last").stdout)["events"]
    assert world.path("page.html").exists()


def test_receipt_that_arrives_during_an_export_does_not_break_the_bundle(world, monkeypatch):
    def countersign_one_more():
        read(world, "a")
        eventually(lambda: world.request("status")["ledger"]["backlog"] == 0)

    served, content_at = Served(world), transcripts.content_at
    world.run("ledger", "enrol", served.url, served.token())
    countersign_one_more()
    end_turn(world, world.write("~/chat.jsonl", "said"))
    countersign_one_more()
    monkeypatch.setattr(transcripts, "content_at", lambda turn: countersign_one_more() or content_at(turn))
    world.path("b").write_bytes(b"".join(stream(Home(world.state), Selection(transcripts=True))))
    world.run("verify", "b", "--ledger", served.key)


@pytest.mark.parametrize("option", ["--session", "--since", "--until"])
def test_empty_selection_does_not_hand_over_every_body(world, option):
    read(world, "private.md")
    assert not world.run("export", option, "", status=2).stdout
