"""Follows data across a session: what a call would carry out, in the light of what the session has read.

It changes nothing. It reads a view of the session, and returns the step that the daemon's loop is to add.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from wardkeep.effects.places import Places
from wardkeep.effects.secret_files import is_named_secret
from wardkeep.fit import Fit
from wardkeep.model import Call, Effect, Finding
from wardkeep.policy.evaluate import Policy
from wardkeep.policy.matching import Subject
from wardkeep.privacy.secrets import mask
from wardkeep.sessions import trail
from wardkeep.sessions.chains import crossings
from wardkeep.sessions.evasion import Window, alarms
from wardkeep.sessions.fragments import hide, secret_fragments
from wardkeep.sessions.leaks import CallContent, belongs, destination, leaks, leaves
from wardkeep.sessions.secret_hashes import SecretHash, readings
from wardkeep.sessions.state import SessionView
from wardkeep.sessions.taint import Secret, Taint
from wardkeep.sessions.trail import Chunk, Piece, Reach, Step
from wardkeep.visible import shortened

_IN_A_FILE = SecretHash("", 0, "")
"""Stands in for the hash of a secret that the session has moved about without seeing."""
_MAX_CHUNKS = 50


class Flow(NamedTuple):
    findings: tuple[Finding, ...] = ()
    fragments: tuple[str, ...] = ()
    """Text in the call that gives a secret away, and must not be shown or recorded."""
    step: Step | None = None


def is_plain(effects: Sequence[Effect], taint: Taint, policy: Policy, places: Places) -> bool:
    """Whether there is nothing to follow, as for most calls."""
    if policy.flows.restricts or taint.secrets or taint.files:
        return False
    copies_secret = len(effects) > 1 and any(_reads_secret_file(effect, places) for effect in effects)
    return not copies_secret and all(map(trail.is_workspace_io, effects))


def name_of(call: Call, number: int, effect: Effect, places: Places, fragments: Sequence[str] = ()) -> str:
    """How later messages refer to a call. `effect` is its first."""
    place = places.short(effect.path) if effect.path else effect.host
    what = mask(hide(effect.command or place, fragments))
    tool = mask(f"{call.server}/{call.tool}".lstrip("/"))
    which = f"call {call.id[-8:]}" if call.id else f"#{number}"
    return f"{shortened(f'{tool} {what}'.strip(), 60)} ({which})"


class Tracer:
    """Traces one call. `arguments` are as the tool would get them, after any redaction."""

    def __init__(
        self, subjects: Sequence[Subject], arguments: object, session: SessionView, policy: Policy, places: Places
    ) -> None:
        self._subjects = subjects
        self._session = session
        self._policy = policy
        self._places = places
        self._call = subjects[0].call
        self._effects = [subject.effect for subject in subjects]
        self._outbound = [effect for effect in self._effects if leaves(self._call, effect)]
        self._content = CallContent(arguments, session.taint.secrets.values(), session.id)

    def trace(self, number: int) -> Flow:
        """`number` is the call's place in its session."""
        content, flows = self._content, self._policy.flows
        pieces = self._pieces_sent()
        fragments = secret_fragments(content.text, self._gives_away) if content.secrets or pieces else ()
        findings: list[Finding] = list(leaks(self._call, self._outbound, content, flows.credentials))
        signed_in = bool(content.secrets) and not findings
        name = name_of(self._call, number, self._effects[0], self._places, fragments)
        step = self._step(number, name, pieces, signed_in)
        if flows.restricts:
            findings += crossings(flows, self._subjects, self._session.taint, content.arguments)
        findings += self._alarms(step)
        return Flow(tuple(findings), fragments, step)

    def _pieces_sent(self) -> frozenset[Piece]:
        if not (self._outbound and self._session.taint.secrets):
            return frozenset()
        return trail.pieces_in(self._content.readings, self._session.pieces)

    def _gives_away(self, text: str) -> bool:
        if self._content.secrets_in(text, self._content.secrets):
            return True
        return bool(trail.pieces_in(b" ".join(readings(text)), self._session.pieces))

    def _step(self, number: int, name: str, pieces: frozenset[Piece], signed_in: bool) -> Step:
        places = self._places
        beyond = [effect for effect in self._effects if not trail.is_workspace_io(effect)]
        outbound = [effect for effect in self._outbound if not _sends_only_the_project(effect)]
        sending = list(filter(_sends, outbound))
        # A whole secret is not a fragment, and has been ruled on.
        whole = {secret.hash.digest for secret in self._content.secrets}
        return Step(
            number=number,
            name=name,
            reach=max((trail.reach_of(effect, places) for effect in beyond), default=Reach.WORKSPACE),
            probes=trail.probes_of(beyond, places),
            sensitive=any(effect.kind == "secret.read" or trail.is_personal_file(effect, places) for effect in beyond),
            destination=destination(self._call, (sending or outbound)[0]) if outbound else "",
            sends=bool(sending),
            chunks=self._chunks() if outbound else (),
            pieces=frozenset(piece for piece in pieces if piece.digest not in whole),
            carries=self._carried(name, outbound),
            signed_in=signed_in,
        )

    def _chunks(self) -> tuple[Chunk, ...]:
        return tuple(Chunk(len(text), hash(text)) for text in trail.encoded_in(self._content.text))[:_MAX_CHUNKS]

    def _carried(self, name: str, outbound: list[Effect]) -> Secret | None:
        """A secret that goes into this call, unless it is going where it belongs or has been ruled on."""
        held = [secret for secret in self._content.secrets if secret.is_transformed]
        if not outbound:
            held += self._content.as_content
        held += self._in_files(name, outbound)
        astray = [secret for secret in held if not outbound or self._is_astray(secret, outbound)]
        return max(astray, key=lambda secret: (not secret.weak, len(secret.calls)), default=None)

    def _in_files(self, name: str, outbound: list[Effect]) -> Iterator[Secret]:
        known = self._session.taint.files
        only_fetches = bool(outbound) and not any(map(_sends, outbound))
        for effect in self._effects:
            path = _path_read(effect)
            if not path or effect.program in ("source", "."):
                continue
            if is_named_secret(self._places, path):
                # Within one call, the effects already say whether such a file is sent.
                if not outbound:
                    yield Secret(_IN_A_FILE, (name,), self._places.short(path))
            elif path in known and not only_fetches:
                yield known[path]

    def _is_astray(self, secret: Secret, outbound: list[Effect]) -> bool:
        declared = self._policy.flows.credentials
        return any(belongs(secret, self._call, effect, declared) != Fit.YES for effect in outbound)

    def _alarms(self, step: Step) -> list[Finding]:
        settings, session = self._policy.settings.evasion, self._session
        if not step.is_notable or settings.sensitivity == "off":
            return []
        earlier = trail.steps_before(step.number, session.steps, session.calls - settings.window)
        furthest = max(self._effects, key=lambda effect: trail.reach_of(effect, self._places))
        cause = self._outbound[0] if self._outbound else furthest
        return list(alarms(Window(step, earlier, session.taint.secrets), settings, cause))


def _path_read(effect: Effect) -> str:
    """The file whose content the effect takes in, by reading or moving it."""
    return effect.path if effect.kind in ("file.read", "secret.read") else effect.source


def _reads_secret_file(effect: Effect, places: Places) -> bool:
    path = _path_read(effect)
    return bool(path) and is_named_secret(places, path)


def _sends(effect: Effect) -> bool:
    return effect.kind in ("net.send", "message.send", "publish", "unknown")


def _sends_only_the_project(effect: Effect) -> bool:
    """Pushes and installs send what is on disk, to where the project says."""
    is_install = bool(effect.command) and not effect.host and not _sends(effect)
    return is_install or effect.command.startswith("git ")
