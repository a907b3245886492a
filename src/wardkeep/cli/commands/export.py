"""`wardkeep export`."""

import contextlib
import os
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated

from typer import Option

from wardkeep.cli.context import examples, home, new_app
from wardkeep.cli.options import Project, chosen_project
from wardkeep.cli.output import remark
from wardkeep.cli.progress import progress
from wardkeep.cli.timespec import moment
from wardkeep.errors import InputError
from wardkeep.quantities import spell_size
from wardkeep.record.log import Log

app = new_app()


@app.command(epilog=examples("wardkeep export --session last --transcripts --out incident.json"))
def export(
    out: Annotated[str | None, Option("--out", "-o", metavar="FILE", help="By default, stdout.")] = None,
    session: Annotated[
        str | None, Option(metavar="ID", help='Show only this session\'s bodies: its id, or "last".')
    ] = None,
    since: Annotated[
        str | None, Option(metavar="TIME", help="Show only bodies from this time: 2h, yesterday, 2026-03-01T14:30.")
    ] = None,
    until: Annotated[str | None, Option(metavar="TIME", help="Show only bodies up to this time.")] = None,
    project: Project = None,
    disclose: Annotated[
        list[str] | None, Option(metavar="CALL", help="Add the salts that let others confirm a call's unmasked text.")
    ] = None,
    transcripts: Annotated[bool, Option("--transcripts", help="Attach what the agent said.")] = False,
    allow_secrets: Annotated[bool, Option("--allow-secrets", help="Attach it even if it holds secrets.")] = False,
    verifier: Annotated[
        str | None, Option(metavar="FILE", help="Write the page that checks bundles offline. Alone, only that.")
    ] = None,
) -> None:
    """Write the record as one JSON bundle that anyone can verify."""
    from wardkeep.evidence.bundle import Selection, stream, verifier_page
    from wardkeep.views.projects import sessions_in

    if "" in (session, since, until):  # As an unset variable leaves it.
        raise InputError("--session, --since or --until is empty; give it a value, or leave it out to show every body")
    if verifier:
        _save(verifier, [verifier_page()])
        remark(f"Wrote {verifier}. Open it in a browser, and drop a bundle on it.")
        if out is None and not (project or session or since or until or disclose or transcripts):
            return
    folder = chosen_project(project)
    with Log(home()) as record:
        session = record.session_named(session, folder or None) if session else ""
        start, end = moment(since or ""), moment(until or "", end_of_day=True)
        if (since or until) and not any(record.spans(start, end)):
            raise InputError("nothing was recorded in that time; `wardkeep log` shows when calls were made")
    among = sessions_in(home(), folder) if folder else None
    pieces = stream(home(), Selection(session, start, end, tuple(disclose or ()), transcripts, allow_secrets, among))
    if out is None or out == "-":
        sys.stdout.buffer.writelines(pieces)
        return
    with progress("Exporting"):
        size = _save(out, pieces)
    remark(f"Wrote {out} ({spell_size(size)}). Whoever checks it needs an anchor that was kept elsewhere.")


def _save(path: str, pieces: Iterable[bytes]) -> int:
    """A failure leaves what was there. A pipe or a device is written to, never replaced."""
    if Path(os.path.realpath(path)).is_relative_to(os.path.realpath(home().path)):
        raise InputError(f"{path}: in the state folder it could replace the record or a key; choose another place")
    in_place = os.path.exists(path) and not os.path.isfile(path)
    draft = path if in_place else f"{os.path.realpath(path)}.{os.urandom(4).hex()}.tmp"
    try:
        with open(draft, "wb", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
            size = sum(map(file.write, pieces))
        if not in_place:
            os.replace(draft, os.path.realpath(path))
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}; choose another place") from error
    finally:
        if not in_place:
            with contextlib.suppress(OSError):
                os.unlink(draft)
    return size
