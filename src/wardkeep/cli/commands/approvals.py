"""`wardkeep approvals`."""

from collections import Counter
from typing import Annotated

from typer import Argument, Context, Option

from wardkeep.approvals.questions import Answer, Choice, Question, Width
from wardkeep.approvals.queue import open_questions
from wardkeep.approvals.selection import Selection
from wardkeep.approvals.widths import check_width
from wardkeep.cli import consent, prompt
from wardkeep.cli.context import AsJson, examples, home, new_app, request
from wardkeep.cli.options import Project, chosen_project
from wardkeep.cli.output import remark, say, say_json, say_table
from wardkeep.errors import InputError
from wardkeep.ipc import controls
from wardkeep.quantities import counted
from wardkeep.views.shell_words import quoted

app = new_app(epilog=examples("wardkeep approvals allow 3 --session", "wardkeep approvals allow --rule publish"))

_JSON_KEYS = (
    "id", "call", "session", "client", "project", "server", "tool", "arguments", "cwd",
    "rule", "reason", "because", "undoable", "asked_at", "waits_until",
)  # fmt: skip
_SESSION_HELP = "Those of this session, by Wardkeep's id or the client's."
Numbers = Annotated[list[str] | None, Argument(metavar="ID", help="The numbers of questions.", show_default=False)]
Rules = Annotated[
    list[str] | None,
    Option("--rule", metavar="RULE", help="Those that this rule, and no other, asks. Repeat it for several."),
]
Session = Annotated[str | None, Option("--in-session", "--session", metavar="ID", help=_SESSION_HELP)]
Everything = Annotated[bool, Option("--all", help="Every open question.")]
DryRun = Annotated[bool, Option("--dry-run", help="Show what the answer would cover, and give none.")]


@app.callback(invoke_without_command=True)
def approvals(context: Context) -> None:
    """Wait for questions and answer them; or list, allow and deny from a script."""
    if not context.invoked_subcommand:
        prompt.converse(home())


@app.command("list", epilog=examples("wardkeep approvals list --project . --json"))
def list_questions(
    as_json: AsJson = False, rules: Rules = None, project: Project = None, session: Session = None
) -> None:
    """Show the open questions. They include those whose calls were refused for want of an answer."""
    questions = _selection(None, rules, project, session).among(open_questions(home()).values())
    if as_json:
        for question in questions:
            say_json({key: getattr(question, key) for key in _JSON_KEYS})
        return
    for question in questions:
        prompt.show(question)
    if not questions:
        remark("No open questions.")
    if len(questions) > 1:
        _sum_up(questions)


@app.command(
    epilog=examples(
        "wardkeep approvals allow 3 --always",
        "wardkeep approvals allow 4 --session --widen folder",
        "wardkeep approvals allow --rule publish --project . --dry-run",
    )
)
def allow(
    numbers: Numbers = None,
    once: Annotated[bool, Option("--once", help="This one call. The default.")] = False,
    session: Annotated[bool, Option("--session", help="The same effects, for the rest of this session.")] = False,
    always: Annotated[bool, Option("--always", help="The same effects in this project, until revoked.")] = False,
    widen: Annotated[Width, Option(help="Cover a whole MCP tool or server, or a written file's folder.")] = "shown",
    everywhere: Annotated[bool, Option("--all-projects", help="Let --always hold in every project.")] = False,
    rules: Rules = None,
    project: Project = None,
    in_session: Annotated[str | None, Option(metavar="ID", help=_SESSION_HELP)] = None,
    everything: Everything = False,
    dry_run: DryRun = False,
    yes: consent.Yes = False,
) -> None:
    """Say yes to a question, or to many. Many are shown first."""
    choices: dict[Choice, bool] = {"once": once, "session": session, "always": always}
    chosen: list[Choice] = [choice for choice, is_given in choices.items() if is_given] or ["once"]
    if len(chosen) > 1:
        raise InputError("choose one of --once, --session and --always")
    answer = Answer(chosen[0], "terminal", widen, everywhere)
    _answer(_selection(numbers, rules, project, in_session), answer, everything, dry_run=dry_run, yes=yes)


@app.command(epilog=examples("wardkeep approvals deny 3", "wardkeep approvals deny --all"))
def deny(
    numbers: Numbers = None,
    rules: Rules = None,
    project: Project = None,
    session: Session = None,
    everything: Everything = False,
    dry_run: DryRun = False,
    _yes: Annotated[bool, Option("--yes", "-y", help="Changes nothing, since a no asks nothing.")] = False,
) -> None:
    """Say no to a question, or to many."""
    selection = _selection(numbers, rules, project, session)
    _answer(selection, Answer("deny", "terminal"), everything, dry_run=dry_run, yes=True)


def _selection(given: list[str] | None, rules: list[str] | None, project: str | None, session: str | None) -> Selection:
    numbers = frozenset(number.lstrip("#") for number in given or ())
    for word in numbers:
        if not word.isdecimal():
            raise InputError(f'"{word}" is not the number of a question; to name a session, write --in-session ID')
    return Selection(
        numbers=numbers,
        rules=frozenset(rule.strip() for written in rules or () for rule in written.split(",")),
        project=chosen_project(project) or None,
        session="" if session is None else _session_named(session),
    )


def _session_named(name: str) -> str:
    from wardkeep.record.log import Log  # Slow, and most answers do not need it.

    if not name:  # As an unset variable leaves it. It must not stand for every session.
        raise InputError("the session's id is empty; give one from `wardkeep sessions`, or leave the option out")
    with Log(home()) as record:
        return record.session_named(name)


def _answer(selection: Selection, answer: Answer, everything: bool, *, dry_run: bool, yes: bool) -> None:
    """The answer goes to the questions that were shown, and to none that has come since."""
    if everything == (selection != Selection()):
        raise InputError("name the questions by number, --rule, --project or --in-session, or else give --all")
    questions = selection.among(open_questions(home()).values())
    if not questions:
        raise InputError("no open question fits; `wardkeep approvals list` shows the open ones")
    for question in questions:
        check_width(question, answer)
    is_one_by_number = len(selection.numbers) == 1
    if dry_run or not is_one_by_number:
        _preview(questions, answer)
    if dry_run:
        return
    if not (yes or is_one_by_number):
        consent.confirm(f"Allow {counted(len(questions), 'question')}?", default=False)
    answering = controls.AnsweringBurst([question.id for question in questions], answer)
    prompt.confirm(request(controls.ANSWER_BURST, answering), answer)


def _preview(questions: list[Question], answer: Answer) -> None:
    from wardkeep.approvals.wording import reach  # Slow, and `--help` does not need it.

    for question in questions:
        prompt.show(question)
    if answer.choice != "deny":
        final = sum(not question.undoable for question in questions)
        say((f"{counted(len(questions), 'question')}, of which {final:,} cannot be undone.", "bold"))
        say(reach(questions, answer))


def _sum_up(questions: list[Question]) -> None:
    """Like questions, each with the options that pick them out."""
    groups = Counter((question.rules, question.project) for question in questions)
    say()
    say((f"{len(questions):,} questions. To answer like ones together, give `allow` or `deny` these options:", "bold"))
    rows = []
    for (rules, project), count in groups.most_common():
        options = f"--rule {quoted(','.join(sorted(rules)))}"
        if project:
            options += f" --project {quoted(project)}"
        rows.append((f"{count:5,}", options))
    say_table(rows)
