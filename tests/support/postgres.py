"""A real PostgreSQL on loopback, and a cable that can be cut."""

import contextlib
import glob
import os
import shutil
import socket
import subprocess
import tempfile
import threading

from tests.support.browser import apt


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def postgres_folder():
    if not glob.glob("/usr/lib/postgresql/*/bin/initdb"):
        apt("initdb", "postgresql")
    return os.path.dirname(max(glob.glob("/usr/lib/postgresql/*/bin/initdb"), default="") or shutil.which("initdb"))


@contextlib.contextmanager
def postgres():
    """Yields its URL."""
    programs, port = postgres_folder(), free_port()
    with tempfile.TemporaryDirectory(prefix="pg") as folder:
        # PostgreSQL refuses to run as root.
        user = "nobody" if os.geteuid() == 0 else None
        if user:
            shutil.chown(folder, user)

        def run(program, *arguments):
            command = [f"{programs}/{program}", "-D", f"{folder}/data", *arguments]
            subprocess.run(command, user=user, cwd=folder, env={}, check=True, stdout=subprocess.DEVNULL)

        run("initdb", "-U", "ledger", "-A", "trust", "-E", "UTF8", "--no-sync")
        run("pg_ctl", "start", "-l", f"{folder}/log", "-o", f"-h 127.0.0.1 -p {port} -k {folder}")
        try:
            yield f"postgresql://ledger@127.0.0.1:{port}/postgres"
        finally:
            run("pg_ctl", "stop", "-m", "immediate")


class Cable:
    """Relays each connection to the next of some loopback ports that answers, as a load balancer does."""

    def __init__(self, *ports):
        self.is_cut = False
        self.answers_to_lose = 0
        self._ports, self._open = list(ports), []
        self._listener = socket.create_server(("127.0.0.1", 0))
        self.port = self._listener.getsockname()[1]
        threading.Thread(target=self._accept, daemon=True).start()

    def cut(self):
        self.is_cut = True
        while self._open:
            self._drop(self._open.pop())

    def close(self):
        self.cut()
        self._drop(self._listener)

    def _accept(self):
        with contextlib.suppress(OSError):
            while near := self._listener.accept()[0]:
                if not (far := None if self.is_cut else self._dial()):
                    near.close()
                    continue
                self._open += [near, far]
                for ends in ((near, far), (far, near)):
                    ends[0].setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                    threading.Thread(target=self._relay, args=ends, daemon=True).start()

    def _dial(self):
        self._ports.append(self._ports.pop(0))
        for port in self._ports:
            with contextlib.suppress(OSError):
                return socket.create_connection(("127.0.0.1", port))
        return None

    def _relay(self, source, target):
        with contextlib.suppress(OSError):
            while data := source.recv(65536):
                if self.answers_to_lose > 0 and b'{"receipt"' in data:
                    self.answers_to_lose -= 1
                    break
                target.sendall(data)
        self._drop(source)
        self._drop(target)

    @staticmethod
    def _drop(connection):
        with contextlib.suppress(OSError):
            connection.shutdown(socket.SHUT_RDWR)
        connection.close()
