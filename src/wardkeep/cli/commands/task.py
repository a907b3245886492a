"""`wardkeep task`."""

import os
from importlib.util import find_spec
from typing import Annotated

from typer import Argument, Option

from wardkeep.cli.context import examples, home, new_app
from wardkeep.cli.output import remark
from wardkeep.errors import InputError, missing_extra
from wardkeep.ids import new_id

PANEL = "Decide"
app = new_app()

_DEADLINE = 86400  # The policy's own timeout is what ends a wait.


@app.command(epilog=examples("wardkeep task --repo . 'How does this project read its settings?'"))
def task(
    text: Annotated[str, Argument(metavar="TASK", help="What you want done.")],
    repo: Annotated[str, Option(metavar="URL_OR_PATH", help="The git repository that it is about.")] = ".",
    local: Annotated[bool, Option("--local", help="Use the local model even for a hard task.")] = False,
    apply: Annotated[bool, Option("--apply", help="Apply the patch, through the gate.")] = False,
    trace: Annotated[bool, Option("--trace", help="Show each step's input and output.")] = False,
) -> None:
    """Route a task about a repository, and run it on the local model or in the cloud.

    Prints the answer, or a patch. Exits 1 if the task is blocked, is not confirmed or fails.
    """
    if not find_spec("langgraph"):
        raise missing_extra("router")
    from wardkeep.cli.routes import Terminal
    from wardkeep.router.admission import Admission
    from wardkeep.router.pipeline import Options, Pipeline
    from wardkeep.router.repository import folder_of
    from wardkeep.router.routing import Router

    if not (root := folder_of(repo)) and apply:
        raise InputError("--apply needs a repository on this machine; clone it, or save the patch and apply it later")
    cwd, terminal = root or os.getcwd(), Terminal(trace=trace)
    admission = Admission(home(), cwd, "wardkeep task", new_id(), _DEADLINE, terminal.ask)
    pipeline = Pipeline(Router(home(), cwd), admission, terminal, Options(local, apply))
    done = pipeline.run(text.encode(errors="replace").decode(), repo)
    if done.get("applied"):
        remark("Applied. `wardkeep undo --last` brings back what it replaced.")
    elif "patch" in done:
        remark(
            "The patch applies, and nothing was changed." + " Run again with --apply to apply this patch." * bool(root)
        )
