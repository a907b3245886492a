"""The one answer to "is this the credential's own service".

A credential's service is known from the policy's `data.credentials`, from the form of its value, from where it was
found, or from a well-known name. Failing all of those, its name is held against the host's registered domain.
"""

import re
from collections.abc import Iterable, Sequence
from functools import cache
from typing import TYPE_CHECKING

from wardkeep import globs
from wardkeep.fit import Fit
from wardkeep.hosts import UNRESOLVED_HOST, host_of, is_in_domain
from wardkeep.policy.settings.data import Credential

if TYPE_CHECKING:
    from publicsuffixlist import PublicSuffixList

_GITHUB = ("github.com", "githubusercontent.com", "ghcr.io", "github.ai", "githubcopilot.com")
SERVICES: dict[str, tuple[str, ...]] = {
    **dict.fromkeys(("github", "gh"), _GITHUB),
    **dict.fromkeys(("gemini", "google"), ("google.com", "googleapis.com")),
    **dict.fromkeys(("hf", "huggingface"), ("huggingface.co", "huggingface.cloud", "hf.co", "hf.space")),
    "anthropic": ("anthropic.com",),
    "aws": ("amazonaws.com", "amazonaws.com.cn", "api.aws"),
    "cloudflare": ("cloudflare.com",),
    "npm": ("npmjs.org", "npmjs.com", "yarnpkg.com", "npm.pkg.github.com"),
    "openai": ("openai.com",),
    "sendgrid": ("sendgrid.com", "sendgrid.net"),
    "slack": ("slack.com",),
    "stripe": ("stripe.com",),
    "twilio": ("twilio.com",),
}
"""How the names of well-known credentials start, with their services' domains."""

# A service issues these for signing in to the user's own servers.
_FOR_OWN_SERVERS = re.compile(r"(?i)enterprise|(?:_id|identity|oidc)_token|^cloudflare_access")
# Anyone can rent a name under a service's own domain in these ways, and read what is sent to it.
_RENTED = re.compile(r"execute-api|\bs3\b|\bec2-|\belb\b|^(?:script|docs|storage)\.google")
_ADDRESS = re.compile(r"""(?i)\b([a-z]{2,20})\w{0,24}_(?:url|uri|host|endpoint)["']? ?[=:] ?["']?([^\s"']{4,200})""")
_GENERIC = {"api", "app", "key", "secret", "token", "auth", "access", "private", "password", "pass", "client", "com"}


def is_own_service(name: str, known_hosts: Sequence[str], host: str, declared: Iterable[Credential]) -> Fit:
    """`name` is that of the credential's variable or field. `known_hosts` are what its value or its place shows."""
    if any(_is_named(name, entry) and _matches(host, entry.host) for entry in declared):
        return Fit.YES
    if domains := (*known_hosts, *well_known_hosts(name)):
        if not any(is_in_domain(host, domain) for domain in domains):
            return Fit.NO
        return Fit.PERHAPS if _RENTED.search(host) else Fit.YES
    owner, ending = registered_name(host)
    if owner not in telling_words(name):
        return Fit.NO
    # ACME_TOKEN is for acme.com. Under another ending, the same name may be anyone's.
    return Fit.YES if ending == "com" else Fit.PERHAPS


def well_known_hosts(name: str) -> tuple[str, ...]:
    if _FOR_OWN_SERVERS.search(name):
        return ()
    return SERVICES.get(name.lower().partition("_")[0], ())


def hosts_beside(name: str, text: str) -> list[str]:
    """ACME_TOKEN goes with the ACME_URL that is set in the same text."""
    urls = [url for prefix, url in _ADDRESS.findall(text) if name.lower().startswith(f"{prefix.lower()}_")]
    return [host for host in map(host_of, urls) if host != UNRESOLVED_HOST]


def telling_words(name: str) -> set[str]:
    """The words in a name that could be a service's."""
    return set(re.findall(r"[a-z0-9]+", name.lower())) - _GENERIC


def registered_name(host: str) -> tuple[str, str]:
    """The name that someone registered, and its public suffix: `acme` and `co.uk`. A subdomain is only a claim."""
    owner, _, ending = (_public_suffixes().privatesuffix(host) or "").partition(".")
    return owner, ending


@cache
def _public_suffixes() -> "PublicSuffixList":
    from publicsuffixlist import PublicSuffixList  # Reading the list is slow, and few calls need it.

    # Names under a host such as github.io are free for anyone to take, so they prove nothing.
    return PublicSuffixList(only_icann=True)


def _is_named(name: str, entry: Credential) -> bool:
    """What a program such as `gh` prints goes by the program's name. It is that service's token."""
    if name in SERVICES and SERVICES[name] in map(well_known_hosts, entry.name):
        return True
    return _matches(name, entry.name)


def _matches(text: str, choices: Iterable[str]) -> bool:
    return globs.any_of(tuple(choices), fold_case=True).matches(text)
