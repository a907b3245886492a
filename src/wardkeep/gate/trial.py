"""A team's policy on trial. It changes no verdict: it only flags, on the record, the calls that it would have stopped.

The ledger counts those flags (`ledger/remarks.py`), so that the team sees a policy's cost before enforcing it.
"""

import logging
import time
from collections.abc import Iterator
from functools import partial

from msgspec.structs import replace

from wardkeep.bounded import BoundedDict
from wardkeep.gate import requirements
from wardkeep.gate.examination import Examination
from wardkeep.ledger.remarks import trial_flag
from wardkeep.model import Ruling, Verdict
from wardkeep.policy.layers import Layer, strictest
from wardkeep.policy.matching import Scoped
from wardkeep.policy.schema import Limit, PolicyFile
from wardkeep.policy_files.paths import locate
from wardkeep.sessions.limits import Usage, charges

_MAX_WORKSPACES = 64

Compiled = tuple[Layer, list[Scoped[Limit]]]

log = logging.getLogger(__name__)


class Trial:
    def __init__(self, number: int, file: PolicyFile) -> None:
        self.number = number
        self._file = file
        self._compiled = BoundedDict[object, Compiled](_MAX_WORKSPACES)
        self._usage = Usage({})  # Apart from the real limits' counts, and begun anew with each daemon.

    def flagged(self, verdict: Verdict, examination: Examination, *, has_lease: bool) -> Verdict:
        """Takes a call's last verdict. A call that crosses the gate a second time was tried at the first."""
        if examination.arrival.first_crossing:
            return verdict
        try:
            would = strictest(list(self._rulings(verdict, examination, has_lease)))
        except Exception:
            log.exception("trial %s failed on a call", self.number)  # That must not refuse the call.
            return verdict
        if would.decision == "allow":
            return verdict
        return replace(verdict, flags=(*verdict.flags, trial_flag(self.number, would.decision, would.rule)))

    def _rulings(self, verdict: Verdict, examination: Examination, has_lease: bool) -> Iterator[Ruling]:
        layer, limits = self._compiled_for(examination)
        for subject in examination.subjects:
            ruling = layer.rule_on(subject).ruling
            is_the_default_today = ruling.author == "profile" and verdict.enforced and verdict.decision != "allow"
            if not is_the_default_today:
                yield ruling
        yield from self._over_limits(limits, verdict, examination)
        if self._file.evidence.require_lease and not has_lease:
            yield from requirements.without_lease(examination, binding=True)
        if self._file.confine.required:
            yield from requirements.without_confinement(examination, binding=True)

    def _over_limits(self, limits: list[Scoped[Limit]], verdict: Verdict, examination: Examination) -> list[Ruling]:
        session = examination.session.id
        now = time.time()
        charged = list(charges(limits, examination.subjects))
        found = (self._usage.objection(charge, session, now) for charge in charged)
        objections = [objection for objection in found if objection]
        if charged and not (objections or verdict.refuses):
            self._usage.count(charged, session, now)
        return objections

    def _compiled_for(self, examination: Examination) -> Compiled:
        places = examination.context.places
        key = (places.home, places.workspace)
        if key not in self._compiled:
            located = partial(locate, home=places.home, roots=places.workspace)
            layer = Layer(self._file.rules, self._file.profile, located)
            self._compiled[key] = layer, [Scoped(limit, located) for limit in self._file.limits]
        return self._compiled[key]
