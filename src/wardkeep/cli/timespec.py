"""Points in time, as people give them on the command line."""

import re
from datetime import date, datetime, time, timedelta

from wardkeep.errors import InputError
from wardkeep.quantities import DURATION_PATTERN, seconds
from wardkeep.record.events import timestamp

_DAYS_AGO = {"today": 0, "yesterday": 1}
_TIME_OF_DAY = re.compile(r"\d{1,2}:\d\d(:\d\d)?")
_DATE_LENGTH = len("2026-03-01")


def moment(text: str, *, end_of_day: bool = False) -> str:
    """`2h` (ago), `22:00`, `yesterday` or an ISO date or time, in the record's own format. Local time by default."""
    if not text:
        return ""
    try:
        return timestamp(max(0.0, _seconds_at(text.strip().lower(), end_of_day)))
    except (ValueError, OverflowError, OSError) as error:
        raise InputError(
            f'"{text}" is not a time; write it like 2h, 22:00, yesterday, 2026-03-01 or 2026-03-01T14:30'
        ) from error


def period(since: str, until: str) -> tuple[str, str]:
    """What `--since` and `--until` come to. A day that ends a period is a part of it."""
    start, end = moment(since), moment(until, end_of_day=True)
    if end and start > end:
        raise InputError(f"--since {since} is later than --until {until}; swap them")
    return start, end


def _padded(time_of_day: str) -> str:
    return re.sub(r"^(\d):", r"0\1:", time_of_day)


def _seconds_at(text: str, end_of_day: bool) -> float:
    now = datetime.now()
    length = "0" if text == "now" else text.removesuffix(" ago")
    if re.fullmatch(DURATION_PATTERN, length):
        return now.timestamp() - seconds(length)
    if _TIME_OF_DAY.fullmatch(text):
        when = datetime.combine(now, time.fromisoformat(_padded(text)))
        # In the morning, 22:00 is last night.
        return (when if when <= now else when - timedelta(days=1)).timestamp()
    day, space, rest = text.partition(" ")
    if day in _DAYS_AGO:
        text = f"{date.today() - timedelta(_DAYS_AGO[day])}{space}{_padded(rest)}"
    when = datetime.fromisoformat(text.upper())
    if end_of_day and len(text) <= _DATE_LENGTH:
        when += timedelta(days=1)
    return when.timestamp()
