"""`wardkeep redact`."""

from typing import Annotated

from typer import Argument, Exit, Option

from wardkeep.cli.context import examples, new_app
from wardkeep.cli.output import say
from wardkeep.errors import InputError

app = new_app()


@app.command(epilog=examples("wardkeep redact --preview export.csv", "cat app.log | wardkeep redact --kinds secret"))
def redact(
    files: Annotated[
        list[str] | None, Argument(metavar="FILE...", help="By default, stdin. They are never changed.")
    ] = None,
    kinds: Annotated[
        list[str] | None, Option(metavar="LIST", help="Only these kinds, such as email,phone or secret.")
    ] = None,
    preview: Annotated[bool, Option("--preview", help="List what would be replaced, with no values.")] = False,
    jsonl: Annotated[bool, Option("--jsonl", help='Answer each {"text"} line with its text and spans.')] = False,
    skill: Annotated[
        str, Option(metavar="FOLDER", help="Write an agent skill with a script that needs only Python.")
    ] = "",
) -> None:
    """Print text with personal data and secrets replaced by numbered placeholders.

    With --preview, exits 1 if anything is found.
    """
    from wardkeep.privacy.redaction import chosen, find
    from wardkeep.redactor_script.main import redact_files
    from wardkeep.redactor_script.skill import write_skill

    if skill:
        if files or kinds or preview or jsonl:
            raise InputError("--skill writes a script and redacts nothing; give it alone")
        say(f"Wrote {write_skill(skill)} and its SKILL.md.")
        return
    wanted = chosen(kinds or ())
    try:
        status = redact_files(files or [], lambda text: find(text, wanted), preview=preview, jsonl=jsonl)
    except ValueError as error:
        raise InputError(str(error)) from error
    raise Exit(status)
