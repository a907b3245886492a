"""The findings that a team has accepted, so that CI fails only on new ones."""

import os
from typing import Literal

import msgspec

from wardkeep.documents.text import decode_text
from wardkeep.documents.versions import refuse_newer
from wardkeep.errors import InputError
from wardkeep.home import write_whole
from wardkeep.scan import walk
from wardkeep.scan.model import Report, verdict_on


class _Accepted(msgspec.Struct):
    fingerprint: str
    rule: str = ""
    file: str = ""


class _Baseline(msgspec.Struct):
    version: Literal[1]
    findings: list[_Accepted]


def save(path: str, report: Report) -> None:
    accepted = [_Accepted(found.fingerprint, found.rule, found.place.file) for found in report.findings]
    content = msgspec.json.format(msgspec.json.encode(_Baseline(1, accepted))) + b"\n"
    try:
        write_whole(os.path.realpath(path), content, 0o666)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}; name a file that you can write") from error


def accepted_in(path: str) -> set[str]:
    try:
        refuse_newer(path, text := decode_text(walk.read(path)))
        baseline = msgspec.json.decode(text, type=_Baseline)
    except (OSError, InputError, msgspec.DecodeError) as error:
        cause = error.strerror if isinstance(error, OSError) else f"not a baseline ({error})"
        raise InputError(f"{path}: {cause}; write one with --save-baseline") from error
    return {accepted.fingerprint for accepted in baseline.findings}


def without(accepted: set[str], report: Report) -> Report:
    new = [found for found in report.findings if found.fingerprint not in accepted]
    left_out = len(report.findings) - len(new)
    return msgspec.structs.replace(report, verdict=verdict_on(new), findings=new, in_baseline=left_out)
