"""`wardkeep ledger`: running one, and enrolling with one."""

import re
import sys
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Exit, Option, prompt

from wardkeep.cli import fleet as show
from wardkeep.cli.context import AsJson, examples, home, new_app, request
from wardkeep.cli.enrolled import report_wiring
from wardkeep.cli.output import local_time, remark, say, say_json, say_table
from wardkeep.cli.timespec import moment
from wardkeep.cli.wiring import Clients
from wardkeep.documents.text import decode_text
from wardkeep.errors import InputError, missing_extra
from wardkeep.hosts import is_in_the_clear
from wardkeep.ipc import controls
from wardkeep.quantities import counted, seconds

if TYPE_CHECKING:
    from wardkeep.ledger.server.opening import Ledger

app = new_app(
    help="See that a team's devices are guarded, publish its policy, and countersign their records.",
    epilog=examples("wardkeep ledger serve", "wardkeep ledger invite ana-laptop"),
    no_args_is_help=True,
)
viewers = new_app(
    help="Issue and revoke the tokens that open the page and the metrics.",
    epilog=examples("wardkeep ledger viewers add ana"),
    no_args_is_help=True,
)
app.add_typer(viewers, name="viewers")

DeviceName = Annotated[str, Argument(metavar="DEVICE", help="Its id or label.")]
Database = Annotated[
    str,
    Option(
        metavar="URL_OR_FILE",
        envvar="WARDKEEP_LEDGER_DATABASE",
        help="A PostgreSQL URL or a SQLite file, in place of ledger.db.",
    ),
]
KeyFile = Annotated[
    str,
    Option(
        "--key",
        metavar="FILE",
        envvar="WARDKEEP_LEDGER_KEY",
        help="The ledger's key file, in place of keys/ledger.json.",
    ),
]


@app.command(epilog=examples("wardkeep ledger serve --host 0.0.0.0 --tls ledger.pem"))
def serve(
    host: Annotated[str, Option(metavar="HOST", help="The address to listen on.")] = "127.0.0.1",
    port: Annotated[int, Option(metavar="PORT", min=0, max=65535, help="0 takes any free one.")] = 8470,
    tls: Annotated[str | None, Option(metavar="FILE", help="A PEM file with the certificate and its key.")] = None,
    lease: Annotated[str, Option(metavar="DURATION", help="How long a lease lasts.")] = "2m",
    rate: Annotated[int, Option(metavar="N", min=1, help="Requests a minute from one device.")] = 1200,
    name: Annotated[str, Option(metavar="NAME", help="The name in checkpoints, for a new key.")] = "",
    database: Database = "",
    key: KeyFile = "",
) -> None:
    """Run a ledger, or one replica of it. The first run makes its key."""
    try:
        from wardkeep.ledger.server.app import serve
    except ImportError as error:
        raise missing_extra("ledger") from error
    from wardkeep.ledger.server.members import Terms
    from wardkeep.ledger.server.opening import ensure_key

    if not 2 <= seconds(lease) <= seconds("7d"):
        raise InputError(f'--lease cannot be "{lease}"; choose from 2s to 7d')
    if not (key and database):
        home().create()
    ensure_key(_key_file(key), name)
    terms = Terms(round(seconds(lease)), rate)
    with _opened(database, key, create=True) as ledger:
        serve(ledger, (host, port), tls, terms, lambda url: say(f"Serving {ledger.key} at {url}"))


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
    _check_name(label, "a label")
    if device and replace:
        raise InputError("--device and --replace do not go together; choose one")
    with _opened(database, key) as ledger:
        print(ledger.members.invite(label, _lifetime(valid), device, replace=replace))
        if not (device or replace) and ledger.members.labelled(label):
            remark(f'A device is called "{label}" already. If this one takes its place, invite it with --replace.')


@app.command(epilog=examples("wardkeep ledger revoke ana-laptop"))
def revoke(device: DeviceName, database: Database = "", key: KeyFile = "") -> None:
    """Refuse a device from now on. Its present lease is its last."""
    with _opened(database, key) as ledger:
        say(f"Revoked {ledger.members.shut_out(device, 'revoked')}.")


