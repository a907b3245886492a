"""A team's policy with its Wasm modules: gathered for publishing, and cached on a device for use offline."""

import base64
import contextlib
import os
import posixpath
import re
import shutil
from importlib.util import find_spec

import msgspec

from wardkeep.errors import InputError
from wardkeep.home import Home, write_whole
from wardkeep.ledger.statements import TeamPolicy
from wardkeep.policy.source import Source
from wardkeep.policy_files.loading import PUBLISHED_FILE, read_source
from wardkeep.record.events import digest
from wardkeep.reviewers.wasm import WasmRules

MAX_MODULE_BYTES = 12 * 1024 * 1024
"""For all of a policy's modules together."""
# A ledger decides what is allowed. It never makes a device send or write anything, so it cannot set the rest.
_PUBLISHABLE = (
    "version",
    "profile",
    "approval",
    "workspace",
    "undo",
    "rules",
    "limits",
    "data",
    "evasion",
    "wasm",
    "evidence",
)
_MODULE_PATH = re.compile(r"(?:\w[\w.-]{0,99}/){0,5}\w[\w.-]{0,99}\.(?:wasm|wat)", re.ASCII)


def gather(path: str) -> tuple[str, tuple[tuple[str, str], ...]]:
    """A policy's text, and its modules as they travel."""
    source, modules, room = read_source(path, "team"), [], MAX_MODULE_BYTES
    for name in _checked_modules(source):
        try:
            with open(os.path.join(os.path.dirname(path), name), "rb") as file:
                content = file.read(room + 1)
        except OSError as error:
            raise InputError(f"{source.where('wasm')}: {name}: {error.strerror}; check the path") from error
        if (room := room - len(content)) < 0:
            raise InputError(f"{source.where('wasm')}: the modules exceed {MAX_MODULE_BYTES // 2**20} MiB; shrink them")
        modules.append((name, base64.b64encode(content).decode()))
    # One that does not load would have every device refuse every call.
    for entry in source.file.wasm if find_spec("wasmtime") else ():
        WasmRules(os.path.join(os.path.dirname(path), entry.module), entry)
    return source.text, tuple(modules)


def cache(home: Home, policy: TeamPolicy) -> None:
    """The device checks it again, and keeps what it has if it cannot apply this one."""
    path, modules = home.file(*PUBLISHED_FILE), dict(policy.modules)
    names = _checked_modules(Source(policy.text, f"the ledger's policy {policy.serial}", "team"))
    if names != list(modules):
        raise InputError(f"the ledger's policy {policy.serial} lacks its Wasm modules; publish it again")
    # The modules come first, so that the policy never names one that is not there.
    wanted = {os.path.join(os.path.dirname(path), *name.split("/")): base64.b64decode(modules[name]) for name in names}
    for file, content in (wanted | {path: policy.text.encode()}).items():
        write_whole(file, content)
    for file in set(_files(home)) - {path, *wanted}:
        os.unlink(file)


def cached_digest(home: Home) -> str:
    """Differs if any file of the cache is changed or lost, in which case it is fetched again."""
    digests = []
    for path in _files(home):
        with contextlib.suppress(OSError), open(path, "rb") as file:
            digests.append(digest(os.fsencode(path), file.read()).encode())
    return digest(*digests)


def forget(home: Home) -> None:
    shutil.rmtree(home.file(PUBLISHED_FILE[0]), ignore_errors=True)


def _files(home: Home) -> list[str]:
    walk = os.walk(home.file(PUBLISHED_FILE[0]))
    return sorted(os.path.join(folder, name) for folder, _, names in walk for name in names)


def _checked_modules(source: Source) -> list[str]:
    evidence = msgspec.to_builtins(source.file.evidence)
    forbidden = [(key,) for key in source.keys if key not in _PUBLISHABLE]
    for place in [*forbidden, *(("evidence", key) for key in evidence if key != "require_lease")]:
        raise source.document.error(place, f'a ledger cannot publish "{place[-1]}"; set it on each device')
    names = sorted({posixpath.normpath(entry.module) for entry in source.file.wasm})
    for name in names:
        if not _MODULE_PATH.fullmatch(name):
            raise source.document.error(
                ("wasm",), f'"{name}" cannot travel with the policy; keep it in or below that folder, as NAME.wasm'
            )
    return names
