"""Puts placeholders for personal values in what goes to a cloud model, and the values back into its patch."""

from wardkeep.privacy.placeholders import PLACEHOLDER, Placeholders
from wardkeep.privacy.redaction import find
from wardkeep.privacy.rule import CLASS_OF, Category
from wardkeep.router.private_matters import CONTACT_DETAILS


class Disguise:
    """For one task. The same value gets the same placeholder in every file."""

    def __init__(self) -> None:
        self._placeholders = Placeholders()
        self._values: dict[str, str] = {}

    def without_contacts(self, text: str) -> str:
        """One mail address does not make a file private, and no model needs it either."""
        return self._replace(text, CONTACT_DETAILS)

    def redacted(self, text: str) -> str:
        return self._replace(text, frozenset(CLASS_OF))

    def restored(self, text: str) -> str:
        return PLACEHOLDER.sub(lambda found: self._values.get(found[0], found[0]), text)

    def _replace(self, text: str, categories: frozenset[Category]) -> str:
        spans = [span for span in find(text) if span.category in categories]
        replaced = self._placeholders.replace(text, spans)
        for span in spans:
            value = text[span.start : span.end]
            self._values.setdefault(self._placeholders.of(span.category, value), value)
        return replaced
