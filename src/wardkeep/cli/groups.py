"""The commands, grouped by what a person wants. The help and the command reference both follow this order."""

from typing import NamedTuple


class Group(NamedTuple):
    title: str
    purpose: str
    commands: str
    """With spaces between, the most used first."""


GROUPS = (
    Group("Start", "guard your agents, and see where things stand", "init doctor status backtest uninstall help"),
    Group("Decide", "answer what agents ask", "approvals ui grants away snooze lock unlock"),
    Group("Recover", "see what agents did, and take it back", "report changes undo rewind"),
    Group("Policy", "say what is allowed", "check policy configure trust probe"),
    Group(
        "Evidence",
        "read the record, and prove it",
        "log sessions replay verify anchor export stamp comply rotate prune",
    ),
    Group("Connect", "guard other programs, and reach other places", "proxy run gateway telegram ledger stop"),
    Group("Extras", "tools that work by themselves", "scan redact route task"),
)

FOR_MACHINES = ("hook",)
"""Only clients call these, so the help and completion leave them out."""
