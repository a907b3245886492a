"""The places that a policy sends the record to. Each is told how far it got, and says how far it gets."""

import contextlib
import importlib
import os
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Literal, NamedTuple

from wardkeep.errors import InputError, UnavailableError
from wardkeep.evidence import anchors
from wardkeep.evidence.appending import append_lines
from wardkeep.evidence.feeds import syslog
from wardkeep.evidence.feeds.delivery import Rejection
from wardkeep.evidence.feeds.notices import Notice, damage_notice, json_line, notice_of
from wardkeep.home import Home
from wardkeep.policy.settings.evidence import Evidence, OtelFeed, Stamps
from wardkeep.policy.source import Source
from wardkeep.quantities import seconds
from wardkeep.record.events import GENESIS, Event, digest
from wardkeep.record.reader import Reader
from wardkeep.record.verify import Anchor, BrokenChainError, Walk, header_of
from wardkeep.record.writer import make_durable

BATCH = 500
_BATCH_BYTES = 1024 * 1024


class Progress(NamedTuple):
    reached: Anchor
    rejection: Rejection | None = None


class Sink(NamedTuple):
    kind: Literal["anchor", "stamp", "jsonl", "syslog", "otel"]
    to: str
    settings: object
    advance: Callable[[Anchor | None, Anchor], Progress]
    """From the last event that it has, towards the newest. It blocks, and raises if nothing was delivered."""
    every: float = 0
    upkeep: Callable[[], None] | None = None
    """Done hourly, with or without new events."""


def sinks_in(evidence: Evidence, home: Home, device: str) -> Iterator[Sink]:
    for anchor in evidence.anchors:
        keep = partial(anchors.keep, home, anchor.path, device)
        yield Sink("anchor", anchor.path, anchor, partial(_anchor, home, keep), seconds(anchor.every))
    for stamp in evidence.stamps:
        advance = partial(_anchor, home, partial(_stamp, home, stamp))
        yield Sink("stamp", stamp.folder, stamp, advance, seconds(stamp.every), partial(_upgrade, home, stamp))
    for file in evidence.feeds.jsonl:
        yield Sink("jsonl", file.to, file, partial(_feed, home, device, partial(_json_lines, file.to)))
    for log in evidence.feeds.syslog:
        yield Sink("syslog", log.to, log, partial(_feed, home, device, partial(syslog.send, log)))
    for collector in evidence.feeds.otel:
        yield Sink("otel", collector.to, collector, partial(_feed, home, device, partial(_otel, home, collector)))


def missing_extras(source: Source) -> Iterator[InputError]:
    """An error for each sink whose extra is not installed. The daemon would find that only once it has to send."""
    evidence = source.file.evidence
    # Each of these settings has a module of the same name.
    for name, entries in (("evidence.stamps", evidence.stamps), ("evidence.feeds.otel", evidence.feeds.otel)):
        try:
            if entries:
                importlib.import_module(f"wardkeep.{name}")
        except UnavailableError as error:
            yield source.document.error(tuple(name.split(".")), str(error))


def _anchor(home: Home, keep: Callable[[Anchor], None], _: Anchor | None, newest: Anchor) -> Progress:
    make_durable(home)
    keep(newest)
    return Progress(newest)


def _feed(
    home: Home,
    device: str,
    send: Callable[[Sequence[Notice]], Rejection | None],
    reached: Anchor | None,
    newest: Anchor,
) -> Progress:
    if not os.path.exists(home.record):
        raise FileNotFoundError(f"{home.record} is gone")
    notices: list[Notice] = []
    size = 0
    with Reader(home) as record:
        # A cursor that is not in this record belongs to an earlier one.
        seq = reached.seq if reached and _is_in(record, reached, newest) else 0
        while seq < newest.seq and len(notices) < BATCH and size <= _BATCH_BYTES:
            seq += 1
            event = _sound_event(record, seq)
            if event:
                notices.append(notice_of(event))
                size += len(event.body or b"")
            else:
                notices.append(damage_notice(device, seq))
        chain = _chain_of(record)
    if not notices:
        return Progress(newest)
    rejection = send([notice._replace(fields=notice.fields | chain) for notice in notices])
    # A damaged event has no anchor, so the cursor keeps only its number.
    return Progress(Anchor.at(event) if event else newest._replace(seq=seq, head=GENESIS), rejection)


def _is_in(record: Reader, cursor: Anchor, newest: Anchor) -> bool:
    """A damaged event at the cursor does not show that this is another record."""
    if cursor.seq > newest.seq:
        return False
    event = _sound_event(record, cursor.seq)
    return event is None or Anchor.at(event) == cursor


def _chain_of(record: Reader) -> dict[str, str]:
    """A record that is begun anew keeps its device and counts from 1 again. Its first event tells it apart."""
    first = record.event(1)
    return {"chain": digest(first.header)[:16]} if first and first.header else {}


def _sound_event(record: Reader, seq: int) -> Event | None:
    """None if it is missing or damaged."""
    with contextlib.suppress(BrokenChainError):
        if event := record.event(seq):
            # Checked by itself, since the event before it may be the damaged one.
            Walk(seq - 1, header_of(event, seq).prev).step(event)
            return event
    return None


def _json_lines(path: str, notices: Sequence[Notice]) -> None:
    append_lines(path, b"".join(map(json_line, notices)))


# These three import late, so that a missing extra is one sink's problem and an unused one costs nothing.


def _otel(home: Home, feed: OtelFeed, notices: Sequence[Notice]) -> Rejection | None:
    from wardkeep.evidence.feeds import otel

    return otel.send(home, feed, notices)


def _stamp(home: Home, settings: Stamps, anchor: Anchor) -> None:
    from wardkeep.evidence import stamps

    stamps.create(home, settings.folder, anchor, settings.calendars)


def _upgrade(home: Home, settings: Stamps) -> None:
    from wardkeep.evidence import stamps

    stamps.upgrade_all(home, settings.folder, settings.calendars)
