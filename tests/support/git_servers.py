"""A bare repository, served on loopback over SSH and over HTTPS. Every key and password is made up here."""

import base64
import contextlib
import getpass
import os
import socket
import ssl
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from tests.support.browser import apt
from tests.support.certificates import certificate
from tests.support.postgres import free_port
from tests.support.world import eventually


def bare_repository(world):
    folder = world.home / "served/app.git"
    world.git("init", "--bare", str(folder))
    return folder


def over_ssh(world, repository):
    """Its URL. The scratch home gets the key, and the settings that keep ssh away from the real home."""
    if not os.path.exists("/usr/sbin/sshd"):
        apt("sshd", "openssh-server")
    port, host_key = free_port(), world.path("~/served/host_key")
    world.key.unlink()
    for key in (world.key, host_key):
        subprocess.run([apt("ssh-keygen", "openssh-client"), "-q", "-t", "ed25519", "-N", "", "-f", key], check=True)
    if os.geteuid() == 0:
        os.makedirs("/run/sshd", exist_ok=True)
    settings = (
        f"ListenAddress 127.0.0.1:{port}\nHostKey {host_key}\nAuthorizedKeysFile {world.key}.pub\nPidFile none\n"
        f"StrictModes no\nPasswordAuthentication no\nPermitUserRC no\nSetEnv HOME={world.home}\n"
    )
    world.processes.append(subprocess.Popen(["/usr/sbin/sshd", "-De", "-f", world.write("~/served/sshd", settings)]))
    known = world.write("~/.ssh/known_hosts")
    own = (
        f"IdentityFile {world.key}\nIdentitiesOnly yes\nUserKnownHostsFile {known}\nStrictHostKeyChecking accept-new\n"
    )
    world.git("config", "--global", "core.sshCommand", f"ssh -F {world.write('~/.ssh/config', own)}")
    eventually(lambda: _listens(port))
    return f"ssh://{getpass.getuser()}@127.0.0.1:{port}{repository}"


@contextlib.contextmanager
def over_https(world, repository):
    """Yields its URL. The password is in the scratch home's store, for git's own helper."""

    class Backend(BaseHTTPRequestHandler):
        def do_GET(self):
            body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            if self.headers["Authorization"] != f"Basic {base64.b64encode(b'dev:made-up').decode()}":
                self.wfile.write(b"HTTP/1.0 401 No\r\nWWW-Authenticate: Basic\r\nContent-Length: 0\r\n\r\n")
                return
            path, _, query = self.path.partition("?")
            env = world.env | {"GIT_PROJECT_ROOT": str(repository.parent), "GIT_HTTP_EXPORT_ALL": "1"}
            env |= {"REQUEST_METHOD": self.command, "PATH_INFO": path, "QUERY_STRING": query, "REMOTE_USER": "dev"}
            env["CONTENT_TYPE"] = self.headers.get("Content-Type", "")
            answer = subprocess.check_output(["git", "http-backend"], input=body, env=env)
            length = len(answer.partition(b"\r\n\r\n")[2])
            self.wfile.write(b"HTTP/1.0 200 OK\r\nContent-Length: %d\r\n%s" % (length, answer))

        do_POST = do_GET  # noqa: N815

    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificate(world, "~/served/tls"))
    with ThreadingHTTPServer(("127.0.0.1", 0), Backend) as server:
        server.socket = context.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, daemon=True).start()
        world.write("~/.git-credentials", f"https://dev:made-up@127.0.0.1%3a{server.server_port}\n")
        world.git("config", "--global", "credential.helper", "store")
        world.git("config", "--global", "http.sslCAInfo", str(world.path("~/served/tls.crt")))
        yield f"https://127.0.0.1:{server.server_port}/{repository.name}"
        server.shutdown()


def _listens(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0
