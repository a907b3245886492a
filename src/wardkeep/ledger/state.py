"""What a device says about itself with each request for a lease. The request's signature covers it.

Every field is a switch, a number, a hash, a time or a short name, so none can carry a path, a command or an argument.
"""

from typing import Annotated, Literal

from msgspec import Meta, Struct

Name = Annotated[str, Meta(pattern=r"^[0-9A-Za-z.+!_-]{0,64}\Z")]
Names = Annotated[tuple[Name, ...], Meta(max_length=64)]
Number = Annotated[int, Meta(ge=0, lt=10**15)]
_TIME = r"[0-9]{4}-[0-9]{2}-[0-9]{2}T[0-9]{2}:[0-9]{2}:[0-9]{2}\.[0-9]{3}Z"


class State(Struct, frozen=True, kw_only=True):
    """Unknown fields are passed over, so that a device can be upgraded before its ledger."""

    version: Name
    guarded: Names = ()
    """The clients whose calls reach the gate."""
    unguarded: Names = ()
    """The clients that `doctor` finds a fault in. One that is guarded in part is in both lists."""
    uninstalled: bool = False
    confined: Names = ()
    tier: Name = ""
    confinement_required: bool = False
    profile: Name = ""
    """Empty if the policy cannot be read."""
    observed_projects: Number = 0
    """How many trusted projects set `profile: observe`."""
    snoozed: bool = False
    away: bool = False
    locked: bool = False
    policy_hash: Annotated[str, Meta(pattern=r"^(?:[0-9a-f]{64})?\Z")] = ""
    """Of the team's policy and the user's together, as the record gives it for a call."""
    team_policy: Number = 0
    trial: Number = 0
    unguarded_call: Annotated[str, Meta(pattern=rf"^(?:{_TIME})?\Z")] = ""
    """The time of a call that a client's transcript has and the record lacks, if one was found in the last day."""
    record_refused: bool = False
    leaving: bool = False


Stopping = Literal["ask", "deny"]
"""The decisions that a ledger counts."""
