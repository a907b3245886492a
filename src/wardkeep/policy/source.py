"""One policy file, read and checked. Where it came from is the caller's business."""

import hashlib
from typing import Literal, TypeVar

from msgspec.structs import replace

from wardkeep.documents.shapes import conform
from wardkeep.documents.syntax import parse
from wardkeep.policy.mistakes import mistakes_in
from wardkeep.policy.schema import Limit, PolicyFile, Rule

Role = Literal["profile", "team", "personal", "project"]
Entry = TypeVar("Entry", Rule, Limit)

_PROJECT_KEYS = ("version", "profile", "approval", "workspace", "confine", "data", "rules", "limits")
_UNSET_LATER_FIELDS = (", project=()", ", shared=False")
"""Stored grants and counts hold made-up ids, so a field that is added to rules or limits must not change those."""


class Source:
    """Raises InputError, with file and line, if the text is not a valid policy."""

    def __init__(self, text: str, name: str, role: Role) -> None:
        self.text = text
        self.name = name
        self.role = role
        self.digest = hashlib.sha256(text.encode()).hexdigest()
        self.document = parse(text, name)
        file = conform(self.document, PolicyFile)
        self.keys = [key for key, value in (self.document.data or {}).items() if value is not None]
        self.file = replace(file, rules=_with_ids(file.rules, "rule"), limits=_with_ids(file.limits, "limit"))
        for key in self.keys:
            if not self._may_set(key):
                raise self.document.error(
                    (key,), f'a {role} policy cannot set "{key}"; move it to your own policy.yaml'
                )
        for place, problem in mistakes_in(self.file, self.document):
            raise self.document.error(place, problem)

    @property
    def is_binding(self) -> bool:
        """Whether its denials hold whatever the user's own policy says."""
        return self.role == "team" and self.file.profile != "observe"

    @property
    def is_empty(self) -> bool:
        """Whether it holds nothing, or nothing but comments."""
        return self.document.data is None

    def where(self, *place: str | int) -> str:
        return self.document.where(place)

    def _may_set(self, key: str) -> bool:
        if self.role == "project":
            return key in _PROJECT_KEYS
        return not (self.role == "team" and key == "extends")


def _with_ids(entries: tuple[Entry, ...], noun: str) -> tuple[Entry, ...]:
    """Named by content, not position: grants and counts must not pass to another rule when one is inserted."""
    named = []
    digests: dict[str, str] = {}
    for entry in entries:
        if entry.id:
            named.append(entry)
            continue
        digest = _digest_of(entry)
        # Among thousands of rules, two begin alike by chance. A rule that is there twice keeps its id, and is reported.
        is_taken = digests.setdefault(digest[:6], digest) != digest
        named.append(replace(entry, id=f"{noun}-{digest[:16] if is_taken else digest[:6]}"))
    return tuple(named)


def _digest_of(entry: Rule | Limit) -> str:
    text = repr(entry)
    for unset in _UNSET_LATER_FIELDS:
        text = text.replace(unset, "")
    return hashlib.sha256(text.encode()).hexdigest()
