"""`wardkeep approvals`."""

from typing import Annotated

from typer import Argument, Context, Option

from wardkeep.approvals.questions import Answer, Choice, Width
from wardkeep.approvals.queue import stored_questions
from wardkeep.cli import prompt
from wardkeep.cli.context import AsJson, examples, home, new_app, request
from wardkeep.cli.output import remark, say_json
from wardkeep.errors import InputError
from wardkeep.ipc import controls
from wardkeep.store import Store

PANEL = "Decide"
app = new_app(epilog=examples("wardkeep approvals allow 3 --session"))

QuestionId = Annotated[str, Argument(metavar="ID", help="The question's number.")]


@app.callback(invoke_without_command=True)
def approvals(context: Context) -> None:
    """Wait for questions and answer them; or list, allow and deny from a script."""
    if not context.invoked_subcommand:
        prompt.converse(home())


@app.command("list", epilog=examples("wardkeep approvals list --json"))
def list_questions(as_json: AsJson = False) -> None:
    """Show the open questions. They include those whose calls were refused for want of an answer."""
    questions = list(stored_questions(Store(home().state, write=False)).values())
    for question in questions:
        (say_json if as_json else prompt.show)(question)
    if not questions and not as_json:
        remark("No open questions.")


@app.command(epilog=examples("wardkeep approvals allow 3 --always"))
def allow(
    question_id: QuestionId,
    once: Annotated[bool, Option("--once", help="This one call. The default.")] = False,
    session: Annotated[bool, Option("--session", help="The same effects, for the rest of this session.")] = False,
    always: Annotated[bool, Option("--always", help="The same effects, until revoked.")] = False,
    widen: Annotated[Width, Option(help="Cover all that this MCP tool or server is asked about.")] = "shown",
) -> None:
    """Say yes to a question."""
    if once + session + always > 1:
        raise InputError("choose one of --once, --session and --always")
    choice: Choice = "once"
    if session or always:
        choice = "session" if session else "always"
    _answer(question_id, choice, widen)


@app.command(epilog=examples("wardkeep approvals deny 3"))
def deny(question_id: QuestionId) -> None:
    """Say no to a question."""
    _answer(question_id, "deny", "shown")


def _answer(question_id: str, choice: Choice, width: Width) -> None:
    answering = controls.Answering(question_id.lstrip("#"), Answer(choice, "terminal", width))
    prompt.confirm([request(controls.ANSWER, answering)], choice)
