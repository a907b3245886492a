"""`wardkeep.check`. It is no door: it judges in the caller's own process, and needs no daemon."""

import os
from collections.abc import Mapping
from typing import Any

from wardkeep.doors.values import plain
from wardkeep.gate.described import described_call, shell_call
from wardkeep.gate.rehearsal import Rehearsal, run_apart
from wardkeep.home import Home
from wardkeep.model import Verdict


def check(
    call: str, arguments: Mapping[str, Any] | None = None, /, *, server: str = "", cwd: str | os.PathLike[str] = ""
) -> Verdict:
    """The verdict on a shell command, or on a tool and its `arguments`. Nothing is run, asked, saved or recorded."""
    folder, fields = os.fspath(cwd), plain(arguments)
    if not (isinstance(call, str) and isinstance(fields, dict | None)):
        raise TypeError("check takes a command as one string, or a tool's name and a dictionary of its arguments")
    described = shell_call(call, folder) if fields is None else described_call(call, fields, folder, server)
    return run_apart(Rehearsal(Home()).check(described))
