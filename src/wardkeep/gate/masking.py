"""Keeps a call's secrets out of all that is shown or recorded of it.

Two kinds are hidden: what a pattern knows for a secret, and the fragments by which the call gives away one that its
session has read.
"""

from collections.abc import Sequence
from typing import Any

from msgspec.structs import replace

from wardkeep.model import Effect, Ruling
from wardkeep.privacy.arguments import mask_arguments
from wardkeep.privacy.fields import rewrite
from wardkeep.privacy.secrets import MASK, mask
from wardkeep.sessions.fragments import hide

_LONGEST_FIELD_NAME = 15


def masked_arguments(arguments: dict[str, Any], fragments: Sequence[str]) -> dict[str, Any]:
    def hide_in(text: str, label: str) -> str:
        is_field_name = not label and len(text) <= _LONGEST_FIELD_NAME
        return text if is_field_name else hide(text, fragments)

    if fragments:
        arguments = rewrite(arguments, hide_in)
    masked: dict[str, Any] = mask_arguments(arguments)
    return masked


def masked_ruling(ruling: Ruling, fragments: Sequence[str]) -> Ruling:
    effect = masked_effect(ruling.effect, fragments) if ruling.effect else None
    return replace(ruling, effect=effect, because=mask(ruling.because))


def masked_effect(effect: Effect, fragments: Sequence[str]) -> Effect:
    effect = without_fragments(effect, fragments)
    target = mask(effect.target)
    return replace(
        effect,
        target=target,
        command=target if effect.command == effect.target else mask(effect.command),
        push=None,  # Its remote may be a URL with a password.
        loss=replace(effect.loss, spare=()) if effect.loss else None,
    )


def without_fragments(effect: Effect, fragments: Sequence[str]) -> Effect:
    if not fragments:
        return effect
    host = hide(effect.host, fragments)
    if host == MASK:
        host = effect.host  # The person has to see where it was going.
    return replace(effect, target=hide(effect.target, fragments), command=hide(effect.command, fragments), host=host)
