"""Finds the calls in clients' transcripts that the record does not have."""

import os
import re
from collections import defaultdict
from collections.abc import Iterable
from datetime import datetime
from fnmatch import fnmatchcase
from glob import escape
from typing import Any

from msgspec import Struct

from wardkeep.client_table import clients
from wardkeep.clients.transcripts import PastCall, Transcript
from wardkeep.privacy.arguments import mask_arguments
from wardkeep.privacy.placeholders import PLACEHOLDER
from wardkeep.privacy.secrets import MASK
from wardkeep.record.log import LoggedCall

# A call is in the transcript before its hook fires, and may then queue behind others that wait for a person.
_EARLY_SECONDS = 120
_LATE_SECONDS = 6 * 3600
_IDENTIFYING_ARGUMENTS = ("command", "file_path", "notebook_path", "url", "pattern", "query")
_PLACEHOLDER = re.compile(f"'?{PLACEHOLDER.pattern}'?")  # In a command, the gate may have quoted it.

_Unclaimed = dict[tuple[str, str, str], list[LoggedCall]]
"""The recorded calls that no transcript's call has matched yet, by server, tool and `_subject`."""


class Coverage(Struct):
    since: str
    calls: int = 0
    bypassed: list[PastCall] = []


def compare(transcripts: Iterable[Transcript], recorded: Iterable[LoggedCall], since: str) -> Coverage:
    """Each recorded call accounts for one in a transcript at most."""
    unclaimed: _Unclaimed = defaultdict(list)
    for logged in recorded:
        unclaimed[*_name(logged.server, logged.tool), _subject(logged.arguments)].append(logged)
    result = Coverage(since)
    calls = [call for transcript in transcripts for call in transcript.calls]
    for call in sorted(calls, key=lambda call: call.time):
        if not _does_something(call):
            continue
        result.calls += 1
        call.arguments = mask_arguments(call.arguments)
        if not _claim(call, unclaimed):
            result.bypassed.append(call)
    return result


def _claim(call: PastCall, unclaimed: _Unclaimed) -> bool:
    """Take the recorded call that matches this one out of `unclaimed`, and say whether there was one."""
    server, tool = _name(call.server, call.tool)
    # A call whose body was erased is known by its client and time alone.
    for key in ((server, tool, _subject(call.arguments)), (server, tool, ""), ("", "", "")):
        for index, logged in enumerate(unclaimed[key]):
            if _is_same(call, logged):
                del unclaimed[key][index]
                return True
    return False


def _does_something(call: PastCall) -> bool:
    polls = call.tool == "write_stdin" and not call.arguments.get("chars")
    return not (call.rejected or polls or call.tool in clients()[call.client].never_hooked)


def _name(server: str, tool: str) -> tuple[str, str]:
    return re.sub(r"\W", "_", server), re.sub(r"\W", "_", tool)


def _subject(arguments: Any) -> str:
    """A call's command or file name, unless it was redacted. It spares comparing each call with every other."""
    if not isinstance(arguments, dict) or isinstance(arguments.get("command"), list):
        return ""
    file_name = os.path.basename(str(arguments.get("file_path") or ""))
    subject = str(arguments.get("command") or file_name).strip()
    return "" if _PLACEHOLDER.search(subject) else subject


def _is_same(call: PastCall, logged: LoggedCall) -> bool:
    delay = (datetime.fromisoformat(logged.time) - datetime.fromisoformat(call.time)).total_seconds()
    if logged.client != call.client or not -_EARLY_SECONDS <= delay <= _LATE_SECONDS:
        return False
    if not isinstance(logged.arguments, dict):
        return not logged.tool
    # Clients fill in defaults and make paths absolute before they tell a hook.
    keys = call.arguments if call.server else [key for key in _IDENTIFYING_ARGUMENTS if key in call.arguments]
    return all(_alike(key, call.arguments[key], logged.arguments.get(key)) for key in keys)


def _alike(key: str, said: Any, recorded: Any) -> bool:
    if key.endswith("path") and isinstance(said, str) and isinstance(recorded, str):
        return recorded.endswith(said.lstrip("~."))
    if isinstance(said, list) and isinstance(recorded, list) and len(said) == len(recorded):
        # An earlier release may have recorded an item that is masked now.
        return all(item == MASK or _alike(key, item, other) for item, other in zip(said, recorded, strict=True))
    # Where arguments were redacted, the record has placeholders for what the model said.
    text = str(said).strip()
    pieces = _PLACEHOLDER.split(str(recorded).strip())
    if len(pieces) == 1:
        return text == pieces[0]
    return fnmatchcase(text, "*".join(map(escape, pieces)))
