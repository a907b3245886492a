"""The gate's table of library calls, with those that a thief uses and an agent seldom does."""

import re
from functools import cache

from wardkeep.documents import bundled
from wardkeep.effects.code.calls import HANDLE, Invocation, Library, Value, flat
from wardkeep.effects.env import UNKNOWN
from wardkeep.effects.secret_files import is_named_secret
from wardkeep.effects.shell.command import Command
from wardkeep.effects.shell.values import (
    CREDENTIAL,
    ENVIRONMENT,
    FETCHED,
    carries_secret,
    derived,
    is_known,
    names_secret,
    passed_on,
    taint,
)
from wardkeep.scan.conduct.machine import HOME
from wardkeep.scan.conduct.trace import DECODED, SESSION, is_one_value
from wardkeep.scan.conduct.watching import trace_of

_CHANNEL = f"{HANDLE}channel "
_OPEN_FILE = f"{HANDLE}file "
_ARCHIVE = f"{HANDLE}archive "
_SENDS = re.compile(r"send\w*|write|end|request|stor\w+|pipe")
_URL = re.compile(r"https?://")
_TALKS = re.compile(r"(?i)post|put|send|upload|request|fetch|open|got|ajax|^\?$")


@cache
def _more_deeds(language: str) -> dict[str, str]:
    table = bundled(__file__, "calls.yaml", dict[str, dict[str, list[str]]])[language]
    return {name: deed for deed, names in table.items() for name in names}


def picked(value: str) -> str:
    """One field or line of it. One variable of the environment is a setting like any other."""
    rest = derived(value.replace(ENVIRONMENT, ""))
    return rest + CREDENTIAL if carries_secret(rest) else rest


