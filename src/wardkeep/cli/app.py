"""Finds the commands, loads only the one that is used, and turns errors into exit statuses."""

import importlib
import io
import pkgutil
import re
import sys
from typing import Annotated, Any

import typer
from typer.core import TyperGroup
from typer.main import get_command

import wardkeep
from wardkeep.cli import commands, context
from wardkeep.cli.groups import FOR_MACHINES, GROUPS
from wardkeep.errors import InputError, WardkeepError
from wardkeep.visible import visible


class _Commands(TyperGroup):
    def list_commands(self, ctx: Any) -> list[str]:
        grouped = [name for group in GROUPS for name in group.commands.split()]
        return list(dict.fromkeys([*grouped, *_names()]))

    def get_command(self, ctx: Any, cmd_name: str) -> Any:
        if cmd_name not in _names():
            self.commands = dict.fromkeys(_names(), self)  # For Typer's "did you mean".
            return None
        command: Any = get_command(_module(cmd_name).app)
        command.name = cmd_name
        command.hidden = cmd_name in FOR_MACHINES
        return command

    def format_commands(self, ctx: Any, formatter: Any) -> None:
        for group in GROUPS:
            with formatter.section(f"{group.title} ({group.purpose})"):
                formatter.write_dl([(f"{name:9}", self._summary(ctx, name)) for name in group.commands.split()])

    def _summary(self, ctx: Any, name: str) -> str:
        """The first sentence of a command's help."""
        return re.split(r"(?<=\.)\s", self.get_command(ctx, name).help)[0]


def _names() -> list[str]:
    return [module.name for module in pkgutil.iter_modules(commands.__path__)]


def _module(name: str) -> Any:
    return importlib.import_module(f"{commands.__name__}.{name}")


app = typer.Typer(
    cls=_Commands,
    invoke_without_command=True,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 120},
)


def _print_version(wanted: bool) -> None:
    if wanted:
        print(f"wardkeep {wardkeep.__version__}")
        raise typer.Exit


@app.callback(
    epilog=context.examples("wardkeep check 'git clean -fdx'", "wardkeep init --dry-run", "wardkeep log --help")
)
def _main(
    ctx: typer.Context,
    home: Annotated[
        str | None, typer.Option(metavar="FOLDER", help="The state folder, in place of $WARDKEEP_HOME or ~/.wardkeep.")
    ] = None,
    version: Annotated[bool, typer.Option("--version", callback=_print_version, help="Print the version.")] = False,
) -> None:
    """A firewall and flight recorder for local AI agents.

    With no command, it says where things stand and what to do next.
    """
    context.choose_home(home)
    if not ctx.invoked_subcommand:
        from wardkeep.cli.overview import show_overview

        show_overview()


def run() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper) and sys.stdout.encoding != "utf-8":
        # Into a pipe, Windows writes a legacy code page. Elsewhere, a legacy locale is the user's own choice.
        sys.stdout.reconfigure(encoding="utf-8" if sys.platform == "win32" else None, errors="backslashreplace")
    try:
        app(_with_home_first(sys.argv[1:]), prog_name="wardkeep")
    except WardkeepError as error:
        print("wardkeep:", visible(str(error), keep="\n"), file=sys.stderr)
        sys.exit(2 if isinstance(error, InputError) else 1)


def _with_home_first(arguments: list[str]) -> list[str]:
    """`--home` belongs to every command, wherever it is written."""
    for index, word in enumerate(arguments):
        if word == "--":
            break
        name, equals, _ = word.partition("=")
        if name != "--home":
            continue
        end = index + (1 if equals else 2)
        if end > len(arguments):  # Once it is moved, it would take the command's name for its folder.
            raise InputError(context.NO_HOME_GIVEN)
        if index > 1 and _has_bare_program(arguments):
            raise InputError("--home could be Wardkeep's or the program's own; write -- before the program")
        return [*arguments[index:end], *arguments[:index], *arguments[end:]]
    return arguments


def _has_bare_program(arguments: list[str]) -> bool:
    """Whether they end in another program's command line, with no `--` to show where that begins."""
    is_remote = any(word.partition("=")[0] == "--url" for word in arguments)
    return arguments[0] in ("run", "proxy") and "--" not in arguments and not is_remote
