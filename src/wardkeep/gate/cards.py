"""Keeps card numbers out of the record of an app's calls. Customers type them, and models pass them on to tools."""

import re

import msgspec
from msgspec.structs import replace

from wardkeep.privacy.fields import rewrite
from wardkeep.privacy.redaction import find
from wardkeep.privacy.rule import Category
from wardkeep.privacy.secrets import MASK
from wardkeep.record.events import CallBody, RecordedEffect

_CATEGORIES: frozenset[Category] = frozenset({"payment_card", "cvv"})
_ENOUGH_DIGITS = re.compile(r"\d(?:[ .,-]{0,3}\d){11}")


def without_cards(body: CallBody) -> CallBody:
    """Only the record is masked. A grant must still tell one card from another, and whoever answers must see which."""
    if not _ENOUGH_DIGITS.search(body.arguments):
        return body
    numbers: set[str] = set()

    def mask_in_argument(text: str, label: str) -> str:
        for span in reversed(find(text, _CATEGORIES, label)):
            if span.category == "payment_card":
                numbers.add(text[span.start : span.end])
            text = text[: span.start] + MASK + text[span.end :]
        return text

    def mask_in_words(text: str) -> str:
        """These have lost the argument's name, which may be all that showed it to be a card."""
        for number in numbers:
            text = text.replace(number, MASK)
        return mask_in_argument(text, "")

    def mask_in_effect(effect: RecordedEffect) -> RecordedEffect:
        return replace(
            effect,
            target=mask_in_words(effect.target),
            command=mask_in_words(effect.command),
            recipients=tuple(map(mask_in_words, effect.recipients)),
        )

    arguments = rewrite(msgspec.json.decode(body.arguments), mask_in_argument)
    return replace(
        body,
        arguments=msgspec.json.encode(arguments).decode(),
        reason=mask_in_words(body.reason),
        effects=tuple(map(mask_in_effect, body.effects)),
    )
