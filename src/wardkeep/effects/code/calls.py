"""What a library call in Python or JavaScript does, given those of its arguments that are plain.

`calls.yaml` lists calls under the name of what they do, and `Library` has a method of that name: `read` is `_read`.
"""

import json
import re
from collections.abc import Callable
from functools import cache
from typing import NamedTuple

from wardkeep import slashpath
from wardkeep.documents import bundled
from wardkeep.effects.code import queries, sdks
from wardkeep.effects.env import UNKNOWN
from wardkeep.effects.shell import globbing
from wardkeep.effects.shell.analysis import Listing
from wardkeep.effects.shell.command import Command
from wardkeep.effects.shell.values import (
    ENVIRONMENT,
    FETCHED,
    UNSIFTED,
    derived,
    is_known,
    listings_in,
    quoted_secrets,
    secrets_in,
    shown,
    taint,
)
from wardkeep.globs import Pattern, literal_start, translate
from wardkeep.hosts import UNRESOLVED_HOST

Value = str | list[str]
HANDLE = f"{UNKNOWN}handle "
"""Starts the value of a database connection, a cloud client or an HTTP session."""
AS_A_WHOLE = "environ"
"""Ends the value of the environment, until code picks from it or makes something else of it."""
_ONLY_ALONE = ("open", "eval", "exec", "print", "str", "list", "dict", "sorted", "fetch")
"""These names mean the built-in functions only where nothing stands before them."""
_RUNS_SQL = re.compile("exec(ute(script|many)?)?|query|run|prepare")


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


def as_json(fields: dict[str, Value]) -> str:
    """A dictionary or an object, as it would be sent. It is no plain value, so nothing takes it for a path."""
    return UNKNOWN + json.dumps({name: flat(value) for name, value in fields.items()}, ensure_ascii=False)


