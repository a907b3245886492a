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
from wardkeep.ledger.statements import TeamPolicy, TrialPolicy
from wardkeep.policy.source import Source
from wardkeep.policy_files.loading import PUBLISHED_FILE, read_source
from wardkeep.record.events import digest
from wardkeep.reviewers.wasm import WasmRules

MAX_MODULE_BYTES = 12 * 1024 * 1024
"""For all of a policy's modules together."""
TRIAL_FILE = "trial.yaml"

# A ledger decides what is allowed. It never makes a device send or write anything, so it cannot set the rest.
_PUBLISHABLE_SECTIONS = (
    "version", "profile", "approval", "workspace", "undo", "rules", "limits", "data", "evasion", "wasm",
)  # fmt: skip
_PUBLISHABLE_KEYS = {"evidence": ("require_lease",), "confine": ("required",)}
_OBSERVABLE = ("version", "profile", "rules", "limits", "evidence", "confine")
_MODULE_PATH = re.compile(r"(?:\w[\w.-]{0,99}/){0,5}\w[\w.-]{0,99}\.(?:wasm|wat)", re.ASCII)

Modules = tuple[tuple[str, str], ...]


def gather(path: str) -> tuple[Source, Modules]:
    """A policy that may be published, and its modules as they travel."""
    source = read_source(path, "team")
    _refuse_unpublishable(source)
    modules = []
    room = MAX_MODULE_BYTES
    for name in _module_names(source):
        content = _read_module(source, name, room + 1)
        room -= len(content)
        if room < 0:
            raise InputError(f"{source.where('wasm')}: the modules exceed {MAX_MODULE_BYTES // 2**20} MiB; shrink them")
        modules.append((name, base64.b64encode(content).decode()))
    if find_spec("wasmtime"):
        # One that does not load would have every device refuse every call.
        for entry in source.file.wasm:
            WasmRules(os.path.join(os.path.dirname(path), entry.module), entry)
    return source, tuple(modules)


def unobserved_sections(source: Source) -> list[str]:
    """The sections that a trial cannot try, since they change how a call is examined and not only its verdict."""
    return [key for key in source.keys if key not in _OBSERVABLE]


def cache(home: Home, policy: TeamPolicy) -> Source:
    """The device checks it again, and keeps what it has if it cannot apply this one."""
    source = Source(policy.text, f"the ledger's policy {policy.serial}", "team")
    _refuse_unpublishable(source)
    modules = dict(policy.modules)
    if _module_names(source) != list(modules):
        raise InputError(f"the ledger's policy {policy.serial} lacks its Wasm modules; publish it again")
    files = {home.file(PUBLISHED_FILE[0], *name.split("/")): base64.b64decode(modules[name]) for name in modules}
    # The policy comes last, so that it never names a module that is not there.
    files[home.file(*PUBLISHED_FILE)] = policy.text.encode()
    for path, content in files.items():
        write_whole(path, content)
    for path in _cached_files(home):
        if path not in files:
            os.unlink(path)
    return source


def cache_trial(home: Home, trial: TrialPolicy) -> None:
    """Even one that this release cannot read is kept: `status` then says why, and an upgrade finds it there."""
    write_whole(home.file(TRIAL_FILE), trial.text.encode())


def trial_problem(home: Home) -> str:
    """Why the policy on trial cannot be read, with the remedy. Empty if it can, or there is none."""
    path = home.file(TRIAL_FILE)
    try:
        if os.path.exists(path):
            read_source(path, "team")
    except InputError as error:
        return f"this device takes no part in the team's trial: {error}"
    return ""


def cached_digest(home: Home) -> str:
    """Differs if any file of the cache is changed or lost, in which case it is fetched again."""
    digests = []
    for path in _cached_files(home):
        with contextlib.suppress(OSError), open(path, "rb") as file:
            digests.append(digest(os.fsencode(path), file.read()).encode())
    return digest(*digests)


def rule_ids(source: Source) -> set[str]:
    """The names under which the record shows what this policy has stopped."""
    file = source.file
    ids = {rule.id for rule in file.rules}
    ids.update(limit.id for limit in file.limits)
    ids.update(boundary.id for boundary in file.data.boundaries)
    ids.update(chain.id for chain in file.data.chains)
    ids.update(module.rule for module in file.wasm)
    if file.profile == "strict":
        ids.add("strict")
    if file.evidence.require_lease:
        ids.add("no-lease")
    if file.confine.required:
        ids.add("not-confined")
    return ids


def forget(home: Home) -> None:
    shutil.rmtree(home.file(PUBLISHED_FILE[0]), ignore_errors=True)
    forget_trial(home)


def forget_trial(home: Home) -> None:
    with contextlib.suppress(FileNotFoundError):
        os.unlink(home.file(TRIAL_FILE))


def _cached_files(home: Home) -> list[str]:
    walk = os.walk(home.file(PUBLISHED_FILE[0]))
    return sorted(os.path.join(folder, name) for folder, _, names in walk for name in names)


def _refuse_unpublishable(source: Source) -> None:
    def refuse(*place: str) -> None:
        raise source.document.error(place, f'a ledger cannot publish "{place[-1]}"; set it on each device')

    for section in source.keys:
        if section in _PUBLISHABLE_SECTIONS:
            continue
        if section not in _PUBLISHABLE_KEYS:
            refuse(section)
        for key in msgspec.to_builtins(getattr(source.file, section)):
            if key not in _PUBLISHABLE_KEYS[section]:
                refuse(section, key)


def _module_names(source: Source) -> list[str]:
    names = sorted({posixpath.normpath(entry.module) for entry in source.file.wasm})
    for name in names:
        if not _MODULE_PATH.fullmatch(name):
            problem = f'"{name}" cannot travel with the policy; keep it in or below that folder, as NAME.wasm'
            raise source.document.error(("wasm",), problem)
    return names


def _read_module(source: Source, name: str, at_most: int) -> bytes:
    try:
        with open(os.path.join(os.path.dirname(source.name), name), "rb") as file:
            return file.read(at_most)
    except OSError as error:
        raise InputError(f"{source.where('wasm')}: {name}: {error.strerror}; check the path") from error
