"""`wardkeep ui`."""

import contextlib
import os
import sys
from collections.abc import Callable
from threading import Thread
from typing import Annotated

from typer import Option

from wardkeep.cli.context import examples, home, new_app
from wardkeep.cli.output import remark

app = new_app()


@app.command(epilog=examples("wardkeep ui --port 7420 --no-open"))
def ui(
    port: Annotated[
        int, Option(metavar="PORT", min=0, max=65535, show_default=False, help="By default, any that is free.")
    ] = 0,
    browser: Annotated[bool, Option("--open/--no-open", help="Open it in your browser.")] = True,
) -> None:
    """Open the dashboard: questions, activity, policy and health."""
    from wardkeep.approvals.desktop.screens import is_there
    from wardkeep.web.server import Dashboard

    dashboard = Dashboard(home(), port)
    remark("This link signs one tab in, once. Enter prints another, and Ctrl-C ends the dashboard.")
    print(dashboard.access.new_link(), flush=True)
    Thread(target=_on_enter, args=(lambda: print(dashboard.access.new_link(), flush=True),), daemon=True).start()
    # With no screen, Python would start a text browser in this terminal.
    if browser and (is_there(os.environ) or "BROWSER" in os.environ):
        Thread(target=dashboard.open_browser, daemon=True).start()
    with contextlib.suppress(KeyboardInterrupt):
        dashboard.serve()


def _on_enter(action: Callable[[], None]) -> None:
    # Unbuffered, so that no lock is held when the interpreter exits.
    with contextlib.suppress(OSError), open(sys.stdin.fileno(), "rb", buffering=0, closefd=False) as keys:
        while _may_read(keys.fileno()) and keys.readline():
            action()


def _may_read(descriptor: int) -> bool:
    """A job in the background is stopped if it reads from its terminal."""
    return sys.platform == "win32" or not os.isatty(descriptor) or os.tcgetpgrp(descriptor) == os.getpgrp()
