"""What a call would pay."""

import math

from wardkeep.approvals.away import Spending
from wardkeep.effects.tools.arguments import Arguments
from wardkeep.gate.examination import Examination


def spending_of(examination: Examination) -> Spending | None:
    """None if it costs no money."""
    amounts = [effect.amount for effect in examination.effects if effect.kind == "money.spend"]
    if not amounts:
        return None
    known = [amount for amount in amounts if amount is not None]
    currencies = frozenset(unit.lower() for unit in Arguments(examination.call.arguments).texts("unit"))
    return Spending(math.fsum(known) if len(known) == len(amounts) else None, currencies)
