"""What a device adds to its headers, so that the ledger can count refusals and questions by rule.

A header shows that a call was refused or asked about, and not why. A remark names the rule only if the team wrote
it: the name of a personal rule is the user's own text, and stays on the device.
"""

import contextlib
import re
from collections.abc import Container, Iterator, Sequence

import msgspec
from msgspec import Struct

from wardkeep.ledger.messages import MAX_RULE_CHARACTERS, Remark
from wardkeep.ledger.state import Stopping
from wardkeep.record.events import Event, Header
from wardkeep.visible import shortened, visible

_TRIAL_FLAG = re.compile(r"trial-([1-9][0-9]{0,14}):(ask|deny):(.*)", re.DOTALL)


class _Verdict(Struct):
    """The part of a call's body that is needed here."""

    decision: str
    rule: str
    enforced: bool = True
    flags: tuple[str, ...] = ()


def trial_flag(trial: int, decision: str, rule: str) -> str:
    """The mark that the gate puts on a call which a policy on trial would have stopped."""
    return f"trial-{trial}:{decision}:{rule}"


def decision_shown_by(header: Header) -> Stopping | None:
    if header.kind == "question":
        return "ask"
    if (header.kind, header.status) == ("intent", "refused"):
        return "deny"
    return None


def remarks_on(events: Sequence[Event], team_rules: Container[str]) -> list[Remark]:
    remarks: list[Remark] = []
    for event in events:
        # Damage is for `verify` to name. It must not hold up the headers.
        with contextlib.suppress(ValueError):
            header = msgspec.json.decode(event.header, type=Header)
            if header.kind in ("question", "intent") and event.body:
                verdict = msgspec.json.decode(event.body, type=_Verdict)
                remarks += _on_verdict(header, verdict, team_rules)
                remarks += _on_trial(header, verdict)
    return remarks


def _on_verdict(header: Header, verdict: _Verdict, team_rules: Container[str]) -> Iterator[Remark]:
    rule = _printable(verdict.rule) if verdict.rule in team_rules else ""
    shown = decision_shown_by(header)
    is_left_to_client = header.status == "released" and verdict.decision == "ask" and verdict.enforced
    if is_left_to_client:
        yield Remark(header.seq, "ask", rule)
    elif shown and rule:
        yield Remark(header.seq, shown, rule)


def _on_trial(header: Header, verdict: _Verdict) -> Iterator[Remark]:
    for flag in verdict.flags:
        if found := _TRIAL_FLAG.fullmatch(flag):
            decision: Stopping = "ask" if found[2] == "ask" else "deny"
            yield Remark(header.seq, decision, _printable(found[3]), trial=int(found[1]))
            return


def _printable(rule: str) -> str:
    return shortened(visible(rule), MAX_RULE_CHARACTERS)
