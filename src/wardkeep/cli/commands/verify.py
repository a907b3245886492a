"""`wardkeep verify`."""

import contextlib
from collections.abc import Iterator
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Exit, Option

from wardkeep.cli.context import AsJson, examples, home, new_app
from wardkeep.cli.output import Part, say, say_json
from wardkeep.cli.progress import progress
from wardkeep.errors import DamagedError, InputError
from wardkeep.message_limits import MAX_MESSAGE_BYTES, MAX_MESSAGE_MIB
from wardkeep.quantities import counted
from wardkeep.record import verify as chain
from wardkeep.record.events import digest
from wardkeep.record.reader import Reader, every_event

if TYPE_CHECKING:
    from wardkeep.evidence.audit import Audit

app = new_app()


@app.command(epilog=examples("wardkeep verify incident.json --anchor /mnt/backup/anchors.txt"))
def verify(
    bundle: Annotated[
        str | None, Argument(metavar="FILE", help="A file from `wardkeep export`. By default, this record.")
    ] = None,
    anchor: Annotated[
        list[str] | None, Option(metavar="ANCHOR", help="A line from `wardkeep anchor`, or a file of them. Repeatable.")
    ] = None,
    ledger: Annotated[str | None, Option(metavar="KEY", help="The ledger that must have countersigned it.")] = None,
    original: Annotated[
        str | None, Option(metavar="FILE", help="An unmasked call or result, to match with a disclosed call.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Check every signature and link in the record or a bundle. Exits 1 if one is broken."""
    from wardkeep.evidence import anchors
    from wardkeep.evidence.audit import Audit
    from wardkeep.ledger.keys import LedgerKey

    if bundle is None and (ledger, original) != (None, None):
        raise InputError("--ledger and --original are for a bundle; make one with `wardkeep export`, and name it")
    expected = [one for text in anchor or () for one in anchors.given(text)]
    audit = Audit(
        None if ledger is None else LedgerKey.parse(ledger.strip()), () if original is None else _hashes(original)
    )
    subject = "The record" if bundle is None else "The bundle"
    try:
        if bundle is None:
            with progress("Verifying", "events", _length()) as track:
                verified = chain.verify(track(every_event(home())), *expected)
        else:
            with progress("Verifying"):
                verified = audit.check(bundle, expected)
    except chain.BrokenChainError as error:
        if as_json:
            say_json({"ok": False, "event": error.seq, "reason": error.reason})
        else:
            say((f"{subject} is broken", "bold red"), f" at {error}.")
        raise Exit(1) from error
    anchored = max(expected).seq if expected else 0
    matched = min(audit.matched.values(), default=0)
    ok = bool(matched or not original)
    if as_json:
        counts = {"events": verified.events, "without_body": verified.without_body, "anchored": anchored}
        extras = {"gaps": audit.gaps, "receipt": audit.receipt, "transcripts": audit.transcripts, "original": matched}
        say_json({"ok": ok} | counts | extras)
    elif not verified.events:
        say(f"Nothing is recorded in {home().path}. Only --anchor can show whether something was.")
    else:
        say((f"{subject} verifies", "green"), f": {counted(verified.events, 'event')}, each signed and chained.")
        for line in (*_about_the_chain(verified, anchored), *_about_the_extras(audit, pinned=ledger is not None)):
            say(line)
        if original:
            say(_about_the_original(original, matched))
    if not ok:
        raise Exit(1)


def _length() -> int | None:
    """Damage is left for the check itself, which says where it is."""
    with contextlib.suppress(DamagedError), Reader(home()) as record:
        return record.length()
    return None


def _about_the_chain(verified: chain.Verified, anchored: int) -> Iterator[str]:
    if not anchored:
        yield "Not proved without --anchor: that the newest events were not removed, or the whole chain signed anew."
    elif later := verified.events - anchored:
        yield f"It reaches the anchor at event {anchored}. Not anchored: the {counted(later, 'event')} after it."
    else:
        yield "It ends at the anchor."
    if verified.without_body:
        yield f"Not shown: the bodies of {counted(verified.without_body, 'event')}, which were withheld or erased."


def _about_the_original(path: str, matched: int) -> Part:
    if matched:
        return f"{path} is the original of event {matched}."
    return f"{path} matches no disclosed call.", "bold red"


def _about_the_extras(audit: "Audit", *, pinned: bool) -> Iterator[str]:
    if audit.gaps:
        yield f"Gaps: {counted(audit.gaps, 'event')} among those belonged to a session that is otherwise shown."
    if receipt := audit.receipt:
        yield f"The ledger {receipt.ledger} had device {receipt.device}'s events up to {receipt.seq} by {receipt.time}."
        if not pinned:
            yield "Not proved without --ledger: that this key is the real ledger's."
    for seq in audit.transcripts:
        yield f"The attached transcript is the one recorded at event {seq}."
    if audit.rewritten_transcripts:
        yield f"At {counted(audit.rewritten_transcripts, 'turn')}, earlier text in a transcript had been changed."
    if audit.disclosed:
        yield f"Disclosed: {counted(audit.disclosed, 'event')}, whose unmasked text --original can confirm."


def _hashes(path: str) -> list[str]:
    """A result is hashed as it is; a call, in the form that the gate gives it."""
    import msgspec

    from wardkeep.documents.text import decode_text
    from wardkeep.gate.examination import fingerprint
    from wardkeep.model import Call, Origin, split_tool_name

    try:
        with open(path, "rb") as file:
            content = file.read(MAX_MESSAGE_BYTES + len(b"\r\n") + 1)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}; check the path") from error
    if len(content) > MAX_MESSAGE_BYTES + len(b"\r\n"):
        raise InputError(f"{path}: no call or result is larger than {MAX_MESSAGE_MIB} MiB; check the path")
    hashes: list[str] = [digest(content), digest(content.rstrip(b"\r\n"))]
    with contextlib.suppress(ValueError, TypeError, LookupError):
        fields = msgspec.json.decode(decode_text(content), type=dict)
        server, tool = (
            (fields["server"], fields["tool"]) if "server" in fields else split_tool_name(str(fields["tool"]))
        )
        hashes.append(
            fingerprint(Call(server=server, tool=tool, arguments=fields["arguments"], origin=Origin(cwd="", home="")))
        )
    return hashes