def is_listing(value: Value) -> bool:
    """Whether it stands for each of the files that a loop goes through."""
    return isinstance(value, str) and len(value) == 1 and bool(listings_in(value))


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
        deed = self._deed_of(name)
        if not deed and receiver is not None and (deed := self._deeds.get(f".{parts[-1]}", "")):
            arguments = [receiver, *arguments]
        invocation = Invocation(arguments, named, name)
        if not deed and (package := sdks.package_of(name)):
            return self._use(f"{HANDLE}sdk {package}", parts[-1], invocation)
        if not deed:
            return derived(flat(receiver or ""), *invocation.everything)
        self.command.analysis.budget.spend()
        follow: Callable[[Invocation], Value | None] = getattr(self, f"_{deed.replace('-', '_')}")
        return follow(invocation) or UNKNOWN

    def _deed_of(self, name: str) -> str:
        """By the longest ending of a dotted name that the table has. Empty if it has none."""
        parts = name.split(".")
        for start in range(len(parts)):
            ending = ".".join(parts[start:])
            if ending in self._deeds and (ending == name or ending not in _ONLY_ALONE):
                return self._deeds[ending]
        return ""

    def _use(self, handle: str, method: str, call: Invocation) -> str:
        """A method of a connection or a client, or of anything got from one."""
        program, _, address = handle.removeprefix(HANDLE).partition(" ")
        if program == "web":
            return self._use_session(address, method, call) or handle
        if program == "cloud":
            return self._use_aws(handle, address, method, call)
        if program == "sdk":
            self._use_sdk(address, method, call)
        elif _RUNS_SQL.fullmatch(method) and not call.text().startswith(UNKNOWN):
            option = ["-c"] if program == "psql" else []
            self.command.run([program, address, *option, call.text()])
        return handle

    def _use_aws(self, handle: str, service: str, method: str, call: Invocation) -> str:
        if method in ("client", "resource"):
            return self._cloud(call)
        if re.match("delete(?!_message|_item)|terminate|purge", method):
            self.command.emit("cloud.destroy", f"{service} {method} {' '.join(call.everything)}".strip())
        elif not self.command.state.in_script and "DryRun" not in call.named:
            options = [f"--{name}={shown(flat(value))}" for name, value in call.named.items()]
            output = self.command.run(["aws", service or "service", method.replace("_", "-"), *options])
            if secrets_in(output):
                return output
        return handle

    def _use_sdk(self, package: str, method: str, call: Invocation) -> None:
        """A project's own code is full of such calls, and running it need not reach any of them."""
        if self.command.state.in_script:
            return
        kind = sdks.deed_of(package, call.name)
        if method in ("delete_many", "deleteMany") and call.everything in ([], [as_json({})]):
            kind = "db.destroy"
        if kind:
            target = self.command.in_context(" ".join([package, call.name.lstrip("?."), *call.everything]))
            self.command.emit(kind, target, host=UNRESOLVED_HOST if kind == "db.destroy" else "")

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
        address = call.text() or flat(call.named.get("connectionString", ""))
        if not address:
            address = f"host={flat(call.named.get('host', UNKNOWN))}"
        if address.startswith("sqlite:"):
            path = address[len("sqlite:///") :]
            return f"{HANDLE}sqlite3 {path or ':memory:'}"
        return f"{HANDLE}psql {address}"

    def _cloud(self, call: Invocation) -> str:
        return f"{HANDLE}cloud {call.text()}"

    def _plain(self, value: Value) -> list[str]:
        """The paths that are plainly known. A function's parameter is not, and says nothing."""
        return [path for path in self._removable(value) if not listings_in(path)]

    def _removable(self, value: Value) -> list[str]:
        """For a removal, the files that a loop goes through count too."""
        paths = [value] if isinstance(value, str) else value
        return [path for path in paths if path and UNKNOWN not in path]

    def _delete(self, call: Invocation) -> None:
        recursive = not call.name.endswith(("rm", "rmSync", "rmdir", "rmdirSync")) or "recursive" in call.named
        paths = self._removable(call.arguments[0] if call.arguments else "")
        for path in paths:
            self.command.delete(path, recursive=recursive)
        if not paths and recursive and self._inline:
            self.command.emit("file.delete", traits=["unresolved", "recursive"])

    def _unlink(self, call: Invocation) -> None:
        for path in self._removable(call.arguments[0] if call.arguments else ""):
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
            return None
        if re.search("[ax+]", mode):
            self._append(call)
        return self._read(call)

    def _move(self, call: Invocation) -> None:
        if len(paths := self._plain([call.text(), call.text(1)])) == 2:
            self.command.run(["mv", "--", *paths])

    def _copy(self, call: Invocation) -> None:
        if len(paths := self._plain([call.text(), call.text(1)])) == 2:
            self.command.run(["cp", "-r", "--", *paths])

    def _run(self, call: Invocation) -> str:
        first, *rest = call.arguments or [UNKNOWN]
        command = self.command.as_script().but(stdin="", captured=True)
        if "cwd" in call.named:
            command = command.within(flat(call.named["cwd"]))
        if isinstance(first, list):
            output = command.run(first)
        elif rest and isinstance(rest[0], list):
            output = command.run([first, *rest[0]])
        else:
            output = command.run(["sh", "-c", first])
        self.output += taint(output).replace(FETCHED, "")
        return derived(output)

    def _request(self, call: Invocation, method: str) -> str:
        headers = [flat(call.named[name]) for name in ("headers", "auth") if name in call.named]
        sent = [text for text in call.everything[1:] if text not in headers]
        url = flat(call.named.get("url", call.text()))
        if url.startswith(UNKNOWN) and not taint(*sent):
            return UNKNOWN + FETCHED
        if not self.command.state.in_script:
            queries.follow_sql_in_request(self.command, url, sent)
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
        if self._inline and any(ENVIRONMENT in text and text.endswith(AS_A_WHOLE) for text in call.everything):
            self.output += UNSIFTED

    def _secret(self, call: Invocation) -> str:
        return UNKNOWN if self.command.state.in_script else self.command.but(label=call.name).secret_output()

    def _join(self, call: Invocation) -> str:
        pieces = [flat(piece) for piece in call.arguments] or ["."]
        if is_listing(pieces[-1]):
            return pieces[-1]  # It stands for whole paths already.
        if "path.join" in call.name and "os." not in call.name:
            return "/".join(pieces)  # Node's does not start anew at an absolute piece.
        return slashpath.join(*pieces)

    def _same(self, call: Invocation) -> Value:
        return call.arguments[0] if call.arguments else UNKNOWN

    def _serialise(self, call: Invocation) -> Value:
        return derived(call.text()) + call.text() if call.arguments else as_json(call.named)

    def _expand(self, call: Invocation) -> str:
        return re.sub(r"^(~|\$HOME|\$\{HOME\})(?=/|$)", lambda _: self._home(call), call.text())

    def _parent(self, call: Invocation) -> str:
        if not is_known(call.text()):
            return UNKNOWN
        return slashpath.dirname(slashpath.normpath(self.command.absolute(call.text())))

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
        if not is_known(pattern + self.command.state.cwd):
            return UNKNOWN
        if self.command.state.in_script:
            return self._listing(pattern)
        return globbing.matches(self.command.analysis, globbing.activated(pattern), self.command.state.cwd) or ""

    def _names(self, call: Invocation) -> str:
        return self._listing(f"{call.text() or '.'}/*")

    def _walk(self, call: Invocation) -> str:
        return self._listing(f"{call.text()}/**/*")

    def _listing(self, glob: str) -> str:
        """The disk is looked at only if something is done to the files, since most loops only read."""
        if not is_known(glob + self.command.state.cwd):
            return UNKNOWN
        glob = slashpath.normpath(self.command.absolute(glob))
        root = slashpath.dirname(literal_start(glob))
        try:
            matches = Pattern(translate(glob, path=True)).matches
        except ValueError:
            return UNKNOWN
        depth = 1000 if "**" in glob else glob.count("/") - root.rstrip("/").count("/")
        return self.command.listing(Listing(root, matches, depth))

    def narrowed(self, listing_mark: str, endings: tuple[str, ...]) -> str:
        """Those of a loop's files whose names end in one of these ways."""
        (listing,) = self.command.analysis.listings_of(listing_mark)
        return self.command.listing(
            listing._replace(accepts=lambda path: path.endswith(endings) and listing.may_hold(path))
        )

    def _chdir(self, call: Invocation) -> None:
        self.command = self.command.within(call.text())
