"""How the stable launcher runs anything but a hook. Launchers on users' machines call `main` by this module's name."""

import os
import runpy
import sys

from wardkeep.ipc.origin import HEADER_PREFIX


def main(state: str, *arguments: str) -> None:
    sys.argv[1:] = ["--home", state, *arguments]
    is_remote_server = arguments[:1] == ("proxy",) and "--" not in arguments
    if is_remote_server:
        for name in sorted(os.environ):
            if name.startswith(HEADER_PREFIX):
                sys.argv += ["--header", f"${{{name}}}"]
    # Run as a program, and not imported: the command line stands above the doors.
    runpy.run_module("wardkeep", run_name="__main__")
