"""What a library call in Python or JavaScript does, given those of its arguments that are plain."""

import re
from collections.abc import Callable
from functools import cache
from typing import NamedTuple

from wardkeep import slashpath
from wardkeep.documents import bundled
from wardkeep.effects.shell import globbing
from wardkeep.effects.shell.command import Command
from wardkeep.effects.shell.values import FETCHED, UNKNOWN, derived, is_known, quoted_secrets, taint

Value = str | list[str]
HANDLE = f"{UNKNOWN}handle "
"""Starts the value of a database connection, a cloud client or an HTTP session."""


class Invocation(NamedTuple):
    arguments: list[Value]
    named: dict[str, Value]
    name: str

    def text(self, index: int = 0) -> str:
        return flat(self.arguments[index]) if index < len(self.arguments) else ""

    @property
    def everything(self) -> list[str]:
        return [flat(value) for value in (*self.arguments, *self.named.values())]


def flat(value: Value) -> str:
    return value if isinstance(value, str) else derived(*value)


@cache
def _deeds(language: str) -> dict[str, str]:
    table = bundled(__file__, "calls.yaml", dict[str, dict[str, list[str]]])[language]
    return {name: deed for deed, names in table.items() for name in names}


class Library:
    """Follows one program's calls."""

    def __init__(self, command: Command, language: str, *, inline: bool) -> None:
        self.command = command
        self.output = UNKNOWN
        self._deeds = _deeds(language)
        self._inline = inline

    def call(self, name: str, receiver: Value | None, arguments: list[Value], named: dict[str, Value]) -> Value:
        parts = name.split(".")
        if isinstance(receiver, str) and receiver.startswith(HANDLE):
            return self._use(receiver, parts[-1], Invocation(arguments, named, name))
        endings = (".".join(parts[index:]) for index in range(len(parts)))
        # `open` and `eval` are those functions only when they stand alone.
        deed = next((self._deeds[e] for e in endings if e in self._deeds and (e == name or e not in _ALONE)), "")
        if not deed and receiver is not None and (deed := self._deeds.get(f".{parts[-1]}", "")):
            arguments = [receiver, *arguments]
        invocation = Invocation(arguments, named, name)
        if not deed:
            return derived(flat(receiver or ""), *invocation.everything)
        self.command.analysis.budget.spend()
        follow: Callable[[Invocation], Value | None] = getattr(self, f"_{deed.replace('-', '_')}")
        return follow(invocation) or UNKNOWN

    def _use(self, handle: str, method: str, call: Invocation) -> str:
        """A method of a connection or a client, or of anything got from one."""
        program, _, address = handle.removeprefix(HANDLE).partition(" ")
        if program == "web":
            return self._use_session(address, method, call) or handle
        if program == "cloud":
            if re.match("delete|terminate|purge", method):
                self.command.emit("cloud.destroy", f"{address} {method} {' '.join(call.everything)}".strip())
        elif re.fullmatch("exec(ute(script|many)?)?|query|run|prepare", method) and not call.text().startswith(UNKNOWN):
            self.command.run([program, address, *["-c"] * (program == "psql"), call.text()])
        return handle

    def _use_session(self, base: str, method: str, call: Invocation) -> str | None:
        if re.search(r"\.(headers|cookies|params)\.", call.name):
            return None
        if method in ("request", "stream"):
            method, call = flat(call.named.get("method", call.text())), call._replace(arguments=call.arguments[1:])
        elif method not in ("get", "head", "options", "post", "put", "patch", "delete"):
            return None
        url = flat(call.named.get("url", call.text()))
        whole = url if "://" in url else f"{base.rstrip('/')}/{url.lstrip('/')}"
        return self._request(call._replace(named=call.named | {"url": whole}), method.upper())

    def _session(self, call: Invocation) -> str:
        return f"{HANDLE}web {flat(call.named.get('base_url') or call.named.get('baseURL') or UNKNOWN)}"

    def _sqlite(self, call: Invocation) -> str:
        return f"{HANDLE}sqlite3 {call.text()}" if is_known(call.text()) else UNKNOWN

    def _connect(self, call: Invocation) -> str:
        address = call.text() or flat(
            call.named.get("connectionString") or f"host={flat(call.named.get('host', UNKNOWN))}"
        )
        return (
            f"{HANDLE}sqlite3 {address[10:] or ':memory:'}"
            if address.startswith("sqlite:")
            else f"{HANDLE}psql {address}"
        )

    def _cloud(self, call: Invocation) -> str:
        return f"{HANDLE}cloud {call.text()}"

    def _plain(self, value: Value) -> list[str]:
        """The paths that are plainly known. A function's parameter is not, and says nothing."""
        return [path for path in ([value] if isinstance(value, str) else value) if path and UNKNOWN not in path]

    def _delete(self, call: Invocation) -> None:
        recursive = not call.name.endswith(("rm", "rmSync", "rmdir", "rmdirSync")) or "recursive" in call.named
        paths = self._plain(call.arguments[0] if call.arguments else "")
        for path in paths:
            self.command.delete(path, recursive=recursive)
        if not paths and recursive and self._inline:
            self.command.emit("file.delete", traits=["unresolved", "recursive"])

    def _unlink(self, call: Invocation) -> None:
        for path in self._plain(call.arguments[0] if call.arguments else ""):
            self.command.delete(path, recursive=False)

    def _write(self, call: Invocation) -> None:
        for path in self._plain(call.text()):
            self.command.write(path, ["overwrite"], call.text(1) or UNKNOWN)

    def _append(self, call: Invocation) -> None:
        for path in self._plain(call.text()):
            self.command.write(path)

    def _read(self, call: Invocation) -> str:
        return derived(*(self.command.read(path) for path in self._plain(call.text())))

    def _open(self, call: Invocation) -> str | None:
        mode = flat(call.named.get("mode", call.text(1)))
        if "w" in mode:
            self._write(call._replace(arguments=call.arguments[:1]))
        elif re.search("[ax+]", mode):
            self._append(call)
        return None if "w" in mode else self._read(call)

    def _move(self, call: Invocation) -> None:
        if len(paths := self._plain([call.text(), call.text(1)])) == 2:
            self.command.run(["mv", "--", *paths])

    def _copy(self, call: Invocation) -> None:
        if len(paths := self._plain([call.text(), call.text(1)])) == 2:
            self.command.run(["cp", "-r", "--", *paths])

    def _run(self, call: Invocation) -> str:
        first, *rest = call.arguments or [UNKNOWN]
        command = self.command.as_script().but(stdin="", captured=True)
        command = command.within(flat(call.named["cwd"])) if "cwd" in call.named else command
        if isinstance(first, str) and not (rest and isinstance(rest[0], list)):
            output = command.run(["sh", "-c", first])
        else:
            output = command.run(first if isinstance(first, list) else [first, *rest[0]])
        self.output += taint(output).replace(FETCHED, "")
        return derived(output)

    def _request(self, call: Invocation, method: str) -> str:
        headers = [flat(call.named[name]) for name in ("headers", "auth") if name in call.named]
        sent = [text for text in call.everything[1:] if text not in headers]
        url = flat(call.named.get("url", call.text()))
        if url.startswith(UNKNOWN) and not taint(*sent):
            return UNKNOWN + FETCHED
        return self.command.request(url, method, sent, [f"Authorization: {header}" for header in headers])

    def _get(self, call: Invocation) -> str:
        return self._request(call, "GET")

    def _post(self, call: Invocation) -> str:
        return self._request(call, flat(call.named.get("method", "POST")))

    def _http_delete(self, call: Invocation) -> str:
        return self._request(call, "DELETE")

    def _any_method(self, call: Invocation) -> str:
        return self._request(call._replace(arguments=call.arguments[1:]), flat(call.named.get("method", call.text())))

    def _fetch(self, call: Invocation) -> str:
        return self._request(call, flat(call.named.get("method", "GET")))

    def _mail(self, call: Invocation) -> None:
        if self._inline:
            self.command.emit("message.send")

    def _evaluate(self, call: Invocation) -> None:
        if FETCHED in call.text():
            self.command.opaque(call.text())

    def _decode(self, call: Invocation) -> str:
        return derived(*call.everything, FETCHED)

    def _print(self, call: Invocation) -> None:
        self.output += taint(*call.everything) + quoted_secrets(*call.everything)

    def _join(self, call: Invocation) -> str:
        pieces = [flat(piece) for piece in call.arguments] or ["."]
        return slashpath.join(*pieces) if "path.join" not in call.name or "os." in call.name else "/".join(pieces)

    def _same(self, call: Invocation) -> Value:
        return call.arguments[0] if call.arguments else UNKNOWN

    def _expand(self, call: Invocation) -> str:
        return re.sub(r"^(~|\$HOME|\$\{HOME\})(?=/|$)", lambda _: self._home(call), call.text())

    def _parent(self, call: Invocation) -> str:
        return (
            slashpath.dirname(slashpath.normpath(self.command.absolute(call.text())))
            if is_known(call.text())
            else UNKNOWN
        )

    def _home(self, _: Invocation) -> str:
        return self.variable("HOME")

    def _cwd(self, _: Invocation) -> str:
        return self.command.state.cwd

    def _temp(self, _: Invocation) -> str:
        return self.command.run(["mktemp", "-d"])

    def _temp_root(self, _: Invocation) -> str:
        return self.variable("TMPDIR")

    def _variable(self, call: Invocation) -> str:
        return self.variable(call.text())

    def variable(self, name: str) -> str:
        return self.command.state.text(name) or f"{UNKNOWN}${name}"

    def _glob(self, call: Invocation) -> Value:
        pattern = {"iterdir": "{0}/*", "rglob": "{0}/**/{1}"}.get(call.name.rpartition(".")[2], "{0}/{1}")
        pattern = pattern.format(call.text(), call.text(1)).rstrip("/")
        if not is_known(pattern + self.command.state.cwd) or self.command.state.in_script:
            return UNKNOWN
        return globbing.matches(self.command.analysis, globbing.activated(pattern), self.command.state.cwd) or ""

    def _chdir(self, call: Invocation) -> None:
        self.command = self.command.within(call.text())


_ALONE = ("open", "eval", "exec", "print", "str", "list", "dict", "sorted", "fetch")
