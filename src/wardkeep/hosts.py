"""What a host's name or address says about where it is. Nothing is looked up, since the answer could change."""

import ipaddress
import re
import socket
from urllib.parse import urlsplit

UNRESOLVED_HOST = "?"
"""Stands for a host that cannot be told before the call runs."""

Address = ipaddress.IPv4Address | ipaddress.IPv6Address


def host_of(url: str) -> str:
    """The host in a URL, or in a bare `host:port/path`."""
    if "://" not in url:
        url = f"//{url}"
    try:
        parts = urlsplit(url)
        host = (parts.hostname or "").rstrip(".")
    except ValueError:
        return UNRESOLVED_HOST
    # Browsers read a backslash as a slash, and curl does not; either reading could be the real one.
    if "\\" in parts.netloc or not re.fullmatch(r"[\w.:-]+", host):
        return UNRESOLVED_HOST
    return host


def address_of(host: str) -> Address | None:
    """The IP address that a host spells, in any form that resolvers take: `127.1`, `0x7f000001`, `::ffff:…`."""
    try:
        if ":" in host:
            address = ipaddress.IPv6Address(host)
            return address.ipv4_mapped or address
        if host[:1].isdigit():
            return ipaddress.IPv4Address(socket.inet_aton(host))
    except (ValueError, OSError):
        pass
    return None


def is_localhost(host: str) -> bool:
    """Whether it is `localhost` or a name under it, all of which RFC 6761 reserves for this machine."""
    return host.rpartition(".")[2] == "localhost"


def is_loopback(host: str) -> bool:
    address = address_of(host)
    return is_localhost(host) or (address is not None and address.is_loopback)


def reaches_this_machine(host: str) -> bool:
    """A connection to 0.0.0.0 stays here too. It is not loopback, since a listener on it is open to the network."""
    address = address_of(host)
    return is_loopback(host) or (address is not None and address.is_unspecified)


def is_in_the_clear(url: str) -> bool:
    """Whether others on the network could read what is sent there."""
    return not url.startswith("https://") and not reaches_this_machine(host_of(url))


def is_in_domain(host: str, domain: str) -> bool:
    return host == domain or host.endswith(f".{domain}")
