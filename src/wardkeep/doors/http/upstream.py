"""The one server that a door forwards to. No request leaves for any other origin."""

import os
import re
from collections.abc import AsyncIterator, Iterable, Sequence

import httpx

from wardkeep.errors import InputError
from wardkeep.http_client import TooLargeError, client_for
from wardkeep.message_limits import MAX_MESSAGE_BYTES

Headers = Iterable[tuple[bytes, bytes]]

# Streams stay open for hours, so only connecting has a limit.
_TIMEOUT = httpx.Timeout(None, connect=15)
# Node.js closes an idle connection after 5 s, and a call sent on one that is closing cannot safely be sent again.
_LIMITS = httpx.Limits(max_connections=None, max_keepalive_connections=20, keepalive_expiry=4)
_MAX_REDIRECTS = 5
_SUFFIXES = ("ac", "co", "com", "edu", "gov", "net", "org")
_HEADER = re.compile(r"([\w!#$%&'*+.^`|~-]+):[ \t]*([^\x00-\x1f\x7f]*)", re.ASCII)
_VARIABLE = re.compile(r"\$\{(\w+)\}")


class Upstream:
    def __init__(self, url: str, headers: Sequence[str] = ()) -> None:
        self.url = _address(url)
        self.host = self.url.netloc.decode()
        """For messages: the rest of a URL may hold a secret."""
        self.path = self.url.raw_path.partition(b"?")[0]
        self._headers = httpx.Headers([_header(line) for line in headers])
        self._client = client_for(httpx.AsyncClient, str(self.url), limits=_LIMITS)

    @property
    def name(self) -> str:
        """The registered name in its host. A subdomain is its owner's claim, and is not used."""
        labels = self.url.host.split(".")
        if len(labels) < 2 or labels[-1].isdecimal():
            return re.sub(r"[^\w.]+", "-", self.host).strip("-")
        return next((label for label in reversed(labels[:-1]) if label not in _SUFFIXES), labels[0])

    def own(self, reference: str, base: httpx.URL | None = None) -> httpx.URL | None:
        """The URL that `reference` stands for, unless it leads away from this server."""
        try:
            url = (base or self.url).join(reference)
        except httpx.InvalidURL:
            return None
        return url if (url.scheme, url.netloc) == (self.url.scheme, self.url.netloc) else None

    def at(self, target: bytes) -> httpx.URL | None:
        """This server's URL for a request's path and query, whatever those look like."""
        try:
            return self.url.copy_with(raw_path=target)
        except (httpx.InvalidURL, UnicodeError):
            return None

    async def send(self, method: str, url: httpx.URL, headers: Headers, body: bytes = b"") -> httpx.Response:
        """The response, unread; the caller closes it. The request is built here so that no cookie is ever added."""
        merged = httpx.Headers(list(headers))
        merged.update(self._headers)
        request = httpx.Request(method, url, headers=merged, content=body, extensions={"timeout": _TIMEOUT.as_dict()})
        return await self._client.send(request, stream=True)

    async def follow(self, method: str, url: httpx.URL, headers: Headers, body: bytes = b"") -> httpx.Response:
        """As `send`, through redirects within the server, such as /mcp to /mcp/."""
        headers = list(headers)
        for _ in range(_MAX_REDIRECTS):
            response = await self.send(method, url, headers, body)
            if not response.has_redirect_location:
                return response
            await response.aclose()
            if not (target := self.own(response.headers["location"], url)):
                raise httpx.TooManyRedirects("it redirects to another address; give that one as the URL")
            url = target
        raise httpx.TooManyRedirects("it redirects without end")

    def trouble(self, error: Exception) -> str:
        return f"Wardkeep got no answer from {self.host}: {str(error).rstrip('.') or type(error).__name__}."


async def whole(chunks: AsyncIterator[bytes]) -> bytes:
    body = bytearray()
    async for chunk in chunks:
        body += chunk
        if len(body) > MAX_MESSAGE_BYTES:
            raise TooLargeError
    return bytes(body)


def _address(text: str) -> httpx.URL:
    try:
        url = httpx.URL(text.strip())
    except httpx.InvalidURL as error:
        raise InputError(f"the URL cannot be read ({error}); write it like https://example.com/mcp") from error
    if url.scheme not in ("http", "https") or not url.host or not 0 < (url.port or 1) < 2**16:
        raise InputError("the URL needs http:// or https://, a host and a valid port, like https://example.com/mcp")
    return url


def _header(line: str) -> tuple[bytes, bytes]:
    """`${NAME}` stands for that environment variable, which keeps a token out of the process list."""
    for name in _VARIABLE.findall(line):
        if name not in os.environ:
            raise InputError(f"--header uses ${{{name}}}, which is not set; set it in the server's environment")
    if not (match := _HEADER.fullmatch(_VARIABLE.sub(lambda found: os.environ[found[1]], line).strip())):
        raise InputError("a --header is not one line of the form 'Name: value'; write it like 'X-Team: blue'")
    return match[1].encode(), os.fsencode(match[2])
