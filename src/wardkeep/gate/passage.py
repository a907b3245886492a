"""How far a call has come through the gate. Each stage takes one of these, and returns the next."""

import time

from msgspec import Struct
from msgspec.structs import replace

from wardkeep.approvals.questions import Question
from wardkeep.gate.consent import NOT_ASKED, Assessment, Consent
from wardkeep.gate.examination import Arrival, Examination, fingerprint
from wardkeep.ids import new_id
from wardkeep.model import Call, Verdict
from wardkeep.sessions.state import Session

_MARGIN_SECONDS = 2.0
"""Kept back from a door's deadline, for the refusal to reach it."""
_NO_SESSION = Session(id="")
"""For the record of a call that fails before it has joined one."""


class Passage(Struct, frozen=True):
    arrival: Arrival
    due: float
    """When the verdict must be there, by the steady clock."""
    examination: Examination | None = None
    assessment: Assessment | None = None
    """What the latest run of the checks came to."""
    is_to_be_asked: bool = False
    question: Question | None = None
    consent: Consent = NOT_ASKED
    is_to_be_saved: bool = False
    is_observed: bool = False
    is_saved: bool = False
    refusal: Verdict | None = None
    """Once there is one, no later stage does anything."""
    is_on_record: bool = False
    """Whether the record already says all that there is to say about that refusal."""
    ticket: str = ""
    """Of its question, if it is paused for its app to answer."""
    has_used_choice: bool = False
    """Whether the app's choice, which came with the call, has been taken as an answer."""

    @classmethod
    def of(cls, call: Call) -> "Passage":
        due = time.monotonic() + call.deadline - min(_MARGIN_SECONDS, call.deadline / 4)
        if not call.id:
            call = replace(call, id=new_id())
        return cls(Arrival(call, fingerprint(call), _NO_SESSION), due)

    @property
    def needs_person(self) -> bool:
        return self.is_to_be_asked and not self.refusal

    @property
    def needs_saving(self) -> bool:
        return self.is_to_be_saved and not self.refusal

    @property
    def time_left(self) -> float:
        return self.due - time.monotonic()

    @property
    def examined(self) -> Examination:
        assert self.examination
        return self.examination

    @property
    def assessed(self) -> Assessment:
        assert self.assessment
        return self.assessment
