"""`wardkeep stamp`."""

import re
from functools import partial
from typing import Annotated

from typer import Argument, Exit, Option

from wardkeep.cli.context import AsJson, examples, home, new_app
from wardkeep.cli.output import remark, say, say_json
from wardkeep.errors import InputError

app = new_app(
    help="Date an anchor in Bitcoin, through OpenTimestamps.",
    epilog=examples("wardkeep stamp create /mnt/backup"),
    no_args_is_help=True,
)

_STYLES = {"confirmed": "green", "invalid": "bold red"}

Calendars = Annotated[list[str] | None, Option("--calendar", metavar="URL", help="In place of the public ones.")]
Proof = Annotated[str, Argument(metavar="PROOF", help="An .ots file, or the file beside it that it dates.")]


@app.command(epilog=examples("wardkeep stamp create /mnt/backup"))
def create(
    folder: Annotated[str, Argument(metavar="FOLDER", help="Where to keep it.")] = ".", calendars: Calendars = None
) -> None:
    """Write the present anchor and a pending proof of it. Prints the proof's path."""
    from wardkeep.evidence import anchors, stamps

    try:
        say(stamps.create(home(), folder, anchors.present(home()), _urls(calendars)))
    except OSError as error:
        raise InputError(f"{folder}: {error.strerror}; choose another folder") from error
    remark("It is pending, and proves nothing yet. Run `wardkeep stamp upgrade` on it after some hours.")


@app.command(epilog=examples("wardkeep stamp upgrade anchor-120-9f2c41d0.txt.ots"))
def upgrade(proof: Proof, calendars: Calendars = None) -> None:
    """Fetch a pending proof's path to a Bitcoin block. Exits 1 while there is none."""
    from wardkeep.evidence import stamps

    try:
        complete = stamps.upgrade(home(), _path(proof), _urls(calendars))
    except OSError as error:
        raise InputError(f"{proof}: {error.strerror}; make its folder writable") from error
    say("It now names a block; `wardkeep stamp verify` checks that." if complete else "It is still pending.")
    raise Exit(0 if complete else 1)


@app.command(epilog=examples("wardkeep stamp verify anchor-120-9f2c41d0.txt.ots --header block.hex"))
def verify(
    proof: Proof,
    header: Annotated[
        str | None, Option(metavar="HEX_OR_FILE", help="The block's 80-byte header in hex, or a file with it.")
    ] = None,
    explorer: Annotated[str | None, Option(metavar="URL", help="An Esplora API to fetch the header from.")] = None,
    as_json: AsJson = False,
) -> None:
    """Check a proof against a block's header. Exits 0 only if it is confirmed."""
    from wardkeep.evidence import stamps
    from wardkeep.evidence.blocks import Block

    if header and explorer:
        raise InputError("--header and --explorer are two sources for one header; give one")
    fetch = partial(Block.fetched, _urls([explorer])[0]) if explorer else None
    state, detail, height, block = stamps.verify(_path(proof), (lambda _: Block.given(header)) if header else fetch)
    if as_json:
        found = {"block": block.hash, "time": block.time} if block else {}
        say_json({"state": state, "detail": detail, "height": height} | found)
    else:
        say((state.capitalize(), _STYLES.get(state, "yellow")), f": {detail}.")
        if block:
            say(f"That rests on your source's word that block {height} is {block.hash}.")
    raise Exit(0 if block else 1)


def _path(proof: str) -> str:
    return proof.removesuffix(".ots") + ".ots"


def _urls(given: list[str] | None) -> list[str]:
    for url in given or ():
        if not re.fullmatch(r"https?://[!-~]+", url):
            raise InputError(f'"{url}" is not an address; write it like https://example.com')
    return given or []
