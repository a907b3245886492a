"""How old a permission is, however the clock has been set since it was given."""

import math
import time


def age(wall: float, steady: float | None) -> float:
    """Seconds since `time.time()` and `time.monotonic()` gave these. Infinite if the clock is now before that.

    The wall clock can be set back, and the steady one stops in sleep and starts again at boot. Each of those makes
    a permission look younger, so the greater age counts.
    """
    by_wall = time.time() - wall
    if by_wall < 0:
        return math.inf
    if steady is None:
        return by_wall
    return max(by_wall, time.monotonic() - steady)
