"""Keeps an argument that a tool's schema does not declare from making its call look milder.

Most servers ignore such an argument, and some take it. So the call is read both with and without it.
"""

from collections.abc import Iterable

from msgspec.structs import replace

from wardkeep.effects.env import AnalysisEnv
from wardkeep.effects.tools.actions import ToolGroup
from wardkeep.effects.tools.effects import ToolCall, with_new
from wardkeep.effects.tools.schemas import declared_part
from wardkeep.model import Call, Effect, ToolDefinition


def effects_either_way(
    call: Call, definition: ToolDefinition | None, own: Iterable[ToolGroup], env: AnalysisEnv
) -> list[Effect]:
    """The effects of the call as it was given, and those that it has if only the declared arguments count."""
    given = ToolCall(call, definition, own)
    found = given.effects(env)
    # For a listed tool that reads, only its path matters, and `ToolCall` lets no other argument hide that.
    if (given.purpose.known and given.purpose.action == "read") or not (definition and definition.input_schema):
        return found
    declared = declared_part(call.arguments, definition.input_schema)
    if declared == call.arguments:
        return found
    return _joined(found, ToolCall(replace(call, arguments=declared), definition, own).effects(env))


def _joined(found: list[Effect], others: list[Effect]) -> list[Effect]:
    """Only one of the readings comes true, so a payment that is in both counts once, with the larger amount."""
    match _payments(found), _payments(others):
        case [one], [other]:
            amount = None if one.amount is None or other.amount is None else max(one.amount, other.amount)
            found = [replace(one, amount=amount) if effect is one else effect for effect in found]
            others = [effect for effect in others if effect is not other]
    return with_new(found, others)


def _payments(effects: list[Effect]) -> list[Effect]:
    return [effect for effect in effects if effect.kind == "money.spend"]
