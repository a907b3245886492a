"""`wardkeep anchor`."""

from wardkeep.cli.context import AsJson, examples, home, new_app
from wardkeep.cli.output import say_json

app = new_app()


@app.command(epilog=examples("wardkeep anchor >> /mnt/backup/anchors.txt"))
def anchor(as_json: AsJson = False) -> None:
    """Print one line that names the newest event and the key. Keep it where no agent can reach."""
    from wardkeep.evidence.anchors import present

    newest = present(home())
    if as_json:
        say_json({"anchor": str(newest)})
    else:
        print(newest)
