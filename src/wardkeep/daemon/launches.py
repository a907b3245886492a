"""Serves the doors that start commands. Each keeps its connection open for as long as its command runs."""

from weakref import WeakKeyDictionary

from wardkeep import globs
from wardkeep.confine.launch import Launch
from wardkeep.daemon.peer import Incoming, Peer
from wardkeep.errors import UnavailableError
from wardkeep.gate.confinement import Request, Started
from wardkeep.gate.gate import Gate
from wardkeep.ipc.messages import Operation
from wardkeep.machine.workspace import roots_for

LAUNCH = Operation[Request, Launch]("launch", lambda launch: launch)
LAUNCH_FAILED = Operation[None, None]("launch_failed", lambda _: None)


class Launches:
    def __init__(self, gate: Gate) -> None:
        self._gate = gate
        self._started = WeakKeyDictionary[Peer, Started]()

    async def launch(self, incoming: Incoming, request: Request) -> Launch:
        peer, confinement = incoming.peer, self._gate.confinement
        if not peer.has_key:
            if not request.variables.get("WARDKEEP_CONFINED"):
                raise UnavailableError("it cannot read the daemon's key; run `wardkeep stop`, and try again")
            return Launch()  # It is inside a confined command already, and stays under that one's plan.
        started = self._started[peer] = await confinement.claim(request)
        peer.on_close["launch"] = lambda: confinement.note_end(started)
        return started.planned.launch

    def launch_failed(self, incoming: Incoming, _: None) -> None:
        if started := self._started.get(incoming.peer):
            self._gate.confinement.note_failure(started)

    async def tier_for_server(self, incoming: Incoming, request: Request) -> str:
        """Empty unless the policy has this server confined, and that can be done."""
        policy = (await self._gate.contexts.of(request.origin, roots_for(request.origin))).policy
        settings = policy.settings.confine
        is_named = bool(settings.servers) and globs.any_of(settings.servers).matches(request.server)
        is_enforced = policy.is_enforced or policy.team_requires_confinement
        if not (is_named and is_enforced and incoming.peer.has_key):
            return ""
        return (await self._gate.confinement.offer(settings.tier)).tier