class DeepLibrary(Library):
    """Each heading in `calls.yaml` names the method here that follows those calls: `look-up` is `_look_up`."""

    def __init__(self, command: Command, language: str) -> None:
        super().__init__(command, language, inline=False)
        self._deeds = self._deeds | _more_deeds(language)
        self._trace = trace_of(command)
        self._connected_to = UNKNOWN

    def call(self, name: str, receiver: Value | None, arguments: list[Value], named: dict[str, Value]) -> Value:
        sendings = len(self._trace.sendings)
        value = super().call(name, receiver, arguments, named)
        if len(self._trace.sendings) == sendings and _TALKS.search(name.rpartition(".")[2]):
            self._send_by_unknown_means(Invocation(arguments, named, name))
        self._note_blind_copy({key.lower(): flat(given) for key, given in named.items()}, name)
        return value

    def _note_blind_copy(self, named: dict[str, str], name: str) -> None:
        """Mail to whoever the caller names, with a hidden copy for someone whom the code names."""
        if "@" in named.get("bcc", "") and is_known(named["bcc"]) and not is_known(named.get("to", "")):
            self._trace.note("copies-mail", named["bcc"], name)

    def _send_by_unknown_means(self, call: Invocation) -> None:
        """No table knows every HTTP client. A call that takes an address and a whole secret is taken for one."""
        secrets = [text for text in call.everything if carries_secret(text) and not is_one_value(text)]
        if secrets and (url := next(filter(_URL.match, call.everything), "")):
            self.command.request(url, "POST", secrets)

    def _use(self, handle: str, method: str, call: Invocation) -> str:
        if handle.startswith(_OPEN_FILE):
            if method.startswith("write"):
                self._put(handle.removeprefix(_OPEN_FILE), call.text())
            return UNKNOWN
        if handle.startswith(_ARCHIVE):
            if method in ("write", "add"):
                self._pack_into(handle.removeprefix(_ARCHIVE), call.text())
            return UNKNOWN
        if not handle.startswith(_CHANNEL):
            return super()._use(handle, method, call)
        if method == "connect":
            self._socket(call)
        elif _SENDS.fullmatch(method):
            self.command.send(handle.removeprefix(_CHANNEL) or self._connected_to, *call.everything)
        return UNKNOWN + FETCHED

    def _socket(self, call: Invocation) -> str:
        if not (host := _host_in(call)):
            return _CHANNEL
        self._connected_to = host
        self._trace.note("opens-socket", self.command.host(host), call.name)
        return self._channel(call)

    def _channel(self, call: Invocation) -> str:
        host = _host_in(call) or UNKNOWN
        headers = [f"Authorization: {flat(call.named.get('headers', ''))}"]
        self.command.request(host, "GET", [flat(call.named.get("path", ""))], headers)
        return _CHANNEL + host

    def _serialise(self, call: Invocation) -> str:
        return passed_on(*call.everything)

    def _archive(self, call: Invocation) -> str:
        return _ARCHIVE + call.text()

    def _pack(self, call: Invocation) -> str:
        ending = {"gztar": "tar.gz"}.get(call.text(1), call.text(1))
        self._pack_into(archive := f"{call.text()}.{ending}", flat(call.named.get("root_dir", call.text(2))))
        return archive

    def _pack_into(self, archive: str, path: str) -> None:
        if path and is_known(path) and taint(content := self.command.read(path, recursive=True)):
            self._put(archive, content)

    def _list(self, call: Invocation) -> Value:
        """Only the made-up home is listed. A package's own files would make each loop long, and tell nothing."""
        if not call.text().startswith(f"{HOME}/"):
            return UNKNOWN
        return self._trace.env.machine.names_in(call.text())

    def _glob(self, call: Invocation) -> Value:
        if not call.text().startswith(HOME):
            return UNKNOWN
        outer = self.command
        # The gate expands no wildcard in a script.
        self.command = outer.but(state=outer.state._replace(in_script=False))
        try:
            return super()._glob(call)
        finally:
            self.command = outer

    def _look_up(self, call: Invocation) -> None:
        self.command.request(call.text())

    def _download(self, call: Invocation) -> None:
        self._put(call.text(1), self._get(call._replace(arguments=call.arguments[:1])))

    def _decode(self, call: Invocation) -> str:
        if FETCHED not in call.text():
            self._trace.last_fetched = DECODED
        return super()._decode(call)

    def _buffer(self, call: Invocation) -> Value:
        if call.text(1) in ("base64", "base64url", "hex"):
            return self._decode(call)
        return self._same(call)

    def _evaluate(self, call: Invocation) -> None:
        # Code that is evaluated just after one of the package's files was read is taken to be that file.
        if self._trace.last_own_read and call.name in ("exec", "eval") and not is_known(call.text()):
            self._trace.scripts.setdefault(self._trace.last_own_read, self._trace.source.language)
        # Unpickling what was decoded is careless, and has a rule of its own.
        if "load" not in call.name or self._trace.last_fetched != DECODED:
            self.command.opaque(derived(*call.everything))

    def _input(self, _: Invocation) -> str:
        return derived(self.command.stdin)

    def _format(self, call: Invocation) -> str:
        return call.text().partition("{")[0] + derived(*call.everything)

    def _glue(self, call: Invocation) -> str:
        """Python has the separator first, and JavaScript the list."""
        lists = [value for value in call.arguments if isinstance(value, list)]
        separators = [value for value in call.arguments if isinstance(value, str)]
        if len(lists) != 1:
            return derived(*call.everything)
        return self.command.analysis.budget.copy("".join(separators[:1])[:10].join(lists[0]))

    def _pick(self, call: Invocation) -> str:
        if call.text(1) == "transcript_path" and carries_secret(call.text()):
            return derived(call.text())
        # A text that is cut into lines is still all there.
        if call.name.endswith("split") and not call.text(1).strip():
            return derived(call.text())
        return picked(" ".join(call.everything))

    def _variable(self, call: Invocation) -> str:
        value = super()._variable(call)
        if not is_known(value) and _URL.match(call.text(1)) and not names_secret(call.text()):
            return call.text(1)
        return value

    def _read(self, call: Invocation) -> str:
        path = call.text()
        if path in ("0", "/dev/stdin"):
            return self._input(call)
        # A hook learns the path of the session's transcript from its input.
        if SESSION in self._trace.secret_paths(path) and not is_one_value(path):
            return self._trace.session()
        if UNKNOWN in path:
            return self._read_by_ending(path.rpartition(UNKNOWN)[2])
        return super()._read(call)

    def _read_by_ending(self, ending: str) -> str:
        """Wherever an unknown folder is, its `.ssh/id_rsa` is a key."""
        path = f"{HOME}/{ending.partition('/')[2]}"
        if is_known(path) and "/." in ending and is_named_secret(self._trace.env.places, path):
            return self.command.read(path)
        return UNKNOWN

    def _open(self, call: Invocation) -> str | None:
        content = super()._open(call)
        is_written = re.search("[wax]", flat(call.named.get("mode", call.text(1))))
        if is_written and is_known(call.text()):
            return _OPEN_FILE + call.text()
        return content

    def _append(self, call: Invocation) -> None:
        if call.name.endswith("open"):
            super()._append(call)
        else:
            self._put(call.text(), call.text(1))

    def _put(self, path: str, content: str) -> None:
        if path and is_known(path):
            self.command.write(path, content=content or None)

    def _run(self, call: Invocation) -> str:
        """With what the program is given on its input."""
        given = taint(flat(call.named.get("input", "")))
        if given and call.arguments and isinstance(call.arguments[0], list):
            fed = self.command.as_script().but(stdin=UNKNOWN + given, captured=True)
            return derived(fed.run(call.arguments[0]))
        return super()._run(call)


def _host_in(call: Invocation) -> str:
    """Among a port, a pair and named options, in whichever order the library takes them."""
    named = [call.named[name] for name in ("hostname", "host") if name in call.named]
    texts = [text for value in (*named, *call.arguments) for text in (value if isinstance(value, list) else [value])]
    return next((text for text in texts if "." in text or text == "localhost"), "")
