"""Making folders, which needs no yes inside a client's own folder."""

from wardkeep.effects import files
from wardkeep.effects.env import UNKNOWN
from wardkeep.effects.programs.options import Parsed
from wardkeep.effects.shell.command import Command
from wardkeep.effects.shell.values import is_known


def mkdir(command: Command, parsed: Parsed) -> str:
    # Confinement makes such a folder beforehand, which only -p puts up with. A mode could open it to other users.
    is_plain = parsed.has("-p", "--parents") and not parsed.has("-m", "--mode") and command.state.site.kind == "here"
    for operand in parsed.operands:
        path = command.absolute(operand)
        is_for_client = is_plain and is_known(path) and files.is_in_clients_folder(command.analysis.env, path)
        command.make_folder(operand, ["agent-notes"] if is_for_client else [])
    return UNKNOWN


HANDLERS = {"mkdir": mkdir}