@app.command(epilog=examples("wardkeep ledger retire ana-laptop"))
def retire(device: DeviceName, database: Database = "", key: KeyFile = "") -> None:
    """Refuse a device, and take it off the list. Its events and history stay."""
    with _opened(database, key) as ledger:
        say(f"Retired {ledger.members.shut_out(device, 'retired')}.")


@app.command(epilog=examples("wardkeep ledger devices --json", "wardkeep ledger devices --check --ignore offline"))
def devices(
    check: Annotated[bool, Option("--check", help="List only devices with a problem, and exit 1 if any.")] = False,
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
    with _opened(database, key) as ledger:
        listed = show.devices(ledger, ignored, only_troubled=check, with_retired=with_retired, as_json=as_json)
    if check and listed:
        raise Exit(1)


@app.command(epilog=examples("wardkeep ledger history ana-laptop"))
def history(device: DeviceName, database: Database = "", key: KeyFile = "", as_json: AsJson = False) -> None:
    """Show how a device's state has changed, the newest first."""
    with _opened(database, key) as ledger:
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
    with _opened(database, key) as ledger:
        show.refusals(ledger, start, as_json=as_json)


@app.command(epilog=examples("wardkeep ledger incidents --json"))
def incidents(database: Database = "", key: KeyFile = "", as_json: AsJson = False) -> None:
    """List the forks, replays and broken events that were refused. Exits 1 if there are any."""
    with _opened(database, key) as ledger:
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


@app.command(epilog=examples("wardkeep ledger publish team.yaml --observe", "wardkeep ledger publish team.yaml"))
def publish(
    policy: Annotated[str, Argument(metavar="FILE", help="A policy file.")],
    observe: Annotated[
        bool, Option("--observe", help="Put it on trial: count what it would stop, and leave the present one in force.")
    ] = False,
    database: Database = "",
    key: KeyFile = "",
) -> None:
    """Sign a policy for the team. Every enrolled device applies it, with its Wasm modules."""
    from wardkeep.ledger import team

    with _opened(database, key) as ledger:
        source, modules = team.gather(policy)
        if observe:
            number = ledger.policies.start_trial(source.text)
            say(f"Began trial {number}, which stops nothing. `wardkeep ledger policy` shows what it would stop.")
            if unobserved := team.unobserved_sections(source):
                remark(f"A trial does not try these sections: {', '.join(unobserved)}.")
        else:
            serial = ledger.policies.publish(source.text, modules)
            say(f"Published policy {serial}, with {counted(len(modules), 'Wasm module')}.")
        if source.file.confine.required:
            show.warn_of_first_release(ledger)


@app.command("policy", epilog=examples("wardkeep ledger policy --json"))
def show_policy(database: Database = "", key: KeyFile = "", as_json: AsJson = False) -> None:
    """Show the policy's spread, and what a trial would stop."""
    with _opened(database, key) as ledger:
        show.spread(ledger, as_json=as_json)


@app.command("end-trial", epilog=examples("wardkeep ledger end-trial"))
def end_trial(database: Database = "", key: KeyFile = "") -> None:
    """Drop the policy that is on trial. Publishing a policy ends a trial too."""
    with _opened(database, key) as ledger:
        say(f"Ended trial {ledger.policies.end_trial()}.")


@viewers.command("add", epilog=examples("wardkeep ledger viewers add prometheus --valid 365d"))
def add_viewer(
    name: Annotated[str, Argument(metavar="NAME", help="Who it is for.")],
    valid: Annotated[str, Option(metavar="DURATION", help="How long the token can be used.")] = "90d",
    database: Database = "",
    key: KeyFile = "",
) -> None:
    """Print a token that opens the page and the metrics. It can change nothing."""
    _check_name(name, "a viewer's name")
    with _opened(database, key) as ledger:
        print(ledger.viewers.add(name, _lifetime(valid)))


@viewers.command("list", epilog=examples("wardkeep ledger viewers list"))
def list_viewers(database: Database = "", key: KeyFile = "", as_json: AsJson = False) -> None:
    """List who has a token, and until when."""
    with _opened(database, key) as ledger:
        found = ledger.viewers.listed()
    if as_json:
        for viewer in found:
            say_json(viewer._asdict())
    elif found:
        say_table((viewer.name, f"until {local_time(viewer.expires)}") for viewer in found)
    else:
        remark("Nobody has a token; `wardkeep ledger viewers add` makes one.")


@viewers.command("revoke", epilog=examples("wardkeep ledger viewers revoke ana"))
def revoke_viewer(
    name: Annotated[str, Argument(metavar="NAME", help="Whose token.")], database: Database = "", key: KeyFile = ""
) -> None:
    """End a token at once, in every browser that has signed in with it."""
    with _opened(database, key) as ledger:
        ledger.viewers.revoke(name)
    say(f"Revoked the token of {name}.")


@app.command("key", epilog=examples("wardkeep ledger key"))
def show_key(database: Database = "", key: KeyFile = "") -> None:
    """Print the ledger's public key. Auditors give it to `verify --ledger`."""
    with _opened(database, key) as ledger:
        print(ledger.key)


@app.command(epilog=examples("wardkeep ledger enrol https://ledger.example.com --init"))
def enrol(
    url: Annotated[str, Argument(metavar="URL", help="The ledger's address.")],
    token: Annotated[
        str,
        Argument(
            metavar="TOKEN",
            help="From `wardkeep ledger invite`. Leave it out to type or pipe it in, where other users cannot see it.",
            show_default=False,
        ),
    ] = "-",
    init: Annotated[bool, Option("--init", help="Also wire this user's clients, as `init --yes` does.")] = False,
    client: Clients = None,
) -> None:
    """Have a ledger countersign this device's record. Its team's policy then applies here.

    With --init, it exits 1 if a client could not be wired.
    """
    if not re.fullmatch(r"https?://[^\s/@?#]+(/[^\s?#]*)?", url):
        raise InputError(f'"{url}" is not a ledger\'s address; write it like https://ledger.example.com')
    if client and not init:
        raise InputError("--client is for --init; add that, or leave it out")
    if token == "-":
        token = _token_from_stdin()
    say(f"Enrolled with {request(controls.ENROL, controls.Joining(url, token))}.")
    if is_in_the_clear(url):
        remark("Without https, others on the network can read the headers and the team's policy.")
    report_wiring()
    if init:
        from wardkeep.cli.commands import init as wiring

        # A script may be run from any folder, so that folder's project is left alone.
        wiring.init(client=client, project=False, yes=True)


@app.command(epilog=examples("wardkeep ledger leave"))
def leave() -> None:
    """Leave the ledger, and drop its team's policy. Receipts are kept."""
    problem = request(controls.LEAVE, None)
    say("This device is not enrolled with any ledger.")
    if problem:
        remark(f"The ledger was not told, so ask its administrator to retire this device: {problem}")


def _token_from_stdin() -> str:
    if sys.stdin.isatty():
        return str(prompt("Token", hide_input=True, err=True))
    return decode_text(sys.stdin.buffer.read())


def _check_name(name: str, what: str) -> None:
    if not re.fullmatch(r"\w[\w.@-]{0,63}", name):
        raise InputError(f'"{name}" cannot be {what}; use up to 64 letters, digits and . _ @ -')


def _lifetime(valid: str) -> float:
    if not 0 < seconds(valid) <= seconds("365d"):
        raise InputError(f'--valid cannot be "{valid}"; choose up to 365d')
    return seconds(valid)


def _key_file(key: str) -> str:
    return key or home().file("keys", "ledger.json")


def _opened(database: str, key: str, *, create: bool = False) -> "Ledger":
    from wardkeep.ledger.server.opening import Ledger

    return Ledger(database or home().file("ledger.db"), _key_file(key), create=create)
