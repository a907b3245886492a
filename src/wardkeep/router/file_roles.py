"""What a file is for, by its path. Tests and manuals repeat the words of the code, and seldom hold the answer."""

import re
from typing import Literal, NamedTuple

Role = Literal["source", "test", "manual", "example", "history", "translation"]


class _Row(NamedTuple):
    path: str
    weight: float
    """What its match counts for, beside that of a source file."""
    asked_for: str
    """Words in a task that give it the full weight."""


# The first that fits a path decides.
_ROLES: dict[Role, _Row] = {
    "translation": _Row(r"\.(?:po|pot|xlf|xliff)$", 0.3, r"translat|locale|i18n"),
    "history": _Row(
        r"(?:^|/)(?:(?:change(?:s|log)|history|news)(?:\.(?:md|rst|txt))?$|releases?/.*\.(?:md|rst|txt)$)",
        0.4,
        r"change ?log|release|which version",
    ),
    "test": _Row(
        r"(?:^|/)(?:\w*_tests|tests?|specs?|__tests__|testdata|fixtures)/|(?:^|/)test_|[._-](?:test|spec)(?:-d)?\.\w+$",
        0.55,
        r"\btests\b|\btest (?:for|of|that|case|file|cover)|\b(?:a|which|unit|failing|integration) test\b|\btested\b",
    ),
    "manual": _Row(
        r"\.(?:md|mdx|rst|txt|adoc)$|(?:^|/)pkg-info$", 0.65, r"\bdocs?\b|document|readme|manual|guide|install"
    ),
    "example": _Row(r"(?:^|/)(?:examples?|samples?|benchmarks?)/|\.d\.ts$", 0.65, r"example|sample|benchmark|typings"),
}


def role_of(path: str) -> Role:
    return next((role for role, row in _ROLES.items() if re.search(row.path, path.lower())), "source")


def weights_for(task: str) -> dict[Role, float]:
    weights: dict[Role, float] = {"source": 1}
    for role, row in _ROLES.items():
        weights[role] = 1 if re.search(row.asked_for, task.lower()) else row.weight
    return weights
