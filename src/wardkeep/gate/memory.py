"""All that the gate remembers from one call to the next, apart from questions and the record."""

import contextlib
from collections.abc import Iterator

from wardkeep.approvals.away import Absences
from wardkeep.approvals.denials import Denials
from wardkeep.approvals.grants import Grants
from wardkeep.errors import WardkeepError
from wardkeep.gate.askers import asks_app
from wardkeep.gate.consent import Assessment
from wardkeep.gate.deferred_uses import DeferredUses
from wardkeep.gate.examination import Examination
from wardkeep.gate.paid_resources import PaidResources
from wardkeep.gate.pins import Pins
from wardkeep.gate.provenance import Provenance
from wardkeep.gate.results import Results, provider_of
from wardkeep.gate.sessions import Sessions
from wardkeep.gate.spending import spending_of
from wardkeep.sessions.chains import taint_from
from wardkeep.sessions.limits import Usage, Use
from wardkeep.store import Store


class Memory:
    def __init__(self, store: Store) -> None:
        self.sessions = Sessions(store)
        self.grants = Grants(store)
        self.denials = Denials(store)
        self.absences = Absences(store)
        self.usage = Usage(store.on_disk("usage", list[Use]))
        self.deferred_uses = DeferredUses(store, self.usage)
        self.pins = Pins(store)
        self.provenance = Provenance(store)
        self.paid_resources = PaidResources(store)
        self.results = Results(store, self.sessions)

    def note_release(self, examination: Examination, assessment: Assessment, now: float) -> None:
        """A call that crosses the gate a second time is counted only once."""
        call, session = examination.call, examination.session
        if assessment.grants:
            self.grants.spend(assessment.grants)
            if not asks_app(examination.arrival):  # A server's pinned tools are shared with every agent here.
                self.pins.accept(call.server, assessment.granted)
        self.results.expect(call.id, examination.redaction.in_result)
        has_changed = _note_reads_and_writes(examination)
        if examination.arrival.first_crossing:
            self.deferred_uses.count(call.id, session.id, now)
        elif examination.charges or examination.kinds != {"file.read"}:
            has_changed |= self._note_deeds(examination, assessment, now)
        if examination.exports is not None and examination.exports != session.exports:
            session.exports, has_changed = examination.exports, True
        if has_changed or examination.redaction.arguments:
            self.sessions.save(session)

    def _note_deeds(self, examination: Examination, assessment: Assessment, now: float) -> bool:
        """What a call uses up, starts, spends, moves and makes. Returns whether its session changed."""
        call, session = examination.call, examination.session
        if assessment.needs_answer and call.client_can_ask:
            self.deferred_uses.defer(call.id, examination.charges)
        else:
            self.usage.count(examination.charges, session.id, now)
        self.paid_resources.note_release(examination, is_left_to_client=assessment.needs_answer)
        if spending := spending_of(examination):
            self.absences.charge(session.project, spending)
        self.denials.follow_moves(examination.effects)
        return session.add_made(self.provenance.note(examination.effects, session, examination.context.places))

    def note_refusal(self, examination: Examination, assessment: Assessment) -> None:
        session = examination.session
        self.paid_resources.note_refusal(examination.call.id)
        if assessment.ending and not session.ended:
            session.ended = assessment.ending
            with contextlib.suppress(WardkeepError):  # The refusal stands even if this cannot be stored.
                self.sessions.save(session)

    def forget_expired(self, now: float) -> None:
        self.sessions.forget_idle(now)
        self.grants.forget_expired(self._is_live)

    def sweep(self, now: float) -> Iterator[None]:
        """Forget what has expired on disk. There may be very much to go through, so it yields after each entry."""
        yield from self.sessions.sweep_named(now)
        yield from self.grants.sweep_customers(self._is_live)
        yield from self.usage.sweep(now)

    def _is_live(self, session: str) -> bool:
        return self.sessions.get(session) is not None


def _note_reads_and_writes(examination: Examination) -> bool:
    """Tell the session what a released call is known to do. Returns whether the session changed."""
    session, effects = examination.session, examination.effects
    step, flows = examination.flow.step, examination.policy.flows
    if not step and not flows.holders:
        return False
    provider = provider_of(examination)
    read = taint_from(flows, examination.subjects, provider().name)
    has_changed = session.add_taint(read)
    visited = [effect.host for effect in effects if effect.kind == "net.fetch" and "browser" in effect.traits]
    if visited:
        has_changed |= session.visit(examination.call.server, visited[-1])
    if step:
        session.trail.amend(step.number, released=True, untrusted="untrusted" in read.labels)
    if step and step.carries:
        written = [effect.path for effect in effects if effect.kind == "file.write" and effect.path]
        has_changed |= session.write_secret(step.carries.passed_through(step.name), written)
    return has_changed
