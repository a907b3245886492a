"""Ids for calls, sessions and connections."""

import os
import time


def new_id() -> str:
    """Ids begin with the time, which keeps the record's indexes cheap to append to."""
    return f"{time.time_ns() // 1_000_000:x}{os.urandom(4).hex()}"
