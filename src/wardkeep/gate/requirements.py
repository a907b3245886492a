"""What a policy can require of the device itself: a live lease from its ledger, and confinement."""

from collections.abc import Iterator

from wardkeep import globs
from wardkeep.gate.examination import Examination
from wardkeep.model import IRREVERSIBLE, Effect, Ruling
from wardkeep.policy.layers import profile_ruling

_LOCAL_LOSSES = ("file.delete", "git.discard")


def without_lease(examination: Examination, *, binding: bool) -> Iterator[Ruling]:
    """What is refused when a lease is required and the device has none."""
    because = "Irreversible effects need a live lease from the ledger, and this device has none."
    instead = "Go on with other work, and tell the user; `wardkeep status` says why."
    for effect in examination.effects:
        if _can_do_harm(effect):
            yield Ruling("deny", "no-lease", because, instead, effect, binding=binding)


def without_confinement(examination: Examination, *, binding: bool) -> Iterator[Ruling]:
    """What is stopped when confinement is required."""
    commands = [effect for effect in examination.effects if effect.command]
    if not commands:
        return
    if not _runs_confined(examination):
        because = "The policy requires confinement, and this command would run unconfined."
        instead = "Tell the user to run `wardkeep init --confine`, and `wardkeep doctor` if that does not help."
        yield Ruling("deny", "not-confined", because, instead, commands[0], binding=binding)
    for effect in commands:
        if "privileged" in effect.traits:
            because = "The policy requires confinement, which cannot hold a command that has an administrator's rights."
            yield Ruling("ask", "not-confined", because, effect=effect, binding=binding)


def _can_do_harm(effect: Effect) -> bool:
    """A local loss does none if the profile lets it pass: it can be rebuilt, is committed, or is saved for undo."""
    if effect.kind in _LOCAL_LOSSES:
        return profile_ruling(effect.kind, effect.traits).decision != "allow"
    return effect.kind in IRREVERSIBLE


def _runs_confined(examination: Examination) -> bool:
    call = examination.call
    origin = call.origin
    confined_clients = examination.context.confined_clients
    if origin.is_nested or origin.confined or origin.door == "run":
        return True
    if origin.door == "check":  # It names no client.
        return bool(confined_clients)
    if origin.door != "hook":
        return False
    if call.server:  # The call crosses the server's proxy next, which knows for certain.
        return bool(globs.any_of(examination.policy.settings.confine.servers).matches(call.server))
    return origin.client in confined_clients
