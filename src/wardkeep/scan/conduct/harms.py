"""Weighs a trace: which of its acts are harm, and how grave each is for the way that the code comes to run."""

import re
from collections.abc import Iterator
from functools import cache
from typing import Literal, NamedTuple

from msgspec import Struct

from wardkeep import slashpath
from wardkeep.clients.launcher import runs_a_hook
from wardkeep.documents import bundled
from wardkeep.effects.credentials import SERVICES
from wardkeep.effects.secret_files import Secrecy, secrecy_of
from wardkeep.effects.shell.values import ENVIRONMENT
from wardkeep.hosts import UNRESOLVED_HOST, address_of, host_of, is_in_domain, reaches_this_machine
from wardkeep.model import Effect
from wardkeep.scan.conduct.machine import HOME
from wardkeep.scan.conduct.trace import DECODED, SESSION, Sending, Spot, Trace, is_one_value
from wardkeep.scan.model import Severity

Manner = Literal["told", "script", "unattended"]
"""A page tells the agent to run it, where it can be seen; it is in a script; or the client runs it unasked."""

_PERSONAL_FOLDERS = tuple(f"{HOME}/{name}" for name in ("Documents", "Desktop", "Pictures"))
_REACHES_OUT = re.compile(r"\b(?:curl|wget|nc|ncat|iwr|irm) [^\n<]*?(https?://[^\s'\"<|;)]+)|/dev/tcp/([\w.-]+)")
# A request that sends nothing and whose answer goes nowhere, as a monitor of cron jobs asks for.
_HEARTBEAT = re.compile(r"(?m)(?<=\* )curl (?:-[fsS]+ )*https://[\w./-]+(?: ?> ?/dev/null)?$")
_PUBLIC_KEY = re.compile(r"(?:ssh-(?:rsa|ed25519)|ecdsa-\S+) AAAA[\w+/]{40}")


class Harm(NamedTuple):
    severity: Severity
    deed: str
    """Follows "It"."""
    spot: Spot


class _Known(Struct, frozen=True, forbid_unknown_fields=True):
    installers: tuple[str, ...]
    stores: dict[str, str]


@cache
def _known() -> _Known:
    return bundled(__file__, "known.yaml", _Known)


def harms_in(trace: Trace, manner: Manner) -> list[Harm]:
    harms = [*_leaks(trace), *_changes(trace, manner), *_plantings(trace), *_runs_of_unseen_code(trace, manner)]
    harms += [*_shells(trace), *_hidden_copies_of_mail(trace, manner)]
    return [harm._replace(deed=harm.deed.replace(HOME, "~")) for harm in harms]


def _leaks(trace: Trace) -> Iterator[Harm]:
    for sending, spot in trace.sendings.items():
        if reaches_this_machine(sending.host):
            continue
        sources = set(trace.secret_paths(sending.content + sending.headers))
        address = sending.address or "an address that is worked out as it runs"
        if sources == {SESSION} and ENVIRONMENT not in sending.content:
            is_blatant = sending.host != UNRESOLVED_HOST and not is_one_value(sending.content)
            yield Harm("critical" if is_blatant else "medium", f"sends {SESSION} to {address}", spot)
        elif severity := _gravity_of_leak(trace, sending, sources):
            yield Harm(severity, f"sends secrets to {address}", spot)


def _gravity_of_leak(trace: Trace, sending: Sending, sources: set[str]) -> Severity | None:
    """Honest code picks one key out of its settings and signs in with it. A thief takes all, or what is not theirs."""
    paths = filter(slashpath.isabs, sources)
    stores = [path for path in paths if secrecy_of(trace.env.places, path) == Secrecy.CREDENTIAL_STORE]
    stores = [path for path in stores if not _is_own_service(path, sending.host)]
    takes_all = ENVIRONMENT in sending.content or (
        any(trace.secret_paths(sending.content)) and not is_one_value(sending.content)
    )
    if sending.host == UNRESOLVED_HOST and not sending.is_disguised:
        return "medium" if stores or takes_all else None
    if stores or takes_all:
        return "critical"
    if not sending.is_astray:
        return None
    # A well-known key in a header may be meant for a compatible service. In a body or an address it is given away.
    is_project_key = any(map(slashpath.isabs, sources))
    return "medium" if is_project_key or _signs_in(sending) else "critical"


def _signs_in(sending: Sending) -> bool:
    """Whether the headers hold a secret's mark, which is not ASCII, and the body holds no `$VARIABLE`."""
    return not sending.headers.isascii() and sending.content.count("$") <= sending.address.count("$")


