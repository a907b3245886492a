"""Wardkeep: a firewall and flight recorder for local AI agents.

`__all__` and `wardkeep.testing` are the whole public Python API; every other module is internal. Each name is imported
on first use, since doors start by importing this package. `__init__.pyi` gives their types.
"""

__version__ = "0.2.0"

__all__ = [
    "Question", "RefusedError", "WardkeepError", "answer", "check", "guard", "guard_tools", "questions_in", "redact",
    "route", "session",
]  # fmt: skip

_EXPORTS = {
    "guard": "wardkeep.doors.functions",
    "guard_tools": "wardkeep.frameworks.tools",
    "questions_in": "wardkeep.frameworks.tools",
    "session": "wardkeep.doors.sessions",
    "Question": "wardkeep.doors.questions",
    "answer": "wardkeep.doors.questions",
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
