"""Makes a plan with no daemon, for a door that its client's own sandbox keeps from every socket.

    python -m wardkeep.gate.lone_plan STATE < request > launch

No verdict is to be had, so the plan is the default one, with what the line's own programs need.
"""

import asyncio
import sys

import msgspec

from wardkeep.confine import tiers
from wardkeep.confine.launch import Launch
from wardkeep.confine.lines import commands_in
from wardkeep.errors import WardkeepError
from wardkeep.gate.confinement import Request
from wardkeep.gate.context import Contexts
from wardkeep.gate.pending_commands import PendingCommand
from wardkeep.gate.planning import plan_for
from wardkeep.home import Home
from wardkeep.machine.workspace import roots_for
from wardkeep.policy_files.loading import PolicyFiles
from wardkeep.store import Store


def launch_for(home: Home, request: Request) -> Launch:
    origin = request.origin
    contexts = Contexts(home, PolicyFiles(home, Store(home.state, write=False), forgiving=True))
    context = asyncio.run(contexts.of(origin, roots_for(origin)))
    *_, command = commands_in(request.line, origin.client)
    pending = PendingCommand(origin=origin, context=context, cwd=origin.cwd, command=command)
    return plan_for(pending, request.variables, tiers.probe(context.policy.settings.confine.tier)).launch


if __name__ == "__main__":
    try:
        launch = launch_for(Home(sys.argv[1]), msgspec.json.decode(sys.stdin.buffer.read(), type=Request))
    except WardkeepError as error:
        sys.exit(str(error))
    sys.stdout.buffer.write(msgspec.json.encode(launch))
