"""Checks one argument against a constraint, with the standard library alone.

Every key of a constraint must hold. A value that cannot be checked never passes.
"""

import ipaddress
import math
import posixpath
import re
from collections.abc import Callable, Iterator, Mapping
from typing import Any, NamedTuple, Protocol, TypedDict
from urllib.parse import urlsplit

from wardkeep.hosts import address_of, is_localhost


class Constraint(TypedDict, total=False):
    optional: bool
    equals: Any
    one_of: list[Any]
    not_one_of: list[Any]
    prefix: list[str]
    not_prefix: list[str]
    suffix: list[str]
    not_suffix: list[str]
    contains: list[str]
    not_contains: list[str]
    pattern: list[str]
    not_pattern: list[str]
    min_length: int
    max_length: int
    under: list[str]
    not_under: list[str]
    scheme: list[str]
    not_scheme: list[str]
    domain: list[str]
    not_domain: list[str]
    cidr: list[str]
    not_cidr: list[str]
    port: list[int]
    not_port: list[int]
    min: float
    max: float
    integer: bool
    every: "Constraint"


class Matcher(Protocol):
    def matches(self, text: str) -> bool: ...
    def occurs_in(self, text: str) -> bool: ...


class Resolvers(NamedTuple):
    """What the caller lends: a regular expression engine, and the disk."""

    pattern: Callable[[str], Matcher]
    real_paths: Callable[[str], list[str]]
    """Where a path in an argument may lead, after `~`, `..` and links."""
    real_folders: Callable[[str], list[str]]
    """The same for a folder that the policy names."""


class Breach(NamedTuple):
    reason: str
    certain: bool = True
    """False when the value could not be checked, so that it may or may not fit."""


class _UncheckableError(Exception):
    pass


_DEFAULT_PORTS = {"http": 80, "https": 443, "ws": 80, "wss": 443, "ftp": 21, "ssh": 22}
_ABSENT = object()


def breach_in(arguments: Mapping[str, Any], name: str, constraint: Constraint, resolvers: Resolvers) -> Breach | None:
    """How the argument at a dotted name breaks the constraint, if it does."""
    try:
        value = argument_at(arguments, name, _ABSENT)
        if value is _ABSENT or value is None:
            return None if constraint.get("optional") else Breach(f"{name} is missing")
        reason = next(_failures(value, constraint, resolvers), None)
    except (_UncheckableError, LookupError) as error:
        return Breach(f"{name} {error.args[0]}", certain=False)
    return Breach(f"{name} {reason}") if reason else None


def argument_at(arguments: Any, name: str, default: Any = None) -> Any:
    """Follow a dotted name. Raises LookupError where a server might read another value than this one."""
    steps = name.split(".")
    if name in arguments:
        if len(steps) > 1 and steps[0].casefold() in map(str.casefold, arguments):
            raise LookupError("is given both as one name and nested")
        steps = [name]
    value = arguments
    for step in steps:
        value = _member(value, step)
        if value is None:
            return default
    return value


def _member(value: Any, name: str) -> Any:
    if isinstance(value, list) and name.isdecimal():
        return value[int(name)] if int(name) < len(value) else None
    if not isinstance(value, dict):
        raise LookupError("lies inside something that is not an object")
    # Go's JSON decoder, for one, ignores the case of keys.
    if any(key != name and key.casefold() == name.casefold() for key in value):
        raise LookupError("is given in another spelling of its name")
    return value.get(name)


def _failures(value: Any, constraint: Mapping[str, Any], resolvers: Resolvers) -> Iterator[str]:
    for key, wanted in constraint.items():
        if key == "every":
            for index, item in enumerate(_typed(value, list, "a list")):
                yield from (f"item {index} {reason}" for reason in _failures(item, wanted, resolvers))
        elif key != "optional" and (failure := _failure(value, key, wanted, resolvers)):
            yield failure


def _failure(value: Any, key: str, wanted: Any, resolvers: Resolvers) -> str:
    """Empty if the value passes this one key."""
    is_negated = key.startswith("not_")
    phrase, test = _NEGATED.get(key) or _TESTS[key.removeprefix("not_")]
    if bool(test(value, wanted, resolvers)) != is_negated:
        return ""
    must = "must not" if is_negated else "must"
    shown = " or ".join(map(str, wanted)) if isinstance(wanted, list) else wanted
    return f"{must} {phrase.format(shown)}"


def _typed(value: Any, expected: Any, name: str) -> Any:
    if not isinstance(value, expected) or isinstance(value, bool):
        raise _UncheckableError(f"must be {name}")
    return value


def _text(value: Any) -> str:
    return str(_typed(value, str, "text"))


def _number(value: Any) -> float:
    number: float = _typed(value, int | float, "a number")
    if isinstance(number, float) and not math.isfinite(number):
        raise _UncheckableError("must be a finite number")
    return number


def _length(value: Any) -> int:
    return len(_typed(value, str | list, "text or a list"))


def _sort(value: Any) -> type:
    """JSON has one kind of number."""
    return float if type(value) is int else type(value)


def _among(value: Any, choices: list[Any]) -> bool:
    alike = [choice for choice in choices if _sort(choice) is _sort(value)]
    if choices and not alike:
        raise _UncheckableError(f"must be of the same type as {choices[0]!r}")
    return value in alike


