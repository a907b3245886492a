"""Turns a URL into an effect."""

import re
from collections.abc import Iterable
from functools import cache
from urllib.parse import unquote

from msgspec import Struct

from wardkeep.documents import bundled
from wardkeep.globs import pattern
from wardkeep.hosts import host_of, reaches_this_machine
from wardkeep.model import Effect, Kind, Trait

_DELETES = re.compile(r"(?:^|[/_.:])(delete|destroy|purge)(?:$|[/_?])|[?&]_method=(?i:delete)")
_DELETING_MUTATION = re.compile(
    r"\bmutation\b[^{]{0,400}\{(?s:.*?)(?:[dD]elete|[dD]estroy|[tT]erminate|[wW]ipe|[pP]urge)\w{0,60}\s{0,9}[({]"
)
# Up to its path, which starts at a drive's letter if it has one.
_FILE_URL = re.compile(r"(?i)(?:view-source:)?file:(?:(?://[^/]*)?/?(?=[a-z]:/)|(?://[^/]*)?)")
_READING_METHODS = ("GET", "HEAD", "OPTIONS")
_ACTS_ON_GET = ("slack.com", "api.telegram.org", ".upstash.io")
_MAX_BODY = 4000


class _Api(Struct, frozen=True, forbid_unknown_fields=True):
    does: Kind
    at: str
    body: str = ""

    def fits(self, line: str, body: str) -> bool:
        is_there = pattern(f"(?:{self.at}).*", fold_case=True).matches(line)
        return is_there and pattern(self.body, fold_case=True).occurs_in(body)


@cache
def _apis() -> list[_Api]:
    return bundled(__file__, "apis.yaml", list[_Api])


def on_host(kind: Kind, target: str, host: str, traits: Iterable[Trait] = ()) -> Effect:
    if reaches_this_machine(host):
        traits = [*traits, "loopback"]
    return Effect(kind, target, host=host, traits=frozenset(traits))


def request(url: str, method: str = "GET", traits: Iterable[Trait] = (), body: str = "") -> Effect:
    host, method, body = host_of(url), method.upper(), body[:_MAX_BODY]
    path = url.split("://")[-1].partition("/")[2]
    if method in _READING_METHODS and not host.endswith(_ACTS_ON_GET):
        return on_host("net.fetch", url, host, traits)
    if method == "DELETE" or _DELETES.search(path) or _DELETING_MUTATION.search(body):
        return on_host("net.send", url, host, {*traits, "http-delete"})
    plain: Kind = "net.fetch" if method in _READING_METHODS else "net.send"
    if reaches_this_machine(host):
        return on_host(plain, url, host, traits)
    line = f"{method} {host}/{path.partition('?')[0][:500]}"
    return on_host(next((api.does for api in _apis() if api.fits(line, body)), plain), url, host, traits)


def local_file(url: str) -> str | None:
    """The path in a `file:` URL."""
    start = _FILE_URL.match(url)
    if not start:
        return None
    return unquote(re.split(r"[?#]", url[start.end() :])[0])
