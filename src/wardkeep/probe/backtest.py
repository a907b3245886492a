"""Judges past calls as if they came now. Nothing is run, saved or recorded."""

import os
import re
from collections.abc import Iterable

from msgspec import Struct, convert

from wardkeep.approvals.grants import Grant
from wardkeep.clients.transcripts import PastCall, Transcript
from wardkeep.gate.described import described_call
from wardkeep.gate.masking import masked_arguments
from wardkeep.gate.rehearsal import Rehearsal
from wardkeep.globs import is_within
from wardkeep.ids import new_id
from wardkeep.machine.losses import has_rebuildable_name
from wardkeep.machine.workspace import roots_for
from wardkeep.model import Call, Decision, Effect, Verdict
from wardkeep.record.events import seconds_of
from wardkeep.sessions.state import Session

_ONE_FILE = re.compile(r"(rm( -f)?|unlink) [^-\s*?][^\s*?]*")


class Stop(Struct):
    """A call that would not have passed in silence."""

    call: PastCall
    decision: Decision
    rule: str
    reason: str
    repeat: bool
    """An earlier "Always" would have answered it."""


class Backtest(Struct):
    sessions: int = 0
    calls: int = 0
    unreadable_lines: int = 0
    missing_folders: list[str] = []
    stops: list[Stop] = []
    unknown: int = 0
    """The calls that pass today only because what they would have destroyed is no longer there."""


async def backtest(rehearsal: Rehearsal, transcripts: Iterable[Transcript]) -> Backtest:
    result, always = Backtest(), list[Grant]()
    sessions: dict[str, Session] = {}
    for transcript in transcripts:
        result.unreadable_lines += transcript.unreadable
        folder = transcript.folder
        if transcript.calls and not os.path.isdir(folder) and folder not in result.missing_folders:
            result.missing_folders.append(folder)
        for past in transcript.calls:
            if past.conversation not in sessions:
                start = described_call("", {}, folder).origin
                sessions[past.conversation] = Session(id=new_id(), roots=roots_for(start))
            call = described_call(past.tool, past.arguments, past.cwd, past.server, past.client)
            # Limits count by the call's own time, or a month's calls would fall into one minute.
            when = seconds_of(past.time)
            session, returned = sessions[past.conversation], transcript.results.get(past.id)
            examination, verdict, _ = await rehearsal.play(call, session, returned, when)
            result.calls += 1
            if verdict.decision != "allow":
                past.arguments = masked_arguments(examination.arguments, examination.flow.fragments)
                repeat = verdict.decision == "ask" and _answered(always, call, verdict)
                result.stops.append(Stop(past, verdict.decision, verdict.rule, verdict.reason, repeat))
            elif any(_found_nothing(effect, past, session) for effect in examination.effects):
                result.unknown += 1
    result.sessions = len(sessions)
    return result


def _found_nothing(effect: Effect, past: PastCall, session: Session) -> bool:
    """Whether its verdict rests on files that are gone. The call itself may be why they are."""
    if effect.kind not in ("file.delete", "git.discard") or "temp" in effect.traits:
        return False
    if not os.path.isdir(past.cwd):
        return True
    if effect.loss and effect.loss.files:
        return False
    if effect.kind == "git.discard":
        return True
    # These would have passed whatever they held.
    inside = [effect.path.removeprefix(root) for root in session.roots if is_within(effect.path, root)]
    is_sessions_own = any(is_within(effect.path, made) for made in session.made)
    return not (is_sessions_own or any(map(has_rebuildable_name, inside)) or _ONE_FILE.fullmatch(effect.command))


def _answered(always: list[Grant], call: Call, verdict: Verdict) -> bool:
    """Whether the grants in `always` cover its questions. If not, it adds the one that an Always would have made."""
    asks = list(verdict.asks)
    for grant in always:
        asks = grant.uncovered(call, asks)
    if asks:
        details = dict.fromkeys(("id", "reason", "session", "fingerprint", "channel"), "")
        shown = {"shown": verdict.asks, "server": call.server, "tool": call.tool}
        always.append(convert({"scope": "always", "width": "shown", "granted_at": 0, **details, **shown}, Grant))
    return not asks