def _inside(value: Any, folders: list[str], resolvers: Resolvers, fold: Callable[[str], str] = str) -> list[bool]:
    """For each place that the path may lead to, whether that is in one of the folders."""
    if "\0" in _text(value):
        raise _UncheckableError("must be a path")
    roots = [fold(posixpath.join(root, "")) for folder in folders for root in resolvers.real_folders(folder)]
    return [fold(posixpath.join(path, "")).startswith(tuple(roots)) for path in resolvers.real_paths(value)]


class _Address(NamedTuple):
    scheme: str
    host: str
    port: int | None


def _address(value: Any) -> _Address:
    """A URL, or a bare host with an optional port."""
    text = _text(value)
    if ":" in text and address_of(text):
        return _Address("", text, None)
    try:
        parts = urlsplit(text if "://" in text else f"//{text}")
        host = _plain_host(parts.hostname or "")
        port = parts.port or _DEFAULT_PORTS.get(parts.scheme)
    except ValueError as error:
        raise _UncheckableError("must be a URL or a host") from error
    # Parsers disagree on backslashes, spaces, escapes and `https:/host`, and each disagreement is a way round the rule.
    if re.search(r"[\\\s]|:$", parts.netloc) or re.search(r"[\0-\x1f]", text) or not re.fullmatch(r"[\w.:-]+", host):
        raise _UncheckableError("must be a URL or a host")
    return _Address(parts.scheme, host, port)


def _plain_host(name: str) -> str:
    return name.encode("idna").decode().lower().rstrip(".")


def domain_named(text: str) -> str:
    """Raises ValueError for what no host could equal, which a `not_domain` would never refuse."""
    if not re.fullmatch(r"(?:\*\.)?[\w.-]+", text) and not address_of(text):
        raise ValueError('write it like example.com or "*.example.com", with no scheme, port or path')
    return _plain_host(text)


def _uses_scheme(value: Any, schemes: list[str], _: Resolvers) -> bool:
    if not (scheme := _address(value).scheme):
        raise _UncheckableError("must name its scheme")
    return scheme in map(str.lower, schemes)


def _in_domain(value: Any, domains: list[str], _: Resolvers) -> bool:
    """`example.com` covers its subdomains too; `*.example.com` covers only those."""
    host = _address(value).host
    return any(host == name or host.endswith("." + name.removeprefix("*.")) for name in map(domain_named, domains))


def _in_network(value: Any, networks: list[str], _: Resolvers) -> bool:
    host = _address(value).host
    # Other names are not looked up: the answer could differ a moment later.
    address = address_of("127.0.0.1" if is_localhost(host) else host)
    return address is not None and any(address in ipaddress.ip_network(net, strict=False) for net in networks)


def _on_port(value: Any, ports: list[int], _: Resolvers) -> bool:
    if type(value) is int or _text(value).isdecimal():
        return int(value) in ports
    port = _address(value).port
    if port is None:
        raise _UncheckableError("must name its port")
    return port in ports


_Test = tuple[str, Callable[[Any, Any, Resolvers], object]]

_TESTS: dict[str, _Test] = {
    "equals": ("be {}", lambda value, wanted, _: _among(value, [wanted])),
    "one_of": ("be {}", lambda value, wanted, _: _among(value, wanted)),
    "prefix": ("start with {}", lambda value, wanted, _: _text(value).startswith(tuple(wanted))),
    "suffix": ("end with {}", lambda value, wanted, _: _text(value).endswith(tuple(wanted))),
    "contains": ("contain {}", lambda value, wanted, _: any(part in _text(value) for part in wanted)),
    "pattern": (
        "match {}",
        lambda value, wanted, resolvers: any(resolvers.pattern(p).matches(_text(value)) for p in wanted),
    ),
    "min_length": ("have a length of at least {}", lambda value, wanted, _: _length(value) >= wanted),
    "max_length": ("have a length of at most {}", lambda value, wanted, _: _length(value) <= wanted),
    "under": ("lie under {}", lambda value, wanted, resolvers: all(_inside(value, wanted, resolvers))),
    "scheme": ("use {}", _uses_scheme),
    "domain": ("be in the domain {}", _in_domain),
    "cidr": ("be in the network {}", _in_network),
    "port": ("use port {}", _on_port),
    "min": ("be at least {:.15g}", lambda value, wanted, _: _number(value) >= wanted),
    "max": ("be at most {:.15g}", lambda value, wanted, _: _number(value) <= wanted),
    "integer": ("be a whole number", lambda value, wanted, _: _number(value) % 1 == 0 or not wanted),
}

# These two are wider than the plain negation, so that both forms err towards refusing.
_NEGATED: dict[str, _Test] = {
    "not_pattern": (
        "contain a match of {}",
        lambda value, wanted, resolvers: any(resolvers.pattern(p).occurs_in(_text(value)) for p in wanted),
    ),
    # The disks of macOS and Windows ignore case.
    "not_under": (
        "lie under {}",
        lambda value, wanted, resolvers: any(_inside(value, wanted, resolvers, str.casefold)),
    ),
}
