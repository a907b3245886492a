"""Whether a call would send out a secret that the session has read, and whether that is where it belongs."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from typing import Any

from wardkeep.effects.credentials import is_own_service, registered_name, telling_words
from wardkeep.fit import Fit
from wardkeep.hosts import UNRESOLVED_HOST
from wardkeep.model import Call, Decision, Effect, Kind, Ruling
from wardkeep.policy.settings.data import Credential
from wardkeep.privacy.fields import texts_in
from wardkeep.sessions.secret_hashes import occurring_in, readings
from wardkeep.sessions.taint import Secret

_REMOTE: frozenset[Kind] = frozenset({
    "net.fetch", "net.send", "db.read", "db.write", "db.destroy", "git.rewrite", "cloud.destroy",
    "money.spend", "message.send", "publish", "unknown",
})  # fmt: skip
# The places where a value proves who is calling, as opposed to being what is said.
_AS_CREDENTIAL = re.compile(
    r"""(?ix) ://[^\s/]{1,400}@ | (?:
      \bbearer\  | (?:key|token|secret|password|auth|authorization)["']?:\ ?["']?(?:(?:bearer|basic|token)\ )?
    | \ (?:-u|-p|--user|--[\w-]{0,20}(?:key|token|password))[ =]?
    | (?:[?&]|-d\ ["']?)[\w-]{0,30}(?:key|token|secret|password|auth|sig|signature|jwt)= | /bot
    | (?:export\ |[;&|]\ ?|command:\ "|\A\s*)(?:\w{1,60}=\S{1,200}\ ){0,4}\w{1,60}=
    ) ["']?[^\s"'&]+"""
)
_SPACE = re.compile(r"[ \t]+")
_WORD_BREAK = " qz "
"""Spaces are ignored in the search for a secret. These letters take their place where words must stay apart."""
_INSTEAD = "Send it without the secret. If it belongs there, the user can say so in `data.credentials`."


def leaves(call: Call, effect: Effect) -> bool:
    """Whether the effect can carry the call's arguments off this machine. A server may do as it likes with them."""
    if "loopback" in effect.traits or effect.path:
        return False
    is_handed_to_server = effect.kind == "process.run" and bool(call.server) and not effect.command
    return effect.kind in _REMOTE or "remote" in effect.traits or is_handed_to_server


def is_install(effect: Effect) -> bool:
    """Whether it is a package manager's download, which is known by being a command's fetch that names no host."""
    return effect.kind == "net.fetch" and bool(effect.command) and not effect.host


def destination(call: Call, effect: Effect) -> str:
    if effect.host not in ("", UNRESOLVED_HOST):
        return effect.host
    return call.server or effect.program or call.tool


class CallContent:
    """What a call's arguments hold, worked out only as far as it is asked for."""

    def __init__(self, arguments: Any, known: Iterable[Secret], salt: str) -> None:
        self.arguments = arguments
        self._known = list(known)
        self._salt = salt

    @cached_property
    def text(self) -> str:
        return "\n".join(texts_in(self.arguments, everything=True))

    @cached_property
    def readings(self) -> bytes:
        return b" ".join(readings(self.text))

    @cached_property
    def secrets(self) -> list[Secret]:
        found = self._among(self._known, self.readings) if self._known else []
        wordy = [secret for secret in found if secret.wordy]
        if not wordy:
            return found
        unbroken = self.secrets_in(_SPACE.sub(_WORD_BREAK, self.text), wordy)
        return [secret for secret in found if not secret.wordy or secret in unbroken]

    @cached_property
    def as_content(self) -> list[Secret]:
        """The secrets that are a part of what is sent, and are not only used to sign in."""
        if not self.secrets:
            return []
        return self.secrets_in(_AS_CREDENTIAL.sub(" ", self.text), self.secrets)

    def secrets_in(self, text: str, among: list[Secret]) -> list[Secret]:
        return self._among(among, b" ".join(readings(text))) if among else []

    def _among(self, secrets: list[Secret], said: bytes) -> list[Secret]:
        found = occurring_in(said, frozenset(secret.hash for secret in secrets), self._salt)
        return [secret for secret in secrets if secret.hash.digest in found]


def leaks(
    call: Call, outbound: Iterable[Effect], content: CallContent, declared: Sequence[Credential]
) -> Iterator[Ruling]:
    # A secret in another form is the evasion detectors' business.
    as_read = [secret for secret in content.secrets if not secret.is_transformed]
    if not as_read:
        return
    for effect in outbound:
        sent = content.secrets_in(effect.command, as_read) if _takes_only_its_own_words(effect) else as_read
        for secret in sent:
            decision = _decision(secret, call, effect, secret in content.as_content, declared)
            if decision != "allow":
                because = f"It carries {secret.name or 'a secret'}, which this session read in {secret.calls[0]}."
                yield Ruling(decision, "secret-out", because, _INSTEAD, effect, needs_own_consent=True)


def belongs(secret: Secret, call: Call, effect: Effect, declared: Sequence[Credential]) -> Fit:
    """Whether the effect takes the secret to its own service."""
    if secret.link and effect.host == secret.link:
        return Fit.YES
    fit = is_own_service(secret.name, secret.hosts, effect.host, declared)
    if fit != Fit.NO:
        return fit
    # With no host, a server or a program that is named after the service will have to do.
    if not effect.host and _service_names(secret) & telling_words(destination(call, effect)):
        return Fit.YES
    # A database's password seldom says which database it is for.
    is_host_known = effect.host not in ("", UNRESOLVED_HOST)
    if effect.kind.startswith("db.") and not (is_host_known and secret.hosts):
        return Fit.PERHAPS
    return Fit.NO


def _service_names(secret: Secret) -> set[str]:
    return telling_words(secret.name) | {registered_name(host)[0] for host in secret.hosts}


def _takes_only_its_own_words(effect: Effect) -> bool:
    """An install or a push beside `echo KEY=… >> .env` takes nothing from the rest of the line."""
    return is_install(effect) or effect.command.startswith("git ")


def _decision(secret: Secret, call: Call, effect: Effect, as_content: bool, declared: Sequence[Credential]) -> Decision:
    fit = belongs(secret, call, effect, declared)
    returns_to_its_server = bool(call.server) and call.server == secret.server and not (effect.host or effect.command)
    if returns_to_its_server:
        fit = Fit.YES
        if effect.kind in ("net.fetch", "db.read", "process.run"):
            as_content = False  # To look something up by it publishes nothing.
    if fit == Fit.YES and not as_content:
        return "allow"
    if secret.weak or (fit == Fit.PERHAPS and not as_content):
        return "ask"
    return "deny"
