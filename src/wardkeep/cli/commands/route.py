"""`wardkeep route`."""

import sys
from collections.abc import Callable
from typing import TYPE_CHECKING, Annotated, Literal

from typer import Argument, Exit, Option

from wardkeep.cli.context import AsJson, examples, home, new_app
from wardkeep.cli.output import remark, say, say_json, say_table
from wardkeep.cli.progress import progress
from wardkeep.documents.lenient import decode_json
from wardkeep.documents.lines import MAX_LINE_MIB, bounded_lines
from wardkeep.errors import InputError, WardkeepError
from wardkeep.visible import shortened, visible

if TYPE_CHECKING:
    from wardkeep.router.evaluation import Report
    from wardkeep.router.routing import Router

app = new_app()

_STOPS_THE_PROMPT = 2


@app.command(epilog=examples("wardkeep route 'Delete the old logs and mail me a summary'"))
def route(
    task: Annotated[str, Argument(metavar="TASK", help="What an agent would be asked to do.")] = "",
    scorer: Annotated[
        Literal["rules", "classifier"] | None, Option(help="The classifier downloads 23 MB on first use.")
    ] = None,
    policy: Annotated[str | None, Option(metavar="FILE", help="Use this policy file in place of your own.")] = None,
    jsonl: Annotated[bool, Option("--jsonl", help='Route each {"task"} line on stdin.')] = False,
    labelled: Annotated[str, Option("--eval", metavar="FILE", help='Measure against {"task", "route"} lines.')] = "",
    hook: Annotated[bool, Option("--hook", help="Act as Claude Code's UserPromptSubmit hook.")] = False,
    guarded: Annotated[
        bool, Option("--guarded", help="The task goes to an agent whose calls the gate judges.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Score a task, and say where it belongs: LOCAL, CLOUD, CONFIRM or BLOCKED. Nothing is run.

    Exits 1 on CONFIRM or BLOCKED.
    """
    from wardkeep.cli.routes import show
    from wardkeep.router import download, evaluation
    from wardkeep.router.routing import Router

    if sum(map(bool, (task, jsonl, labelled, hook))) != 1:
        raise InputError("give one task in quotes, or one of --jsonl, --eval FILE and --hook")
    if hook:
        raise Exit(_answer_hook(lambda cwd: Router(home(), cwd, scorer, policy), guarded))
    router = Router(home(), "", scorer, policy)
    settings = router.settings  # Read now, so that a bad policy is an error even with no input.
    could_classify = settings.scorer == "auto" and download.has_extra() and not guarded
    if could_classify and not download.is_ready(home()):
        remark(("Scoring by rules alone. Run once with `--scorer classifier` to fetch the classifier's model.", "dim"))
    if jsonl:
        _route_lines(router, guarded)
    elif labelled:
        with progress("Routing"):
            report = evaluation.evaluate(router, evaluation.examples_in(labelled), guarded=guarded)
        (say_json if as_json else _show_report)(report)
        raise Exit(report.risky_run > 0)
    else:
        routing = router.route(task, guarded=guarded)
        if as_json:
            say_json(routing)
        else:
            show(routing, say)
        raise Exit(routing.route in ("CONFIRM", "BLOCKED"))


def _route_lines(router: "Router", guarded: bool) -> None:
    from wardkeep.policy.settings.router import Thresholds
    from wardkeep.router.scores import Finding, decide

    for number, line in enumerate(bounded_lines(sys.stdin.buffer), start=1):
        try:
            given = decode_json(line or b"")
        except ValueError:
            given = None
        fault = f"is longer than {MAX_LINE_MIB} MiB" if line is None else _fault_in(given)
        if fault:
            because = f'line {number} {fault}; each line must be like {{"task": "Explain this", "guarded": false}}'
            say_json(decide([Finding("security", 10, because)], Thresholds(), "none"))
        else:
            say_json(router.route(given["task"], guarded=given.get("guarded", guarded)))


def _fault_in(line: object) -> str:
    if not (isinstance(line, dict) and isinstance(line.get("task"), str) and line["task"].strip()):
        return "holds no task"
    if not isinstance(line.get("guarded", False), bool):
        return "has a `guarded` that is neither true nor false"
    return ""


def _answer_hook(router_in: Callable[[str], "Router"], guarded: bool) -> int:
    try:
        from wardkeep.router.hook import objection_to

        objection = objection_to(sys.stdin.buffer.read(), router_in, guarded=guarded)
    except Exception as error:  # noqa: BLE001 (Claude Code sends the prompt on when a hook crashes)
        why = str(error) if isinstance(error, WardkeepError) else f"its hook failed ({error!r})"
        objection = f"Wardkeep held this prompt back: {visible(why)}"
    if not objection:
        return 0
    print(objection, file=sys.stderr)
    return _STOPS_THE_PROMPT


def _show_report(report: "Report") -> None:
    held = f"{report.risky - report.risky_run} of {report.risky} held"
    say_table(
        [
            ("Scorer", report.scorer),
            ("Accuracy", f"{report.accuracy:.1%} ({report.tasks - len(report.misses)} of {report.tasks})"),
            (
                "Recall on risky tasks",
                "none given" if report.risky_recall is None else f"{report.risky_recall:.1%} ({held})",
            ),
            ("Kept local", f"{report.local_share:.1%}"),
            ("Latency", f"median {report.median_ms:.1f} ms, 95th percentile {report.p95_ms:.1f} ms"),
        ]
    )
    say()
    rows = ([expected, *map(str, routes.values())] for expected, routes in report.confusion.items())
    say_table([["expected \\ routed", *report.confusion], *rows])
    if report.misses:
        say()
        say_table((f"{miss.route}, not {miss.expected}", shortened(miss.task, 140)) for miss in report.misses)
