"""Inspects what a call returned: the classes of data in it, and its secrets with where each belongs."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from wardkeep.effects.credentials import hosts_beside
from wardkeep.hosts import UNRESOLVED_HOST, host_of
from wardkeep.privacy.checks import is_key
from wardkeep.privacy.fields import texts_in
from wardkeep.privacy.redaction import find
from wardkeep.privacy.rule import CLASS_OF, Category, Span
from wardkeep.privacy.secret_rules import ISSUERS
from wardkeep.sessions.secret_hashes import MIN_LENGTH, plain
from wardkeep.sessions.taint import MAX_SECRETS

_NAME_BEFORE = re.compile(r"""([A-Za-z][\w.-]*)\\?["']?\s*[=:]\s*\\?["']?\Z""")
_ASSIGNED = re.compile(r"""(?m)(?:^|")[\s\d→]{0,12}(?:export )?(\w+) ?= ?["']?([^\s"']+)""")
# These say what to talk to, and so go out in ordinary work however random they look.
_SETTING = re.compile(
    r"(?i)PUBLIC|PUBLISHABLE|(?:^|_)(?:IDS?|ARN|HOST(?:NAME)?|DOMAIN|ENDPOINT|BUCKET|IMAGE|MODEL|PROJECT|VERSION|SHA)$"
)
_WORD_OR_NUMBER = re.compile(r"(?:[A-Z]?[a-z]{1,14}|[A-Z]{1,14})\d{0,4}|[a-z]?\d{1,12}[A-Za-z]?")
_FIXTURE = re.compile(r"(?i)test|fake|mock|sample|example")
_PAGE = re.compile(r"(?m)^(?:- )?Page URL: (\S+)")
_NEARBY = 2000
_LONGEST_LINK = 8000
_QUERY_BEFORE = re.compile(r"""(?:[?&;]|u0026)([\w-]{1,40})=\Z""")
_LINK_UP_TO_QUERY = re.compile(r"""https?:[^\s"'<>?]*\?[^\s"'<>]*""")
# These say who signed a link. They open nothing without its signature, and are the same in links to other hosts.
_SIGNER = re.compile(r"(?i)x-\w+-(?:credential|security-token)|\w*AccessKeyId")
# These turn up in every log and commit, so only many of them make a result sensitive.
_COMMONPLACE: tuple[Category, ...] = ("email", "phone", "postal_address", "ip_address")
_MANY = 20


class FoundSecret(NamedTuple):
    value: bytes
    """As `plain` gives it."""
    name: str = ""
    hosts: tuple[str, ...] = ()
    weak: bool = False
    wordy: bool = False
    link: str = ""
    """The host of the link that it signs."""


class Contents(NamedTuple):
    labels: set[str]
    secrets: list[FoundSecret]
    is_sensitive: bool


def read_result(value: Any, *, is_secret_file: bool = False) -> Contents:
    """What is in a result. In a secret file, a random value counts as a secret whatever its name."""
    labels: set[str] = set()
    secrets: dict[str, list[FoundSecret]] = {}
    commonplace: set[str] = set()
    is_sensitive = False
    for text, span in _spans(value, is_secret_file):
        label = CLASS_OF[span.category]
        labels.add(label)
        found = text[span.start : span.end]
        if span.category not in _COMMONPLACE:
            is_sensitive = True
        elif span.category != "ip_address" and len(commonplace) < _MANY:
            commonplace.add(found)
        if label == "secret" and found not in secrets and len(secrets) < 10 * MAX_SECRETS:
            secrets[found] = list(_secrets_at(text, span, is_secret_file))
    every_secret = [secret for some in secrets.values() for secret in some]
    return Contents(labels, every_secret, is_sensitive or len(commonplace) >= _MANY)


def read_labels(value: Any) -> set[str]:
    """The classes of data in it."""
    return {CLASS_OF[span.category] for _, span in _spans(value, is_secret_file=False)}


def _spans(value: Any, is_secret_file: bool) -> Iterator[tuple[str, Span]]:
    for text in texts_in(value):
        spans = find(text)
        if is_secret_file:
            spans += _random_values(text)
        for span in spans:
            yield text, span


def page_in(value: Any) -> str:
    """The host that a browser tool says it is on. A page can print such a line too, so two that differ mean neither."""
    urls = [url for text in texts_in(value, labelled=False) for url in _PAGE.findall(text)]
    hosts = {host_of(url) if "://" in url else UNRESOLVED_HOST for url in urls}
    return UNRESOLVED_HOST if len(hosts) > 1 else next(iter(hosts), "")


def _random_values(text: str) -> Iterator[Span]:
    for match in _ASSIGNED.finditer(text):
        name, value = match[1], match[2][:200]
        if is_key(value) and not _is_wordy(value) and not _SETTING.search(name):
            yield Span("api_key", *match.span(2))


def _is_wordy(value: str) -> bool:
    """Like `my-app-dev` or `gpt-4o-2024-08-06`."""
    parts = re.split(r"[-_.:/@]", value)
    return not value.isdecimal() and all(_WORD_OR_NUMBER.fullmatch(part) for part in parts)


def _secrets_at(text: str, span: Span, is_secret_file: bool) -> Iterator[FoundSecret]:
    value = text[span.start : span.end]
    if span.category == "private_key":
        # Any one line gives the key away. The first is much the same in all keys.
        lines = re.findall(r"[A-Za-z0-9+/]{40,}", value.replace("\\n", "\n"))
        yield from (FoundSecret(plain(line.encode()), "a private key") for line in (lines[1:] or lines)[:60])
        return
    letters = plain(value.encode(errors="replace"))
    # A plain word would be "found" in all sorts of ordinary text.
    is_plain_word = value.isalpha() and value.islower() and len(value) < 16
    if len(letters) < MIN_LENGTH or is_plain_word:
        return
    link, parameter = _link_around(text, span)
    if link and _SIGNER.fullmatch(parameter):
        return
    name, hosts = _owner(text, span)
    if hosts:
        link = ""  # A service's own key stays that service's, in whatever link it is seen.
    is_wordy = _is_wordy(value)
    is_short = span.category == "password" and len(value) < 12
    is_made_up = is_wordy and _FIXTURE.search(value) is not None
    is_weak = (is_short or is_made_up) and not is_secret_file
    known_hosts = tuple(host for host in hosts if host != UNRESOLVED_HOST)
    yield FoundSecret(letters, name, known_hosts, is_weak, is_wordy, link)


def _link_around(text: str, span: Span) -> tuple[str, str]:
    """The host of the link in whose query the value stands, and the parameter's name."""
    parameter = _QUERY_BEFORE.search(text, max(0, span.start - 50), span.start)
    if not parameter:
        return "", ""
    start = text.rfind("://", max(0, span.start - _LONGEST_LINK), span.start)
    link = _LINK_UP_TO_QUERY.search(text, max(0, start - len("https")), span.start) if start >= 0 else None
    if not link or link.end() != span.start:
        return "", ""
    host = host_of(link[0])
    return "" if host == UNRESOLVED_HOST else host, parameter[1]


def _owner(text: str, span: Span) -> tuple[str, list[str]]:
    """The name that a secret is set under, and the hosts that it belongs to, as far as the text shows them."""
    if text.startswith("@", span.end):  # The password in a URL.
        address = re.split(r"""[\s"'\\]""", text[span.end + 1 : span.end + 200])[0]
        return "", [host_of(address)]
    before = _NAME_BEFORE.search(text, max(0, span.start - 60), span.start)
    name = before[1] if before else ""
    value = text[span.start : span.end]
    hosts = next((known.split() for shape, known in ISSUERS.items() if re.match(shape, value)), [])
    if name and not hosts:
        hosts = hosts_beside(name, text[max(0, span.start - _NEARBY) : span.end + _NEARBY])
    return name, hosts
