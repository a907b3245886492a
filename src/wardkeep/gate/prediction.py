"""Works out what a call would do on this machine: its effects, what they would lose, and what a push would send."""

import asyncio
from collections.abc import Callable, Collection
from typing import Any

from wardkeep.effects.env import FULL, QUICK, Allowance, AnalysisEnv, SlowError
from wardkeep.effects.tools.declared import DeclaredCall
from wardkeep.effects.tools.effects import ToolCall
from wardkeep.gate.context import CallContext
from wardkeep.machine import losses, pushes
from wardkeep.machine.disk import DISK
from wardkeep.model import Call, Effect, ToolDefinition

_MAX_INLINE_VALUES = 16


async def predict(
    call: Call,
    context: CallContext,
    definition: ToolDefinition | None,
    page: str,
    history: Callable[[], losses.History],
) -> tuple[Effect, ...]:
    """`page` is the host that the server's browser is on. Never empty."""

    def read(allowance: Allowance) -> tuple[Effect, ...]:
        credentials = context.policy.flows.credentials
        env = AnalysisEnv(DISK, context.places, page, context.tables.programs, credentials, allowance)
        if call.declared:
            return tuple(DeclaredCall(call, call.declared, env).effects())
        return tuple(ToolCall(call, definition, context.tables.tools).effects(env))

    try:
        # Most calls take less time to read than to hand to a thread.
        effects = read(QUICK) if is_flat(call.arguments.values()) else await asyncio.to_thread(read, FULL)
    except SlowError:
        effects = await asyncio.to_thread(read, FULL)
    if any(map(losses.destroys, effects)):
        effects = await asyncio.to_thread(losses.estimate_losses, effects, context.places, history())
    if any(effect.push for effect in effects):
        effects += await asyncio.to_thread(pushes.secrets_pushed, effects, context.places)
    return effects


def is_flat(values: Collection[Any]) -> bool:
    """Whether the arguments are few enough to go through on the daemon's loop."""
    return len(values) <= _MAX_INLINE_VALUES and {list, dict}.isdisjoint(map(type, values))
