"""What a collector can say beyond "taken" and "failed"."""

from typing import NamedTuple

from wardkeep.errors import UnavailableError


class Rejection(NamedTuple):
    """Events that the collector will never take. The feed goes on past them."""

    events: int
    why: str


class RetryLaterError(UnavailableError):
    """The collector has said how long to stay away."""

    def __init__(self, message: str, seconds: float) -> None:
        super().__init__(message)
        self.seconds = seconds
