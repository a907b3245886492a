"""`wardkeep help`."""

from typing import Annotated, Any

from typer import Argument, Context, echo
from typer.core import TyperGroup

from wardkeep.cli.context import examples, new_app
from wardkeep.errors import InputError

app = new_app()


@app.command(epilog=examples("wardkeep help", "wardkeep help ledger invite"))
def show_help(
    ctx: Context,
    words: Annotated[
        list[str] | None, Argument(metavar="COMMAND...", help="A command, as you would type it.", show_default=False)
    ] = None,
) -> None:
    """List the commands, or explain one."""
    reached: Any = ctx.find_root()
    asked = ["wardkeep", "help"]
    for word in words or []:
        # Typer would act on a word that is an option, such as --install-completion.
        if word.startswith("-") or not isinstance(reached.command, TyperGroup):
            raise InputError(f'{reached.command_path} has no command "{word}"; run `{" ".join(asked)}`')
        command: Any = reached.command.resolve_command(reached, [word])[1]
        reached = Context(command, parent=reached, info_name=word)
        asked.append(word)
    echo(reached.get_help())
