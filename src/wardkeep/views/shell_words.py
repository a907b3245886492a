"""Words for the command lines that views offer."""

import shlex

from wardkeep.home import near_home


def quoted(word: str) -> str:
    """Safe to paste into a shell. A path begins with `~` where it can, since others may read the line."""
    short = near_home(word)
    if short != word and short.startswith("~/"):
        return f"~/{shlex.quote(short.removeprefix('~/'))}"
    return shlex.quote(word)
