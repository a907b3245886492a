"""`wardkeep snooze`."""

from typing import Annotated

from typer import Argument

from wardkeep.approvals.switches import LONGEST_SNOOZE_SECONDS
from wardkeep.cli.context import examples, new_app, request
from wardkeep.cli.output import say
from wardkeep.errors import InputError
from wardkeep.ipc import controls
from wardkeep.quantities import seconds, spell_duration

app = new_app()

_LONGEST = spell_duration(LONGEST_SNOOZE_SECONDS)


@app.command(epilog=examples("wardkeep snooze 10m", "wardkeep snooze off"))
def snooze(
    duration: Annotated[str, Argument(metavar="DURATION", help=f'How long, up to {_LONGEST}; "off" ends it.')] = "10m",
) -> None:
    """Allow, for a while, whatever would be asked about. Denials and a team's questions stay. All is recorded."""
    length = 0.0 if duration == "off" else seconds(duration)
    if length > LONGEST_SNOOZE_SECONDS:
        raise InputError(
            f"a snooze lasts at most {_LONGEST}; for longer, write an allow rule or use `profile: observe`"
        )
    request(controls.SNOOZE, length)
    say(
        f"Snoozed for {duration}: questions are allowed and recorded; denials stay."
        if length
        else "Questions are back on."
    )
