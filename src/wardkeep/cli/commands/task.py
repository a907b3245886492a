"""`wardkeep task`."""

import contextlib
import os
import threading
from importlib.util import find_spec
from typing import Annotated, Literal

from typer import Argument, Option

from wardkeep.cli.context import examples, home, new_app
from wardkeep.cli.output import remark
from wardkeep.cli.progress import progress
from wardkeep.errors import InputError, WardkeepError, missing_extra
from wardkeep.home import Home
from wardkeep.ids import new_id
from wardkeep.ipc.connection import connect

app = new_app()

_DEADLINE = 86400  # The policy's own timeout is what ends a wait.


@app.command(epilog=examples("wardkeep task --repo . 'How does this project read its settings?'"))
def task(
    text: Annotated[str, Argument(metavar="TASK", help="What you want done.")] = "",
    repo: Annotated[str, Option(metavar="URL_OR_PATH", help="The git repository that it is about.")] = ".",
    local: Annotated[bool, Option("--local", help="Use the local model even for a hard task.")] = False,
    apply: Annotated[
        bool, Option("--apply", help="Apply the patch, through the gate. With no task, the last one that was shown.")
    ] = False,
    continues: Annotated[bool, Option("--continue", "-c", help="Follow up the last task in this repository.")] = False,
    private: Annotated[
        Literal["local", "without", "redacted"] | None,
        Option(help="If private files matter to a hard task: run it here, or send it without them or redacted."),
    ] = None,
    trace: Annotated[bool, Option("--trace", help="Show each step's input and output.")] = False,
) -> None:
    """Route a task about a repository, and run it on the local model or in the cloud.

    Prints the answer, or a patch. Exits 1 if the task is blocked, is not confirmed or fails.
    """
    text = text.encode(errors="replace").decode().strip()
    if not (text or apply):
        raise InputError("the task is empty; say what you want done, in quotes")
    if not find_spec("langgraph"):
        raise missing_extra("router")
    threading.Thread(target=_start_daemon, args=(home(),), daemon=True).start()
    remark(("Reading the repository.", "dim"))
    with progress("Starting"):
        from wardkeep.cli.tasks import Terminal
        from wardkeep.router.admission import Admission
        from wardkeep.router.pipeline import Options, Pipeline
        from wardkeep.router.repository import folder_of
        from wardkeep.router.routing import Router

    root = folder_of(repo)
    if apply and not root:
        raise InputError("--apply needs a repository on this machine; clone it, or save the patch and apply it later")
    cwd = root or os.getcwd()
    terminal = Terminal(trace=trace)
    admission = Admission(home(), cwd, "wardkeep task", new_id(), _DEADLINE, terminal.ask)
    options = Options(local, apply, continues, private)
    done = Pipeline(Router(home(), cwd), admission, terminal, options, repo).run(text)
    if done.get("applied"):
        remark("Applied. `wardkeep undo --last` brings back what it replaced.")
    elif "patch" in done and root:
        remark("Nothing was changed. `wardkeep task --apply` applies this patch.")
    elif "patch" in done:
        remark("The patch applies, and nothing was changed.")


def _start_daemon(state: Home) -> None:
    """While the libraries load. If this fails, so does the task's own call, which says why."""
    with contextlib.suppress(WardkeepError, OSError), connect(state):
        pass
