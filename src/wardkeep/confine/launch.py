"""A plan, spelled for one tier: all that the door needs to start the command."""

from typing import Literal

from msgspec import Struct

Tier = Literal["full", "landlock", "macos", ""]


class Ruleset(Struct, frozen=True):
    """For Landlock, in the kernel's own bits."""

    handled: int = 0
    scopes: int = 0
    rules: list[tuple[str, int]] = []


class Launch(Struct, frozen=True, kw_only=True):
    """With no tier, the command runs as it is."""

    tier: Tier = ""
    ruleset: Ruleset | None = None
    bubblewrap: str = ""
    mounts: list[str] = []
    """Bubblewrap's options. They go to it in a file, since a command line has a limit."""
    copies: list[str] = []
    """Files to be replaced by copies that the user owns."""
    wrapper: list[str] = []
    """A command that becomes the confined one."""
