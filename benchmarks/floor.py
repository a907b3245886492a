"""The least that the design allows: a relay, and a second process that signs and commits each call and result.

It judges nothing. Run as `python floor.py COMMAND…`, in a scratch home.
"""

import json
import os
import socket
import subprocess
import sys
import threading

from wardkeep.home import Home
from wardkeep.record.writer import RecordWriter


def record(line_to_relay):
    (home := Home()).create()
    chain = RecordWriter(home)
    for line in line_to_relay.makefile("rb"):
        message = json.loads(line)
        kind = "intent" if "method" in message else "outcome"
        chain.append(kind, "ok", message.get("params"), call=f"{message['id']:019x}", session="one")
        if kind == "intent":
            line_to_relay.sendall(b"y")


def relay(daemon):
    server = subprocess.Popen(sys.argv[1:], stdin=subprocess.PIPE, stdout=subprocess.PIPE)

    def carry_results():
        for line in server.stdout:
            if "id" in json.loads(line):
                daemon.sendall(line)
            os.write(sys.stdout.fileno(), line)

    threading.Thread(target=carry_results, daemon=True).start()
    for line in sys.stdin.buffer:
        if "id" in json.loads(line):
            daemon.sendall(line)
            daemon.recv(1)
        os.write(server.stdin.fileno(), line)


if __name__ == "__main__":
    near, far = socket.socketpair()
    work, own, other = (relay, near, far) if os.fork() else (record, far, near)
    other.close()
    work(own)
