"""What a person is told when their prompt to an agent is held back."""

from wardkeep.home import Home, write_whole
from wardkeep.privacy.redaction import redact
from wardkeep.router.private_matters import private_matters
from wardkeep.router.reading import read
from wardkeep.router.scores import ASKS, SECRET, Routing, highest
from wardkeep.visible import visible

HELD_BACK = "Wardkeep held this prompt back:"

_MAX_SHOWN = 2000
"""Clients cut a longer message short, so a longer copy goes in a file."""


def seconds_to_wait(routing: Routing, deadline: float) -> float:
    """A pasted secret is a slip, which its redacted copy mends sooner than any answer could."""
    return 0 if routing.scores["privacy"] >= SECRET else deadline


def held_back(home: Home, prompt: str, routing: Routing, why: str) -> str:
    """With a redacted copy, if that is no longer private. A long one is written to the state folder."""
    message = f"{HELD_BACK} {visible(why)}"
    if routing.route != "CONFIRM" or routing.scores["privacy"] < ASKS:
        return message
    copy = redact(prompt).text
    if highest(list(private_matters(copy, read(copy))), "privacy") >= ASKS:
        return message
    if len(copy) <= _MAX_SHOWN:
        shown = visible(copy, keep="\n\t")
        return f"{message}\n\nThis copy is redacted, and ready to send:\n\n{shown}"
    path = home.file("redacted-prompt.txt")
    try:
        write_whole(path, copy.encode(errors="replace"))
    except OSError:
        return f"{message}\n\n`wardkeep redact` makes a copy that can be sent."
    return f"{message}\n\nA redacted copy, ready to send, is in {path}"
