"""Works out what a call would do on this machine: its effects, what they would lose, and what a push would send."""

from collections.abc import Callable, Collection
from functools import partial
from typing import Any

from msgspec.structs import replace

from wardkeep.effects import files
from wardkeep.effects.env import FULL, LONGEST_PATH, QUICK, Allowance, SlowError
from wardkeep.effects.places import Places
from wardkeep.effects.tools.declared import DeclaredCall
from wardkeep.effects.tools.plain_read import file_plainly_read
from wardkeep.effects.tools.undeclared import effects_either_way
from wardkeep.gate.context import CallContext
from wardkeep.gate.own_thread import in_own_thread
from wardkeep.machine import losses, pushes
from wardkeep.model import Call, Effect, ToolDefinition
from wardkeep.sessions.state import Session

_MAX_INLINE_VALUES = 16
_MAX_INLINE_PARTS = 2000
_LONGEST_WEIGHED_PATH = 2 * LONGEST_PATH
"""A path that is cut here is still too long to look up, and so is its folder."""


def predict_plain_read(call: Call, context: CallContext) -> tuple[Effect, ...]:
    """What `predict` would say, but sooner, if the call only reads one file. Empty for any other call."""
    if call.declared or context.tables.tools or not (path := file_plainly_read(call)):
        return ()
    try:
        return (files.reading(context.env, path),)
    except SlowError:
        return ()


async def predict(
    call: Call,
    context: CallContext,
    definition: ToolDefinition | None,
    session: Session,
    history: Callable[[], losses.History],
) -> tuple[Effect, ...]:
    """Never empty."""
    page = session.pages.get(call.server, "")
    apart = partial(in_own_thread, session.id)

    def read(allowance: Allowance) -> tuple[Effect, ...]:
        env = context.env._replace(page=page, allowance=allowance)
        if call.declared:
            return tuple(DeclaredCall(call, call.declared, env).effects())
        return tuple(effects_either_way(call, definition, context.tables.tools, env))

    try:
        # Most calls take less time to read than to hand to a thread.
        effects = read(QUICK) if _may_be_quick(call.arguments.values()) else await apart(partial(read, FULL))
    except SlowError:
        effects = await apart(partial(read, FULL))
    if any(map(losses.destroys, effects)):
        effects = await apart(partial(_with_losses, effects, context.places, history()))
    if any(effect.push for effect in effects):
        effects += await apart(partial(pushes.secrets_pushed, effects, context.places))
    return effects


def _with_losses(effects: tuple[Effect, ...], places: Places, history: losses.History) -> tuple[Effect, ...]:
    """The estimate goes through every folder above a path, so it is given only the start of a very long one."""
    cut = tuple(replace(effect, path=effect.path[:_LONGEST_WEIGHED_PATH]) for effect in effects)
    weighed = losses.estimate_losses(cut, places, history)
    return tuple(replace(effect, path=whole.path) for effect, whole in zip(weighed, effects, strict=True))


def _may_be_quick(values: Collection[Any]) -> bool:
    """Any text may be a path, and each of its parts may take a look at the disk."""
    return is_flat(values) and all(value.count("/") <= _MAX_INLINE_PARTS for value in values if isinstance(value, str))


def is_flat(values: Collection[Any]) -> bool:
    """Whether the arguments are few enough to go through on the daemon's loop."""
    return len(values) <= _MAX_INLINE_VALUES and {list, dict}.isdisjoint(map(type, values))
