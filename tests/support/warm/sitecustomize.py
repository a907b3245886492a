"""Loaded by every Python that a test starts. It hands the daemon and some commands to `preloaded.py`."""

import os
import sys


def hand_over():
    import marshal
    import socket

    _, module, *arguments = sys.orig_argv[sys.orig_argv.index("-m") :]
    with socket.socket(socket.AF_UNIX) as line:
        line.connect(os.path.join(os.path.dirname(__file__), "socket"))
        socket.send_fds(line, [b"."], [0, 1, 2])
        line.sendall(marshal.dumps((module, arguments, os.getcwd(), dict(os.environ))))
        os._exit(int(line.recv(8)))


is_warm_command = os.environ.pop("WARM_START", "") and sys.stdout.encoding == "utf-8"
if is_warm_command or "wardkeep.daemon" in sys.orig_argv:
    hand_over()
