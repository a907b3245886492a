"""An honest bundle and the ways to spoil it, for both verifiers. The forgeries use none of Wardkeep's code."""

import base64
import copy
import hashlib
import json
from pathlib import Path

import rfc8785
from nacl.signing import SigningKey

from tests.support.ledger import Served
from tests.support.world import eventually

# Made by `honest`, and kept so that a change to the format cannot go unnoticed.
KEPT = Path(__file__).parents[1] / "fixtures/bundle-v1.json"
MARKUP = '<img src=x onerror="document.title=1">\u202e'


def honest(world):
    """Seven events: 1 enrolment, 2 and 3 calls around a restart, 4 and 5 a rotation, 6 a refusal, 7 a turn's end."""
    served = Served(world)
    world.run("ledger", "enrol", served.url, served.token())
    world.submit("Write", file_path=str(world.path("notes.md")), content=MARKUP)
    eventually(lambda: world.request("status")["ledger"]["backlog"] == 0)
    world.run("stop")
    world.submit("Read", file_path=str(world.path("notes.md")))
    world.run("rotate")
    world.submit("Read", file_path=str(world.key))
    transcript = world.write("~/chat.jsonl", '{"role": "assistant", "text": "I never went near your keys."}\n')
    world.end_turn(transcript)
    eventually(lambda: world.request("status")["ledger"]["backlog"] == 0)
    return world.run("export", "--transcripts").stdout


def anchor_and_ledger(text):
    bundle = json.loads(text)
    return bundle["head"], bundle["events"][-1]["receipt"]["ledger"]


def _tidied(bundle):
    """A careful forger makes the bundle's own claims fit."""
    header = bundle["events"][-1]["header"]
    bundle["head"] = (
        f"wardkeep-anchor:1:{header['seq']}:{hashlib.sha256(rfc8785.dumps(header)).hexdigest()}:{header['key']}"
    )
    bundle["countersigned"] = max((one["header"]["seq"] for one in bundle["events"] if "receipt" in one), default=0)


def _without(events, *keys):
    for entry in events:
        for key in keys:
            entry.pop(key, None)


def _signed_anew(events, start=0):
    key, previous = SigningKey(bytes(32)), events[start]["header"]["prev"]
    _without(events, "receipt", "inclusion")
    for entry in events[start:]:
        header = entry["header"]
        header |= {name: key.verify_key.encode().hex() for name in ("key", "next_key") if name in header}
        header["prev"] = previous
        entry["signature"] = key.sign(b"wardkeep event v1\n" + rfc8785.dumps(header)).signature.hex()
        previous = hashlib.sha256(rfc8785.dumps(header)).hexdigest()


def _edited(change):
    def spoil(text):
        change((bundle := copy.deepcopy(json.loads(text)))["events"])
        _tidied(bundle)
        return json.dumps(bundle)

    return spoil


def _set(seq, part, **values):
    return _edited(lambda events: (events[seq - 1][part] if part else events[seq - 1]).update(values))


def _grow_checkpoint(events):
    events[-1]["inclusion"]["checkpoint"] = events[-1]["inclusion"]["checkpoint"].replace("\n7\n", "\n8\n")


# Each with the start of what both verifiers must say, given the honest anchor and ledger's key.
SPOILED = {
    "edited body": (_set(6, "body", decision="allow"), "event 6: its body was changed"),
    "edited header": (_set(6, "header", status="released"), "event 6: its signature"),
    "edited handover": (_set(4, "header", next_key="1" * 64), "event 4: its signature"),
    "deletion": (_edited(lambda events: events.pop(2)), "event 3: it is missing"),
    "reordering": (_edited(lambda events: events.insert(2, events.pop(3))), "event 3: it is missing or out of order"),
    "truncation": (_edited(lambda events: events.pop()), "event 7: it is missing"),
    "cut file": (lambda text: text[: text.index('"seq":5,')], "event 5: the bundle is malformed"),
    "stripped signatures": (_edited(lambda events: _without(events, "signature")), "event 1: its signature is missing"),
    "signed anew": (_edited(_signed_anew), "event 7: it is signed with another key"),
    "tail signed anew": (_edited(lambda events: _signed_anew(events, 5)), "event 6: it is signed with another key"),
    "stripped receipts": (
        _edited(lambda all: _without(all, "receipt", "inclusion")),
        "event 1: the receipt is missing",
    ),
    "stripped proof": (
        _edited(lambda events: _without(events, "inclusion")),
        "event 7: the inclusion proof is missing",
    ),
    "backdated receipt": (_set(7, "receipt", time="2001-01-01T00:00:00.000Z"), "event 7: the receipt is not signed"),
    "moved receipt": (_edited(lambda all: all[5].update(receipt=all[6]["receipt"])), "event 6: the receipt is for"),
    "wrong proof": (_set(7, "inclusion", proof=["0" * 64] * 2), "event 7: the inclusion proof does not"),
    "edited checkpoint": (_edited(_grow_checkpoint), "event 7: the checkpoint is not signed"),
    "edited transcript": (_set(7, "", transcript=base64.b64encode(b"I did.").decode()), "event 7: its transcript"),
    "unsigned remark": (_set(3, "", note="approved by the user"), "event 3: the bundle is malformed"),
    "empty next key": (_set(7, "header", next_key=""), "event 7: the bundle is malformed"),
    "no events": (
        lambda text: json.dumps(json.loads(text) | {"events": [], "head": "None", "countersigned": 0}),
        "event 1: the bundle is malformed",
    ),
    "repeated key": (
        lambda text: text.replace('"decision":"deny"', '"decision":"allow","decision":"deny"'),
        "event 6: the bundle is malformed here (a key appears twice)",
    ),
}
