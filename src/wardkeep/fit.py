"""An answer that may be "perhaps": for an unresolved host, a mistyped argument, a folder that may hold a path.

A rule that asks or denies applies when it perhaps fits. A rule that allows applies only when it surely does.
"""

from enum import IntEnum


class Fit(IntEnum):
    """In order, so that `min` is "all of these" and `max` is "any of these"."""

    NO = 0
    PERHAPS = 1
    YES = 2

    @classmethod
    def of(cls, is_so: bool) -> "Fit":
        return cls.YES if is_so else cls.NO

    @property
    def opposite(self) -> "Fit":
        return Fit(Fit.YES - self)
