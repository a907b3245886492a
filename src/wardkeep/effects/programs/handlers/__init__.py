"""Programs whose arguments a table cannot describe. A table names its handler, which returns the program's output."""

from collections.abc import Callable

from wardkeep.effects.programs.handlers import (
    copying,
    databases,
    disarming,
    elsewhere,
    finding,
    folders,
    git,
    interpreters,
    printing,
    services,
    tasks,
    text,
    unpacking,
)
from wardkeep.effects.programs.options import Parsed
from wardkeep.effects.shell.command import Command

Handler = Callable[[Command, Parsed], str]

HANDLERS: dict[str, Handler] = {
    name: handler
    for module in (
        copying,
        databases,
        disarming,
        elsewhere,
        finding,
        folders,
        git,
        interpreters,
        printing,
        services,
        tasks,
        text,
        unpacking,
    )
    for name, handler in module.HANDLERS.items()
}
