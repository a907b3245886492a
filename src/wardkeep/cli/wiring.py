"""What `init`, `uninstall` and `doctor` share: where to look, and how changes and findings are shown."""

import os
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Annotated

from typer import Option

from wardkeep.cli.context import home
from wardkeep.cli.output import diff_line, remark, say, say_table
from wardkeep.errors import WardkeepError

if TYPE_CHECKING:
    from wardkeep.clients.health import Health
    from wardkeep.clients.wiring import Edit, Target, Wiring

Clients = Annotated[
    list[str] | None, Option("--client", metavar="NAME", help="Only this client. Repeat it for several.")
]
DryRun = Annotated[bool, Option("--dry-run", help="Show the changes, line by line, and make none.")]


def wiring_here(*, project: bool = True, folder: str = "") -> "Wiring":
    from wardkeep.clients.wiring import Wiring
    from wardkeep.machine.workspace import git_root

    user_home, cwd = os.path.expanduser("~"), folder or os.getcwd()
    root = git_root(cwd)
    # A home folder that is a dotfiles repository is not the project.
    folder = root if root and root != os.path.realpath(user_home) else cwd
    return Wiring(home(), user_home, folder if project else None, (folder, cwd))


def for_each(targets: Iterable["Target"], step: Callable[["Target"], object]) -> list["Target"]:
    """Those for which the step worked. One bad file is reported, and holds up no other."""
    done = []
    for target in targets:
        try:
            step(target)
            done.append(target)
        except WardkeepError as error:
            show_skipped(error)
    return done


def show_skipped(error: WardkeepError) -> None:
    remark(("Left untouched: ", "bold red"), str(error))


def show_edits(edits: list["Edit"], *, in_full: bool) -> None:
    from wardkeep.client_table import clients

    for name in dict.fromkeys(edit.target.client for edit in edits):
        say((clients()[name].title, "bold"))
        for edit in (edit for edit in edits if edit.target.client == name):
            path = edit.target.path.replace(os.path.expanduser("~") + os.sep, f"~{os.sep}", 1)
            say(f"  {path}: {', '.join(edit.changes)}")
            if in_full and edit.target.content is None:
                _show_difference(edit)


def _show_difference(edit: "Edit") -> None:
    import difflib

    from wardkeep.documents.text import decode_text
    from wardkeep.privacy.secrets import mask

    before, after = (mask(decode_text(text or b"")).expandtabs().splitlines() for text in (edit.before, edit.after))
    for line in list(difflib.unified_diff(before, after, lineterm="", n=0))[2:]:
        say("    ", diff_line(line))


def show_health(health: "Health", *, limits: bool, is_enforced: bool = True) -> None:
    rows = (
        (("guarded", "green") if is_enforced else ("observed", "yellow"), health.guarded),
        (("not guarded", "bold red"), health.unguarded),
        (("fix", "yellow"), health.fixes),
        (("not held", "yellow"), health.not_held),
        (("more", "dim"), health.offers),
        (("cannot see", "dim"), health.limits if limits else []),
    )
    say((health.title, "bold"))
    lines = [((f"{label:11}", style), text) for (label, style), texts in rows for text in texts]
    say_table(lines or [("", "It has no MCP servers to guard")], indent="  ")
