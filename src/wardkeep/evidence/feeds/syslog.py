"""RFC 5424 messages to a file, or over UDP (RFC 5426), TCP (RFC 6587) or TLS (RFC 5425)."""

import contextlib
import json
import os
import re
import socket
import ssl
from collections.abc import Sequence
from urllib.parse import urlsplit

import msgspec

from wardkeep.evidence.appending import append_lines
from wardkeep.evidence.feeds.notices import Notice
from wardkeep.policy.settings.evidence import EXAMPLE_ENTERPRISE, SyslogFeed
from wardkeep.visible import visible

_LOG_AUDIT = 13
_SEVERITIES = {"warning": 4, "notice": 5, "info": 6}
_PORTS = {"udp": 514, "tcp": 514, "tls": 6514}
# A collector cuts what is longer in the middle of a field, and may read the rest as a message of its own.
_MAX_BYTES = 8000
_MAX_DATAGRAM_BYTES = 2048
_TIMEOUT_SECONDS = 15
_LISTEN_SECONDS = 0.1


def send(feed: SyslogFeed, notices: Sequence[Notice]) -> None:
    scheme = feed.to.partition("://")[0]
    limit = _MAX_DATAGRAM_BYTES if scheme == "udp" else _MAX_BYTES
    messages = [message(notice, limit, feed.enterprise_number) for notice in notices]
    if scheme not in _PORTS:
        append_lines(feed.to, b"".join(one + b"\n" for one in messages))
        return
    url = urlsplit(feed.to)
    address = (url.hostname or "", url.port or _PORTS[scheme])
    if scheme == "udp":
        _send_datagrams(address, messages)
    else:
        context = tls_context(feed.ca, feed.certificate) if scheme == "tls" else None
        _send_stream(address, context, b"".join(b"%d %s" % (len(one), one) for one in messages))


def message(notice: Notice, limit: int, enterprise_number: int = EXAMPLE_ENTERPRISE) -> bytes:
    """The longest values are cut until it fits, and `truncated` says so."""
    fields = notice.fields
    host = re.sub(r"[^!-~]", "", socket.gethostname())[:255] or "-"
    priority = _LOG_AUDIT * 8 + _SEVERITIES[notice.severity]
    start = f"<{priority}>1 {fields['time']} {host} wardkeep - {fields['kind']}"
    values = {name: _text(value) for name, value in fields.items() if name not in ("time", "kind")}
    while True:
        parameters = "".join(f' {name}="{_escaped(value)}"' for name, value in values.items())
        whole = f"{start} [wardkeep@{enterprise_number}{parameters}] \ufeff{notice.summary}".encode()
        if len(whole) <= limit:
            return whole
        longest = max(values, key=lambda name: len(values[name].encode()))
        kept = min(limit, len(values[longest]) * 3 // 4)
        values[longest] = values[longest][:kept]
        values["truncated"] = "true"


def tls_context(ca: str | None, certificate: str | None = None) -> ssl.SSLContext:
    try:
        context = ssl.create_default_context(cafile=os.path.expanduser(ca) if ca else None)
        if certificate:
            context.load_cert_chain(os.path.expanduser(certificate), password="")
    except OSError as error:
        raise OSError(f"cannot load {' or '.join(filter(None, (ca, certificate)))} ({error.strerror})") from error
    return context


def _text(value: object) -> str:
    """Control and invisible characters get JSON's escapes, so a value that was JSON still is."""
    text = value if isinstance(value, str) else msgspec.json.encode(value).decode()
    return re.sub(r"[^ -~]", lambda found: _spelled_out(found[0]), text)


def _spelled_out(character: str) -> str:
    return character if visible(character) == character else json.dumps(character).strip('"')


def _escaped(value: str) -> str:
    """RFC 5424 §6.3.3."""
    return value.replace("\\", "\\\\").replace('"', '\\"').replace("]", "\\]")


def _send_datagrams(address: tuple[str, int], messages: list[bytes]) -> None:
    family, kind, _, _, target = socket.getaddrinfo(*address, type=socket.SOCK_DGRAM)[0]
    with socket.socket(family, kind) as connection:
        for one in messages:
            connection.sendto(one, target)


def _send_stream(address: tuple[str, int], context: ssl.SSLContext | None, frames: bytes) -> None:
    """Syslog has no acknowledgements, so an orderly close stands for one.

    A collector that closes after we do has read everything. One that dies with data unread resets the connection.
    """
    with contextlib.ExitStack() as stack:
        connection = stack.enter_context(socket.create_connection(address, _TIMEOUT_SECONDS))
        if context:
            connection = stack.enter_context(context.wrap_socket(connection, server_hostname=address[0]))
        connection.sendall(frames)
        connection.settimeout(_LISTEN_SECONDS)
        with contextlib.suppress(TimeoutError):
            connection.recv(1)
            raise ConnectionError("the collector hung up first, or does not speak syslog")
        connection.settimeout(_TIMEOUT_SECONDS)
        if isinstance(connection, ssl.SSLSocket):
            with contextlib.suppress(ssl.SSLEOFError):  # Some close without the alert that RFC 5425 asks for.
                connection.unwrap()
        else:
            connection.shutdown(socket.SHUT_WR)
            connection.recv(1)
