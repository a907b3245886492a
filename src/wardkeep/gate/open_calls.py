"""The calls whose outcome is still to come. `record.life` has the states; the record brings them back after a restart.

Some calls cross the gate twice: at a client's hook and then at the proxy in front of its server, or in each round of a
call that the server pauses for more input. The second crossing claims the first, so the call is asked about and counted
once. Only the same run of the same agent may do that.
"""

import time
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from wardkeep.bounded import BoundedDict
from wardkeep.errors import WardkeepError
from wardkeep.gate.described import recorded_effects
from wardkeep.gate.examination import Examination, FirstCrossing, fingerprint
from wardkeep.gate.results import AwaitedResult, awaited_result
from wardkeep.gate.sessions import Sessions, is_same_run
from wardkeep.home import Home
from wardkeep.model import Call, Origin, OutcomeStatus, Ruling
from wardkeep.record import life
from wardkeep.record.events import Digest, seconds_of
from wardkeep.record.log import Log, Unfinished
from wardkeep.record.writer import salted
from wardkeep.sessions.results import Provider
from wardkeep.sessions.state import Session

MAX_OPEN = 10_000
_AWAITED_FOR_CALLS = 1000
"""A call that has no outcome so many calls later in its session is forgotten. If one comes, it is still inspected."""
_CALLS_BETWEEN_SWEEPS = 100
_SECOND_CROSSING_SECONDS = 900
_EVENTS_READ_AT_START = 2000


class OpenCall(Struct, frozen=True, kw_only=True):
    """A call may never be heard of again, so its arguments, which can be huge, are not kept."""

    id: str
    session: Session
    origin: Origin
    awaited: AwaitedResult
    state: life.State = "new"
    server: str = ""
    number: int = 0
    crossing: FirstCrossing = FirstCrossing((), saved=False)
    left_to_client: bool = False
    is_observed: bool = True
    """False only where it is known not to be."""
    fingerprints: tuple[str, ...] = ()
    """Before and after redaction."""
    recorded_as: tuple[Digest, bytes] | None = None
    """All that the record has of the fingerprint: a salted hash, and its salt."""

    @classmethod
    def of(cls, examination: Examination, **more: Any) -> "OpenCall":
        call = examination.call
        return cls(
            id=call.id,
            session=examination.session,
            origin=call.origin,
            awaited=awaited_result(examination),
            server=call.server,
            number=examination.arrival.number,
            **more,
        )

    @classmethod
    def unknown(cls, call_id: str, session: Session, client: str) -> "OpenCall":
        origin = Origin(cwd="", home="", client=client)
        return cls(id=call_id, session=session, origin=origin, awaited=AwaitedResult(call_id))

    def has_fingerprint(self, fingerprint: str) -> bool:
        if self.recorded_as:
            digest, salt = self.recorded_as
            return salted(fingerprint, salt) == digest
        return fingerprint in self.fingerprints

    @property
    def awaits_proxy(self) -> bool:
        return self.origin.door == "hook" and bool(self.server) and self.state in ("released", "left_to_client")


