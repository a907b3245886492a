"""Sets up httpx, in one way for everything that Wardkeep sends. Making a client reads certificates, which blocks."""

import ssl
from typing import Any, TypeVar

import httpx

from wardkeep.errors import UnavailableError
from wardkeep.hosts import host_of, reaches_this_machine
from wardkeep.message_limits import MAX_MESSAGE_MIB

Client = TypeVar("Client", httpx.Client, httpx.AsyncClient)

HTTP_ERRORS = (httpx.HTTPError, httpx.InvalidURL)


class TooLargeError(httpx.DecodingError):
    def __init__(self) -> None:
        super().__init__(f"it sent a message larger than {MAX_MESSAGE_MIB} MiB")


def client_for(kind: type[Client], url: str, certificates: ssl.SSLContext | None = None, **options: Any) -> Client:
    """A client for the server at `url`. What is meant for this machine never goes by way of a proxy."""
    may_use_proxy = not reaches_this_machine(host_of(url))
    try:
        return kind(verify=certificates or httpx.create_ssl_context(), trust_env=may_use_proxy, **options)
    except (ImportError, OSError, ValueError) as error:
        raise UnavailableError(f"cannot use HTTPS_PROXY, ALL_PROXY or SSL_CERT_FILE as set: {error}") from error
