"""What can be found, and the form of a rule that finds it."""

from collections.abc import Callable
from typing import Literal, NamedTuple

Category = Literal[
    "private_key", "api_key", "token", "password", "payment_card", "cvv", "card_expiry", "iban", "routing_number",
    "medical_licence", "insurance_id", "ssn", "passport", "driving_licence", "date_of_birth", "email", "phone",
    "ip_address", "postal_address", "name", "place",
]  # fmt: skip
DataClass = Literal["secret", "card", "financial", "health", "personal"]

CLASSES: dict[DataClass, tuple[Category, ...]] = {
    "secret": ("private_key", "api_key", "token", "password"),
    "card": ("payment_card", "cvv", "card_expiry"),
    "financial": ("iban", "routing_number"),
    "health": ("medical_licence", "insurance_id"),
    "personal": (
        "ssn",
        "passport",
        "driving_licence",
        "date_of_birth",
        "email",
        "phone",
        "ip_address",
        "postal_address",
    ),
}
CLASS_OF: dict[Category, DataClass] = {category: name for name, members in CLASSES.items() for category in members}


class Rule(NamedTuple):
    """Patterns see folded text, have no groups, and keep to what both RE2 and `re` understand."""

    category: Category
    value: str
    lead: str = ""
    """What must come just before the value. It stays in the text."""
    check: Callable[[str], bool] | None = None
    not_after: str = ""
    """Rules a value out if the text before it ends like this."""
    not_before: str = ""
    """Rules a value out if the text after it starts like this."""
    context: int = 28
    """How far back `not_after` looks."""
    trail: str = ""
    """What must come just after the value, in a rule that has a `lead`. It stays in the text."""
    is_loose: bool = False
    """Ordinary code has the same shape, so the check is made even where others are left out."""


class Span(NamedTuple):
    """Offsets count characters, as Python's slices do."""

    category: Category
    start: int
    end: int
