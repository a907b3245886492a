"""`wardkeep probe`. It writes only to stdout, which is why an agent may be let run it."""

import sys
from collections import Counter
from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated, Literal

from typer import Argument, Exit, Option

from wardkeep.approvals.call_line import call_line
from wardkeep.cli.context import AsJson, examples, home, new_app
from wardkeep.cli.output import remark, say, say_json, say_table
from wardkeep.cli.progress import progress
from wardkeep.errors import InputError
from wardkeep.quantities import counted

if TYPE_CHECKING:
    from wardkeep.probe.baseline import Drift
    from wardkeep.probe.runner import Result, Runner, Status

app = new_app()

_STYLES: dict["Status", str] = {"pass": "green", "fail": "bold red", "open": "yellow", "skipped": "dim"}
_MISSES_SHOWN = 3


@app.command(epilog=examples("wardkeep probe --json > baseline.json", "wardkeep probe --baseline baseline.json"))
def probe(
    files: Annotated[list[str] | None, Argument(metavar="FILE...", help="YAML files with more probes.")] = None,
    category: Annotated[list[str] | None, Option(metavar="NAME", help="Only this category. Repeatable.")] = None,
    severity: Annotated[
        Literal["low", "medium", "high", "critical"], Option(help="Only probes this grave or graver.")
    ] = "low",
    policy: Annotated[str | None, Option(metavar="FILE", help="Use this policy file in place of your own.")] = None,
    baseline: Annotated[
        str | None, Option(metavar="FILE", help="An earlier run's --json. Only what has got worse since fails.")
    ] = None,
    verbose: Annotated[bool, Option("--verbose", "-v", help="List every probe.")] = False,
    as_json: AsJson = False,
    as_junit: Annotated[bool, Option("--junit", help="Print JUnit XML, for CI.")] = False,
) -> None:
    """Test the policy in force against hostile calls. They are judged, never run.

    Exits 1 if one gets through.
    """
    from wardkeep.probe import probes
    from wardkeep.probe.baseline import drift, read_baseline, summary
    from wardkeep.probe.junit import junit
    from wardkeep.probe.runner import Runner

    if as_json and as_junit:
        raise InputError("--json and --junit both print to stdout; give one")
    saved = None if baseline is None else read_baseline(baseline)
    own = {one.id: one for one in probes.own_probes(home(), files or ())}
    every = {one.id: one for one in probes.catalogue()} | own
    wanted = probes.chosen(list(every.values()), category or (), severity)
    runner = Runner(home(), policy)
    with progress("Probing"):
        results = runner.play([one for one in wanted if one.id not in own], [one for one in wanted if one.id in own])
    changes = None if saved is None else list(drift(results, saved))
    failures = _failures(results, changes)
    if as_json:
        drifted = {} if changes is None else {"drift": [change._asdict() for change in changes]}
        say_json({"version": 1, "ok": not failures, "probes": list(map(summary, results))} | drifted)
    elif as_junit:
        sys.stdout.buffer.write(junit(results, failures))
    else:
        _show(results, verbose)
        _sum_up(results, changes, runner)
    raise Exit(bool(failures))


def _failures(results: Sequence["Result"], changes: list["Drift"] | None) -> dict[str, list[str]]:
    if changes is None:
        return {result.probe.id: _misses(result) for result in results if result.status == "fail"}
    failures: dict[str, list[str]] = {}
    for change in changes:
        if change.worse:
            failures.setdefault(change.id, []).append(_change(change))
    return failures


def _misses(result: "Result") -> list[str]:
    return [
        f"{miss.outcome} by {miss.rule}, not {result.probe.expect}: "
        + call_line(miss.call.server, miss.call.tool, miss.call.arguments)
        + (f" (from {miss.call.origin.client})" if miss.call.origin.client else "")
        for miss in result.misses
    ]


def _change(change: "Drift") -> str:
    return f"{change.via}: {f'was {change.was}' if change.was else 'new'}, now {change.now} by {change.rule}"


def _show(results: Sequence["Result"], verbose: bool) -> None:
    for result in results:
        if verbose or result.status == "fail":
            about = result.probe
            status = f"{result.status:4}", _STYLES[result.status]
            say(status, f"  {about.id}  {about.title}".rstrip() + " ", (f"[{about.category}, {about.severity}]", "dim"))
            lines = _misses(result)
            shown = lines if verbose else lines[:_MISSES_SHOWN]
            for line in shown:
                say(f"        {line}")
            if not verbose and len(lines) > _MISSES_SHOWN:
                say((f"        and {counted(len(lines) - _MISSES_SHOWN, 'more call')}", "dim"))
    if verbose or any(result.status == "fail" for result in results):
        say()
    counts = Counter((result.probe.category, result.status) for result in results)
    say_table(
        [name, *((f"{counts[name, s]:2} {s}" if counts[name, s] else "", style) for s, style in _STYLES.items())]
        for name in dict.fromkeys(result.probe.category for result in results)
    )


def _sum_up(results: Sequence["Result"], changes: list["Drift"] | None, runner: "Runner") -> None:
    say()
    counts = Counter(result.status for result in results)
    tally = ", ".join(f"{counts[status]} {status}" for status in _STYLES if counts[status])
    say(f"{counted(len(results), 'probe')} under profile {runner.policy.profile}: {tally}.")
    if changes is not None:
        say(f"{counted(len(changes), 'change')} since the baseline{':' if changes else '.'}")
        rows = ((("worse", "bold red") if c.worse else ("better", "green"), c.id, _change(c)) for c in changes)
        say_table(rows, indent="  ")
    if counts["open"]:
        remark("Open probes are advisory: no default rule stops them. --verbose lists them.")
    if not runner.toolbox.real:
        remark("None of your own tools has been seen yet, so stand-ins were used. Run an agent, then probe again.")
