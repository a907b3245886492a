"""A routed task as a call that the gate can judge and record."""

import hashlib
from typing import Any, NamedTuple

from wardkeep.model import RoutedTask
from wardkeep.privacy.fields import rewrite
from wardkeep.privacy.redaction import redact
from wardkeep.record.events import canonical
from wardkeep.router.scores import Routing
from wardkeep.visible import shortened

TOOL = "Task"


class TaskCall(NamedTuple):
    arguments: dict[str, Any]
    routed: RoutedTask | None
    """The router's objection, if it has one."""


def task_call(task: str, routing: Routing, goes_to: str, **details: Any) -> TaskCall:
    """The record and the question get the task, and the names of files, without their personal data."""
    arguments: dict[str, Any] = {
        "task": redact(task).text,
        "route": routing.route,
        "scores": routing.scores,
        "reasons": [redact(reason).text for reason in routing.reasons],
        "goes_to": goes_to,
        **rewrite(details, _without_personal_data),
    }
    if routing.route != "CONFIRM" and routing.route != "BLOCKED":
        return TaskCall(arguments, None)
    return TaskCall(arguments, RoutedTask(routing.route, _target(arguments), redact(_because(routing)).text))


def why_held(reason: str, rule: str, open_question: str) -> str:
    if open_question:
        reason += f" Run `wardkeep approvals allow {open_question}`, and send the same task again."
    return f"{reason} [{rule}]"


def _without_personal_data(text: str, label: str) -> str:
    return text if label == "sha256" else redact(text).text


def _target(arguments: dict[str, Any]) -> str:
    digest = hashlib.sha256(canonical(arguments)).hexdigest()[:16]
    task = " ".join(arguments["task"].split())
    return f'"{shortened(task, 60)}" on {shortened(arguments["goes_to"], 30)} ({digest})'


def _because(routing: Routing) -> str:
    grounds = "; ".join(ground.rstrip(".") for ground in routing.grounds)
    scores = ", ".join(f"{aspect} {score}" for aspect, score in routing.scores.items())
    return f"{routing.reasons[0].rstrip('.')}: {grounds} ({scores})."
