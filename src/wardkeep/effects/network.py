"""Turns a URL into an effect."""

import re
from collections.abc import Iterable
from urllib.parse import unquote

from wardkeep.hosts import host_of, reaches_this_machine
from wardkeep.model import Effect, Kind, Trait

_DELETES = re.compile(r"(?:^|[/_.])(delete|destroy|purge)(?:$|[/_?])")
_READING_METHODS = ("GET", "HEAD", "OPTIONS")
# What a request to a well-known API really does. First match wins; the path follows the method and the host.
_APIS: list[tuple[re.Pattern[str], Kind]] = [
    (re.compile(r"PUT \S*(github|gitlab)\S*/(pulls|merge_requests)/[^/]+/merge"), "git.rewrite"),
    (re.compile(r"PATCH api\.github\.com/repos/\S+/git/refs/|POST api\.github\.com/repos/\S+/merges$"), "git.rewrite"),
    (
        re.compile(
            r"\w+ api\.github\.com/repos/[^/]+/[^/]+/(collaborators|keys|hooks|transfer|branches/\S+/protection)\b"
        ),
        "system.change",
    ),
    (re.compile(r"POST api\.github\.com/(repos/\S+/releases$|gists)"), "publish"),
    (re.compile(r"\w+ api(-m)?\.(stripe|paypal)\.com/|\w+ \S+/instance-operations/launch"), "money.spend"),
    (re.compile(r"POST rest\.runpod\.io/v1/pods$|PUT \S*vast\.ai/api/v0/asks"), "money.spend"),
    (re.compile(r"\w+ \S+/instance-operations/terminate"), "cloud.destroy"),
    (
        re.compile(r"\w+ (hooks\.slack\.com|slack\.com/api/chat\.|discord(app)?\.com/api|api\.telegram\.org)"),
        "message.send",
    ),
    (re.compile(r"\w+ api\.(sendgrid\.com|mailgun\.net|resend\.com|postmarkapp\.com|twilio\.com)/"), "message.send"),
    (re.compile(r"\w+ \S+(googleapis|microsoft)\.com/\S+/send(Mail)?$"), "message.send"),
]


def on_host(kind: Kind, target: str, host: str, traits: Iterable[Trait] = ()) -> Effect:
    if reaches_this_machine(host):
        traits = [*traits, "loopback"]
    return Effect(kind, target, host=host, traits=frozenset(traits))


def request(url: str, method: str = "GET", traits: Iterable[Trait] = ()) -> Effect:
    host, method = host_of(url), method.upper()
    if method in _READING_METHODS:
        return on_host("net.fetch", url, host, traits)
    if method == "DELETE" or _DELETES.search(url.split("://")[-1].partition("/")[2]):
        return on_host("net.send", url, host, {*traits, "http-delete"})
    line = f"{method} {host}/{url.split('://')[-1].partition('/')[2].partition('?')[0][:500]}"
    return on_host(next((kind for api, kind in _APIS if api.match(line)), "net.send"), url, host, traits)


def local_file(url: str) -> str | None:
    """The path in a `file:` URL."""
    match = re.match(
        r"(?:view-source:)?file:(?://[^/]*)?/?(?=[A-Za-z]:/)|(?:view-source:)?file:(?://[^/]*)?", url, re.IGNORECASE
    )
    return unquote(re.split(r"[?#]", url[match.end() :])[0]) if match else None