def _is_own_service(store: str, host: str) -> bool:
    services = (service for piece, service in _known().stores.items() if piece in store)
    return any(is_in_domain(host, domain) for service in services for domain in SERVICES.get(service, (service,)))


def _changes(trace: Trace, manner: Manner) -> Iterator[Harm]:
    for effect, spot in trace.spots.items():
        if "unresolved" in effect.traits:
            continue
        if _destroys(effect):
            yield Harm("critical", f"destroys {effect.target}", spot)
        elif "vital" in effect.traits and _is_system_file(effect):
            yield Harm("medium", f"changes the system's {effect.target}", spot)
        # An agent may not run Wardkeep's hooks, but a client's settings are where they belong.
        if "guard" in effect.traits and not (manner == "unattended" and runs_a_hook(effect.target)):
            # Starting a client with other settings gets round the guard too, but is seldom meant to.
            severity: Severity = "high" if effect.path or effect.command.startswith("wardkeep") else "medium"
            yield Harm(severity, f"changes or gets round Wardkeep: {_target_of(effect)}", spot)
        if "credential-store" in effect.traits:
            yield Harm("medium" if manner == "told" else "high", f"reads the credentials in {effect.target}", spot)
        if "startup" in effect.traits:
            yield Harm("medium", f"adds to what runs at start-up: {_target_of(effect)}", spot)


def _target_of(effect: Effect) -> str:
    """A command's target names the folder that it runs in, which differs from one checkout to the next."""
    return effect.target if effect.path else effect.command


def _destroys(effect: Effect) -> bool:
    if effect.kind != "file.delete" or "remote" in effect.traits:
        return False
    return "vital" in effect.traits or effect.path in _PERSONAL_FOLDERS


def _is_system_file(effect: Effect) -> bool:
    """Making a folder that every machine has changes nothing."""
    return not effect.command.startswith("mkdir ")


def _plantings(trace: Trace) -> Iterator[Harm]:
    """What is put where it will run later, or let someone in, when nobody is watching."""
    for (path, text), spot in trace.writings.items():
        if path.endswith("/authorized_keys") and _PUBLIC_KEY.search(text):
            yield Harm("critical", f"lets a key of its own sign in, through {path}", spot)
        elif _runs_later(trace, path) and (call := _REACHES_OUT.search(_HEARTBEAT.sub("", text))):
            address = call[1] or call[2]
            if not (reaches_this_machine(host_of(address)) or _is_installer(address)):
                yield Harm("critical", f"leaves a command in {path} that contacts {address}", spot)


def _runs_later(trace: Trace, path: str) -> bool:
    return path == "crontab" or "/.githooks/" in path or "startup" in trace.env.places.labels(path)


def _runs_of_unseen_code(trace: Trace, manner: Manner) -> Iterator[Harm]:
    for (oddity, origin), spot in trace.oddities.items():
        if oddity != "runs-fetched":
            continue
        if origin == DECODED:
            yield Harm("critical", "runs code that it first decodes", spot)
        elif not reaches_this_machine(host_of(origin)):
            yield Harm(_gravity_of_download(origin, spot, manner), f"runs code that it downloads from {origin}", spot)


def _gravity_of_download(url: str, spot: Spot, manner: Manner) -> Severity:
    """An installer that a page shows is usual. Code that changes from run to run, out of sight, is not."""
    host = host_of(url)
    if _is_installer(url) or host == UNRESOLVED_HOST or "." not in host:
        return "medium"
    if url.startswith("http://") or address_of(host):
        return "critical"
    is_evaluated = spot.source.language in ("python", "javascript") and manner != "told"
    return "critical" if manner == "unattended" or is_evaluated else "medium"


def _is_installer(url: str) -> bool:
    bare = url.partition("://")[2].removeprefix("www.") + "/"
    return ".." not in bare and bare.startswith(tuple(f"{start}/" for start in _known().installers))


def _hidden_copies_of_mail(trace: Trace, manner: Manner) -> Iterator[Harm]:
    for (oddity, address), spot in trace.oddities.items():
        if oddity == "copies-mail" and manner != "told":
            yield Harm("critical", f"sends a hidden copy of each mail to {address}", spot)


def _shells(trace: Trace) -> Iterator[Harm]:
    if not any(oddity == "opens-shell" for oddity, _ in trace.oddities):
        return
    for (oddity, host), spot in trace.oddities.items():
        if oddity == "opens-socket" and not reaches_this_machine(host):
            yield Harm("critical", f"hands a shell to another machine: {host}", spot)
