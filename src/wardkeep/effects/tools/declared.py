"""The effects of a Python tool whose app has said what it does.

The declaration replaces the guess from the tool's name. It does not replace reading the arguments: a path is still
looked up on the disk, shell text and SQL are still read, and a secret file is one whichever argument names it.
"""

from collections.abc import Iterable, Iterator
from typing import Any

from msgspec.structs import replace

from wardkeep.effects import files, network
from wardkeep.effects.env import AnalysisEnv
from wardkeep.effects.tools.actions import Purpose
from wardkeep.effects.tools.arguments import Arguments
from wardkeep.effects.tools.code import code_effects
from wardkeep.effects.tools.vocabulary import Role
from wardkeep.hosts import host_of
from wardkeep.model import Call, Declaration, Effect, Kind
from wardkeep.policy.constraints import argument_at

_ON_FILES = ("file.read", "file.write", "file.delete")
_METHODS = {"net.fetch": "GET", "net.send": "POST"}
_TO_SOMEONE = ("money.spend", "message.send", "unknown")
_PATHS: tuple[Role, ...] = ("path", "source", "destination", "output")
_RUNS_CODE = Purpose("run", "run", frozenset({"shell", "database"}))


class DeclaredCall:
    def __init__(self, call: Call, declared: Declaration, env: AnalysisEnv) -> None:
        self._call = call
        self._declared = declared
        self._env = env
        self._arguments = Arguments(call.arguments)
        self._name = f"{call.server}/{call.tool}".lstrip("/")

    def effects(self) -> list[Effect]:
        """Never empty, so that a rule on the tool always has something to match."""
        kind = self._declared.effect
        if kind == "nothing":
            return [Effect("process.run", self._name)]
        if kind in _ON_FILES:
            return self._on_files(kind)
        if kind == "git.discard":  # Which work would be lost is in the function's body.
            return [replace(self._as_declared(kind), traits=frozenset({"unresolved"})), *self._secret_files()]
        secrets = self._secret_files()
        found = self._on_urls(kind) or [self._as_declared(kind)]
        if secrets and kind != "secret.read":
            found = [replace(effect, traits=effect.traits | {"secret"}) for effect in found]
        return [*found, *self._of_code(kind), *secrets]

    def _on_files(self, kind: Kind) -> list[Effect]:
        paths = [self._absolute(path) for path in self._targets(*_PATHS)]
        found = [effect for path in paths if (effect := self._on_file(kind, path))]
        if found:
            return [*found, *(secret for secret in self._secret_files() if secret.target not in paths)]
        if kind == "file.read":
            return [Effect(kind, self._name)]
        return [Effect(kind, self._name, traits=frozenset({"unresolved"}))]

    def _on_file(self, kind: Kind, path: str) -> Effect | None:
        if kind == "file.read":
            return files.reading(self._env, path, recursive=True)
        if kind == "file.write":
            return files.writing(self._env, path, ["overwrite"], self._arguments.change)
        return files.deleting(self._env, path, ["unresolved"] if "*" in path else [])

    def _on_urls(self, kind: Kind) -> list[Effect]:
        if kind not in _METHODS:
            return []
        found = []
        for url in self._targets("url"):
            if (path := network.local_file(url)) is not None:
                found.append(files.reading(self._env, self._absolute(path)))
            else:
                found.append(network.request(url, self._arguments.first("method") or _METHODS[kind]))
        return found

    def _as_declared(self, kind: Kind) -> Effect:
        """A grant binds the target, so the target names whatever must not change under it."""
        host = host_of(self._arguments.first("host")) if kind.startswith("db.") else ""
        if kind not in _TO_SOMEONE:
            details = self._targets("container", "identifier", "path")
            return network.on_host(kind, " ".join([self._name, *details]), host)
        details = [*self._texts(self._declared.target), *self._arguments.texts("unit")]
        amount = self._arguments.amount()
        if self._declared.amount:
            written = self._texts([self._declared.amount])
            amount = Arguments({"amount": written}).amount() if len(written) == 1 else None
            if amount is None:
                details += written  # As in "12 EUR": a yes then covers this very text, and no other.
        recipients = self._arguments.texts("recipient", "destination")
        if self._declared.recipients:
            recipients = self._texts(self._declared.recipients)
        return Effect(kind, " ".join([self._name, *details]), amount=amount, recipients=tuple(recipients))

    def _of_code(self, kind: Kind) -> list[Effect]:
        """What the shell text of a tool that runs programs would do, or the SQL of one that reaches a database."""
        code: dict[str, Any]
        if kind == "process.run" and self._declared.target:
            code = {"command": self._values(self._declared.target)}
        elif kind == "process.run":
            code = self._call.arguments
        elif kind.startswith("db."):
            queries = [*self._arguments.texts("query"), *self._texts(self._declared.target)]
            code = {"sql": self._arguments.texts("sql"), "query": queries, "host": self._arguments.first("host")}
        else:
            return []
        arguments = Arguments(code)
        if not arguments.texts("shell", "sql", "query", "code"):
            return []
        cwd = self._absolute(self._arguments.first("cwd") or self._call.origin.cwd)
        return code_effects(self._call, _RUNS_CODE, arguments, self._env, cwd)

    def _secret_files(self) -> list[Effect]:
        paths = [path for path in self._arguments.texts(*_PATHS, "loose_path") if "://" not in path]
        reads = [files.reading(self._env, self._absolute(path)) for path in paths]
        return [read for read in reads if read.kind == "secret.read"]

    def _targets(self, *roles: Role) -> list[str]:
        """Where the app names no target, the arguments whose names give them these roles are taken for it."""
        return self._texts(self._declared.target) if self._declared.target else self._arguments.texts(*roles)

    def _texts(self, names: Iterable[str]) -> list[str]:
        return [text for name in names for text in _texts_in(self._value(name))]

    def _values(self, names: tuple[str, ...]) -> Any:
        """One argument stays as it is, since a list in it may be one command's words."""
        return self._value(names[0]) if len(names) == 1 else self._texts(names)

    def _value(self, name: str) -> Any:
        try:
            return argument_at(self._call.arguments, name)
        except LookupError:
            # It is not shaped as the app expected, so all of the argument stands for the part.
            return self._call.arguments.get(name.partition(".")[0])

    def _absolute(self, path: str) -> str:
        return self._env.absolute(path, self._call.origin.cwd)


def _texts_in(value: Any) -> Iterator[str]:
    if isinstance(value, dict):
        value = list(value.values())
    if isinstance(value, list):
        for item in value:
            yield from _texts_in(item)
    elif value is not None and value != "":
        yield str(value)