class OpenCalls:
    def __init__(self, home: Home, sessions: Sessions) -> None:
        self._sessions = sessions
        self._calls = BoundedDict[str, OpenCall](MAX_OPEN)
        self._claimable = BoundedDict[str, float](MAX_OPEN)
        """Those that are expected to cross again, with the time since when."""
        try:
            with Log(home) as record:
                for unfinished in record.unfinished(_EVENTS_READ_AT_START):
                    self._recover(unfinished, sessions)
        except WardkeepError:
            pass  # Damage is for `verify` to name. A call that is not known again is only asked about anew.

    def __len__(self) -> int:
        return len(self._calls)

    def add(
        self, examination: Examination, answered: Sequence[Ruling], move: life.Move, is_saved: bool, is_observed: bool
    ) -> None:
        """Take in a call that has just been released."""
        fingerprints = [examination.arrival.fingerprint]
        if redacted := examination.redaction.arguments:
            fingerprints.append(fingerprint(replace(examination.call, arguments=redacted)))
        before = self._calls.get(examination.call.id)
        call = OpenCall.of(
            examination,
            state=life.after(before.state if before else "new", move),
            crossing=FirstCrossing(tuple(answered), is_saved),
            left_to_client=move == "leave_to_client" or bool(before and before.left_to_client),
            fingerprints=tuple(fingerprints),
            is_observed=is_observed or bool(before and before.is_observed),
        )
        self._calls[call.id] = call
        if call.number % _CALLS_BETWEEN_SWEEPS == 0:
            self._forget_unheard_of(call)
        if call.awaits_proxy:
            self._drop_claims(
                lambda older: older.left_to_client and older.fingerprints == call.fingerprints, call.session
            )
            self._claimable[call.id] = time.time()

    def end_turn(self, session: Session) -> None:
        """What a hook saw in this turn, and no proxy has, is not going to run."""
        self._drop_claims(lambda call: call.awaits_proxy, session)

    def get(self, call_id: str) -> OpenCall | None:
        return self._calls.get(call_id)

    def find(self, session: Session, fingerprint: str) -> OpenCall | None:
        """The newest such call, for a door that cannot remember ids."""
        in_session = (call for call in reversed(self._calls.values()) if call.session.id == session.id)
        return next((call for call in in_session if call.has_fingerprint(fingerprint)), None)

    def on_connection(self, connection: str) -> list[str]:
        return [call.id for call in self._calls.values() if call.origin.connection == connection]

    def claim(self, call: Call, fingerprint: str) -> OpenCall | None:
        """The earlier crossing of this very call, if there was one. Each can be claimed once."""
        if not (call.origin.connection and self._claimable):
            return None
        # Newest first: an older one like it is a call that its client declined to make.
        for call_id, since in reversed(list(self._claimable.items())):
            first = self._calls.get(call_id)
            if not first or abs(time.time() - since) > _SECOND_CROSSING_SECONDS:
                del self._claimable[call_id]
            elif first.has_fingerprint(fingerprint) and self._goes_on_as(first, call):
                del self._claimable[call_id]
                return first
        return None

    def note_outcome(self, call_id: str, status: OutcomeStatus) -> None:
        self.note_move(call_id, life.move_of("outcome", status))
        if status == "paused" and call_id in self._calls:
            self._claimable[call_id] = time.time()

    def note_move(self, call_id: str, move: life.Move | None) -> None:
        call = self._calls.get(call_id)
        if not call:
            return
        state = life.after(call.state, move)
        if state in life.OPEN:
            self._calls[call_id] = replace(call, state=state)
        else:
            del self._calls[call_id]
            self._claimable.pop(call_id, None)

    def _forget_unheard_of(self, newest: OpenCall) -> None:
        """Some clients never say how a call ended, and none does for a call that its own prompt refused."""
        for call in list(self._calls.values()):
            is_old = call.session.id == newest.session.id and call.number < newest.number - _AWAITED_FOR_CALLS
            if is_old and call.origin.door == "hook" and call.state != "running":
                del self._calls[call.id]
                self._claimable.pop(call.id, None)

    def _drop_claims(self, is_over: Callable[[OpenCall], bool], session: Session) -> None:
        for call_id in list(self._claimable):
            call = self._calls.get(call_id)
            if call and call.session.id == session.id and is_over(call):
                del self._claimable[call_id]

    def _goes_on_as(self, first: OpenCall, call: Call) -> bool:
        if call.resumes == first.id:
            return True  # Only the proxy that carried the first round knows this id.
        if first.left_to_client and self._sessions.has_been_left(first.session):
            return False
        return first.awaits_proxy and is_same_run(first.session, first.origin, call.origin)

    def _recover(self, unfinished: Unfinished, sessions: Sessions) -> None:
        logged = unfinished.call
        # The record names only the rule that decided, and not what would be lost. Anything more is asked anew.
        answered = (Ruling("ask", logged.rule),) if logged.approver else ()
        provider = partial(Provider, server=logged.server, tool=logged.tool, effects=recorded_effects(logged))
        call = OpenCall(
            id=logged.id,
            session=sessions.get(logged.session) or Session(id=logged.session),
            origin=Origin(cwd=logged.cwd, home="", door=logged.door, client=logged.client),
            awaited=AwaitedResult(logged.id, provider),
            state=logged.state,
            server=logged.server,
            crossing=FirstCrossing(answered, logged.saved),
            left_to_client=logged.state == "left_to_client",
            recorded_as=(unfinished.raw, unfinished.salt),
        )
        self._calls[call.id] = call
        if call.awaits_proxy or logged.outcome == "paused":
            self._claimable[call.id] = seconds_of(logged.time)
