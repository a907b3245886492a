"""What the gate would take a tool to do, from its name and the names of its parameters."""

from wardkeep.effects.env import AnalysisEnv
from wardkeep.effects.places import Places
from wardkeep.effects.tools.effects import ToolCall
from wardkeep.frameworks.adapter import Described
from wardkeep.gate.described import described_call
from wardkeep.machine.disk import DISK


def guessed_effects(tool: Described, server: str) -> str:
    """The kinds, as in "file.read, message.send". Real arguments may show more."""
    call = described_call(tool.name, dict.fromkeys(tool.parameters, "example"), server=server)
    effects = ToolCall(call).effects(AnalysisEnv(DISK, Places(call.origin.home)))
    return ", ".join(dict.fromkeys(effect.kind for effect in effects))
