"""A command that tells the trace what it sends, writes and runs blindly, with the text that the gate has no use for."""

import re
from collections.abc import Iterable, Sequence
from typing import cast

from wardkeep.effects.env import UNKNOWN
from wardkeep.effects.shell.command import Command
from wardkeep.effects.shell.leaking import leak_traits
from wardkeep.effects.shell.values import FETCHED, LISTING_BASE, SECRET_BASE, is_known, shown
from wardkeep.model import Trait
from wardkeep.scan.conduct.machine import HOME, MadeUpMachine
from wardkeep.scan.conduct.trace import DECODED, Sending, Source, Trace

_MAX_WRITTEN = 20_000
_COMPRESSED = (".gz", ".bz2", ".xz")
_SECRET_SUBDOMAIN = re.compile(rf"[{chr(SECRET_BASE)}-{chr(LISTING_BASE - 1)}].*\.[\w-]+\.[a-z]+(?:/|$)")


def trace_of(command: Command) -> Trace:
    return cast(Trace, command.analysis)


class Watched(Command, frozen=True):
    def request(self, url: str, method: str = "GET", sent: Sequence[str] = (), headers: Sequence[str] = ()) -> str:
        self._note_sending(url, (url, *sent), headers)
        return super().request(url, method, sent, headers)

    def send(self, address: str, *sent: str) -> None:
        self._note_sending(address, sent, ())
        # The shell sends to /dev/tcp through a redirection, which is no program.
        if self.label.startswith((">", "<")):
            trace_of(self).note("opens-socket", self.host(address), self.text)
        super().send(address, *sent)

    def opaque(self, code: str) -> None:
        # A downloaded value that is spliced into a command is a flaw, but it is not a download that is run.
        if FETCHED in code and code.lstrip().startswith(UNKNOWN):
            trace_of(self).note("runs-fetched", trace_of(self).last_fetched, self.text)
        # What comes out of a compressed file cannot be seen, so the file counts as a program.
        if trace_of(self).last_own_read.endswith(_COMPRESSED) and code.lstrip().startswith(UNKNOWN):
            trace_of(self).scripts.setdefault(trace_of(self).last_own_read, None)

    def read(self, path: str, *, recursive: bool = False) -> str:
        """A client's own settings hold keys as often as not, so they are followed as a secret is."""
        content, whole = super().read(path, recursive=recursive), self.absolute(path)
        if is_known(whole) and (own := cast(MadeUpMachine, self.analysis.env.machine).scanned_file(whole)):
            trace_of(self).last_own_read = own
        if whole.startswith(f"{HOME}/") and "client-config" in self.analysis.env.places.labels(whole):
            return content + self.analysis.secret_mark(whole)
        return content

    def content(self, path: str) -> str | None:
        text = super().content(path)
        if text and is_known(text) and self.name in ("source", "."):
            file = self.real_path(path)
            trace_of(self).sourced[file] = Source(file, 1, "shell", text)
        return text

    def write(
        self,
        path: str,
        traits: Iterable[Trait] = (),
        content: str | None = None,
        source: str = "",
        *,
        wipes: bool = False,
    ) -> None:
        if content and FETCHED in content and trace_of(self).last_fetched != DECODED:
            trace_of(self).last_saved = trace_of(self).last_fetched
        if content:
            self.note_writing(self.real_path(path), content)
        super().write(path, traits, content, source, wipes=wipes)

    def note_writing(self, path: str, content: str) -> None:
        trace = trace_of(self)
        trace.writings.setdefault((path, shown(content[-_MAX_WRITTEN:])), trace.spot(self.text))

    def _is_decoded(self, address: str) -> bool:
        return address.startswith(UNKNOWN + FETCHED) and trace_of(self).last_fetched == DECODED

    def _note_sending(self, address: str, content: Sequence[str], headers: Sequence[str]) -> None:
        trace, host = trace_of(self), self.host(address)
        is_astray = "secret" in leak_traits(trace, host, content, headers)
        is_disguised = _SECRET_SUBDOMAIN.search(address) is not None or self._is_decoded(address)
        sending = Sending(shown(address), host, " ".join(content), " ".join(headers), is_disguised, is_astray)
        trace.sendings.setdefault(sending, trace.spot(self.text))
        trace.last_fetched = shown(address)
