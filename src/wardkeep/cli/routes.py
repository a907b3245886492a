"""Shows a routing to the person at the terminal."""

from collections.abc import Callable
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from wardkeep.router.scores import Routing

INDENT = " " * 8
_STYLES = {"LOCAL": "green", "CLOUD": "cyan", "CONFIRM": "yellow", "BLOCKED": "bold red"}


def show(routing: "Routing", line: Callable[..., None]) -> None:
    line((f"{routing.route:8}", _STYLES[routing.route]), routing.reasons[0], (f"  [{routing.scorer}]", "dim"))
    for reason in routing.reasons[1:]:
        line(INDENT, reason)
