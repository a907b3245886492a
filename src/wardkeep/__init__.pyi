from wardkeep.api import check
from wardkeep.doors.functions import guard
from wardkeep.doors.questions import Question, answer
from wardkeep.doors.sessions import session
from wardkeep.errors import RefusedError, WardkeepError
from wardkeep.frameworks.tools import guard_tools, questions_in
from wardkeep.privacy.redaction import redact
from wardkeep.router.routing import route

__all__ = [
    "Question", "RefusedError", "WardkeepError", "answer", "check", "guard", "guard_tools", "questions_in", "redact",
    "route", "session",
]  # fmt: skip

__version__: str
