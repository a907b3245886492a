"""What every command shares: the state folder, the daemon, and the way to declare itself."""

from typing import Annotated, Any

import typer

from wardkeep.errors import InputError
from wardkeep.home import Home
from wardkeep.ipc.connection import request_once
from wardkeep.ipc.messages import Operation, Params, Result

AsJson = Annotated[bool, typer.Option("--json", help="Print JSON, for scripts.")]

NO_HOME_GIVEN = "--home names no folder; give the state folder, or leave the option out"

_chosen: list[str] = []


def choose_home(path: str | None) -> None:
    if path == "":  # As an unset variable leaves it. It must not stand for the person's real state.
        raise InputError(NO_HOME_GIVEN)
    _chosen[:] = [path] if path else []


def home() -> Home:
    return Home(*_chosen)


def new_app(**settings: Any) -> typer.Typer:
    return typer.Typer(add_completion=False, rich_markup_mode=None, **settings)


def examples(*lines: str) -> str:
    """The end of a command's help. The backspace keeps Click from wrapping the lines, so they can be copied."""
    return "\n  ".join(("\b\nExamples:" if lines[1:] else "\b\nExample:", *lines))


def request(operation: Operation[Params, Result], params: Params) -> Result:
    return request_once(home(), operation, params)
