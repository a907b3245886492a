"""OpenTimestamps proofs: made at a calendar, upgraded later, and checked against a Bitcoin block's header."""

import contextlib
import http.client
import io
import os
from collections.abc import Callable, Iterator, Sequence
from typing import Any, Literal, NamedTuple

from wardkeep.errors import InputError, UnavailableError, missing_extra
from wardkeep.evidence.blocks import Block
from wardkeep.evidence.pools import calendars_behind, note_calendars
from wardkeep.home import Home, write_whole
from wardkeep.record.verify import Anchor

try:
    from opentimestamps import calendar
    from opentimestamps.core import notary, op, serialize
    from opentimestamps.core.timestamp import DetachedTimestampFile, Timestamp
except ImportError as error:
    raise missing_extra("stamp") from error

_TIMEOUT_SECONDS = 15
_MAX_PROOF_BYTES = 1024 * 1024
_BAD_ANSWERS = (OSError, ValueError, http.client.HTTPException, serialize.DeserializationError)


class Dating(NamedTuple):
    state: Literal["confirmed", "pending", "unchecked", "invalid"]
    detail: str
    height: int = 0
    block: Block | None = None


def create(home: Home, folder: str, anchor: Anchor, calendars: Sequence[str]) -> str:
    """Writes the anchor and its pending proof, and returns the proof's path. One calendar's answer is enough."""
    folder = os.path.expanduser(folder)
    if not os.path.isdir(folder):
        raise InputError(f"{folder}: no such folder; create it")
    path = os.path.join(folder, f"anchor-{anchor.seq}-{anchor.head[:8]}.txt")
    content = f"{anchor}\n".encode()
    if os.path.exists(f"{path}.ots"):
        return f"{path}.ots"  # An earlier proof of the same thing is the better one.
    proof = DetachedTimestampFile.from_fd(op.OpSHA256(), io.BytesIO(content))
    # The calendars get a salted hash, which tells them nothing about the anchor.
    salted = proof.timestamp.ops.add(op.OpAppend(os.urandom(16)))
    tip = salted.ops.add(op.OpSHA256())
    problems = []
    for url in calendars or calendar.DEFAULT_AGGREGATORS:
        try:
            answer = _calendar(url).submit(tip.msg, timeout=_TIMEOUT_SECONDS)
            tip.merge(answer)
            note_calendars(home, url, [named for _, named in _pending(answer)])
        except _BAD_ANSWERS as error:
            problems.append(f"{url}: {error}")
    if not list(tip.all_attestations()):
        raise UnavailableError(f"no calendar answered ({'; '.join(problems)}); try again later")
    write_whole(path, content, 0o644)
    _save(f"{path}.ots", proof)
    return f"{path}.ots"


def upgrade(home: Home, path: str, calendars: Sequence[str]) -> bool:
    """Whether the proof now leads to a block. A proof can name any address, so only chosen calendars are asked."""
    proof = _load(path)
    if _claims(proof):
        return True
    pending = _pending(proof.timestamp)
    askable = [(node, url) for node, url in pending if _may_ask(home, url, calendars)]
    if not askable:
        named = ", ".join(url for _, url in pending) or "no calendar"
        raise InputError(f"{path} waits on {named}; if you trust that, name it with --calendar")
    problems = []
    for node, url in askable:
        try:
            with contextlib.suppress(calendar.CommitmentNotFoundError):
                node.merge(_calendar(url).get_timestamp(node.msg, timeout=_TIMEOUT_SECONDS))
        except _BAD_ANSWERS as error:
            problems.append(f"{url}: {error}")
    if len(problems) == len(askable):
        raise UnavailableError(f"no calendar answered ({'; '.join(problems)}); try again later")
    if not _claims(proof):
        return False
    _save(path, proof)
    return True


def upgrade_all(home: Home, folder: str, calendars: Sequence[str]) -> None:
    """One proof that cannot be upgraded does not hold up the rest."""
    for entry in os.scandir(os.path.expanduser(folder)):
        if entry.name.startswith("anchor-") and entry.name.endswith(".txt.ots"):
            with contextlib.suppress(InputError, UnavailableError):
                upgrade(home, entry.path, calendars)


def verify(path: str, block_at: Callable[[int], Block] | None) -> Dating:
    """The stamped file is the proof's path without `.ots`."""
    proof = _load(path)
    stamped = path.removesuffix(".ots")
    try:
        with open(stamped, "rb") as file:
            same = proof.file_hash_op.hash_fd(file) == proof.file_digest
    except OSError as error:
        raise InputError(f"{stamped}: {error.strerror}; keep the stamped file beside its proof") from error
    if not same:
        return Dating("invalid", f"{stamped} is not the file that was stamped")
    if not (claims := _claims(proof)):
        return Dating("pending", "it is only a calendar's promise; run `wardkeep stamp upgrade` after some hours")
    if not block_at:
        earliest, _ = claims[0]
        return Dating("unchecked", f"it names block {earliest}; give --header or --explorer", earliest)
    for height, root in claims:
        block = block_at(height)
        if block.merkle_root == root and block.has_work:
            return Dating("confirmed", f"{stamped} existed by {block.time}", height, block)
    if not block.has_work:
        return Dating("invalid", f"it names block {height}, but was given a header with no proof of work", height)
    return Dating("invalid", f"it names block {height}, but does not lead to that header's Merkle root", height)


def _pending(root: Timestamp) -> list[tuple[Timestamp, str]]:
    """Each place where a calendar has promised more, and that calendar's address."""
    return [(node, one.uri) for node, one in _attested(root) if isinstance(one, notary.PendingAttestation)]


def _may_ask(home: Home, url: str, calendars: Sequence[str]) -> bool:
    """A chosen calendar may be asked, and so may one that a chosen pool has handed a stamp to."""
    url = url.rstrip("/")
    chosen = {one.rstrip("/") for one in calendars or calendar.DEFAULT_AGGREGATORS}
    if url in chosen or url in calendars_behind(home, chosen):
        return True
    return not chosen.isdisjoint(calendar.DEFAULT_AGGREGATORS) and url in calendar.DEFAULT_CALENDAR_WHITELIST


def _claims(proof: Any) -> list[tuple[int, bytes]]:
    """The blocks that a proof names, earliest first, each with the Merkle root that it must have."""
    found = proof.timestamp.all_attestations()
    return sorted((one.height, root) for root, one in found if isinstance(one, notary.BitcoinBlockHeaderAttestation))


def _attested(node: Timestamp) -> Iterator[tuple[Timestamp, Any]]:
    yield from ((node, attestation) for attestation in node.attestations)
    for child in node.ops.values():
        yield from _attested(child)


def _calendar(url: str) -> Any:
    return calendar.RemoteCalendar(url.rstrip("/") + "/", user_agent="wardkeep")


def _load(path: str) -> Any:
    try:
        with open(path, "rb") as file:
            content = file.read(_MAX_PROOF_BYTES)
        return DetachedTimestampFile.deserialize(serialize.BytesDeserializationContext(content))
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}; check the path") from error
    except (serialize.DeserializationError, ValueError) as error:
        raise InputError(f"{path}: not an OpenTimestamps proof, or a damaged one; name the .ots file") from error


def _save(path: str, proof: Any) -> None:
    context = serialize.BytesSerializationContext()
    proof.serialize(context)
    write_whole(os.path.abspath(path), context.getbytes(), 0o644)
