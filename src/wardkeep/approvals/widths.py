"""How far a Session or an Always can be widened beyond what was shown."""

from wardkeep.approvals.questions import Answer, Question
from wardkeep.errors import InputError
from wardkeep.model import Effect, Trait

# With any of these, more is at stake than a file in that folder.
_MORE_THAN_A_FILE: frozenset[Trait] = frozenset(
    {"opaque", "privileged", "remote", "startup", "unread", "unresolved", "vital"}
)


def is_write_outside(effect: Effect) -> bool:
    """Whether it writes a plain file outside the workspace, which is all that a yes to a folder covers."""
    return effect.kind == "file.write" and "outside" in effect.traits and effect.traits.isdisjoint(_MORE_THAN_A_FILE)


def check_width(question: Question, answer: Answer) -> None:
    """Raises InputError if the question cannot be answered that widely."""
    if answer.everywhere and answer.choice != "always":
        raise InputError("only an Always can hold in every project")
    if answer.width == "shown":
        return
    if answer.choice in ("once", "deny"):
        raise InputError("only a Session or an Always can be widened")
    if answer.width == "folder" and not question.folders:
        raise InputError(
            f"question {question.id} cannot be widened to a folder: that takes a write to a file outside the "
            "workspace, which is no start-up file and lies neither in the home folder itself nor in the system's"
        )
    if answer.width != "folder" and not question.server:
        raise InputError(f"question {question.id} cannot be widened to a {answer.width}: it is not about an MCP server")
