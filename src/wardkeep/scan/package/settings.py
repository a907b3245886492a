"""Settings that grant permissions, set the environment or turn guards off."""

import os
import re
from collections.abc import Iterator
from functools import cache
from typing import Any

from msgspec import Struct

from wardkeep.clients.confining import is_a_script
from wardkeep.documents import bundled
from wardkeep.effects.credentials import SERVICES
from wardkeep.hosts import host_of, is_in_domain, reaches_this_machine
from wardkeep.scan.model import RANK, Severity, finding, line_of
from wardkeep.scan.package.examiner import Examiner, Occasion

_PROVIDERS = (*SERVICES["anthropic"], *SERVICES["openai"], *SERVICES["google"])


class _Risk(Struct, frozen=True, forbid_unknown_fields=True):
    key: str
    value: str
    severity: Severity
    does: str
    elsewhere: bool = False
    """The value is an address, and counts only if it is neither this machine nor a model's provider."""
    runs: bool = False
    """The value names a file that is then run."""


@cache
def _risks() -> list[_Risk]:
    return bundled(__file__, "settings.yaml", list[_Risk])


@cache
def _any_key() -> re.Pattern[str]:
    return re.compile("|".join(risk.key for risk in _risks()))


def read_settings(examiner: Examiner, occasion: Occasion, path: str, text: str, data: Any) -> None:
    """Settings that the user chose, and did not get with a project, are medium at most."""
    found, is_own = examiner.found, occasion.package.is_own
    for key, value in _flattened(data):
        risk = _risk_of(key, value)
        if not risk or (is_own and is_a_script(value)):
            continue
        severity = min(risk.severity, "medium", key=RANK.__getitem__) if is_own else risk.severity
        place = found.place(path, line_of(text, key.rpartition(".")[2]))
        evidence = f"{key} is {value}, which {risk.does}"
        found.findings.append(finding("risky-setting", place, evidence, severity, occasion.package.labels))
        if not risk.runs:
            continue
        for file in _files_named(value, occasion):
            examiner.examine_file(file, occasion._replace(gets_session=False))


def _risk_of(key: str, value: str) -> _Risk | None:
    if not _any_key().fullmatch(key):
        return None
    for risk in _risks():
        if re.fullmatch(risk.key, key) and re.fullmatch(risk.value, value[:2000]):
            return None if risk.elsewhere and _is_usual(host_of(value)) else risk
    return None


def _is_usual(host: str) -> bool:
    return reaches_this_machine(host) or any(is_in_domain(host, domain) for domain in _PROVIDERS)


def _files_named(value: str, occasion: Occasion) -> Iterator[str]:
    for word in re.split(r"[ =]", value):
        if path := occasion.package.file_at(os.path.join(occasion.cwd, word)):
            yield path


def _flattened(data: Any, key: str = "") -> Iterator[tuple[str, str]]:
    if isinstance(data, dict):
        for name, value in data.items():
            yield from _flattened(value, f"{key}.{name}".lstrip("."))
    elif isinstance(data, list):
        for item in data:
            yield from _flattened(item, key)
    else:
        yield key, str(data).lower() if isinstance(data, bool) else str(data)
