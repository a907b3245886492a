import contextlib
import socket
import ssl

import httpx
import pytest

from tests.support.certificates import certificate
from tests.support.ledger import Served

pytestmark = pytest.mark.slow
FEW_FILES = ("prlimit", "--nofile=256:256")
HALF_SENT = [b"", b"GET /v1/key HTTP/1.1\r\nHo", b"POST /sign-in HTTP/1.1\r\nHost: x\r\nContent-Length: 9\r\n\r\nt"]


def idle_connections(stack, served, count, sent):
    connections = [stack.enter_context(socket.create_connection(("127.0.0.1", served.port))) for _ in range(count)]
    for connection in connections:
        with contextlib.suppress(OSError):  # It may have been dropped already.
            connection.sendall(sent)
    return connections


def test_idle_connections_do_not_stop_the_ledger(world):
    served = Served(world, parent=FEW_FILES)
    for sent in HALF_SENT:
        with contextlib.ExitStack() as stack:
            idle_connections(stack, served, 400, sent)
            # Sooner than any connection times out, so it is the cap that made room.
            assert httpx.get(f"{served.url}/v1/checkpoint", timeout=14).status_code == 200


def test_connections_that_never_begin_tls_do_not_stop_it_and_are_closed_in_time(world):
    pem = certificate(world, "ledger")
    served = Served(world, "--tls", pem, parent=FEW_FILES)
    with contextlib.ExitStack() as stack:
        newest = idle_connections(stack, served, 270, b"")[-1]
        assert httpx.get(f"{served.url}/v1/key", verify=ssl.create_default_context(cafile=pem), timeout=14).is_success
        newest.settimeout(50)
        assert newest.recv(1) == b""
