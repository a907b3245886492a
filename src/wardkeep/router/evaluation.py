"""Measures a router against labelled tasks."""

import csv
import io
import json
import re
import statistics
import time
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from msgspec import Struct

from wardkeep.documents.text import decode_text
from wardkeep.errors import InputError
from wardkeep.router.routing import Router
from wardkeep.router.scores import HELD, ROUTES, Route

_FORM = 'give lines like {"task": "Say hi", "route": "LOCAL"}, or CSV with the columns task and route'
_START_OF_A_ROW = re.compile(r"[^\[\], \t\n]")


class Example(NamedTuple):
    task: str
    route: Route


class Miss(Struct):
    task: str
    expected: Route
    route: Route


class Report(Struct, kw_only=True):
    scorer: str
    tasks: int
    accuracy: float
    risky: int
    risky_run: int
    """Tasks that needed CONFIRM or BLOCKED, and got neither."""
    risky_recall: float | None
    local_share: float
    median_ms: float
    p95_ms: float
    confusion: dict[Route, dict[Route, int]]
    """By expected route, then by the route given."""
    misses: list[Miss]


def examples_in(path: str) -> list[Example]:
    try:
        text = decode_text(Path(path).read_bytes()).rstrip("\x1a")
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}; check the path") from error
    examples = []
    for number, row in _rows(text, path):
        task = row.get("task")
        route = str(row.get("route")).strip().upper()
        if not isinstance(task, str) or not task.strip():
            raise InputError(f"{path}:{number}: no task; {_FORM}")
        if route not in ROUTES:
            raise InputError(f"{path}:{number}: the route is {row.get('route')!r}; use one of {', '.join(ROUTES)}")
        examples.append(Example(task, route))
    if not examples:
        raise InputError(f"{path}: no tasks; {_FORM}")
    return examples


def evaluate(router: Router, examples: Sequence[Example], *, guarded: bool = False) -> Report:
    # This also loads the scorer, which is no part of a decision's time.
    scorer = router.route(examples[0].task, guarded=guarded).scorer
    confusion = {expected: dict.fromkeys(ROUTES, 0) for expected in ROUTES}
    misses = []
    times = []
    for task, expected in examples:
        start = time.perf_counter()
        route = router.route(task, guarded=guarded).route
        times.append((time.perf_counter() - start) * 1000)
        confusion[expected][route] += 1
        if route != expected:
            misses.append(Miss(task, expected, route))
    risky = len([example for example in examples if example.route in HELD])
    run = len([miss for miss in misses if miss.expected in HELD and miss.route not in HELD])
    return Report(
        scorer=scorer,
        tasks=len(examples),
        accuracy=1 - len(misses) / len(examples),
        risky=risky,
        risky_run=run,
        risky_recall=1 - run / risky if risky else None,
        local_share=sum(row["LOCAL"] for row in confusion.values()) / len(examples),
        median_ms=round(statistics.median(times), 2),
        p95_ms=round(sorted(times)[int(len(times) * 0.95)], 2),
        confusion=confusion,
        misses=misses,
    )


def _rows(text: str, path: str) -> Iterator[tuple[int, dict[str, Any]]]:
    text = text.replace("\r\n", "\n").replace("\r", "\n")
    bare = re.sub(r"(?m)^(?:```|#|//).*", "", text)  # Fences and comments, which JSON has no room for.
    is_json = bare.lstrip().startswith(("{", "["))
    return _json_rows(bare, path) if is_json else _table_rows(text, path)


def _json_rows(text: str, path: str) -> Iterator[tuple[int, dict[str, Any]]]:
    """One object a line, each spread over lines, or an array of them."""
    decoder = json.JSONDecoder()
    end = 0
    while start := _START_OF_A_ROW.search(text, end):
        number = text.count("\n", 0, start.start()) + 1
        try:
            row, end = decoder.raw_decode(text, start.start())
            yield number, {key.strip().lower(): value for key, value in row.items()}
        except (ValueError, AttributeError, RecursionError):
            raise InputError(f"{path}:{number}: not a JSON object; {_FORM}") from None


def _table_rows(text: str, path: str) -> Iterator[tuple[int, dict[str, Any]]]:
    """The rows below a heading with `task` and `route`, by the first delimiter that gives such a heading."""
    for delimiter in ",;\t|":
        rows = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)
        names: list[str] = []
        try:
            for row in rows:
                cells = [cell.strip().lower() for cell in row]
                if "task" in cells and "route" in cells:
                    names = cells
                elif names and "".join(row).strip():
                    yield rows.line_num, dict(zip(names, row, strict=False))
        except csv.Error as error:
            raise InputError(f"{path}:{rows.line_num}: {error}; {_FORM}") from error
        if names:
            return
