from wardkeep.api import check
from wardkeep.doors.functions import guard
from wardkeep.errors import RefusedError, WardkeepError
from wardkeep.privacy.redaction import redact
from wardkeep.router.routing import route

__all__ = ["RefusedError", "WardkeepError", "check", "guard", "redact", "route"]

__version__: str
