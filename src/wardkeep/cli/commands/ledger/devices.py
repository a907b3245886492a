"""Letting devices in, shutting them out, and seeing how they stand."""

from typing import Annotated

from typer import Argument, Exit, Option

from wardkeep.cli import fleet as show
from wardkeep.cli.commands.ledger.options import Database, KeyFile, check_name, lifetime, opened
from wardkeep.cli.context import AsJson, examples, new_app
from wardkeep.cli.output import local_time, remark, say, say_json, say_table
from wardkeep.cli.timespec import moment
from wardkeep.errors import InputError

app = new_app()

DeviceName = Annotated[str, Argument(metavar="DEVICE", help="Its id or label.")]


@app.command(epilog=examples("wardkeep ledger invite ana-laptop"))
def invite(
    label: Annotated[str, Argument(metavar="LABEL", help="What to call the device.")],
    valid: Annotated[str, Option(metavar="DURATION", help="How long the token can be used.")] = "1d",
    device: Annotated[str, Option(metavar="ID", help="Let this device, which was enrolled before, enrol again.")] = "",
    replace: Annotated[
        bool, Option("--replace", help="For a laptop that was set up again: it takes the place of the one with LABEL.")
    ] = False,
    database: Database = "",
    key: KeyFile = "",
) -> None:
    """Print a token that lets one device enrol."""
    check_name(label, "a label")
    if device and replace:
        raise InputError("--device and --replace do not go together; choose one")
    with opened(database, key) as ledger:
        print(ledger.members.invite(label, lifetime(valid), device, replace=replace))
        if not (device or replace) and ledger.members.labelled(label):
            remark(f'A device is called "{label}" already. If this one takes its place, invite it with --replace.')


@app.command(epilog=examples("wardkeep ledger revoke ana-laptop"))
def revoke(device: DeviceName, database: Database = "", key: KeyFile = "") -> None:
    """Refuse a device from now on. Its present lease is its last."""
    with opened(database, key) as ledger:
        say(f"Revoked {ledger.members.shut_out(device, 'revoked')}.")


@app.command(epilog=examples("wardkeep ledger retire ana-laptop"))
def retire(device: DeviceName, database: Database = "", key: KeyFile = "") -> None:
    """Refuse a device, and take it off the list. Its events and history stay."""
    with opened(database, key) as ledger:
        say(f"Retired {ledger.members.shut_out(device, 'retired')}.")


@app.command(epilog=examples("wardkeep ledger devices --json", "wardkeep ledger devices --check --ignore offline"))
def devices(
    check: Annotated[
        bool, Option("--check", help="List only devices with a problem. Exit 1 if there is one, or no device at all.")
    ] = False,
    ignore: Annotated[
        list[str] | None, Option(metavar="CODE", help="Leave this problem out. Repeat it for several.")
    ] = None,
    with_retired: Annotated[bool, Option("--all", help="List retired devices too.")] = False,
    database: Database = "",
    key: KeyFile = "",
    as_json: AsJson = False,
) -> None:
    """List the devices, those with problems first."""
    ignored = show.problem_codes(ignore or [])
    with opened(database, key) as ledger:
        is_well = show.devices(ledger, ignored, only_troubled=check, with_retired=with_retired, as_json=as_json)
    if check and not is_well:
        raise Exit(1)


@app.command(epilog=examples("wardkeep ledger history ana-laptop"))
def history(device: DeviceName, database: Database = "", key: KeyFile = "", as_json: AsJson = False) -> None:
    """Show how a device's state has changed, the newest first."""
    with opened(database, key) as ledger:
        show.history(ledger, device, as_json=as_json)


@app.command(epilog=examples("wardkeep ledger refusals --since 7d"))
def refusals(
    since: Annotated[str, Option(metavar="TIME", help="Such as 2h, yesterday or 2026-03-01. By default, ever.")] = "",
    database: Database = "",
    key: KeyFile = "",
    as_json: AsJson = False,
) -> None:
    """Count refusals and questions, by rule and by device."""
    start = moment(since)
    with opened(database, key) as ledger:
        show.refusals(ledger, start, as_json=as_json)


@app.command(epilog=examples("wardkeep ledger incidents --json"))
def incidents(database: Database = "", key: KeyFile = "", as_json: AsJson = False) -> None:
    """List the forks, replays and broken events that were refused. Exits 1 if there are any."""
    with opened(database, key) as ledger:
        found = ledger.members.incidents()
    if as_json:
        for incident in found:
            say_json(incident._asdict())
    elif found:
        say_table((local_time(incident.time), *incident[1:]) for incident in found)
    else:
        remark("The ledger has refused no fork, replay or broken event.")
    if found:
        raise Exit(1)
