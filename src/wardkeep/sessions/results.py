"""All that is learnt from a result's bytes. It changes nothing, so a worker can do it."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import msgspec

from wardkeep.documents.lenient import decode_json
from wardkeep.hosts import UNRESOLVED_HOST
from wardkeep.message_limits import Buffer
from wardkeep.model import Effect
from wardkeep.privacy.fields import texts_in
from wardkeep.privacy.secrets import mask
from wardkeep.sessions.reading import FoundSecret, page_in, read_result
from wardkeep.sessions.redacting import Redactor
from wardkeep.sessions.secret_hashes import SecretHash, plain
from wardkeep.sessions.taint import Secret, Taint
from wardkeep.sessions.trail import encoded_in
from wardkeep.visible import shortened

_MAX_TRANSFORMED = 4096
_MAX_FOLLOWED_IN_PIECES = 1500


class Provider(NamedTuple):
    """What is known of the call that a result came from."""

    name: str = "an earlier call"
    server: str = ""
    tool: str = ""
    effects: Sequence[Effect] = ()
    carried: Secret | None = None
    """A secret that the call was given."""

    @property
    def is_browser(self) -> bool:
        return "browser" in self.tool or any("browser" in effect.traits for effect in self.effects)

    @property
    def touches_files(self) -> bool:
        return any(effect.path for effect in self.effects)

    @property
    def hosts(self) -> tuple[str, ...]:
        """The hosts that the result surely came from. A service that hands out a token may have it back."""
        if len(self.effects) > 1 and self.touches_files:
            return ()
        return tuple({effect.host for effect in self.effects} - {"", UNRESOLVED_HOST})

    @property
    def vouches_for_links(self) -> bool:
        """Whether signed links in the result are genuine. A command with a secret could put it in any link."""
        reads_secret = any(effect.kind == "secret.read" for effect in self.effects)
        return not (self.carried or reads_secret)

    @property
    def only_file(self) -> str:
        """The file that the result is the content of, if it is just one."""
        read = [effect for effect in self.effects if effect.kind == "file.read" and "recursive" not in effect.traits]
        return read[0].path if len(read) == 1 else ""


class Inspection(NamedTuple):
    taint: Taint
    values: dict[str, bytes]
    """The secrets to look for in pieces, by their digests."""
    is_sensitive: bool
    page: str
    """The host that a browser says it is on."""
    replacement: bytes
    """What the model is to see in place of the result, if that was redacted."""


def inspect_result(result: Buffer, provider: Provider, salt: str, redactor: Redactor | None) -> Inspection:
    try:
        value = decode_json(result)
    except ValueError:
        value = result.decode(errors="replace")
    shown = redactor.result(value) if redactor else value
    reading = read_result(shown, is_secret_file=any(effect.kind == "secret.read" for effect in provider.effects))
    secrets: dict[str, Secret] = {}
    values: dict[str, bytes] = {}
    for found, calls in _secrets(reading.secrets, shown, provider):
        secret = _as_kept(found, calls, provider, salt)
        secrets.setdefault(secret.hash.digest, secret)
        if not found.wordy and len(values) < _MAX_FOLLOWED_IN_PIECES:
            values[secret.hash.digest] = found.value
    files = {}
    if secrets and provider.only_file:
        files[provider.only_file] = next(iter(secrets.values()))
    taint = Taint(
        labels=dict.fromkeys(sorted(reading.labels), provider.name),
        secrets=secrets,
        files=files,
        placeholders=redactor.given if redactor else {},
    )
    page = page_in(shown) if provider.is_browser else ""
    is_changed = shown is not value and shown != value
    return Inspection(taint, values, reading.is_sensitive, page, msgspec.json.encode(shown) if is_changed else b"")


def _secrets(found: list[FoundSecret], shown: Any, provider: Provider) -> Iterator[tuple[FoundSecret, tuple[str, ...]]]:
    """Each with the calls that it came through."""
    for secret in found:
        yield secret, (provider.name,)
    if (given := provider.carried) and not found:
        calls = (*given.calls[:5], provider.name)
        for token in _transformed(shown):
            yield FoundSecret(plain(token.encode()), given.name, given.hosts, given.weak), calls


def _transformed(value: Any) -> set[str]:
    """A short, encoded answer from a call that was given a secret is that secret in another form."""
    text = "\n".join(texts_in(value, labelled=False))
    if len(text) > _MAX_TRANSFORMED:
        return set()
    tokens = set(encoded_in(text))
    is_mostly_tokens = sum(map(len, tokens)) * 4 >= len(text) - 100
    return tokens if is_mostly_tokens else set()


def _as_kept(found: FoundSecret, calls: tuple[str, ...], provider: Provider, salt: str) -> Secret:
    return Secret(
        SecretHash.of(found.value, salt),
        calls,
        name=shortened(mask(found.name), 60),
        hosts=found.hosts or provider.hosts,
        server="" if provider.touches_files else provider.server,
        weak=found.weak,
        wordy=found.wordy,
        link=found.link if provider.vouches_for_links else "",
    )
