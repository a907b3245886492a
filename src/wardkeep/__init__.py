"""Wardkeep: a firewall and flight recorder for local AI agents.

`__all__` is the whole public Python API; every module under this package is internal. Each name is imported on first
use, since doors start by importing this package. `__init__.pyi` gives their types.
"""

__version__ = "0.1.0"

__all__ = ["RefusedError", "WardkeepError", "check", "guard", "redact", "route"]

_EXPORTS = {
    "guard": "wardkeep.doors.functions",
    "check": "wardkeep.api",
    "RefusedError": "wardkeep.errors",
    "WardkeepError": "wardkeep.errors",
    "redact": "wardkeep.privacy.redaction",
    "route": "wardkeep.router.routing",
}


def __getattr__(name: str) -> object:
    if name not in _EXPORTS:
        raise AttributeError(f"module 'wardkeep' has no attribute '{name}'")
    return getattr(__import__(_EXPORTS[name], fromlist=[name]), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
