"""How a door is started with none of Python's site packages, which would triple its time."""

import os
import sys

import wardkeep

BOOT = "import sys; sys.path.append(sys.argv[1]); from wardkeep.doors.{} import main; main(*sys.argv[2:])"
CODE = os.path.dirname(os.path.dirname(wardkeep.__file__))


def shell_door(state: str) -> list[str]:
    """The client's name comes next."""
    return [sys.executable, "-IS", "-c", BOOT.format("shell"), CODE, state]
