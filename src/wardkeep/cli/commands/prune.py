"""`wardkeep prune`."""

import sys
from typing import Annotated

from typer import Option

from wardkeep.cli.consent import Yes, confirm
from wardkeep.cli.context import examples, home, new_app, request
from wardkeep.cli.output import local_time, say
from wardkeep.cli.progress import progress
from wardkeep.cli.timespec import moment
from wardkeep.errors import InputError
from wardkeep.ipc import controls
from wardkeep.quantities import counted, spell_size
from wardkeep.record.reader import Reader
from wardkeep.record.room import size_on_disk

app = new_app()


@app.command(epilog=examples("wardkeep prune --before 90d --yes"))
def prune(
    before: Annotated[str, Option(metavar="TIME", help="90d (ago), yesterday, 2026-03-01.")],
    yes: Yes = False,
) -> None:
    """Erase the bodies of old events for good. Their headers are packed, so the record shrinks and verifies."""
    if not (until := moment(before)):
        raise InputError("--before is empty; write it like 90d or 2026-03-01")
    with Reader(home()) as record:
        count = sum(map(len, record.spans(until=until)))
    what = f"{counted(count, 'event')} from before {local_time(until)}"
    if count and not yes:
        if not sys.stdin.isatty():
            raise InputError(f"this would erase the bodies of {what} for good; add --yes")
        confirm(f"Erase the bodies of {what} for good?", default=False)
    size_before = size_on_disk(home())
    with progress("Erasing"):
        erased = request(controls.PRUNE, until) if count else 0
    say(f"Erased the bodies of {counted(erased, 'event')}.")
    if (size := size_on_disk(home())) < size_before:
        say(f"The record went from {spell_size(size_before)} to {spell_size(size)}.")
