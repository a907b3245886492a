"""Points in time, as people give them on the command line."""

import re
import time
from datetime import date, datetime, timedelta

from wardkeep.errors import InputError
from wardkeep.quantities import DURATION_PATTERN, seconds
from wardkeep.record.events import timestamp


def moment(text: str, *, end_of_day: bool = False) -> str:
    """`2h` (ago), `today`, `yesterday` or an ISO date or time, in the record's own format. Local time by default."""
    if not text:
        return ""
    days_ago = {"today": 0, "yesterday": 1}.get(text)
    written = text if days_ago is None else str(date.today() - timedelta(days_ago))
    try:
        if re.fullmatch(DURATION_PATTERN, text):
            return timestamp(max(0.0, time.time() - seconds(text)))
        when = datetime.fromisoformat(written)
        return timestamp((when + timedelta(days=end_of_day and len(written) <= 10)).timestamp())
    except (ValueError, OverflowError) as error:
        raise InputError(
            f'"{text}" is not a time; write it like 2h, yesterday, 2026-03-01 or 2026-03-01T14:30'
        ) from error
