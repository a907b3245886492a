"""What an undo did. Apart from `restore`, so that a command can read one without loading git."""

from msgspec import Struct


class Restoration(Struct):
    restored: list[str] = []
    unchanged: list[str] = []
    failed: dict[str, str] = {}
    reverse: str = ""
    """The id under which the replaced content was saved, if any was."""
