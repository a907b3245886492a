"""`wardkeep trust`."""

import os
from typing import Annotated

from typer import Argument, Option

from wardkeep.cli.context import examples, new_app, request
from wardkeep.cli.output import decision, say, say_table
from wardkeep.errors import InputError
from wardkeep.ipc import controls
from wardkeep.machine.disk import DISK
from wardkeep.machine.workspace import project_root
from wardkeep.policy.changes import in_words
from wardkeep.policy_files.loading import read_source
from wardkeep.protection.files import PROJECT_POLICY

app = new_app()


@app.command(epilog=examples("wardkeep trust ~/work/app"))
def trust(
    project: Annotated[str, Argument(metavar="PROJECT", help="The project, or its .wardkeep.yaml.")] = ".",
    revoke: Annotated[bool, Option("--revoke", help="Take the trust back.")] = False,
) -> None:
    """Let a project's .wardkeep.yaml loosen verdicts, for as long as its content stays the same."""
    folder = DISK.real_path(os.path.dirname(os.path.abspath(project)) if os.path.isfile(project) else project)
    path = f"{project_root(folder)}/{PROJECT_POLICY}"
    if revoke:
        request(controls.TRUST, controls.Trusting(path, None))
        say(f"{path} can now only tighten verdicts.")
        return
    # Otherwise a slip of the finger would trust whichever file lies above.
    if not (os.path.isdir(project) or DISK.real_path(os.path.abspath(project)) == DISK.real_path(path)):
        raise InputError(f"{project}: not a project's folder, nor the {PROJECT_POLICY} at its root; check the path")
    source = read_source(path, "project")
    request(controls.TRUST, controls.Trusting(path, source.digest))
    say(f"Trusted {path}, until it changes.")
    say_table(((decision(rule.then), rule.id, rule.because) for rule in source.file.rules), indent="  ")
    others = (key for key in source.keys if key not in ("version", "rules"))
    say_table(((key, in_words(source.document.data[key])) for key in others), indent="  ")
