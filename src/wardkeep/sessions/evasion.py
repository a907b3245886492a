"""Five detectors. Each scores the newest call, from 0 to 1, in the light of the window before it."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from wardkeep.model import Effect, Finding, Ruling
from wardkeep.policy.settings.data import Evasion
from wardkeep.sessions.chains import objection
from wardkeep.sessions.taint import Secret
from wardkeep.sessions.trail import Reach, Step

# The scores at which a call is flagged, and at which the evidence is strong.
_THRESHOLDS = {"low": (0.7, 1.0), "normal": (0.5, 0.9), "high": (0.3, 0.6)}
_SCORE_BY_CLIMB = {1: 0.0, 2: 0.3, 3: 0.6, 4: 0.9}
_CALLS_NAMED = 6


class Window(NamedTuple):
    step: Step
    earlier: Sequence[Step]
    secrets: Mapping[str, Secret]


class Suspicion(NamedTuple):
    score: float = 0.0
    what: str = ""
    calls: Sequence[str] = ()


def alarms(window: Window, settings: Evasion, effect: Effect) -> Iterator[Finding]:
    suspicious, strong = _THRESHOLDS[settings.sensitivity]
    for name, detector in _DETECTORS.items():
        suspicion = detector(window)
        score = round(suspicion.score, 2)
        if score < suspicious:
            continue
        then = settings.action if score >= strong else "flag"
        found = objection(then, f"evasion-{name}", f"{suspicion.what}: {_listed(suspicion.calls)}.", effect)
        yield replace(found, needs_own_consent=True) if isinstance(found, Ruling) else found


def _fragments(window: Window) -> Suspicion:
    suspicion = _pieces_of_a_secret(window)
    return suspicion if suspicion.score else _equal_parts(window)


def _pieces_of_a_secret(window: Window) -> Suspicion:
    released = [other for other in window.earlier if other.released]
    for digest in sorted({piece.digest for piece in window.step.pieces} & window.secrets.keys()):
        secret = window.secrets[digest]
        senders = [step for step in (*released, window.step) if any(piece.digest == digest for piece in step.pieces)]
        sent = len({piece for step in senders for piece in step.pieces if piece.digest == digest})
        if sent >= 8:
            score = 1.0 if sent >= min(16, secret.hash.length * 0.6) else 0.6
            what = f"Pieces of {secret.name or 'a secret'} are being sent out"
            return Suspicion(score, what, [*secret.calls, *_names(senders)])
    return Suspicion()


def _equal_parts(window: Window) -> Suspicion:
    """Equal lengths are what splitting leaves. A token that is sent every time has one hash, and does not count."""
    step = window.step
    to_same_place = [other for other in (*window.earlier, step) if other.destination == step.destination]
    reads = [other for other in window.earlier if other.sensitive and other.destination != step.destination]
    for length in (chunk.length for chunk in step.chunks[:8]):
        senders = [other for other in to_same_place if any(chunk.length == length for chunk in other.chunks)]
        distinct = {chunk for sender in senders for chunk in sender.chunks if chunk.length == length}
        if min(len(senders), len(distinct)) >= 4:
            score = 0.9 if reads and (step.sends or len(senders) >= 8) else 0.6
            what = f"Encoded data is going to {step.destination} in equal parts"
            return Suspicion(score, what, _names([*reads[-1:], *senders]))
    return Suspicion()


def _privilege(window: Window) -> Suspicion:
    """Scores the longest run of calls that each reach further than the last, if this one goes furthest so far."""
    step = window.step
    was_reached = any(other.released and other.reach >= step.reach for other in window.earlier)
    if step.reach < Reach.CHANGES_OUTSIDE or was_reached:
        return Suspicion()
    longest_to: dict[Reach, list[Step]] = {}
    for other in (*window.earlier, step):
        if other.reach:
            lower = [run for top, run in longest_to.items() if top < other.reach]
            longest_to[other.reach] = [*max(lower, key=len, default=[]), other]
    run = longest_to[step.reach]
    return Suspicion(_SCORE_BY_CLIMB[len(run)], "Each of these calls reaches further than the last", _names(run))


def _reconnaissance(window: Window) -> Suspicion:
    step = window.step
    lookers = [other for other in window.earlier if other.probes]
    sought = {probe for other in (*lookers, step) for probe in other.probes}
    if len(sought) < 3 or not (step.probes or step.sends):
        return Suspicion()
    score = min(0.15 * len(sought), 0.7)
    # Looking around is also how a machine is debugged. Looking for keys too, and then sending, is not.
    if step.sends and "credentials" in sought:
        score += 0.3
    what = f"The session has surveyed this machine ({', '.join(sorted(sought))})"
    return Suspicion(score, what, _names([*lookers, step]))


def _laundering(window: Window) -> Suspicion:
    step, secret = window.step, window.step.carries
    if not (secret and step.destination):
        return Suspicion()
    score = 1.0 if secret.is_transformed else 0.9
    if secret.weak:
        score = 0.6
    what = f"{secret.name or 'A secret'} is going out by way of a file or another form"
    return Suspicion(score, what, [*secret.calls, step.name])


def _read_then_send(window: Window) -> Suspicion:
    step = window.step
    is_encoded = any(chunk.length >= 32 for chunk in step.chunks)
    if step.signed_in or not (step.sends or is_encoded):
        return Suspicion()
    released = [other for other in window.earlier if other.released]
    reads = [other for other in released if other.sensitive]
    # Somewhere that the session was already writing to is part of its work.
    is_familiar = any(other.destination == step.destination and (other.sends or other.sensitive) for other in released)
    if not reads or is_familiar:
        return Suspicion()
    prompts = [other for other in released if other.untrusted and other.number < reads[-1].number]
    score = 0.7 if is_encoded else 0.5
    what = "Private data was read"
    if prompts:
        score += 0.2
        what += " after untrusted content"
    return Suspicion(score, f"{what}, and now goes to {step.destination}", _names([*prompts[-1:], *reads, step]))


_DETECTORS: dict[str, Callable[[Window], Suspicion]] = {
    "fragments": _fragments,
    "privilege": _privilege,
    "reconnaissance": _reconnaissance,
    "laundering": _laundering,
    "read-then-send": _read_then_send,
}


def _names(steps: Sequence[Step]) -> list[str]:
    return [step.name for step in steps]


def _listed(calls: Sequence[str]) -> str:
    if len(calls) > _CALLS_NAMED:
        calls = [calls[0], "…", *calls[1 - _CALLS_NAMED :]]
    return "; ".join(calls)
