"""One policy file, read and checked. Where it came from is the caller's business."""

import hashlib
from typing import Literal

from msgspec.structs import replace

from wardkeep.documents.shapes import conform
from wardkeep.documents.syntax import parse
from wardkeep.policy.ids import with_ids
from wardkeep.policy.mistakes import mistakes_in
from wardkeep.policy.schema import PolicyFile

Role = Literal["profile", "team", "personal", "project"]

_PROJECT_KEYS = ("version", "profile", "approval", "workspace", "confine", "data", "rules", "limits")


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
        self.file = replace(file, rules=with_ids(file.rules, "rule"), limits=with_ids(file.limits, "limit"))
        for key in self.keys:
            if not self._may_set(key):
                problem = f'a {role} policy cannot set "{key}"; move it to your own policy.yaml'
                raise self.document.error((key,), problem)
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
